"""The output layer: from a token's vector to a score for every token of the vocabulary, and on to probabilities."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from itertools import islice
from typing import Any

from tui_nlp.engines.neural.gpt_reading import LEADERS, Prediction
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.language import Text
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Bar, Bars, Cell, Ref, Role

NAME_ROOM = 11


def value_of(fact: Fact) -> float:
    """The value of a fact that is one number."""
    assert isinstance(fact.value, int | float)
    return fact.value


def chance(p: float, ref: Ref | None = None, role: Role = Role.PLAIN) -> Cell:
    return Cell(round(p, 3) if p >= 0.001 else float(f"{p:.1g}"), role, ref)


def tenths(value: float, ref: Ref | None = None, role: Role = Role.PLAIN) -> Cell:
    return Cell(round(value, 1), role, ref)


class Odds(ABC):
    """A `place` says which vector predicts. Every ref is the tag, the name of a method, and its arguments."""

    tag: str
    table: Array  # (vocabulary, width): the output embeddings

    @abstractmethod
    def name(self, token: int) -> str: ...

    @abstractmethod
    def prediction(self, *place: Any, asked: int | None = None) -> Prediction: ...

    @abstractmethod
    def vector(self, *place: Any) -> Fact:
        """h, as the output layer reads it."""

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, str(ref[1]))(*ref[2:])

    def brief(self, token: int) -> str:
        return short(self.name(token), NAME_ROOM)

    def leaders(self, *place: Any, most: int = LEADERS) -> list[int]:
        return list(islice(self.prediction(*place).scores, min(most, LEADERS)))

    def embedding(self, token: int) -> Fact:
        name, vector = f"e({self.brief(token)})", tuple(self.table[token].tolist())
        return Fact((self.tag, "embedding", token), name, vector, note=say("why.output_embedding"))

    def score(self, token: int, *place: Any) -> Fact:
        product = apply("dot", self.vector(*place).term(), self.embedding(token).term())
        value = self.prediction(*place, asked=token).scores[token]
        return Fact((self.tag, "score", token, *place), f"z({self.brief(token)})", value, product)

    def _score_term(self, token: int, *place: Any) -> Term:
        value = self.prediction(*place, asked=token).scores[token]
        return Term(value, f"z({self.brief(token)})", (self.tag, "score", token, *place))

    def log_total(self, *place: Any) -> Fact:
        value, note = self.prediction(*place).log_total, say("why.log_total", count=len(self.table))
        return Fact((self.tag, "log_total", *place), "ln Σ exp(z)", value, note=note)

    def probability(self, token: int, *place: Any) -> Fact:
        value, score = self.prediction(*place, asked=token).probability(token), self._score_term(token, *place)
        fact = Fact((self.tag, "probability", token, *place), f"P({self.brief(token)})", value)
        if len(self.table) > LEADERS:
            return fact._replace(expression=apply("exp", score - self.log_total(*place).term()))
        total = apply("+", *(apply("exp", self._score_term(other, *place)) for other in range(len(self.table))))
        return fact._replace(expression=apply("exp", score) / total, rule="exp(z) / Σ exp(z)")

    def rest(self, shown: int, *place: Any) -> Fact:
        """What all but the first few tokens hold between them."""
        facts = [self.probability(token, *place) for token in self.leaders(*place, most=shown)]
        value, terms = 1 - math.fsum(map(value_of, facts)), [fact.term() for fact in facts]
        name = say("name.rest", count=len(self.table) - shown)
        return Fact((self.tag, "rest", shown, *place), name, value, Term(1) - apply("+", *terms), "1 − Σ P")

    def bars(self, title: Text, *place: Any, most: int = LEADERS, mark: int = -1, full: bool = False) -> Bars:
        """The likeliest tokens. `full` adds their scores, and a row for all the others."""
        found, bars = self.prediction(*place), []
        for token in self.leaders(*place, most=most):
            role, p = Role.ACTIVE if token == mark else Role.PLAIN, found.probability(token)
            score = [tenths(found.scores[token], (self.tag, "score", token, *place))] * full
            figure = chance(p, (self.tag, "probability", token, *place))
            bars.append(Bar([Cell(self.brief(token), role), *score, figure], p, role))
        if full and len(bars) < len(self.table):
            rest = self.rest(len(bars), *place)
            left = max(value_of(rest), 0)
            bars.append(Bar([Cell(rest.name, Role.MUTED), Cell(), chance(left, rest.ref)], left, Role.MUTED))
        widths = (NAME_ROOM, 6, 5) if full else (NAME_ROOM, 5)
        return Bars(title, bars, ("", "z", "P") if full else ("", "P"), None if full else 1, 0, widths, note_width=0)
