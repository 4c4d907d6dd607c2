"""One pair of strings, solved, and the origin of each of its numbers."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from tui_nlp.engines.words import edit_distance as engine
from tui_nlp.engines.words.edit_distance import BACK, COUNTLESS, DIAGONAL, Costs, Edit, Place
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.edit_distance import say
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, apply
from tui_nlp.steps.views import Ref

LONGEST = 2_000  # symbols on one side
MOVE_NAMES, COST_NAMES = ("diagonal", "delete", "insert"), ("substitute", "delete", "insert")
VERBS = {"=": "keep", "s": "substitute", "d": "delete", "i": "insert"}
FIRST_CELL = 3  # its step: the corner, the first column and the first row come before


def symbols(text: str, unit: str, place: Text) -> Sequence[str]:
    """An accent counts with its letter however it was typed, and every kind of space is the same space."""
    text = unicodedata.normalize("NFC", text)
    text = text if text.isprintable() else re.sub(r"\s", " ", text)
    found = text.split() if unit == "words" else text
    if len(found) > LONGEST:
        raise InputError(say("error.too_long", place=place, limit=LONGEST, unit=say(f"unit.{unit}")))
    return found


def tidy(value: float) -> float:
    """Without the noise of binary fractions, and as an integer if it is one."""
    value = float(f"{value:.12g}")
    return int(value) if value.is_integer() else value


def shown(symbol: str) -> str:
    return "␣" if symbol.isspace() else short(symbol, 12)


class Solution:
    def __init__(
        self,
        source: Sequence[str],
        target: Sequence[str],
        unit: str,
        costs: Costs,
        forced: Mapping[Place, int],
        turns: Mapping[Place, int],
    ) -> None:
        self.source, self.target, self.unit, self.costs, self.forced = source, target, unit, costs, forced
        self.turns = {place: move for place, move in turns.items() if place not in forced}
        self.found = self.solve()
        self.edits = self.trace()
        self.corner = (len(source), len(target))
        self.filled_at = FIRST_CELL + len(source) * len(target) - 1
        self.spent = [0.0, *accumulate(edit.cost for edit in reversed(self.edits))]  # after so many steps back

    def solve(self) -> engine.Distance:
        return engine.edit_distance(self.source, self.target, self.costs, self.forced)

    def trace(self) -> list[Edit]:
        return engine.backtrace(self.found, turns=self.turns)

    @cached_property
    def with_ties(self) -> engine.Distance:
        """The same table, in which forcing one of several cheapest moves does not rule out the others."""
        dearer = {place: move for place, move in self.forced.items() if self.excess(*place, move)}
        if dearer == self.forced:
            return self.found
        return engine.edit_distance(self.source, self.target, self.costs, dearer)

    @cached_property
    def ways(self) -> np.ndarray:
        return engine.count_alignments(self.with_ties)

    def step_of(self, row: int, column: int) -> int:
        """The step that fills a cell."""
        if row and column:
            return FIRST_CELL + (row - 1) * len(self.target) + column - 1
        return 1 if row else 2 if column else 0

    def cell_at(self, step: int) -> Place:
        """The last cell that a step fills."""
        if step < FIRST_CELL:
            return ((0, 0), (len(self.source), 0), (0, len(self.target)))[step]
        row, column = divmod(step - FIRST_CELL, len(self.target))
        return row + 1, column + 1

    def value(self, row: int, column: int) -> float:
        return tidy(self.found.table.item(row, column))

    def moves(self, row: int, column: int) -> list[int]:
        return list(engine.candidates(self.found, row, column))

    def pointers(self, row: int, column: int) -> list[int]:
        return engine.backpointers(self.found, row, column)

    def edit(self, row: int, column: int, move: int) -> Edit:
        return engine.edit_into(self.found, row, column, move)

    def sides(self, edit: Edit) -> tuple[str, str]:
        """The symbols that an edit aligns, with * for a gap."""
        old = "*" if edit.letter == "i" else shown(self.source[edit.row - 1])
        return old, "*" if edit.letter == "d" else shown(self.target[edit.column - 1])

    def action(self, edit: Edit) -> Text:
        old, new = self.sides(edit)
        return say(f"action.{VERBS[edit.letter]}", old=old, new=new)

    def prefix(self, side: Sequence[str], length: int) -> str:
        """The first symbols of a side, as much of their end as a sentence has room for."""
        text = " " * (self.unit == "words")
        text = text.join(side[max(length - 16, 0) : length])
        room = 14 if text.isascii() else 7
        return text if len(text) <= room else "…" + text[1 - room :]

    # Facts

    def explain(self, ref: Ref) -> Fact:
        kinds: dict[object, Callable[..., Fact]] = {
            "cell": self.cell, "via": self.via, "cost": self.cost, "pair": self.pair_cost, "spent": self.spent_after,
            "distance": self.distance, "ways": self.count,
        }  # fmt: skip
        return kinds[ref[0]](*ref[1:])

    def cost(self, name: str) -> Fact:
        if name == "keep":
            return Fact(("cost", name), say("cost.keep"), 0, note=say("note.keep"))
        value, knob = tidy(getattr(self.costs, name)), self.knob(name, self.filled_at)
        return Fact(("cost", name), say(f"cost.{name}"), value, note=say("note.given"), knob=knob)

    def knob(self, name: str, step: int) -> Knob:
        return Knob(say(f"knob.{name}"), Fork(step, name, value=getattr(self.costs, name)))

    def pair_cost(self, old: str, new: str) -> Fact:
        name = say("cost.pair", old=shown(old), new=shown(new))
        return Fact(("pair", old, new), name, tidy(self.costs.pairs[old, new]), note=say("note.pair"))

    def price(self, row: int, column: int, move: int) -> Fact:
        if move == DIAGONAL and (pair := (self.source[row - 1], self.target[column - 1])) in self.costs.pairs:
            return self.pair_cost(*pair)
        return self.cost(VERBS[self.edit(row, column, move).letter])

    def _bare(self, row: int, column: int) -> Fact:
        return Fact(("cell", row, column), f"D({row},{column})", self.value(row, column))

    def before(self, row: int, column: int, move: int) -> Fact:
        """The cell that a move starts from."""
        return self._bare(row - BACK[move][0], column - BACK[move][1])

    def arrival(self, row: int, column: int, move: int) -> Expression:
        return self.before(row, column, move).term() + self.price(row, column, move).term()

    def total(self, row: int, column: int, move: int) -> float:
        return tidy(float(self.before(row, column, move).value) + float(self.price(row, column, move).value))  # type: ignore[arg-type]

    def via(self, row: int, column: int, move: int) -> Fact:
        name = say("name.via", row=row, column=column, action=self.action(self.edit(row, column, move)))
        return Fact(("via", row, column, move), name, self.total(row, column, move), self.arrival(row, column, move))

    def excess(self, row: int, column: int, move: int) -> float:
        """How much dearer a move into a cell is than the cheapest."""
        return tidy(self.total(row, column, move) - min(self.total(row, column, m) for m in self.moves(row, column)))

    def cell(self, row: int, column: int) -> Fact:
        fact = self._bare(row, column)
        if not row and not column:
            return fact._replace(note=say("note.empty"))
        forced = (row, column) in self.forced
        moves = [self.forced[row, column]] if forced else self.moves(row, column)
        ways = [self.arrival(row, column, move) for move in moves]
        note = say("note.cell", source=self.prefix(self.source, row), target=self.prefix(self.target, column))
        expression = apply("min", *ways) if len(ways) > 1 else ways[0]
        return fact._replace(expression=expression, note=say("note.forced") if forced else note)

    def distance(self) -> Fact:
        return Fact(("distance",), say("name.distance"), self.value(*self.corner), self._bare(*self.corner).term())

    def _spent(self, steps: int) -> Fact:
        name = say("name.spent", steps=steps) if steps < len(self.edits) else say("name.total")
        return Fact(("spent", steps), name, tidy(self.spent[steps]))

    def spent_after(self, steps: int) -> Fact:
        """The cost of the alignment's last few columns."""
        if not steps:
            return self._spent(0)._replace(note=say("note.empty"))
        price = self.price(*self.edits[-steps][:3]).term()
        return self._spent(steps)._replace(expression=self._spent(steps - 1).term() + price if steps > 1 else price)

    def _count(self, row: int, column: int) -> Fact:
        return Fact(("ways", row, column), f"N({row},{column})", int(self.ways[row, column]))

    def count(self, row: int, column: int) -> Fact:
        fact = self._count(row, column)
        if fact.value == COUNTLESS or not (row or column):
            return fact._replace(note=say("note.countless" if row else "note.one_way"))
        moves = engine.backpointers(self.with_ties, row, column)
        terms = [self._count(row - BACK[move][0], column - BACK[move][1]).term() for move in moves]
        return fact._replace(expression=apply("+", *terms), note=say("note.ways"))
