"""The views of one step of the forward and backward passes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence

from tui_nlp.engines.sequences.forward import log_sum
from tui_nlp.engines.sequences.viterbi import Scores, log, winner
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.trellis.grid import PENDING, Grid
from tui_nlp.lessons.trellis.lattice import ranked
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.sum_facts import SumFacts
from tui_nlp.steps.views import Arrow, Bars, Cell, Lazy, Ref, Role, Table


class SumScene:
    """The phases are start, alpha, total, beta, gamma and done. `t` and `state` name the cell at hand."""

    def __init__(self, facts: SumFacts, grids: Mapping[str, Grid], phase: str, t: int, state: int) -> None:
        self.facts, self.grids, self.grid, self.lattice = facts, grids, grids["alpha"], facts.lattice
        self.phase, self.t, self.state = phase, t, state
        self.others: list[int] = []  # the states of the neighbouring column that this cell adds up
        if phase == "alpha" and t:
            self.others = ranked(facts.ways_in(t, state))
        elif phase == "beta" and t < self.lattice.length - 1:
            self.others = ranked(facts.ways_out(t, state))

    def _filled(self, table: str, t: int, state: int) -> bool:
        if self.phase != table:
            return self.phase != "start" and t <= self.lattice.reached
        if t != self.t:
            return (t < self.t) == (table == "alpha")
        return state <= self.state or not self.lattice.stepped[t, state]

    def _role(self, table: str, t: int, state: int) -> Role:
        if self.phase == table and (t, state) == (self.t, self.state):
            return Role.ACTIVE
        if not self.lattice.changes.allowed[t, state] and self.lattice.stepped[t, state]:
            return Role.WRONG
        neighbour = self.t + (1 if table == "beta" else -1)
        summed = self.phase == "total" and t == self.t and self.facts.sums.alpha[t, state] > -math.inf
        return Role.READ if summed or (self.phase == table and t == neighbour and state in self.others) else Role.PLAIN

    def _table(self, name: str, scores: Scores, like: str, main: bool) -> Table:
        """A table that fills in step with the pass `like`."""
        lattice = self.lattice

        def cell(t: int, state: int) -> Cell:
            if not self._filled(like, t, state):
                return PENDING
            role = self._role(like, t, state) if main else Role.PLAIN
            return lattice.cell(scores[t, state], role, (name, t, state))

        title = say("sum.log_title", title=say(f"sum.{name}_title")) if lattice.logs else say(f"sum.{name}_title")
        focus = None if self.phase == "start" else (self.t, self.state)
        grid = self.grids[name]
        return grid.table(title, cell, focus, self._arrows if main else None, marked=self.phase == like)

    def _arrows(self, t: int) -> Sequence[Arrow]:
        if self.phase == "alpha" and t == self.t:
            return [Arrow(i, self.state, Role.READ) for i in self.others]
        if self.phase == "beta" and t == self.t + 1:
            return [Arrow(self.state, j, Role.READ) for j in self.others]
        return ()

    def tables(self) -> tuple[Table, Table]:
        """The table being filled, and the one to compare it with."""
        sums = self.facts.sums
        if self.phase == "beta":
            return self._table("beta", sums.beta, "beta", True), self._table("alpha", sums.alpha, "alpha", False)
        best = self._table("delta", self.lattice.delta, "alpha", False)
        if self.phase in ("gamma", "done") and self.lattice.path is not None:
            return self._posteriors(), best
        return self._table("alpha", sums.alpha, "alpha", True), best

    def _posteriors(self) -> Table:
        path, gamma = self.lattice.path, self.facts.posteriors
        assert path is not None

        def cell(t: int, state: int) -> Cell:
            if self.phase == "gamma" and t > self.t:
                return PENDING
            role = Role.PLAIN if gamma[t, state] else Role.MUTED
            if state == self.likeliest(t):
                role = Role.ACTIVE if self.phase == "gamma" and t == self.t else Role.CHOSEN
            return Cell(float(gamma[t, state]), role, ("gamma", t, state))

        def arrows(t: int) -> Sequence[Arrow]:
            return [Arrow(int(path[t - 1]), int(path[t]), Role.CHOSEN)] if t and self.phase == "done" else ()

        focus = (self.t, self.state)
        return self.grid.table(
            say("sum.gamma_title"),
            cell,
            focus,
            arrows,
            8 if self.lattice.logs else self.grids["gamma"].width,
            self.phase == "gamma",
        )

    def likeliest(self, t: int) -> int:
        return int(winner(log(self.facts.posteriors[t])))

    def _shares(self, headings: Sequence[Text], scores: Scores, cells: Callable[[int], list[Cell]]) -> Bars:
        total = float(log_sum(scores))

        def share(state: int) -> tuple[Role, Text]:
            return Role.READ, f"{math.exp(scores[state] - total):.0%}" if total > -math.inf else ""

        return self.grid.candidates(headings, scores, cells, share)

    def below(self) -> Bars | Table:
        """The terms of this step's sum, each with its share."""
        lattice, facts, t, state = self.lattice, self.facts, self.t, self.state
        alpha, beta, names = facts.sums.alpha, facts.sums.beta, lattice.states

        def shown(score: float, *ref: str | int) -> Cell:
            return lattice.cell(score, Role.PLAIN, ref)

        def factor(table: Scores, *ref: str | int) -> Cell:
            place: Ref = ref[1:]
            return lattice.cell(table[tuple(map(int, place))], Role.PLAIN, lattice.factor_ref(ref))

        def times(name: str) -> str:
            return f"{'+' if lattice.logs else '×'} {lattice.logged(name) if name in 'AB' else name}"

        if self.phase == "alpha" and t:
            ways = facts.ways_in(t, state)
            headings: Sequence[Text] = (say("sum.into", state=names[state]), f"α{subscript(t)}", times("A"), "=")
            return self._shares(headings, ways, lambda i: [
                Cell(names[i]), shown(alpha[t - 1, i], "alpha", t - 1, i),
                factor(lattice.transition, "transition", i, state), shown(ways[i], "way_in", t, i, state),
            ])  # fmt: skip
        if self.phase == "beta" and t < lattice.length - 1:
            ways = facts.ways_out(t, state)
            headings = (
                say("sum.out", state=names[state]),
                lattice.logged("A"),
                times("B"),
                times(f"β{subscript(t + 2)}"),
            )
            return self._shares(headings, ways, lambda j: [
                Cell(names[j]), factor(lattice.transition, "transition", state, j),
                factor(lattice.free_emission, "emission", t + 1, j), shown(beta[t + 1, j], "beta", t + 1, j),
            ])  # fmt: skip
        if self.phase == "gamma":
            headings = (say("sum.through"), f"α{subscript(t + 1)}", times(f"β{subscript(t + 1)}"))
            return self._shares(headings, alpha[t] + beta[t], lambda j: [
                Cell(names[j]), shown(alpha[t, j], "alpha", t, j), shown(beta[t, j], "beta", t, j),
            ])  # fmt: skip
        if self.phase == "done" and lattice.path is not None:
            return self._decodings()
        if self.phase in ("start", "alpha"):
            return self._shares((say("sum.start"), lattice.logged("π"), times("B")), alpha[0], lambda j: [
                Cell(names[j]), factor(lattice.start, "start", j), factor(lattice.free_emission, "emission", 0, j),
            ])  # fmt: skip
        last = max(lattice.reached - 1, 0)
        headings = (say("sum.end"), f"α{subscript(last + 1)}", f"δ{subscript(last + 1)}")
        return self._shares(headings, alpha[last], lambda j: [
            Cell(names[j]), shown(alpha[last, j], "alpha", last, j), shown(lattice.delta[last, j], "delta", last, j),
        ])  # fmt: skip

    def _decodings(self) -> Table:
        lattice, path = self.lattice, self.lattice.path
        assert path is not None

        def likeliest(t: int) -> Cell:
            state = self.likeliest(t)
            return Cell(lattice.states[state], Role.PLAIN if state == path[t] else Role.AT_RISK, ("gamma", t, state))

        rows = [Lazy(lattice.length, lambda t: Cell(lattice.states[path[t]])), Lazy(lattice.length, likeliest)]
        columns = Lazy(lattice.length, lambda t: Cell(lattice.hmm.word(t)))
        return Table(
            "", columns, [Cell(say("sum.best_path")), Cell(say("sum.likeliest"))], rows, (0, self.t), align="l"
        )
