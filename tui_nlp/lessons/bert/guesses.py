"""What the masked-word head makes of some places: their bars, and each probability back to its dot product."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert import Bert, Guess
from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.texts import named
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Bar, Bars, Cell, Ref, Role

MOST_LISTED = 10


def share(value: float, ref: Ref | None = None, role: Role = Role.PLAIN) -> Cell:
    return Cell(f"{value:.3f}" if value >= 0.0005 or not value else f"{value:.0e}", role, ref)


class Guesses:
    """Refs begin with `prefix`, which tells a run whom to ask, and go on with a kind and a row of `found`."""

    def __init__(self, model: Bert, found: Sequence[Guess], prefix: Ref = ("guess",)) -> None:
        self.model, self.found, self.prefix, self.tokens = model, found, prefix, model.tokenizer.pieces.tokens

    def best(self, row: int, rank: int = 0) -> int:
        return self.found[row].best[rank]

    def name(self, token: int) -> str:
        return named(self.tokens[token])

    def chance(self, row: int, token: int) -> float:
        return bert.chance(self.model, self.found[row], token)

    def pairs(self, row: int) -> list[list[Any]]:
        return [[self.tokens[token], self.chance(row, token)] for token in self.found[row].best]

    def cell(self, row: int, token: int, role: Role = Role.PLAIN) -> Cell:
        return share(self.chance(row, token), (*self.prefix, "probability", row, token), role)

    def bars(self, row: int, title: Text, marked: int | None = None, count: int = MOST_LISTED) -> Bars:
        """The likeliest tokens. The `marked` one is among them, if need be in place of the last."""
        tokens = self.found[row].best[:count]
        tokens = tokens if marked is None or marked in tokens else [*tokens[:-1], marked]

        def bar(token: int) -> Bar:
            role = Role.ACTIVE if token == (tokens[0] if marked is None else marked) else Role.PLAIN
            score = Cell(f"{self.score(row, token).value:.2f}", ref=(*self.prefix, "score", row, token))
            return Bar([Cell(self.name(token), role), score, self.cell(row, token)], self.chance(row, token), role)

        columns = ("", say("column.score"), "P")
        return Bars(title, [*map(bar, tokens)], columns, 1, tokens.index(marked or tokens[0]), (9, 6, 5), note_width=0)

    def explain(self, ref: Ref) -> Fact:
        kind, *place = ref[len(self.prefix) :]
        return getattr(self, str(kind))(*place)

    def probability(self, row: int, token: int) -> Fact:
        ref, expression = (*self.prefix, "probability", row, token), self.score(row, token).term()
        formula = apply("exp", expression - self.total(row).term())
        return Fact(ref, f"P({self.name(token)})", self.chance(row, token), formula, note=say("why.softmax"))

    def loss(self, row: int, token: int) -> Fact:
        ref, value = (*self.prefix, "loss", row, token), bert.surprise(self.model, self.found[row], token)
        return Fact(ref, say("name.loss_of", token=self.name(token)), value, -apply("ln", self._term(row, token)))

    def _term(self, row: int, token: int) -> Term:
        return self.probability(row, token).term()

    def score(self, row: int, token: int) -> Fact:
        dot = apply("dot", self.query(row).term(), self.embedding(token).term())
        ref, value = (*self.prefix, "score", row, token), bert.score_of(self.model, self.found[row], token)
        return Fact(ref, f"z({self.name(token)})", value, dot + self.bias(token).term())

    def total(self, row: int) -> Fact:
        note = say("why.total", count=len(self.tokens))
        return Fact((*self.prefix, "total", row), "ln Σ exp(z)", self.found[row].log_total, note=note)

    def query(self, row: int) -> Fact:
        vector = tuple(self.found[row].query.tolist())
        return Fact((*self.prefix, "query", row), "h", vector, note=say("why.query", width=len(vector)))

    def embedding(self, token: int) -> Fact:
        vector = tuple(self.model.weights["words"].data[token].tolist())
        return Fact((*self.prefix, "embedding", token), f"e({self.name(token)})", vector, note=say("why.tied"))

    def bias(self, token: int) -> Fact:
        value = float(self.model.weights["words.bias"].data[token])
        return Fact((*self.prefix, "bias", token), f"b({self.name(token)})", value, note=say("why.bias"))
