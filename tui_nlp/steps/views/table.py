"""A grid of cells, with arrows between neighbouring columns where it is a trellis."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell, Role


class Arrow(NamedTuple):
    """From row `source` of the previous column to row `target` of this one."""

    source: int
    target: int
    role: Role


class Table(NamedTuple):
    title: Text
    columns: Sequence[Cell]  # headings; empty for a table without them
    labels: Sequence[Cell]  # one for each row, staying put while the columns scroll; empty for none
    rows: Sequence[Sequence[Cell]]
    focus: tuple[int, int] = (0, 0)  # the row and column to keep in view
    width: int = 0  # the least width of a cell: give it when cells fill in, so that the columns stand still
    align: str = ""  # "l" or "r" for each column; the last letter goes for the rest, and the default is right
    arrows: Callable[[int], Sequence[Arrow]] | None = None  # the arrows into a column
    height: int = 0  # rows to make room for, when the table grows from step to step
    least_rows: int = 3  # rows to ask for before its neighbours get more than they need
    # The rows that matter most in a range of columns, first to last. Where not all fit, these are shown, unscrolled.
    rows_by_weight: Callable[[range], Sequence[int]] | None = None
    spaced: bool = False  # whether a few rows spread out when there is room, as they do in a table with arrows
    # A heat map: cells that hold a number are shaded from `low` to `high`. Where they straddle 0, it has two hues.
    heat: tuple[float, float] | None = None
    compact: bool = False  # a heat map of shades alone, two cells a column, under headings cut to fit
