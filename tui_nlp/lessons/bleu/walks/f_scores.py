"""ROUGE-N and chrF of one sentence: the same clipped counts as BLEU's, turned into F scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.evaluation import chrf, rouge
from tui_nlp.engines.evaluation.f1 import f_score
from tui_nlp.engines.evaluation.overlap import precision_and_recall
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.facts import harmonic, quantity
from tui_nlp.lessons.bleu.pair import Changes, Pair
from tui_nlp.lessons.bleu.walks.ngrams import NgramWalk
from tui_nlp.lessons.bleu.walks.walk import Moment
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Cell, Ref, Role, Table


class RougeWalk(NgramWalk):
    name = "ROUGE-N"
    knobs = {"beta": ("f", 1)}  # noqa: RUF012

    def __init__(self, pair: Pair, changes: Changes, prefix: Ref) -> None:
        super().__init__(pair, changes, prefix)
        self.sides, self.by_character = pair.words(), self.settings.tokenizer == "char"
        self.found = rouge.rouge_n(self.sides[:1], [[side] for side in self.sides[1:]], self.order)
        self.counts = self.overlap()

    @property
    def order(self) -> int:
        return self.settings.order or 2

    def against(self, n: int) -> Sequence[int]:
        return [1 + self.found[n - 1].reference.item()]

    def _closing(self, n: int) -> list[Moment]:
        return [("recall", n), ("precision", n), ("f", n)]

    def plan(self) -> list[Moment]:
        return [moment for n in self.tallies for moment in (*self.counting(n), *self._closing(n))]

    def entries(self) -> list[Moment]:
        return [moment for n in self.tallies for moment in self._closing(n)]

    def why_beta(self) -> Fact:
        return self.setting("beta", "β", 1.0)

    def _f(self, n: int) -> Any:
        return f_score(*precision_and_recall(self.counts[n - 1]), self.value("beta"))

    def why_f(self, n: int) -> Fact:
        return harmonic(
            f"F{subscript(n)}", self._f(n), self.term("precision", n), self.term("recall", n), self.term("beta")
        )

    def why_score(self) -> Fact:
        return quantity("ROUGE-1", self.value("f", 1), self.term("f", 1))

    def tell_f(self, n: int) -> Text:
        return say("step.rouge_1" if n == 1 else "step.rouge_n", n=n, score=self.value("f", n))

    def anchor(self, moment: Moment) -> Anchor:
        kind, n = moment[0], max(moment[1], 1)
        if kind == "f":
            return Anchor(f_score, "f", partial(self._f, n))
        if kind in ("precision", "recall"):
            return Anchor(precision_and_recall, kind, partial(self._f, n))
        return self.clip_anchor(n)

    def signature(self) -> str:
        return self.words_signature()

    def result(self) -> dict[str, Any]:
        parts = {"": "f", "_precision": "precision", "_recall": "recall"}
        return {f"rouge_{n}{ending}": self.value(kind, n) for n in self.tallies for ending, kind in parts.items()}


class ChrfWalk(NgramWalk):
    name, scale, by_character = "chrF", 100, True
    knobs = {"beta": ("score",)}  # noqa: RUF012

    def __init__(self, pair: Pair, changes: Changes, prefix: Ref) -> None:
        super().__init__(pair, changes, prefix)
        self.sides = pair.tokens("char")
        candidate, *references = ([line] for line in self.settings.cased(pair.lines))
        self.best = 1 + chrf.statistics(candidate, references)[1].item()
        self.counts = self.overlap()

    @property
    def order(self) -> int:
        return chrf.ORDER

    def against(self, n: int) -> Sequence[int]:
        return [self.best]

    def plan(self) -> list[Moment]:
        orders = [[*self.counting(n), ("precision", n), ("recall", n)] for n in self.tallies]
        return [*(moment for order in orders for moment in order), ("precisions",), ("recalls",), ("score",)]

    def entries(self) -> list[Moment]:
        return [*(("recall", n) for n in self.tallies), ("precisions",), ("recalls",), ("score",)]

    def scored(self) -> chrf.Chrf:
        return chrf.chrf(self.counts, self.changes.numbers.get("beta", chrf.BETA))

    def _average(self, name: str, kind: str, value: Any) -> Fact:
        terms = [self.term(kind, n) for n in self.tallies if self.counts[n - 1, 1:].all()]
        if not terms:
            return quantity(name, 0.0, note=say("note.nothing"))
        return quantity(name, value, apply("+", *terms) / len(terms))

    def why_precisions(self) -> Fact:
        return self._average("P", "precision", self.scored().precision)

    def why_recalls(self) -> Fact:
        return self._average("R", "recall", self.scored().recall)

    def why_beta(self) -> Fact:
        return self.setting("beta", "β", chrf.BETA)

    def why_score(self) -> Fact:
        return harmonic(
            "chrF", self.scored().score, self.term("precisions"), self.term("recalls"), self.term("beta"), 100
        )

    def tell_precisions(self) -> Text:
        return say("step.precisions")

    def tell_recalls(self) -> Text:
        return say("step.recalls", count=int(self.counts[:, 1:].all(axis=1).sum()))

    def tell_score(self) -> Text:
        return say("step.chrf", beta=self.value("beta"), weight=self.value("beta") ** 2)

    def sheet(self, index: int) -> Table:
        def cell(*moment: Any) -> Cell:
            fact: Any = self.fact(*moment)
            return Cell(fact.value, self.role(index, moment), fact.ref)

        rows = [[cell("precision", n), cell("recall", n)] for n in self.tallies]
        rows += [[cell("precisions"), cell("recalls")], [Cell(""), cell("score")]]
        labels = [*(Cell(f"{n}-gram") for n in self.tallies), Cell(say("name.mean")), Cell("chrF")]
        reached = sum(row[1].role is not Role.PENDING for row in rows)
        return Table(self.name, [Cell("P"), Cell("R")], labels, rows, (min(reached, len(rows) - 1), 0), width=7)

    def anchor(self, moment: Moment) -> Anchor:
        if moment[0] in ("precision", "recall"):
            return Anchor(precision_and_recall, moment[0], self.scored)
        if len(moment) == 1:
            return Anchor(chrf.chrf, moment[0].removesuffix("s"), self.scored)
        return self.clip_anchor(max(moment[1], 1))

    def signature(self) -> str:
        return f"nrefs:{len(self.sides) - 1}|case:{'lc' if self.settings.lowercase else 'mixed'}|nc:6|nw:0|space:no"

    def result(self) -> dict[str, Any]:
        return {"chrf": self.value("score")}
