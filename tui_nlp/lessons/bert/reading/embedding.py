"""The three embeddings: a vector for what a token is, one for its sentence and one for its place, added up."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.transformer import embed, normalise
from tui_nlp.language import subscript
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.cutting import SEGMENTS
from tui_nlp.lessons.bert.reading.passes import EMBEDDING, OPTIONAL_TABLES, Pass
from tui_nlp.lessons.bert.texts import chip, named
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Ref, Role, Row, Table

TABLES = ("words", *OPTIONAL_TABLES)
STAGES = (*TABLES, "input")
SHADED, NUMBERED = 6, 14  # of a vector's numbers
MOST_ROWS = 11


class Embedding:
    def __init__(self, done: Pass, tokens: Sequence[str], watched: int) -> None:
        self.done, self.tokens, self.watched, self.weights = done, tokens, watched, done.model.weights
        self.width = done.model.config.width

    @cached_property
    def tables(self) -> dict[str, Array]:
        """Each is (tokens, width)."""
        rows = self.done.ids, self.done.segments, np.arange(len(self.tokens))
        found = {name: self.weights[name].data[at].astype(float) for name, at in zip(TABLES, rows, strict=True)}
        return found | {"sum": np.sum([*found.values()], 0), "input": self.done.layers[0].inputs}

    def step(self, index: int, stage: str) -> Step:
        shown, model = STAGES[: STAGES.index(stage) + 1], self.done.model
        maps = Row(*(self._map(name, name in shown, name == stage) for name in STAGES))
        picture = Column(maps, Extra(self.numbers(shown, stage)))
        call = partial(embed, model.weights, self.done.ids, model.config, segments=self.done.segments)
        if stage == "input":
            anchor = Anchor(normalise, "normal", call)
        else:
            anchor = Anchor(embed, "words" if stage == "words" else "x", call, 0, 2 * (stage == "segments"))
        fact = self.fact(stage, self.watched, 0) if stage in ("words", "input") else self._so_far(shown)
        case = "left_out" if stage in self.done.left_out else stage
        case = "pair" if case == "segments" and self.done.segments.any() else case
        values = {"width": self.width, "shown": min(SHADED, self.width), "most": model.config.positions}
        narration = say(f"tell.embed.{case}", token=named(self.tokens[self.watched]), **values)
        return Step(picture, narration, fact, anchor, self._decision(index, stage))

    def _decision(self, index: int, stage: str) -> Decision | None:
        if stage not in OPTIONAL_TABLES:
            return None
        fork, off = Fork(index, EMBEDDING, (stage,)), stage in self.done.left_out
        options = [
            Option(say("decision.add"), fork._replace(value="on"), chosen=not off, best=True),
            Option(say("decision.leave_out"), fork._replace(value="off"), chosen=off),
        ]
        return Decision(say(f"decision.{stage}"), options)

    def _cell(self, name: str, place: int, column: int, active: bool = False) -> Cell:
        value = round(float(self.tables[name][place, column]), 3)
        return Cell(value, Role.ACTIVE if active else Role.PLAIN, ("embed", name, place, column))

    def _map(self, name: str, known: bool, active: bool) -> Table:
        """The three that are added share one scale of shades."""
        columns = min(SHADED, self.width)

        def cell(place: int, column: int) -> Cell:
            here = active and (place, column) == (self.watched, 0)
            return self._cell(name, place, column, here) if known else Cell("", Role.PENDING)

        def label(place: int) -> Cell:
            text = {"words": short(self.tokens[place], 9), "positions": str(place)}.get(name)
            role = Role.READ if place == self.watched else Role.PLAIN
            return Cell(text or SEGMENTS[self.done.segments[place]], role)

        scaled = [self.tables[each][:, :columns] for each in (TABLES if name in TABLES else [name])]
        limit = float(f"{np.quantile(np.abs(scaled), 0.95):.1g}") or 1.0
        count = len(self.tokens)
        rows = Lazy(count, lambda place: Lazy(columns, partial(cell, place)))
        labels = () if name == "input" else Lazy(count, label)
        table = Table(say(f"title.embed.{name}"), [Cell(str(at + 1)) for at in range(columns)], labels, rows)
        least = min(count, MOST_ROWS)
        return table._replace(focus=(self.watched, 0), least_rows=least, heat=(-limit, limit), compact=True)

    def numbers(self, shown: Sequence[str], stage: str = "", columns: int = NUMBERED) -> Table:
        names, count = (*TABLES, "sum", "input"), min(columns, self.width)

        def cell(name: str, column: int) -> Cell:
            known = name in shown or (name == "sum" and "positions" in shown and bool(stage))
            return (
                self._cell(name, self.watched, column, (name, column) == (stage, 0))
                if known
                else Cell("", Role.PENDING)
            )

        rows = [[cell(name, column) for column in range(count)] for name in names]
        labels = [Cell(say(f"title.embed.{name}")) for name in names]
        title = say("title.numbers", token=chip(self.tokens[self.watched]).content, width=self.width)
        return Table(title, [Cell(str(at + 1)) for at in range(count)], labels, rows, width=6, least_rows=len(names))

    def _so_far(self, shown: Sequence[str]) -> Fact:
        return self.fact("sum" if len(shown) == len(TABLES) else shown[-1], self.watched, 0)

    def explain(self, ref: Ref) -> Fact:
        return self.fact(str(ref[1]), int(ref[2]), int(ref[3]))

    def fact(self, name: str, place: int, column: int) -> Fact:
        ref, token, at = ("embed", name, place, column), named(self.tokens[place]), subscript(column + 1)
        total = self.tables["sum"][place]
        if name in ("mean", "spread"):
            value = total.mean() if name == "mean" else np.sqrt(total.var() + self.done.model.config.epsilon)
            return Fact(ref, "μ" if name == "mean" else "σ", float(value), note=say(f"why.{name}", width=self.width))
        if name in ("gain", "bias"):
            value = self.weights[f"embedding.norm.{name}"].data[column]
            return Fact(ref, ("γ" if name == "gain" else "β") + at, float(value), note=say("why.learned"))
        value = float(self.tables[name][place, column])

        def term(part: str) -> Term:
            return self.fact(part, place, column).term()

        if name == "sum":
            return Fact(ref, f"s({token}){at}", value, apply("+", *map(term, TABLES)))
        if name == "input":
            formula = term("gain") * (term("sum") - term("mean")) / term("spread") + term("bias")
            return Fact(ref, f"x({token}){at}", value, formula, "γ × (s − μ) / σ + β")
        row = {"words": f"e({token})", "segments": f"g({SEGMENTS[self.done.segments[place]]})"}.get(name, f"p({place})")
        return Fact(ref, row + at, value, note=say("why.left_out" if name in self.done.left_out else "why.learned"))
