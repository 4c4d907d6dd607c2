"""Sharing a rectangle among the views of a picture, and drawing them in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from tui_nlp.drawing.arcs import ArcsDrawer
from tui_nlp.drawing.bars import BarsDrawer
from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.diagram import DiagramDrawer
from tui_nlp.drawing.drawer import Drawer, Viewport, Want
from tui_nlp.drawing.graph import GraphDrawer
from tui_nlp.drawing.note import NoteDrawer
from tui_nlp.drawing.plots import CurveDrawer, ScatterDrawer
from tui_nlp.drawing.table import TableDrawer
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.drawing.tokens import TokensDrawer
from tui_nlp.drawing.tree import TreeDrawer
from tui_nlp.steps.views import (
    Arcs,
    Bars,
    Column,
    Curve,
    Diagram,
    Extra,
    Graph,
    Note,
    Picture,
    Row,
    Scatter,
    Table,
    Tokens,
    Tree,
    View,
)

DRAWERS: dict[type, type[Drawer[Any]]] = {
    Table: TableDrawer, Tokens: TokensDrawer, Arcs: ArcsDrawer, Bars: BarsDrawer, Curve: CurveDrawer,
    Scatter: ScatterDrawer, Note: NoteDrawer, Graph: GraphDrawer, Tree: TreeDrawer, Diagram: DiagramDrawer,
}  # fmt: skip
ROW_GAP, WIDEST_ROW_GAP = 2, 6
EXTRA_WIDTH = 36  # an extra panel appears once it can have this, or all it wants


class Placed(NamedTuple):
    """Where a panel was drawn on the canvas."""

    x: int
    y: int
    width: int
    height: int


class Panel:
    """One view with its title."""

    def __init__(self, view: View, number: int, layout: Layout) -> None:
        self.number, self.layout, self.extra = number, layout, False
        self.title = layout.look.say(view.title)
        self.drawer = DRAWERS[type(view)](view, layout.look, layout.viewports[number])

    def width(self) -> Want:
        least, ideal, most = self.drawer.width()
        title = min(width_of(self.title) + 1, 76)
        return Want(least, max(ideal, title), max(most, title))

    def height(self, width: int) -> Want:
        return Want(*(rows + bool(self.title) for rows in self.drawer.height(width)))

    def draw(self, pen: Pen) -> None:
        if pen.width < 4 or pen.height <= bool(self.title):
            return
        pen.panel, focused = self.number, self.layout.focused == self.number
        self.drawer.draw(pen.within(0, int(bool(self.title))))
        self.layout.placed[self.number] = Placed(pen.x, pen.y, pen.width, pen.height)
        if focused:
            pen.put(0, 0, "▸", "accent")
        above, below = self.drawer.hidden
        if self.title:
            end = pen.say(1, 0, self.title, "accent" if focused else "heading")
            more = f" ▴{above:,}" * bool(above) + f" ▾{below:,}" * bool(below)
            pen.put(min(end, pen.width - len(more)), 0, more, "muted")
        elif below:
            pen.put(pen.width - 1, pen.height - 1, "▾", "muted")


class Group:
    """A `Row` or a `Column` of panels and groups."""

    def __init__(self, parts: Sequence[Panel | Group], across: bool) -> None:
        self.parts, self.across, self.extra = parts, across, False

    def width(self) -> Want:
        wants = [part.width() for part in self.parts]
        needed = [want for part, want in zip(self.parts, wants, strict=True) if not part.extra] or wants
        if not self.across:
            return Want(max(w.least for w in needed), max(w.ideal for w in needed), max(w.most for w in wants))
        return Want(_sum(needed, ROW_GAP).least, _sum(needed, ROW_GAP).ideal, _sum(wants, ROW_GAP).most)

    def height(self, width: int) -> Want:
        if self.across:
            shares = self._share([part.width() for part in self.parts], width)[0]
            sized = [(part, part.height(share)) for part, share in zip(self.parts, shares, strict=True) if share]
        else:
            sized = [(part, part.height(width)) for part in self.parts]
        wants = [want for _, want in sized] or [Want(0, 0, 0)]
        needed = [want for part, want in sized if not part.extra] or wants
        if self.across:
            return Want(max(w.least for w in needed), max(w.ideal for w in needed), max(w.most for w in wants))
        return Want(_sum(needed, 0).least, _sum(needed, 1).ideal, _sum(wants, 1).most)

    def _share(self, wants: list[Want], room: int) -> tuple[list[int], int]:
        """Each part's cells, none for an extra that does not fit, and the gap between parts."""
        gap = ROW_GAP if self.across else 1
        shown = [index for index, part in enumerate(self.parts) if not part.extra]
        for index, (part, want) in enumerate(zip(self.parts, wants, strict=True)):
            entry = max(min(want.ideal, EXTRA_WIDTH), want.least) if self.across else want.least
            if part.extra and sum(wants[other].ideal + gap for other in shown) + entry <= room:
                shown.append(index)
        gaps = max(len(shown) - 1, 1)
        if not self.across and sum(wants[index].least for index in shown) + 2 * gaps > room:
            gap = 0
        sizes, spare = [0] * len(wants), room - gap * (len(shown) - 1)
        needed = [index for index in shown if not self.parts[index].extra]
        for stage, among in ((0, shown), (1, needed), (1, shown), (2, shown)):
            spare = _pour(sizes, {index: wants[index][stage] for index in among}, spare)
        return sizes, gap + min(spare // gaps, WIDEST_ROW_GAP - gap if self.across else spare // (4 * gaps) > 0)

    def draw(self, pen: Pen) -> None:
        wants = [part.width() if self.across else part.height(pen.width) for part in self.parts]
        sizes, gap = self._share(wants, pen.width if self.across else pen.height)
        offset = 0
        for part, size in zip(self.parts, sizes, strict=True):
            if size:
                part.draw(pen.within(offset, 0, size) if self.across else pen.within(0, offset, None, size))
                offset += size + gap


def _sum(wants: Sequence[Want], gap: int) -> Want:
    return Want(*(sum(stage) + gap * (len(wants) - 1) for stage in zip(*wants, strict=True)))


def _pour(sizes: list[int], targets: dict[int, int], spare: int) -> int:
    """Raise sizes evenly towards their targets, earlier parts first. Returns what is left over."""
    while spare > 0 and (short := [index for index, target in targets.items() if sizes[index] < target]):
        portion = max(spare // len(short), 1)
        for index in short:
            given = min(portion, targets[index] - sizes[index], spare)
            sizes[index] += given
            spare -= given
    return spare


class Layout:
    """A picture, ready to be measured and drawn. Panels are numbered in the order of `views_of`."""

    def __init__(
        self, picture: Picture, look: Look, viewports: dict[int, Viewport] | None = None, focused: int | None = None
    ) -> None:
        self.look, self.focused = look, focused
        self.viewports = defaultdict(Viewport) if viewports is None else viewports
        self.panels: list[Panel] = []
        self.placed: dict[int, Placed] = {}
        self.root = self._build(picture)

    def _build(self, picture: Picture) -> Panel | Group:
        if isinstance(picture, Extra):
            part = self._build(picture.part)
            part.extra = True
            return part
        if isinstance(picture, Row | Column):
            return Group([self._build(part) for part in picture.parts], isinstance(picture, Row))
        self.viewports.setdefault(len(self.panels), Viewport())
        self.panels.append(Panel(picture, len(self.panels), self))
        return self.panels[-1]

    def draw(self, pen: Pen) -> None:
        """Draw what fits. A focused panel that does not fit takes the whole rectangle."""
        self.root.draw(pen)
        if self.focused is not None and self.focused < len(self.panels) and self.focused not in self.placed:
            for y in range(pen.height):
                pen.fill(y, "plain")
            pen.canvas.spots.clear()
            self.placed.clear()
            self.panels[self.focused].draw(pen)
