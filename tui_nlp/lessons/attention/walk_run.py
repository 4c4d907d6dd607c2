"""Attention, or a whole block, filled in table by table."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tui_nlp.language import Text
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.given import NAMES, Layer
from tui_nlp.lessons.attention.sheet import BY_KEY, Sheet
from tui_nlp.lessons.attention.walk_picture import Scene
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import terms_of
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Picture

if TYPE_CHECKING:
    from tui_nlp.lessons.attention.lesson import Input

AT_ONCE = ("words", "masked")  # tables that take one step
MOST_CELLS = 12  # in X, for it to be stepped by cells unless asked otherwise
MOST_KNOBS = 8


class Moment(NamedTuple):
    """The cell that a step speaks of."""

    name: str
    head: int
    row: int
    column: int


class WalkRun(Layer):
    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(given, forks)
        self.sheet = self._compute()
        self.sheets, self.names = [self.sheet], list(self.sheet.stages)
        self.by = given.by or ("cell" if self.arrays["X"].size <= MOST_CELLS and not given.block else "row")
        self.starts = [0, *accumulate(self.sheet.stages[name].table.size // self._span(name) for name in self.names)]
        self.heading = say("heading.block", norm=say(f"norm.{self.config.norm}")) if given.block else ""

    def _compute(self) -> Sheet:
        return self.compute(range(len(self.words)), self.given.sinusoids)

    def _span(self, name: str) -> int:
        """How many cells a step fills."""
        table = self.sheet.stages[name].table
        return table.size if name in AT_ONCE else {"cell": 1, "row": table.shape[2], "table": table[0].size}[self.by]

    def __len__(self) -> int:
        return self.starts[-1]

    def phases(self) -> Sequence[int]:
        return self.starts[:-1]

    def step_of(self, name: str, head: int, row: int, column: int) -> int:
        _, rows, columns = self.sheet.stages[name].table.shape
        return self.starts[self.names.index(name)] + ((head * rows + row) * columns + column) // self._span(name)

    def first_use(self, name: str, *place: int) -> int:
        stage = next((stage for stage, found in self.sheet.stages.items() if NAMES.get(found.weight) == name), None)
        if stage is None:
            return 0
        head, column = divmod(place[1], self.sheet.stages[stage].table.shape[2])
        return self.step_of(stage, head, 0, column)

    def moment(self, index: int) -> Moment:
        """Of several cells, a step speaks of the largest in its last row; the mask, of the first that it hides."""
        number = bisect_right(self.starts, index) - 1
        name, allowed = self.names[number], self.sheet.allowed
        if name in AT_ONCE:
            return Moment(name, 0, *divmod(int(allowed.argmin()) if name == "masked" else 0, len(allowed)))
        table = self.sheet.stages[name].table
        last = (index - self.starts[number] + 1) * self._span(name) - 1
        head, row, column = map(int, np.unravel_index(last, table.shape))
        return Moment(name, head, row, column if self.by == "cell" else int(table[head, row].argmax()))

    def step(self, index: int) -> Step:
        at = self.moment(index)
        fact, (function, variable, visit) = self.sheet.fact(*at), self.sheet.stages[at.name].anchor
        terms = terms_of(fact.expression) if index else self.sheet.row("words", 0)
        knobs = self.knobs(*(term for term in terms if term.ref and term.ref[0] == "weight"))[:MOST_KNOBS]
        anchor = Anchor(function, variable, self._compute, visit)
        formula = None if at.name == "words" or (at.name == "masked" and self.sheet.allowed.all()) else fact
        return Step(self.picture(index, at), self._narration(at), formula, anchor, self._decision(index, at), knobs)

    def _decision(self, index: int, at: Moment) -> Decision | None:
        if at.name != "weights":
            return None
        allowed = bool(self.sheet.allowed[at.row, at.column])
        options = [
            Option(
                say(f"look.{value}"), Fork(self.step_of("weights", 0, *at[2:]), "look", at[2:], value), chosen=chosen
            )
            for value, chosen in (("allow", allowed), ("forbid", not allowed))
        ]
        return Decision(say("look.question", query=self.words[at.row], key=self.words[at.column]), options)

    def _narration(self, at: Moment) -> Text:
        sheet, (name, head, row, column) = self.sheet, at
        stage, key = sheet.stages[name], name
        value = float(stage.table[head, row, column])
        if name == "scaled_scores" and not sheet.scale:
            key = "unscaled"
        elif name == "masked" and sheet.allowed.all():
            key = "unmasked"
        elif name == "masked" and (row, column) in self.looks:
            key = "forbidden"
        elif name == "weights" and not sheet.allowed[row, column]:
            key = "hidden_key"
        elif name == "output" and not sheet.seen(row):
            key = "blind"
        elif name == "weights" and len(sheet.seen(row)) == 1:
            key = "only_key"
        elif name.endswith("norm"):
            key = "norm"
        shares = sheet.stages["weights"].table[head, row]
        tied = np.isclose(shares, shares.max())
        told = say(
            f"tell.{key}",
            word=self.words[row],
            other=self.words[column] if name in BY_KEY else "",
            value=value,
            number=column + 1,
            position=row,
            words=len(self.words),
            width=stage.table.shape[2],
            size=sheet.size,
            heads=self.config.heads,
            hidden=int((~sheet.allowed).sum()),
            active=int((stage.table[head, row] > 0).sum()),
            best=tuple(f"“{word}”" for word, top in zip(self.words, tied, strict=True) if top)[:2],
            share=float(shares.max()),
        )
        return say("tell.head", head=head + 1, told=told) if len(stage.table) > 1 and name not in AT_ONCE else told

    def picture(self, index: int, at: Moment, asking: bool = False) -> Picture:
        return Scene(self, index, at, asking).picture()

    def result(self) -> dict[str, Any]:
        tables = {name: self.sheet.joined(name).tolist() for name in self.names if name not in AT_ONCE}
        return {"words": self.words, **tables, "final": self.sheet.joined(self.names[-1]).tolist()}

    def cost(self, original: Any, index: int) -> Cost:
        name = self.names[-1]
        moved = np.linalg.norm(self.sheet.joined(name) - original.sheet.joined(name), axis=1)
        if not moved.max() > 1e-12:
            return Cost(say("cost.same"))
        values = {"count": int((moved > 1e-12).sum()), "words": len(moved), "word": self.words[int(moved.argmax())]}
        return Cost(say("cost.moved", **values, distance=float(moved.max())))
