"""Curves and maps."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.views.cells import Cell, Ref, Role


class Series(NamedTuple):
    name: Text
    x: Sequence[float]
    y: Sequence[float]
    role: Role = Role.PLAIN  # a PENDING one is faint, and is not named in the legend
    ref: Ref | None = None  # of its last point


class Curve(NamedTuple):
    title: Text
    series: Sequence[Series]
    x_range: tuple[float, float]  # fixed for the whole run, so that the axes stand still
    y_range: tuple[float, float]
    x_label: Text = ""
    marks: Sequence[float] = ()  # places on the x axis where something was changed, such as a fork
    height: int = 0  # rows to ask for before its neighbours get more than they need
    log: bool = False  # whether both axes are logarithmic; all values must then be positive
    last_values: bool = True  # whether the legend gives each curve's last value after its name


class Point(NamedTuple):
    x: float
    y: float
    label: Cell  # a PENDING point is not drawn: it is only a corner for segments


class Segment(NamedTuple):
    start: int  # positions in `Scatter.points`
    end: int
    role: Role = Role.MUTED  # a PLAIN one takes the tint of the point where it ends


class Scatter(NamedTuple):
    title: Text
    points: Sequence[Point]  # most important first: where labels collide, later ones keep only their dot
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    segments: Sequence[Segment] = ()
    axes: bool = False  # whether faint lines cross at the origin
