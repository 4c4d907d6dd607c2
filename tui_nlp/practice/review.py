"""A chapter's review: the questions in the `review.toml` of each of its lessons."""

from __future__ import annotations

import random
import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from tui_nlp import lessons
from tui_nlp.language import Bilingual, format_number
from tui_nlp.practice.arithmetic import read_written
from tui_nlp.practice.rounding import fits, rounded
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.lesson import Card
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import problem_from_table

EXACT_BELOW = 10_000  # a whole number this small is a count, which is not rounded
KEPT_FIGURES = (None, 3, 4)  # what a student may keep of the intermediate values


class Question(NamedTuple):
    """A calculation, which has an `answer`, or a question of judgement, which has `right` and `wrong` options."""

    key: str  # "lesson/name", under which progress keeps it
    card: Card
    ask: Bilingual
    explain: Bilingual  # `{name}` is one of the values, or `answer`
    answer: str = ""  # arithmetic, in which `{name}` is one of the values
    values: Mapping[str, str] = {}  # intermediate results, each from the ones before it
    right: Bilingual | None = None
    wrong: tuple[Bilingual, ...] = ()
    problem: Mapping[str, Any] | None = None  # the same situation as the keys of a problem file
    result: str = ""  # where the answer is in that problem's result, as "viterbi.1.0"
    holds: Mapping[str, Any] = {}  # parts of that result on which a judgement rests

    def options(self) -> list[Bilingual]:
        """In an order that gives nothing away and never changes."""
        options = [self.right, *self.wrong] if self.right else []
        random.Random(self.key).shuffle(options)
        return options

    def worked(self, figures: int | None = None) -> dict[str, float]:
        """Every value, then the answer, keeping so many significant figures along the way."""
        numbers: dict[str, Any] = {}
        for name, arithmetic in self.values.items():
            numbers[name] = rounded(_calculate(arithmetic, numbers), figures)
        return numbers | ({"answer": _calculate(self.answer, numbers)} if self.answer else {})

    def accepts(self, typed: str) -> bool:
        """Raises `InputError` if what was typed is not a number."""
        return fits([read_written(typed)], [self.worked(figures)["answer"] for figures in KEPT_FIGURES], None)

    def explanation(self) -> Bilingual:
        numbers = {name: format_number(value) for name, value in self.worked().items()}
        return Bilingual(self.explain.en.format_map(numbers), self.explain.zh.format_map(numbers))

    def as_problem(self) -> Problem:
        return problem_from_table({**(self.problem or {}), "lesson": self.card.name}, lessons.find_lesson, Origin(None))


def _calculate(arithmetic: str, numbers: Mapping[str, float]) -> float:
    value = read_written(arithmetic.format_map({name: f"({number})" for name, number in numbers.items()})).value
    return int(value) if value.is_integer() and abs(value) < EXACT_BELOW else value


@cache
def questions_of(card: Card) -> list[Question]:
    path = card.folder / "review.toml"
    tables = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    return [_question(card, name, table) for name, table in tables.items()]


def _question(card: Card, name: str, table: dict[str, Any]) -> Question:
    table |= {key: Bilingual(**table[key]) for key in ("ask", "explain", "right") if key in table}
    table["wrong"] = tuple(Bilingual(**option) for option in table.get("wrong", ()))
    return Question(f"{card.name}/{name}", card, **table)


def review_of(chapter: str) -> list[Question]:
    return [question for card in lessons.course() if card.chapter == chapter for question in questions_of(card)]
