"""The views of one step of Viterbi: δ with its arrows, ψ, and the candidates being weighed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from tui_nlp.language import Text, subscript
from tui_nlp.lessons.trellis import say
from tui_nlp.lessons.trellis.grid import PENDING, Grid
from tui_nlp.lessons.trellis.lattice import leaders, ranked
from tui_nlp.steps.views import Arrow, Bars, Cell, Lazy, Role, Table

TRAIL = 64  # columns for which the best path into the cell at hand is drawn


class Moment(NamedTuple):
    """What a step does, and to which cell. "end" picks the last state and "back" each earlier one."""

    phase: Literal["start", "cell", "end", "back", "done"]
    t: int
    state: int


class Scene:
    def __init__(self, grid: Grid, moment: Moment) -> None:
        self.grid, self.lattice, self.moment = grid, grid.lattice, moment
        self.phase, self.t, self.state = moment
        lattice = self.lattice
        self.filling = self.phase == "cell"
        self.sources = ranked(lattice.ways_into(self.t, self.state)) if self.filling and self.t else []
        self.trail = {self.t: self.state}  # the best path into the cell being filled
        if self.filling and lattice.delta[self.t, self.state] > -np.inf:
            for t in range(self.t, max(self.t - TRAIL, 0), -1):
                self.trail[t - 1] = int(lattice.psi[t - 1, self.trail[t]])

    def filled(self, t: int, state: int) -> bool:
        if not self.filling:
            return self.phase != "start" and t <= self.lattice.reached
        return (t, state) <= (self.t, self.state) or (t == self.t and not self.lattice.stepped[t, state])

    def traced(self, t: int) -> int | None:
        """The state of the best path at t, once the backtrace has come to it."""
        path = self.lattice.path
        known = self.phase == "done" or (self.phase in ("end", "back") and t >= self.t)
        return int(path[t]) if known and path is not None else None

    def delta(self) -> Table:
        lattice = self.lattice
        title = say("title.log_delta" if lattice.logs else "title.delta")
        return self._table(title, self._delta_cell, arrows=True)

    def psi(self) -> Table:
        return self._table(say("title.psi"), self._psi_cell, arrows=False)

    def _table(self, title: Text, cell: Callable[[int, int], Cell], arrows: bool) -> Table:
        focus = None if self.phase == "start" else (self.t, self.state)
        width = 0 if arrows else self.grid.name_width
        return self.grid.table(title, cell, focus, self._arrows if arrows else None, width, self.phase != "done")

    def _delta_cell(self, t: int, state: int) -> Cell:
        lattice = self.lattice
        if not self.filled(t, state):
            return PENDING
        on_path = self.traced(t)
        if (t, state) == (self.t, self.state) and self.phase != "done":
            role = Role.ACTIVE
        elif (not lattice.changes.allowed[t, state] and lattice.stepped[t, state]) or (
            self.phase == "done" and t == lattice.reached
        ):
            role = Role.WRONG
        elif on_path == state:
            gold = lattice.hmm.gold
            role = Role.WRONG if gold and gold[t] != lattice.states[state] else Role.CHOSEN
        elif on_path is not None and self.misleads(t) == state:
            role = Role.AT_RISK
        else:
            role = Role.READ if t == self.t - 1 and state in self.sources else Role.PLAIN
        return lattice.cell(lattice.delta[t, state], role, ("delta", t, state))

    def misleads(self, t: int) -> int | None:
        """The leader of column t, if the best path passes it by."""
        path, ahead = self.lattice.path, leaders(self.lattice.delta[t])
        return None if path is None or path[t] in ahead else ahead[0]

    def _psi_cell(self, t: int, state: int) -> Cell:
        if not self.filled(t, state):
            return PENDING
        source = self.lattice.psi[t - 1, state] if t else -1
        if source < 0:
            return Cell("–", Role.MUTED, ("psi", t, state))
        role = Role.PLAIN
        if self.filling and (t, state) == (self.t, self.state):
            role = Role.ACTIVE
        elif self.traced(t) == state and self.traced(t - 1) is not None:
            role = Role.READ if self.phase == "back" and t == self.t + 1 else Role.CHOSEN
        return Cell(self.lattice.states[source], role, ("psi", t, state))

    def _arrows(self, t: int) -> Sequence[Arrow]:
        """The candidates into the cell being filled, or the one arrow of a best path."""
        if t == 0:
            return ()
        if not self.filling:
            source, target = self.traced(t - 1), self.traced(t)
            return () if source is None or target is None else [Arrow(source, target, Role.CHOSEN)]
        kept = [Arrow(self.trail[t - 1], self.trail[t], Role.CHOSEN)] if t - 1 in self.trail and t <= self.t else []
        others = [i for i in self.sources if i != self.trail.get(t - 1)] if t == self.t else []
        return [*(Arrow(i, self.state, Role.MUTED) for i in others), *kept]

    def candidates(self) -> Bars:
        """What this step weighs: the starts, the ways into a cell, or the cells of the last column."""
        if self.phase == "back":
            return self._ways(self.t + 1, self.traced(self.t + 1) or 0)
        if self.phase in ("end", "done"):
            return self._finals()
        return self._ways(self.t, self.state) if self.t else self._starts()

    def _verdicts(self, best: list[int]) -> Callable[[int], tuple[Role, Text]]:
        def verdict(state: int) -> tuple[Role, Text]:
            if state not in best:
                return Role.PLAIN, ""
            if state == best[0]:
                return Role.CHOSEN, say("bar.first" if len(best) > 1 else "bar.best")
            return Role.AT_RISK, say("bar.tied")

        return verdict

    def _heading(self, name: str) -> str:
        return f"+ ln {name}" if self.lattice.logs else f"× {name}"

    def _ways(self, t: int, state: int) -> Bars:
        lattice, ways = self.lattice, self.lattice.ways_into(t, state)
        verdict = self._verdicts(leaders(ways))

        def cells(i: int) -> list[Cell]:
            return [
                Cell(say("bar.from", state=lattice.states[i])),
                lattice.cell(lattice.delta[t - 1, i], Role.PLAIN, ("delta", t - 1, i)),
                lattice.cell(lattice.transition[i, state], Role.PLAIN, lattice.factor_ref(("transition", i, state))),
                lattice.cell(ways[i], verdict(i)[0], ("way", t, i, state)),
            ]

        headings = (say("bar.into", state=lattice.states[state]), f"δ{subscript(t)}", self._heading("A"), "=")
        return self.grid.candidates(headings, ways, cells, verdict)

    def _starts(self) -> Bars:
        lattice = self.lattice

        def cells(j: int) -> list[Cell]:
            role = Role.READ if self.filling and j == self.state else Role.PLAIN
            return [
                Cell(lattice.states[j]),
                lattice.cell(lattice.start[j], role, lattice.factor_ref(("start", j))),
                lattice.cell(lattice.free_emission[0, j], role, lattice.factor_ref(("emission", 0, j))),
                self._delta_cell(0, j) if self.filled(0, j) else Cell("·", Role.PENDING),
            ]

        def verdict(j: int) -> tuple[Role, Text]:
            return Role.ACTIVE if self.filling and j == self.state else Role.PLAIN, ""

        headings = (say("bar.start"), lattice.logged("π"), self._heading("B"), "=")
        bars = self.grid.candidates(headings, lattice.delta[0], cells, verdict)
        shown = [bar._replace(value=0) if bar.cells[-1].role is Role.PENDING else bar for bar in bars.bars]
        at = [row for row, bar in enumerate(shown) if bar.role is Role.ACTIVE]
        return bars._replace(bars=shown, focus=at[0] if at else 0)

    def _finals(self) -> Bars:
        lattice = self.lattice
        last = max(lattice.reached - 1, 0)
        ended = lattice.reached == lattice.length
        verdict = self._verdicts(leaders(lattice.delta[last] + lattice.end) if ended else [])

        def judged(j: int) -> tuple[Role, Text]:
            return (Role.WRONG, say("bar.cannot_end")) if ended and lattice.end[j] == -np.inf else verdict(j)

        def cells(j: int) -> list[Cell]:
            return [Cell(lattice.states[j]), lattice.cell(lattice.delta[last, j], judged(j)[0], ("delta", last, j))]

        return self.grid.candidates((say("bar.end"), f"δ{subscript(last + 1)}"), lattice.delta[last], cells, judged)

    def paths(self, greedy: Sequence[int], greedy_score: float) -> Table:
        """The best path beside the greedy one and, where it is known, the right one."""
        lattice, gold, path = self.lattice, self.lattice.hmm.gold, self.lattice.path
        assert path is not None
        last = lattice.length

        def best(t: int) -> Cell:
            if t == last:
                return lattice.cell(lattice.score, Role.PLAIN, ("best",))
            name = lattice.states[path[t]]
            return Cell(name, Role.WRONG if gold and gold[t] != name else Role.CHOSEN, ("delta", t, int(path[t])))

        def hasty(t: int) -> Cell:
            if t == last:
                return lattice.cell(greedy_score, Role.PLAIN, ("greedy",))
            if t >= len(greedy):
                return Cell("–", Role.MUTED)
            return Cell(lattice.states[greedy[t]], Role.MUTED if greedy[t] == path[t] else Role.AT_RISK)

        rows: list[Sequence[Cell]] = [Lazy(last + 1, best), Lazy(last + 1, hasty)]
        labels = [Cell(say("row.best")), Cell(say("row.greedy"))]
        if gold:
            rows.insert(1, Lazy(last + 1, lambda t: Cell(gold[t] if t < last else "")))
            labels.insert(1, Cell(say("row.gold")))
        columns = Lazy(last + 1, lambda t: Cell(lattice.hmm.word(t) if t < last else lattice.logged("P")))
        return Table("", columns, labels, rows, focus=(0, self.t), align="l")
