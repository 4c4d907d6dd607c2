"""Fresh problems from a seed."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from tui_nlp.errors import InputError
from tui_nlp.lessons import find_homework
from tui_nlp.practice import say
from tui_nlp.practice.marking import model_answer
from tui_nlp.steps.homework import Pick
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.lesson import Lesson
from tui_nlp.steps.problem import Problem

LEVELS = (1, 2, 3)
PATIENCE = 2_000  # draws in a row without a new problem


def fresh_problems(lesson: Lesson, seed: int, level: int, language: str) -> Iterator[Problem]:
    """Problems that differ from each other and have no accidental ties. The same seed gives the same ones."""
    homework, random = find_homework(lesson), Random(f"{lesson.card.name} {level} {seed}")
    seen, misses = set[str](), 0
    while misses < PATIENCE:
        options = homework.generate(random, level, language)
        misses += 1
        if repr(options) not in seen:
            problem = Problem(lesson).with_options(options, Origin(folder=None))
            if homework.ties_are_natural or not _has_tie(problem):
                seen.add(repr(options))
                misses = 0
                yield problem
    raise InputError(say("exhausted", count=len(seen), level=level))


def _has_tie(problem: Problem) -> bool:
    return any(isinstance(question, Pick) and len(question.right) > 1 for question in model_answer(problem))
