"""The run: conversion, the chart, its verdict, and the trees."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.syntax.cky import fill
from tui_nlp.engines.syntax.forest import Forest
from tui_nlp.engines.syntax.grammar import brackets
from tui_nlp.engines.syntax.normal_form import BEST, COUNT
from tui_nlp.language import Text
from tui_nlp.lessons.cky import say
from tui_nlp.lessons.cky.conversion import Conversion
from tui_nlp.lessons.cky.facts import BEST_TREE, Facts, short
from tui_nlp.lessons.cky.filling import Filling, phrase
from tui_nlp.lessons.cky.parsing import Results
from tui_nlp.lessons.cky.readings import Readings
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Extra, Note, Ref, Role, Row


class CkyRun(Run):
    forks_depend_on_history = False

    def __init__(
        self, forest: Forest, measure: int, shown: range, heads: Mapping[str, Sequence[str]], results: Results | None
    ) -> None:
        """`shown` holds the numbers of the trees to draw, from 0."""
        self.forest, self.measure, self.shown, self.results = forest, measure, shown, results
        self.facts, self.weighted = Facts(forest), forest.normal.grammar.weighted
        self.conversion = Conversion(self.facts, measure)
        self.filling, self.readings = Filling(self.facts, measure, self.conversion), Readings(self.facts, heads)
        self.verdict_step = self.filling.firsts[-1]
        self.featured = BEST_TREE if self.weighted and not shown.start else shown.start
        self.heading = "PCFG" if self.weighted else ""
        self.idle_settings = ["scores"] * (not self.weighted) + ["tree"] * (forest.count < 2)

    def __len__(self) -> int:
        return self.verdict_step + 1 + (len(self.shown) + self.weighted + 2 if self.forest.count else 0)

    def phases(self) -> Sequence[int]:
        after = (self.verdict_step + 1, self.verdict_step + 1 + len(self.shown), len(self) - 2)
        return sorted(
            {
                0,
                len(self.conversion) - 1,
                *self.filling.firsts,
                *(s for s in after if self.verdict_step < s < len(self)),
            }
        )

    def step(self, index: int) -> Step:
        if index < len(self.conversion):
            return self.conversion.step(index)
        if index < self.verdict_step:
            return self.filling.step(index)
        if index == self.verdict_step:
            return self._verdict()
        if (place := index - self.verdict_step - 1) < len(self.shown):
            return self.readings.parse(self.shown[place], index)
        if index < len(self) - 2:
            return self.readings.best(index)
        if index < len(self) - 1:
            return self.readings.beside_dependencies(self.featured, index)
        return self.readings.round_trip(self.featured, index)

    def _verdict(self) -> Step:
        forest, start, length = self.forest, self.facts.grammar.start, len(self.forest.words)
        anchor = Anchor(fill, "return", partial(fill, forest.normal, forest.words, self.measure, forest.struck))
        rules = self.conversion.normal_rules({})
        if not length:
            return Step(Note(say("title.sentence"), [Cell(say("no_sentence"))], 60), say("step.no_text"), None, anchor)
        corner = (0, length)
        role = Role.CHOSEN if forest.count else Role.WRONG
        chart = self.filling.chart.table(corner, length, {corner: role}, {corner: [start] * bool(forest.count)})
        narration: Text = say("step.parsed", start=start, count=short(forest.count))
        if len(self.shown) < forest.count:
            narration = say("step.some", count=short(forest.count), shown=len(self.shown))
        if not forest.count:
            narration = self._failure()
        return Step(Row(chart, Extra(rules)), narration, self.facts.whole(self.measure), anchor)

    def _failure(self) -> Text:
        forest, chart = self.forest, self.forest.chart()
        if unknown := [word for word in forest.words if word not in forest.normal.by_word]:
            return say("step.failed_word", word=unknown[0][:20])
        entries = ((i, j, a) for i, j in self.filling.spans for a in chart[i][j] if a not in forest.normal.added)
        longest = max(entries, key=lambda entry: entry[1] - entry[0], default=None)
        if longest is None:
            return say("why.no_parse", start=self.facts.grammar.start)
        return say("step.failed", start=self.facts.grammar.start, symbol=longest[2], words=phrase(forest, *longest[:2]))

    def explain(self, ref: Ref) -> Fact:
        return self.facts.explain(ref)

    def _cells(self, measure: int) -> dict[str, dict[str, Any]]:
        chart = self.forest.chart(measure)
        return {f"{start},{end}": chart[start][end] for start, end in self.filling.spans if chart[start][end]}

    def result(self) -> dict[str, Any]:
        forest = self.forest
        found: dict[str, Any] = {"words": list(forest.words), "parse_count": forest.count}
        found["trees"] = forest.bracketed(self.shown)
        found["trees_left_out"] = forest.count - len(self.shown)
        if self.weighted:
            found["probability"] = float(forest.probability)
            found["log_probability"] = float(forest.probability.ln())
            found["best_tree"] = brackets(forest.best_tree()) if forest.count else None
            found["best_probability"] = float(forest.value(BEST))
            found["best"] = {name: float(max(cell.values())) for name, cell in self._cells(BEST).items()}
        found["heads"] = self.readings.dependencies(self.featured).heads if forest.count else None
        found["chart"] = self._cells(COUNT)
        return found | (self.results.result() if self.results else {})

    def report(self) -> Report | None:
        return self.results.report() if self.results else None

    def divergence(self, original: CkyRun) -> int | None:
        """A changed probability first shows in the first cell that uses it."""
        if self.facts.grammar == original.facts.grammar:
            return None
        now, then = self.forest.chart(self.measure), original.forest.chart(self.measure)
        return next((self.filling.last_step_of(i, j) for i, j in self.filling.spans if now[i][j] != then[i][j]), None)

    def cost(self, original: CkyRun, index: int) -> Cost:
        now, then = self.forest, original.forest
        if not now.count:
            return Cost(say("cost.none", count=short(then.count)))
        if not self.weighted:
            return Cost(say("cost.count", now=short(now.count), then=short(then.count)))
        same = brackets(now.best_tree()) == brackets(then.best_tree())
        figures = {"now": short(now.probability), "then": short(then.probability)}
        return Cost(say("cost.same" if same else "cost.other", **figures))
