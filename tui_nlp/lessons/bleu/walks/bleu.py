"""BLEU of one sentence: each order's precision, their geometric mean, and the brevity penalty."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import bleu
from tui_nlp.engines.evaluation.tokenizers import tokenize
from tui_nlp.language import Text
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.facts import BleuFacts, quantity
from tui_nlp.lessons.bleu.pair import Changes, Pair
from tui_nlp.lessons.bleu.walks.ngrams import NgramWalk
from tui_nlp.lessons.bleu.walks.walk import Moment
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Ref

VARIABLES = {"precision": "precisions", "mean": "mean", "score": "score"}


class BleuWalk(BleuFacts, NgramWalk):
    name, scale, sentence = "BLEU", 100, True
    knobs = {"penalty": ("penalty",)}  # noqa: RUF012

    def __init__(self, pair: Pair, changes: Changes, prefix: Ref) -> None:
        super().__init__(pair, changes, prefix)
        self.texts, self.tokenizer = self.settings.for_bleu([[line] for line in pair.lines])
        self.sides = [tokenize(line, self.tokenizer) for [line] in self.texts]
        self.by_character = self.settings.tokenizer == "char"
        lengths = np.array([[len(side)] for side in self.sides])
        counts = self.overlap()
        self.row = np.r_[counts[:, 0], counts[:, 1], lengths[0], bleu.closest_length(lengths[0], lengths[1:])]

    def against(self, n: int) -> Sequence[int]:
        return range(1, len(self.sides))

    def plan(self) -> list[Moment]:
        orders = [[*self.counting(n), ("precision", n)] for n in range(1, self.order + 1)]
        return [*(moment for order in orders for moment in order), ("mean",), ("penalty",), ("score",)]

    def entries(self) -> list[Moment]:
        return [*(("precision", n) for n in range(1, self.order + 1)), ("mean",), ("penalty",), ("score",)]

    def why_closest(self) -> Fact:
        if len(self.sides) == 2:
            return self.why_length(1)
        lengths = [len(side) for side in self.sides[1:]]
        nearest = self.term("length", 1 + lengths.index(self.row[-1]))
        return quantity("r", self.row[-1], nearest, note=say("note.closest", lengths=tuple(lengths)))

    def why_penalty(self) -> Fact:
        fact = super().why_penalty()
        value: Any = self.changes.numbers.get("penalty", fact.value)
        fact = fact if value == fact.value else quantity("BP", value, note=say("note.forced"))
        return fact._replace(knob=self.knob("penalty", value))

    def tell_precision(self, n: int) -> Text:
        if self.found.precisions[n - 1] and not self.row[n - 1]:
            return say("step.smoothed", n=n, value=self.value("precision", n))
        return super().tell_precision(n)

    def tell_mean(self) -> Text:
        precisions = self.found.precisions[: len(self.counted_orders())]
        if not precisions.all():
            return say("step.zero", n=int(precisions.argmin()) + 1, average=float(precisions.mean()))
        if len(precisions) < self.order:
            return say("step.fewer_orders", count=len(precisions))
        return say("step.mean", average=float(precisions.mean()))

    def tell_penalty(self) -> Text:
        length, closest = self.row[-2:].tolist()
        if self.value("penalty") != self.found.penalty:
            return say("step.forced_penalty", rule=float(self.found.penalty))
        whose = say("where.closest" if len(self.sides) > 2 else "where.one")
        return say("step.short" if length < closest else "step.long", c=length, r=closest, whose=whose)

    def as_corpus(self) -> float:
        return float(100 * self.value("penalty") * bleu.bleu(self.row, self.settings.smoothing).mean)

    def tell_score(self) -> Text:
        score = self.value("score")
        if score and len(self.counted_orders()) < self.order:
            return say("step.two_scores", score=score, corpus=self.as_corpus(), n=self.order)
        return say("step.bleu" if score else "step.bleu_zero", score=score)

    def anchor(self, moment: Moment) -> Anchor:
        if moment[0] == "clipped":
            return self.clip_anchor(moment[1])
        if moment[0] in VARIABLES:
            return Anchor(bleu.bleu, VARIABLES[moment[0]], self.scored)
        if moment[0] == "penalty":
            return Anchor(bleu.brevity_penalty, "penalty", self.scored)
        count = partial(bleu.statistics, self.texts[:1], self.texts[1:], self.tokenizer, self.order)
        return Anchor(bleu.statistics, "texts", count)

    def signature(self) -> str:
        return self.settings.signature(len(self.sides) - 1, sentence=True)

    def result(self) -> dict[str, Any]:
        named = {"sentence_bleu": self.value("score"), "corpus_bleu": self.as_corpus()}
        return self.bleu_result() | named | {"signature": self.signature()}
