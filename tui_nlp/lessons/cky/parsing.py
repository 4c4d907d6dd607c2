"""Running the engine within the lesson's limits, on one sentence or on a file of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from tui_nlp.engines.syntax.cky import Entry
from tui_nlp.engines.syntax.forest import Forest
from tui_nlp.engines.syntax.grammar import Grammar, brackets
from tui_nlp.engines.syntax.normal_form import (
    COUNT,
    MEASURES,
    MOST_RULES,
    NormalForm,
    TooLargeError,
    UnitCycleError,
    normal_form,
)
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.cky import say
from tui_nlp.lessons.cky.facts import short
from tui_nlp.lessons.cky.inputs import MOST_DIGITS, words_of
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Lazy

MOST_WORDS, MOST_SENTENCES = 150, 100_000
BUDGET = 10_000_000  # rules and symbols tried for one chart: a few seconds
MOST_CHAINS = 10**9  # of unit rules, folded into one rule


@lru_cache(maxsize=4)
def converted(grammar: Grammar) -> NormalForm:
    try:
        normal = normal_form(grammar)
    except UnitCycleError as error:
        raise InputError(say("error.cycle", cycle=" → ".join(error.cycle)[:200])) from None
    except TooLargeError:
        normal = None
    if not normal or any(w[COUNT] > MOST_CHAINS for rights in normal.rules.values() for w in rights.values()):
        raise InputError(say("error.units", rules=MOST_RULES, chains=MOST_CHAINS))
    return normal


@lru_cache(maxsize=4)
def parsed(grammar: Grammar, words: tuple[str, ...], struck: frozenset[Entry]) -> Forest:
    return _filled(converted(grammar), words, struck)


def _filled(normal: NormalForm, words: tuple[str, ...], struck: frozenset[Entry] = frozenset()) -> Forest:
    if len(words) > MOST_WORDS:
        raise InputError(say("error.long", count=len(words), limit=MOST_WORDS))
    forest = Forest(normal, words, struck, BUDGET)
    try:
        for measure in MEASURES if normal.grammar.weighted else (COUNT,):
            forest.chart(measure)
    except TooLargeError:
        raise InputError(say("error.work", limit=BUDGET)) from None
    largest = max((count for row in forest.chart() for cell in row for count in cell.values()), default=0)
    if largest.bit_length() > 3.32 * MOST_DIGITS:
        raise InputError(say("error.digits", limit=MOST_DIGITS))
    return forest


class Outcome(NamedTuple):
    words: tuple[str, ...]
    parses: int
    log_probability: float
    tree: str | None  # the most probable


class Results(NamedTuple):
    """What the grammar makes of each sentence of a test file."""

    name: str
    weighted: bool
    outcomes: Sequence[Outcome]

    def words(self, number: int) -> tuple[str, ...]:
        if number > len(self.outcomes):
            raise InputError(say("error.no_sentence", file=self.name, count=len(self.outcomes)))
        return self.outcomes[number - 1].words

    def result(self) -> dict[str, Any]:
        _, counts, logs, trees = zip(*self.outcomes, strict=True)
        found = {"sentences": len(counts), "parsed": sum(map(bool, counts)), "parse_counts": list(counts)}
        return found | ({"log_probabilities": list(logs), "best_trees": list(trees)} if self.weighted else {})

    def report(self) -> Report:
        counts = [outcome.parses for outcome in self.outcomes]
        figures = {"sentences": len(counts), "parsed": sum(map(bool, counts)), "ambiguous": sum(n > 1 for n in counts)}
        scores = [(say(f"report.{name}"), Cell(figure)) for name, figure in figures.items()]
        return Report(self.name, scores, Lazy(len(counts), self._item))

    def _item(self, place: int) -> Item:
        """Sentences with no parse sort first, then the most ambiguous."""
        words, count = self.outcomes[place][:2]
        summary = say("report.parses", count=short(count)) if count else say("report.none")
        link = partial(Link, say("report.open"), {"sentence": place + 1}, -1)
        return Item(place + 1, " ".join(words), 1 - 1 / count if count else 1, summary, link)


@lru_cache(maxsize=2)
def tested(grammar: Grammar, test: Data) -> Results:
    normal, outcomes = converted(grammar), []
    lines = [(number, line) for number, line in enumerate(test.text().split("\n"), 1) if line.strip()]
    if not 0 < len(lines) <= MOST_SENTENCES:
        raise InputError(say("error.test", file=test.name, limit=MOST_SENTENCES))
    for number, line in lines:
        try:
            forest = _filled(normal, words_of(line, normal.by_word))
        except InputError as error:
            raise InputError(say("error.in_line", file=test.name, line=number, problem=error.message)) from None
        if grammar.weighted:
            best = brackets(forest.best_tree()) if forest.count else None
            outcomes.append(Outcome(tuple(forest.words), forest.count, float(forest.probability.ln()), best))
        else:
            outcomes.append(Outcome(tuple(forest.words), forest.count, 0.0, None))
    return Results(test.name, grammar.weighted, outcomes)
