"""What one pair costs under the full softmax, the Huffman tree and negative sampling: here, and at full scale."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.skipgram import Plan
from tui_nlp.engines.meaning.softmax import huffman_tree, operations
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.word2vec import say
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Cell, Column, Picture, Ref, Role, Table

METHODS = ("softmax", "hierarchical", "negative")
PAIRS, PER_SECOND = 10**9, 10**12  # of a full-scale training, and the operations of its machine


class Sizes(NamedTuple):
    words: int
    dimensions: int
    negatives: int = 5
    depth: float | None = None  # of the mean Huffman path, where the counts are known


FULL_SCALE = Sizes(50_000, 300)


@lru_cache(maxsize=1)
def _mean_depth(counts: tuple[int, ...]) -> float:
    return huffman_tree(np.array(counts)).mean_depth(np.array(counts))


def sizes_of(plan: Plan) -> Sizes:
    depth = _mean_depth(tuple(plan.corpus.counts[: plan.vocabulary].tolist()))
    return Sizes(plan.vocabulary, plan.settings.dimensions, plan.settings.negatives, depth)


class Costs:
    """Its refs are ("costs", quantity, scale, method), where scale 0 is this model and 1 the full-scale one."""

    def __init__(self, sizes: Sizes, used: str) -> None:
        self.scales, self.used = (sizes, FULL_SCALE), used

    def fact(self, quantity: str, scale: int, method: str) -> Fact:
        ref: Ref = ("costs", quantity, scale, method)
        sizes, name = self.scales[scale], say(f"costs.{quantity}")
        if quantity == "scored":
            if method == "softmax":
                return Fact(ref, name, sizes.words, note=say("costs.why_softmax"))
            if method == "negative":
                return Fact(ref, name, 1 + sizes.negatives, Term(1) + Term(sizes.negatives, "k"))
            if sizes.depth:
                return Fact(ref, name, sizes.depth, note=say("costs.why_huffman"))
            balanced = apply("log₂", Term(sizes.words, "V"))
            return Fact(ref, name, math.log2(sizes.words), balanced, note=say("costs.why_balanced"))
        scored = self.fact("scored", scale, method).term()
        assert isinstance(scored.value, int | float)
        count = operations(scored.value, sizes.dimensions)
        if quantity == "operations":
            return Fact(ref, name, count, Term(2) * Term(sizes.dimensions, "d") * scored, note=say("costs.why_forward"))
        ours = self.fact("operations", scale, method).term()
        if quantity == "seconds":
            expression = ours * Term(PAIRS, say("name.pairs")) / Term(PER_SECOND, say("costs.speed"))
            return Fact(ref, name, count * PAIRS / PER_SECOND, expression, note=say("costs.why_forward"))
        full = self.fact("operations", scale, "softmax").term()
        expression = Term(full.value, "softmax", full.ref) / ours
        return Fact(ref, name, sizes.words / scored.value, expression)

    def formula(self) -> Fact:
        return self.fact("operations", 0, self.used)

    def narration(self) -> Text:
        here, seconds = self.scales[0], [self.fact("seconds", 1, method).value for method in METHODS]
        assert isinstance(seconds[0], float)
        depth = self.fact("scored", 0, "hierarchical").value
        told = {"words": here.words, "depth": depth, "drawn": 1 + here.negatives}
        return say("costs.tell", **told, hours=seconds[0] / 3600, seconds=seconds[2])

    def picture(self) -> Picture:
        return Column(self._table(0, ("scored", "saving")), self._table(1, ("operations", "seconds")))

    def _table(self, scale: int, quantities: tuple[str, ...]) -> Table:
        def cell(quantity: str, method: str) -> Cell:
            fact = self.fact(quantity, scale, method)
            assert isinstance(fact.value, int | float)
            return Cell(format_number(fact.value, 3), ref=fact.ref)

        roles = {self.used: Role.CHOSEN} if not scale else {}
        labels = [Cell(say(f"costs.{method}"), roles.get(method, Role.PLAIN)) for method in METHODS]
        rows = [[cell(quantity, method) for quantity in quantities] for method in METHODS]
        sizes = self.scales[scale]
        title = say("costs.title_full" if scale else "costs.title", words=sizes.words, dimensions=sizes.dimensions)
        return Table(title, [Cell(say(f"costs.{quantity}")) for quantity in quantities], labels, rows)
