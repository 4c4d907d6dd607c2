"""Why a dot product, a length or a cosine is what it is, whatever the vectors stand for."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.similarity import cosines
from tui_nlp.engines.meaning.weighting import highest
from tui_nlp.lessons.vectors import say
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

MOST_TERMS = 6  # in one sum; the smaller ones past these are one more term, which opens in turn


class Geometry(ABC):
    """A ref is the name of a method, followed by its arguments. A `kind` is one set of vectors, such as the counts."""

    @abstractmethod
    def row(self, kind: str, vector: int) -> Floats: ...

    @abstractmethod
    def name(self, vector: int, width: int = 16) -> str: ...

    @abstractmethod
    def entry(self, kind: str, vector: int, dimension: int) -> Term: ...

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, str(ref[0]))(*ref[1:])

    def cosine_of(self, kind: str, first: int, second: int) -> float:
        return float(cosines(self.row(kind, first), self.row(kind, second)[None])[0])

    def _sum(self, ref: Ref, parts: Floats, skip: int) -> tuple[list[int], list[Expression], float]:
        """The largest parts to spell out, a term for all the rest, and the sum of both."""
        present = np.flatnonzero(parts)
        if len(present) <= MOST_TERMS:
            return present.tolist(), [], float(parts.sum())
        order = present[highest(abs(parts[present]), skip + MOST_TERMS)].tolist()
        total = float(parts.sum() - parts[order[:skip]].sum())
        if len(present) <= skip + MOST_TERMS:
            return order[skip:], [], total
        shown = order[skip:-1]
        others = say("name.others", count=len(present) - len(order) + 1)
        return shown, [Term(total - float(parts[shown].sum()), others, (*ref, skip + len(shown)))], total

    def product(self, kind: str, first: int, second: int, dimension: int) -> Fact:
        value = float(self.row(kind, first)[dimension] * self.row(kind, second)[dimension])
        expression = self.entry(kind, first, dimension) * self.entry(kind, second, dimension)
        return Fact(("product", kind, first, second, dimension), say("view.product"), value, expression)

    def dot(self, kind: str, first: int, second: int, skip: int = 0) -> Fact:
        ref, name = ("dot", kind, first, second), f"{self.name(first)} · {self.name(second)}"
        shown, rest, total = self._sum(ref, self.row(kind, first) * self.row(kind, second), skip)
        if not shown:
            return Fact((*ref, skip), name, 0.0, note=say("why.disjoint"))
        terms = (self.entry(kind, first, dimension) * self.entry(kind, second, dimension) for dimension in shown)
        return Fact((*ref, skip), say("name.rest") if skip else name, total, apply("+", *terms, *rest), "Σ u × v")

    def squares(self, kind: str, vector: int, skip: int = 0) -> Fact:
        ref = ("squares", kind, vector)
        shown, rest, total = self._sum(ref, self.row(kind, vector) ** 2, skip)
        terms = [self.entry(kind, vector, dimension) ** 2 for dimension in shown]
        return Fact((*ref, skip), say("name.rest"), total, apply("+", *terms, *rest) if terms else Term(0), "Σ v²")

    def length(self, kind: str, vector: int) -> Fact:
        squares = self.squares(kind, vector)
        assert squares.expression
        value = float(np.linalg.norm(self.row(kind, vector)))
        return Fact(
            ("length", kind, vector), f"‖{self.name(vector)}‖", value, apply("√", squares.expression), "√(Σ v²)"
        )

    def cosine(self, kind: str, first: int, second: int) -> Fact:
        name = f"cos({self.name(first)}, {self.name(second)})"
        fact = Fact(("cosine", kind, first, second), name, self.cosine_of(kind, first, second))
        lengths = [self.length(kind, vector).term() for vector in (first, second)]
        if not all(length.value for length in lengths):
            return fact._replace(note=say("why.no_direction"))
        if first == second:
            return fact._replace(note=say("why.itself"))
        expression = self.dot(kind, first, second).term() / apply("*", *lengths)
        return fact._replace(expression=expression, rule="u · v / (‖u‖ × ‖v‖)", note=say(f"why.from_{kind}"))
