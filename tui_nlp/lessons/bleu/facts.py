"""Quantities that explain themselves, and BLEU's formulas, which a sentence and a corpus share."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import bleu
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.pair import Settings
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref


def quantity(name: Text, value: Any, expression: Expression | None = None, **more: Any) -> Fact:
    """A fact that has yet to be given its ref."""
    return Fact((), name, value.item() if isinstance(value, np.generic | np.ndarray) else value, expression, **more)


def fraction(name: Text, part: Term, whole: Term) -> Fact:
    top: Any = part.value
    if not whole.value:
        return quantity(name, 0.0, note=say("note.nothing"), exact="0/0")
    return quantity(name, top / whole.value, part / whole, exact=f"{part.value}/{whole.value}" * isinstance(top, int))


def harmonic(name: Text, value: Any, precision: Term, recall: Term, beta: Term, scale: int = 1) -> Fact:
    if not precision.value or not recall.value:
        return quantity(name, 0.0, note=say("note.no_match"))
    if beta.value == 1:
        formula = apply("*", 2, precision, recall) / (precision + recall)
    else:
        formula = apply("*", Term(1) + beta**2, precision, recall) / (beta**2 * precision + recall)
    return quantity(name, value, formula if scale == 1 else Term(scale) * formula)


class Facts:
    """The ref `(*prefix, "kind", 1, 2)` is explained by the method `why_kind(1, 2)`."""

    prefix: Ref

    def fact(self, kind: str, *place: Any) -> Fact:
        found: Fact = getattr(self, f"why_{kind}")(*place)
        return found._replace(ref=(*self.prefix, kind, *place))

    def term(self, kind: str, *place: Any) -> Term:
        return self.fact(kind, *place).term()

    def value(self, kind: str, *place: Any) -> Any:
        return self.fact(kind, *place).value


class BleuFacts(Facts):
    """A subclass explains `matches`, `total`, `length` and `closest`, the parts of its `row` of statistics."""

    row: np.ndarray
    settings: Settings
    sentence: bool

    @property
    def order(self) -> int:
        return self.settings.order or 4

    def scored(self) -> bleu.Bleu:
        return bleu.bleu(self.row, self.settings.smoothing, self.sentence)

    @cached_property
    def found(self) -> bleu.Bleu:
        return self.scored()

    def counted_orders(self) -> list[int]:
        totals = bleu.smooth(self.row[: self.order], self.row[self.order : -2], self.settings.smoothing)[1]
        return [n for n in range(1, self.order + 1) if totals[n - 1] or not self.sentence or n == 1]

    def why_precision(self, n: int) -> Fact:
        matches, total, name = self.term("matches", n), self.term("total", n), f"p{subscript(n)}"
        plain, value = fraction(name, matches, total), self.found.precisions[n - 1].item()
        if value == plain.value:
            return plain
        if self.settings.smoothing == "add-one":
            return quantity(name, value, (matches + 1) / (total + 1), note=say("note.smoothed"))
        halved = Term(2 ** int(np.sum(self.row[:n] == 0)))
        return quantity(name, value, Term(1) / (halved * total), note=say("note.smoothed"))

    def why_mean(self) -> Fact:
        precisions = [self.term("precision", n) for n in self.counted_orders()]
        count = len(precisions)
        formula = apply("*", *precisions) ** Term(1 / count, exact=f"1/{count}") if count > 1 else precisions[0]
        return quantity(say("name.mean"), self.found.mean, formula)

    def why_penalty(self) -> Fact:
        length, closest = self.term("length", 0), self.term("closest")
        if not length.value:
            return quantity("BP", self.found.penalty, note=say("note.empty"))
        return quantity("BP", self.found.penalty, apply("min", 1, apply("exp", Term(1) - closest / length)))

    def why_score(self) -> Fact:
        penalty = self.term("penalty")
        score = 100 * self.value("penalty") * self.found.mean
        return quantity("BLEU", score, apply("*", 100, penalty, self.term("mean")))

    def bleu_result(self) -> dict[str, Any]:
        order, row = self.order, self.row
        heads = {n: np.r_[row[:n], row[order : order + n], row[-2:]] for n in range(1, order + 1)}
        means = {n: float(bleu.bleu(head, self.settings.smoothing).mean) for n, head in heads.items()}
        return {
            "bleu": self.value("score"),
            "matches": row[:order].tolist(),
            "totals": row[order:-2].tolist(),
            "precisions": self.found.precisions.tolist(),
            "brevity_penalty": self.value("penalty"),
            "length": int(row[-2]),
            "reference_length": int(row[-1]),
            **{f"bleu_{n}": 100 * self.value("penalty") * mean for n, mean in means.items()},
        }
