"""One token's vector on its way through the layers: where its numbers come from, and what each layer would predict."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.neural import gpt_reading
from tui_nlp.engines.neural.gpt_reading import Prediction
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.odds import value_of
from tui_nlp.lessons.gpt.reading import ModelOdds, Reading
from tui_nlp.lessons.pretrained.heads.views import figure
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Bar, Bars, Cell, Curve, Lazy, Ref, Role, Series, Table

LENS_TOKENS, LENS_ROOM = 4, 8
SHOWN_COLUMNS = 7  # of a vector, at the smallest size of screen
SYMBOLS = {"word": "e", "position": "p", "stream": "x", "fetched": "a", "fed": "f"}
Kind = tuple[str, int]  # a key of SYMBOLS, and a layer


class Stream:
    """A ref is ("stream", method, kind, layer, token…). Layer 0 is the embedding."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.inside, self.width = reading, reading.inside, reading.model.config.width

    def vector(self, kind: str, layer: int, at: int) -> Array:
        streams, weights = self.inside.streams, self.reading.model.weights
        if kind in ("word", "position"):
            return weights[f"{kind}s"].data[self.reading.ids[at] if kind == "word" else at]
        if kind == "stream":
            return streams[layer, at]
        fetched = self.inside.fetched[layer - 1, at]
        return fetched if kind == "fetched" else streams[layer, at].astype(float) - streams[layer - 1, at] - fetched

    def summands(self, layer: int) -> list[Kind]:
        return [("stream", layer - 1), ("fetched", layer), ("fed", layer)] if layer else [("word", 0), ("position", 0)]

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, str(ref[1]))(*ref[2:])

    def number(self, kind: str, layer: int, at: int, column: int) -> Fact:
        term = self._term(kind, layer, at, column)
        values = {"token": self.reading.label(at), "id": self.reading.ids[at], "position": at + 1, "layer": layer}
        fact = Fact(("stream", "number", kind, layer, at, column), term.name, term.value)
        if kind != "stream":
            return fact._replace(note=say(f"why.{kind}", **values))
        return fact._replace(expression=apply("+", *(self._term(*part, at, column) for part in self.summands(layer))))

    def _term(self, kind: str, layer: int, at: int, column: int) -> Term:
        name = f"{_symbol(kind, layer)}[{column + 1}]"
        return Term(float(self.vector(kind, layer, at)[column]), name, ("stream", "number", kind, layer, at, column))

    def length(self, kind: str, layer: int, at: int) -> Fact:
        vector, symbol = self.vector(kind, layer, at), _symbol(kind, layer)
        norm = apply("norm", Term(tuple(vector.tolist()), symbol))
        return Fact(("stream", "length", kind, layer, at), f"‖{symbol}‖", float(np.linalg.norm(vector)), norm)

    def liveliest(self, layer: int, at: int) -> int:
        """Of the first few columns, the one to which this layer adds most."""
        added = np.array([self.vector(*part, at)[:SHOWN_COLUMNS] for part in self.summands(layer)[1:]])
        return int(abs(added).sum(axis=0).argmax())

    def _table(self, title: Text, rows: list[tuple[Cell, str, int, int]] | Lazy[Any], near: int, roles: Any) -> Table:
        def row(place: int) -> Lazy[Cell]:
            _, kind, layer, at = rows[place]
            vector, ref = self.vector(kind, layer, at), ("stream", "number", kind, layer, at)
            return Lazy(self.width, lambda column: figure(vector[column], (*ref, column), roles(place, column)))

        limit = max(round(float(np.quantile(abs(self.vector(*rows[near][1:])), 0.95)), 2), 0.01)
        labels = Lazy(len(rows), lambda place: rows[place][0])
        return Table(title, (), labels, Lazy(len(rows), lru_cache(maxsize=64)(row)), (near, 0), heat=(-limit, limit))

    def of_tokens(self, kind: str, focus: int) -> Table:
        """The embedding of every token, or of every position, in shades."""

        def row(at: int) -> tuple[Cell, str, int, int]:
            name = self.reading.label(at) if kind == "word" else str(at + 1)
            return Cell(name, Role.ACTIVE if at == focus else Role.PLAIN), kind, 0, at

        rows, title = Lazy(len(self.reading.ids), row), say(f"title.{kind}_rows", width=self.width)
        return self._table(title, rows, focus, lambda *_: Role.PLAIN)._replace(compact=True)

    def addition(self, layer: int, at: int) -> Table:
        """What is added up to make a token's vector after a layer."""
        kinds, lit = [*self.summands(layer), ("stream", layer)], self.liveliest(layer, at)
        rows = [(Cell(_row_name(*kind, layer)), *kind, at) for kind in kinds]

        def role(place: int, column: int) -> Role:
            return Role.PLAIN if column != lit else Role.ACTIVE if place == len(rows) - 1 else Role.READ

        table = self._table(
            say("title.vector", token=self.reading.label(at), width=self.width), rows, len(rows) - 1, role
        )
        return table._replace(columns=Lazy(self.width, lambda column: Cell(str(column + 1))), width=5, least_rows=4)

    def lengths(self, layer: int, at: int) -> Bars:
        facts = [(kind, self.length(*kind, at)) for kind in [*self.summands(layer), ("stream", layer)]]
        bars = [
            Bar([Cell(_row_name(*kind, layer)), figure(value_of(fact), fact.ref)], value_of(fact), role)
            for (kind, fact), role in zip(facts, (Role.PLAIN, Role.READ, Role.READ, Role.ACTIVE), strict=True)
        ]
        return Bars(say("title.lengths"), bars, widths=(18, 5), note_width=0)


