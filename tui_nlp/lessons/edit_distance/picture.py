"""The table with its backpointers, the three ways into a cell, and the alignment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

from tui_nlp.engines.words.edit_distance import BACK, MOVES, Edit, Place
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.edit_distance import say
from tui_nlp.lessons.edit_distance.solution import VERBS, Solution, shown, tidy
from tui_nlp.steps.views import Cell, Lazy, Role, Table

ARROWS = "↖↑←"
TINTS = {"s": 3, "d": 1, "i": 0}
SMALL = 14  # symbols a side, up to which a second table is worth its room


class Panels:
    def __init__(self, solution: Solution) -> None:
        self.solution = solution

    @cached_property
    def digits(self) -> int:
        table = self.solution.found.table
        return max(len(format_number(tidy(value))) for value in {table.max(), *table[:20, :20].ravel().tolist()})

    def _grid(self, title: Text, rows: Sequence[Sequence[Cell]], focus: Place, width: int, lit: bool) -> Table:
        def heading(side: Sequence[str], current: int, position: int) -> Cell:
            role = Role.READ if lit and position == current > 0 else Role.PLAIN
            return Cell(shown(side[position - 1]) if position else "#", role)

        source, target = self.solution.source, self.solution.target
        columns = Lazy(len(target) + 1, partial(heading, target, focus[1]))
        labels = Lazy(len(source) + 1, partial(heading, source, focus[0]))
        return Table(title, columns, labels, rows, focus, width, least_rows=11, spaced=True)

    def table(self, step: int, focus: Place, roles: Mapping[Place, Role], lit: bool = True) -> Table:
        """As it stands after a step."""
        solution = self.solution

        def cell(row: int, column: int) -> Cell:
            role = roles.get((row, column), Role.PLAIN)
            if solution.step_of(row, column) > step:
                return Cell("?", role, ("cell", row, column)) if role is Role.ACTIVE else Cell(role=Role.PENDING)
            move = solution.forced.get((row, column))
            if move is not None and role is not Role.ACTIVE:
                role = Role.WRONG if solution.excess(row, column, move) else role
            arrow = ARROWS[solution.pointers(row, column)[0]] if row or column else ""
            return Cell(arrow + format_number(solution.value(row, column)), role, ("cell", row, column))

        height, width = solution.found.table.shape
        rows = Lazy(height, lambda row: Lazy(width, partial(cell, row)))
        return self._grid(say("title.table"), rows, focus, self.digits + 1, lit)

    def counts(self, step: int, focus: Place) -> Table:
        """How many cheapest alignments end in each cell."""
        solution = self.solution

        def cell(row: int, column: int) -> Cell:
            if solution.step_of(row, column) > step:
                return Cell(role=Role.PENDING)
            role = Role.PLAIN if (row, column) == focus else Role.MUTED
            return Cell(int(solution.ways[row, column]), role, ("ways", row, column))

        height, width = solution.ways.shape
        rows = Lazy(height, lambda row: Lazy(width, partial(cell, row)))
        return self._grid(say("title.counts"), rows, focus, len(format_number(int(solution.ways.max()))), lit=False)

    def candidates(self, row: int, column: int) -> Table:
        solution, labels, rows = self.solution, [], []
        taken, possible = solution.pointers(row, column)[:1], solution.moves(row, column)
        for move in MOVES:
            if move not in possible:
                labels.append(Cell(say(f"verb.{VERBS['sdi'[move]]}"), Role.PENDING))
                rows.append([Cell(), Cell(role=Role.PENDING)])
                continue
            dearer = solution.excess(row, column, move)
            role = (Role.WRONG if dearer else Role.CHOSEN) if move in taken else Role.PLAIN if dearer else Role.AT_RISK
            parts = (solution.before(row, column, move).value, solution.price(row, column, move).value)
            labels.append(Cell(say(f"verb.{VERBS[solution.edit(row, column, move).letter]}")))
            working = Cell(say("working", arrow=ARROWS[move], before=parts[0], price=parts[1]), Role.MUTED)
            rows.append([working, Cell(solution.total(row, column, move), role, ("via", row, column, move))])
        return Table(say("title.candidates", row=row, column=column), (), labels, rows)

    def _role(self, edit: Edit) -> Role:
        return Role.WRONG if self.solution.excess(*edit[:3]) else Role.PLAIN

    def script(self, steps: int, active: bool) -> Table:
        """The edits from first to last, of which the last few are known."""
        solution, first = self.solution, len(self.solution.edits) - steps

        def row(position: int) -> list[Cell]:
            if position < first:
                return [Cell(role=Role.PENDING), Cell(), Cell(), Cell()]
            edit = solution.edits[position]
            role = Role.ACTIVE if active and position == first else self._role(edit)
            price, tint = solution.price(*edit[:3]), TINTS.get(edit.letter)
            verb = Cell(say(f"verb.{VERBS[edit.letter]}"), role, tint=tint)
            return [
                *(Cell(side, tint=tint) for side in solution.sides(edit)),
                verb,
                Cell(tidy(edit.cost), ref=price.ref),
            ]

        return Table(say("title.script"), (), (), Lazy(len(solution.edits), row), (first, 0), align="lllr")

    def alignment(self, title: Text, edits: Sequence[Edit], first: int = 0, focus: int = 0) -> Table:
        """Source over target. Columns before `first` are not known yet."""

        def cell(line: int, position: int) -> Cell:
            edit = edits[position]
            if position < first:
                return Cell(role=Role.PENDING)
            text = (*self.solution.sides(edit), edit.letter)[line]
            role = Role.PLAIN if line < 2 else Role.MUTED if edit.letter == "=" else self._role(edit)
            return Cell(text, role, tint=TINTS.get(edit.letter))

        labels = [Cell(say(f"side.{name}")) for name in ("source", "target", "edit")]
        rows = [Lazy(len(edits), partial(cell, line)) for line in range(3)]
        return Table(title, (), labels, rows, (0, focus), align="l")


def neighbours(solution: Solution, row: int, column: int) -> dict[Place, Role]:
    """A cell being computed, and those that it reads."""
    read = {(row - BACK[move][0], column - BACK[move][1]): Role.READ for move in solution.moves(row, column)}
    return read | {(row, column): Role.ACTIVE}
