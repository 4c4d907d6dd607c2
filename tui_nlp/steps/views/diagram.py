"""A wiring diagram: boxes that the lesson places on a grid, and wires between them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell, Role


class Box(NamedTuple):
    """A word, a number or a vector. One without cells is a point where wires meet."""

    cells: Sequence[Cell]  # one above another; a PENDING one is a dot, and keeps room for its content
    row: int
    column: int
    label: Cell | None = None  # with a label it has a frame, in the colour of the label's role or tint
    span: int = 1  # columns
    across: bool = False  # the cells stand side by side
    gauge: int = 0  # each number, from 0 to 1, is followed by a bar that can be this long


class Wire(NamedTuple):
    source: int  # positions in `Diagram.boxes`
    target: int
    role: Role = Role.MUTED  # an ACTIVE or READ one is heavy; a PENDING one is not drawn, but its room is kept
    route: Literal["", "-|", "|-", "-|-", "|-|"] = ""  # its legs, level and upright; by default it is straight
    label: Text = ""
    ports: tuple[int, int] | None = None  # the cells that a level wire joins, in place of the boxes' middles


class Diagram(NamedTuple):
    title: Text
    boxes: Sequence[Box]  # a few dozen at most: all are measured
    wires: Sequence[Wire]
    focus: int = 0  # the box to keep in view
    width: int = 0  # the least width of a number: give it when numbers change, so that boxes stand still
    spaced: bool = False  # whether a box's cells spread out when there is room
