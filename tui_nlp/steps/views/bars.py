"""Candidates side by side, as rows of cells that end in a bar."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell, Role


class Bar(NamedTuple):
    cells: Sequence[Cell]  # the label, then any figures
    value: float  # a negative value grows leftwards from a shared zero
    role: Role = Role.PLAIN
    note: Text = ""
    tint: int | None = None  # an identity colour for a PLAIN bar, as in `Cell`


class Bars(NamedTuple):
    title: Text
    bars: Sequence[Bar]
    columns: Sequence[Text] = ()  # headings of the cells
    maximum: float | None = None  # the value of a full bar, shown as a track; by default the largest
    focus: int = 0
    widths: Sequence[int] = ()  # the least width of each column, so that they stand still between steps
    height: int = 0  # rows to make room for
    note_width: int = 7  # kept free whether or not this step has a note, so that the bars keep their scale
    # Names for the left and the right, which make it a balance: zero is a line in the middle, and `maximum` each end.
    sides: Sequence[Cell] = ()