def _symbol(kind: str, layer: int) -> str:
    return SYMBOLS[kind] + subscript(layer) * (kind not in ("word", "position"))


def _row_name(kind: str, layer: int, now: int) -> Text:
    key = kind if kind != "stream" else "after" if layer == now else "before"
    return say(f"row.{key}", symbol=_symbol(kind, layer))


class Lens(ModelOdds):
    """The output layer, put straight after an earlier layer. A place is a layer and a token's position."""

    def __init__(self, reading: Reading, focus: int) -> None:
        super().__init__(reading.model, "lens")
        self.reading, self.focus, self.layers = reading, focus, reading.model.config.layers
        self.shown = range(max(focus + 1 - LENS_TOKENS, 0), focus + 1)
        self.answer = reading.leaders(focus)[0]
        early = reading.inside.streams[:-1, self.shown.start : self.shown.stop].reshape(-1, self.table.shape[1])
        self.early = gpt_reading.predictions(self.model, early, [self.answer] * len(early))

    def prediction(self, *place: Any, asked: int | None = None) -> Prediction:
        layer, at = place
        last = layer == self.layers
        return self.reading.predictions[at] if last else self.early[layer * len(self.shown) + at - self.shown.start]

    def vector(self, *place: Any) -> Fact:
        layer, at = place
        note = say("why.vector", token=self.reading.label(at), layer=layer)
        return self.normalised(self.reading.inside.streams[layer, at], note, *place)

    def grid(self, now: int) -> Table:
        """Each layer's best guess at each token. A tick marks one that names the token which does come next."""

        def cell(layer: int, at: int) -> Cell:
            if layer > now:
                return Cell(role=Role.PENDING)
            best, coming = self.leaders(layer, at)[0], self.reading.ids[at + 1 : at + 2]
            role = Role.ACTIVE if (layer, at) == (now, self.focus) else Role.CHOSEN if best in coming else Role.PLAIN
            return Cell(short(self.name(best), LENS_ROOM), role, (self.tag, "probability", best, layer, at))

        rows = [[cell(layer, at) for at in self.shown] for layer in range(self.layers + 1)]
        columns = [Cell(short(self.reading.labels[at], LENS_ROOM), tint=0) for at in self.shown]
        labels = [Cell(str(layer)) for layer in range(self.layers + 1)]
        return Table(
            say("title.lens"),
            columns,
            labels,
            rows,
            (now, len(columns) - 1),
            LENS_ROOM,
            "l",
            least_rows=min(len(rows), 12),
        )

    def curve(self, now: int) -> Curve:
        p = [self.prediction(layer, self.focus).probability(self.answer) for layer in range(self.layers + 1)]
        ref = (self.tag, "probability", self.answer, now, self.focus)
        series = Series(f"P({self.brief(self.answer)})", range(now + 1), p[: now + 1], Role.ACTIVE, ref)
        return Curve(
            "", [series], (0, self.layers), (0, math.ceil(max(*p, 0.01) * 10) / 10), say("axis.layer"), height=8
        )
