"""What a student has in front of them: the tables as far as they are filled in, and the model."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.engines.sequences.viterbi import Scores
from tui_nlp.language import Text
from tui_nlp.lessons.trellis import say as trellis_say
from tui_nlp.lessons.trellis.grid import PENDING, Grid
from tui_nlp.lessons.trellis.lattice import FEW_STATES, Lattice, ranked
from tui_nlp.lessons.viterbi import say as lesson_say
from tui_nlp.lessons.viterbi.parameters import Parameters
from tui_nlp.lessons.viterbi.sum_facts import SumFacts
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Picture, Ref, Role, Row, Table

Place = tuple[int, int]  # a position and a state


class Sheet:
    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.parameters = lattice, Parameters(lattice)
        self.past_the_end = (lattice.length, 0)

    def _model(self, t: int, state: int, leftwards: bool = False) -> Picture:
        """All of a small model; of a large one, the parameters that bear on one cell."""
        lattice = self.lattice
        if len(lattice.states) <= FEW_STATES:
            return self.parameters.whole()
        refs: list[Ref]
        if leftwards:
            onward = sorted(ranked(lattice.emission[t + 1])) if t + 1 < lattice.length else []
            refs = [ref for j in onward for ref in (("transition", state, j), ("emission", t + 1, j))]
        else:
            refs = [("transition", i, state) for i in sorted(ranked(lattice.delta[t - 1]))] if t else [("start", state)]
            refs.append(("emission", t, state))
        values = [Cell(lattice.changes.probability(ref), Role.PLAIN, ref) for ref in refs]
        return Table("", [Cell(lattice.hmm.name(ref)) for ref in refs], (), [values])

    def _scores(self, title: Text, name: str, scores: Scores, asked: Place, focus: Place, onward: int = 1) -> Table:
        """The cells that come before `asked`, when columns fill rightwards or, with `onward` -1, leftwards."""

        def cell(t: int, state: int) -> Cell:
            if (t, state) == asked:
                return Cell("?", Role.ACTIVE, (name, t, state))
            known = (onward * t, state) < (onward * asked[0], asked[1])
            return self.lattice.cell(scores[t, state], Role.PLAIN, (name, t, state)) if known else PENDING

        return Grid(self.lattice, scores).table(title, cell, focus, marked=False)._replace(rows_by_weight=None)

    def _delta(self, asked: Place, focus: Place) -> Table:
        title = trellis_say("title.log_delta" if self.lattice.logs else "title.delta")
        return self._scores(title, "delta", self.lattice.delta, asked, focus)

    def _psi(self, first_unknown: Place, focus: Place, asked: bool) -> Table:
        lattice = self.lattice

        def cell(t: int, state: int) -> Cell:
            if (t, state) >= first_unknown:
                return Cell("?", Role.ACTIVE, ("psi", t, state)) if asked and (t, state) == first_unknown else PENDING
            source = lattice.psi[t - 1, state] if t else -1
            return Cell(lattice.states[source]) if source >= 0 else Cell("–", Role.MUTED)

        grid = Grid(lattice, lattice.delta)
        table = grid.table(trellis_say("title.psi"), cell, focus, width=grid.name_width, marked=False)
        return table._replace(rows_by_weight=None)

    def for_delta(self, t: int, state: int) -> Picture:
        at = (t, state)
        return Column(Row(self._delta(at, at), Extra(self._psi(at, at, False))), self._model(t, state))

    def for_pointer(self, t: int, state: int) -> Picture:
        at = (t, state)
        delta = self._delta((t, len(self.lattice.states)), at)
        delta = delta._replace(rows=[row if j <= state else _hidden(row, t) for j, row in enumerate(delta.rows)])
        return Column(Row(delta, Extra(self._psi(at, at, True))), self._model(t, state))

    def for_path(self, t: int) -> Picture:
        focus = (min(t + 1, self.lattice.length - 1), 0)
        return Row(self._delta(self.past_the_end, focus), self._psi(self.past_the_end, focus, False))

    def for_sums(self, facts: SumFacts, name: str, t: int, state: int) -> Picture:
        at, sums = (t, state), facts.sums
        alpha = self._scores(
            lesson_say("sum.alpha_title"), "alpha", sums.alpha, at if name == "alpha" else self.past_the_end, at
        )
        beta = self._scores(lesson_say("sum.beta_title"), "beta", sums.beta, at if name == "beta" else (-1, 0), at, -1)
        if name == "gamma":
            total = Table(
                "", (), [Cell(self.lattice.logged("P(O)"))], [[self.lattice.cell(sums.total, ref=("total",))]]
            )
            return Column(Row(alpha, beta), total)
        return Column(beta if name == "beta" else alpha, self._model(t, state, leftwards=name == "beta"))


def _hidden(row: Sequence[Cell], t: int) -> Sequence[Cell]:
    return Lazy(len(row), lambda column: PENDING if column == t else row[column])
