"""The two views that every pass over a trellis is drawn with: a table of cells, and the candidates for one of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from rich.cells import cell_len

from tui_nlp.engines.sequences.viterbi import Scores
from tui_nlp.language import Text, render
from tui_nlp.lessons.trellis.lattice import FEW_STATES, Lattice, ranked
from tui_nlp.steps.views import Arrow, Bar, Bars, Cell, Lazy, Role, Table

PENDING = Cell("", Role.PENDING)
MOST_ROWS = 9  # asked for on the smallest screen, which leaves room for the two best candidates
SAMPLE = 100  # cells measured to find the width of a column


class Grid:
    """Lays out tables of the same shape as `scores`, (time, states), so that they stand still from step to step."""

    def __init__(self, lattice: Lattice, scores: Scores) -> None:
        self.lattice, self.scores = lattice, scores
        finite = np.sort(scores[scores > -np.inf])
        sample = finite[:: max(len(finite) // SAMPLE, 1)]
        self.width = max((len(render(lattice.cell(score).content)) for score in sample), default=2)
        if len(sample) < len(finite) and not lattice.logs:  # the sample may have missed the widest
            self.width = len("1.23e-100" if finite[0] < math.log(1e-99) else "1.23e-10")
        self.name_width = max(map(cell_len, lattice.states))
        few = len(lattice.states) <= FEW_STATES
        self.most_candidates = len(lattice.states) if few else max(int((scores > -np.inf).sum(axis=1).max()), 2)

    def table(
        self,
        title: Text,
        cell: Callable[[int, int], Cell],
        focus: tuple[int, int] | None,
        arrows: Callable[[int], Sequence[Arrow]] | None = None,
        width: int = 0,
        marked: bool = True,
    ) -> Table:
        """`cell(t, state)` makes a cell, and `focus` is the one at hand, whose headings are `marked`."""
        hmm, (t, state) = self.lattice.hmm, focus or (0, 0)

        def heading(text: str, active: bool) -> Cell:
            return Cell(text, Role.READ if active and marked and focus else Role.PLAIN)

        def row(j: int) -> Sequence[Cell]:
            return Lazy(self.lattice.length, lambda column: self._quiet(cell(column, j), column, j))

        return Table(
            title,
            columns=Lazy(self.lattice.length, lambda column: heading(hmm.word(column), column == t)),
            labels=[heading(name, j == state) for j, name in enumerate(hmm.states)],
            rows=[row(j) for j in range(len(hmm.states))],
            focus=(state, t) if focus else (self._rows_by_weight(range(1))[0], 0),
            width=width or self.width,
            arrows=arrows,
            least_rows=MOST_ROWS,
            rows_by_weight=self._rows_by_weight,
            spaced=True,
        )

    def _quiet(self, cell: Cell, t: int, state: int) -> Cell:
        """Among many states, most cannot emit a given word. Their zeros are left blank, so that the rest stand out."""
        empty = cell.role in (Role.MUTED, Role.PENDING) and not self.lattice.stepped[t, state]
        if empty and len(self.lattice.states) > MOST_ROWS and t != self.lattice.reached:
            return Cell()
        return cell

    def _rows_by_weight(self, columns: range) -> list[int]:
        """The states that matter most in these columns: those of the best path, then those nearest a column's lead."""
        lattice, window = self.lattice, slice(columns.start, columns.stop)
        scores = self.scores[window]
        weight = (scores - np.nan_to_num(scores.max(axis=1, keepdims=True), neginf=0)).max(axis=0)
        weight = np.maximum(weight, np.where(lattice.stepped[window].any(axis=0), -1e300, -np.inf))
        if lattice.hmm.gold:
            weight[[j for j, name in enumerate(lattice.states) if name in lattice.hmm.gold[window]]] = 1
        if lattice.path is not None:
            weight[lattice.path[window]] = 2
        return np.argsort(-weight, kind="stable")[: np.count_nonzero(weight > -np.inf)].tolist()

    def candidates(
        self,
        headings: Sequence[Text],
        scores: Scores,
        cells: Callable[[int], Sequence[Cell]],
        verdict: Callable[[int], tuple[Role, Text]],
    ) -> Bars:
        """A bar for each state, as long as its probability. Of many states, only the live ones, best first."""
        states = range(len(scores)) if len(scores) <= FEW_STATES else ranked(scores)
        top = max(float(scores.max()), -1e300)

        def bar(position: int) -> Bar:
            state = states[position]
            return Bar(cells(state), math.exp(scores[state] - top), *verdict(state))

        number = max(self.width, 7)
        widths = (self.name_width + 5, *[number] * (len(headings) - 1))
        return Bars("", Lazy(len(states), bar), headings, widths=widths, height=self.most_candidates)
