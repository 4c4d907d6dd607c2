"""The model's own tables as views, with the entries that a step reads lit up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from tui_nlp.language import Text
from tui_nlp.lessons.trellis.lattice import FEW_STATES, Lattice
from tui_nlp.lessons.viterbi import say
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Picture, Ref, Role, Row, Table

START_COLUMN = "π"


def matrix(
    title: Text,
    columns: Sequence[str],
    labels: Sequence[str],
    cell: Callable[[int, int], Cell],
    focus: tuple[int, int],
    width: int,
) -> Table:
    """A table whose cells are made on demand by `cell(row, column)`."""
    rows = [Lazy(len(columns), partial(cell, row)) for row in range(len(labels))]
    headings = Lazy(len(columns), lambda column: Cell(columns[column]))
    return Table(title, headings, [Cell(label) for label in labels], rows, focus, width)


def move_at(row: int, column: int) -> Ref:
    """The parameter in a table of transitions whose first column holds the starts."""
    return ("transition", row, column - 1) if column else ("start", row)


def place_of(move: Ref) -> tuple[int, int]:
    return int(move[1]), int(move[2]) + 1 if move[0] == "transition" else 0


class Parameters:
    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice
        self.first_seen: dict[str, int] = {}
        for t, word in enumerate(lattice.hmm.observations):
            self.first_seen.setdefault(word, t)
        self.positions = list(self.first_seen.values())  # one for each column of B
        self.column_of = {word: column for column, word in enumerate(self.first_seen)}
        self.words = [lattice.hmm.word(t) for t in self.positions]
        self.width = 0 if max(len(self.words), len(lattice.states) + 1) <= FEW_STATES else 8

    def _cell(self, ref: Ref, lit: bool, role: Role) -> Cell:
        value = self.lattice.changes.probability(ref)
        if not lit:
            changed = value != self.lattice.hmm.probability(ref)
            role = Role.AT_RISK if changed else Role.PLAIN if value else Role.MUTED
        return Cell(value, role, ref)

    def moves(self, read: Sequence[Ref] = (), role: Role = Role.READ) -> Table:
        states = self.lattice.states

        def cell(row: int, column: int) -> Cell:
            return self._cell(move_at(row, column), move_at(row, column) in read, role)

        focus = place_of(read[0]) if read else (0, 0)
        return matrix(say("table.moves"), [START_COLUMN, *states], states, cell, focus, self.width)

    def emissions(self, read: tuple[int, int] | None = None, role: Role = Role.READ) -> Table:
        """`read` is a position and a state."""
        focus = (read[1], self.column_of[self.lattice.hmm.observations[read[0]]]) if read else (0, 0)

        def cell(row: int, column: int) -> Cell:
            lit = read is not None and (row, column) == focus
            t = read[0] if read and lit else self.positions[column]
            return self._cell(("emission", t, row), lit, role)

        return matrix(say("table.emissions"), self.words, self.lattice.states, cell, focus, self.width)

    def around(self, main: Picture, below: Picture, moves: Sequence[Ref], emission: tuple[int, int] | None) -> Picture:
        """A trellis and what stands under it, with the model wherever there is room for it."""
        if len(self.lattice.states) > FEW_STATES:
            return Column(main, Row(below, Extra(self.moves(moves))))
        return Column(main, below, Extra(self.whole(moves, emission)))

    def whole(self, moves: Sequence[Ref] = (), emission: tuple[int, int] | None = None) -> Table:
        """π, A and B of a small model in one table, with a row for each state s."""
        hmm, left, right = self.lattice.hmm, self.moves(moves), self.emissions(emission)
        split = len(left.columns)
        names = [START_COLUMN, *(hmm.transition_name("s", state) for state in hmm.states)]
        names += [hmm.emission_name("s", t) for t in self.positions]

        def cell(row: int, column: int) -> Cell:
            return left.rows[row][column] if column < split else right.rows[row][column - split]

        focus = (0, split + right.focus[1] if emission else 0)
        return matrix("", names, [f"s = {state}" for state in hmm.states], cell, focus, 0)
