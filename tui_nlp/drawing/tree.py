"""Drawing a `Tree`: upright where it fits, else on its side, else as an outline that scrolls."""

from __future__ import annotations

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Drawer, Viewport, Want
from tui_nlp.drawing.strokes import Strokes
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.drawing.tree_layout import Placing, sideways, upright
from tui_nlp.steps.views import Role, Tree

WIDEST_LABEL, WIDEST_GAP = 28, 3
NARROWEST, WIDEST_KEPT = 30, 52  # a tree up to this wide stays upright at the cost of its neighbours
LIGHT = (Role.MUTED, Role.PLAIN, Role.PENDING)


class TreeDrawer(Drawer[Tree]):
    def __init__(self, view: Tree, look: Look, viewport: Viewport) -> None:
        super().__init__(view, look, viewport)
        self.branches = list(view.branches)
        self.focus = min(max(viewport.focus[0] if viewport.focus else view.focus, 0), len(self.branches) - 1)
        self.texts = [crop(look.say(branch.cell.content), WIDEST_LABEL) for branch in self.branches]
        self.parents = tuple(branch.parent for branch in self.branches)
        self.widths = tuple(width_of(text) + 2 if text else 0 for text in self.texts)
        self.upright = upright(self.parents, self.widths)

    def _on_side(self, width: int) -> Placing:
        placing = sideways(self.parents, self.widths, False)
        return placing if placing.width <= width else sideways(self.parents, self.widths, True)

    def _stands_in(self, width: int) -> bool:
        return not self.view.sideways and self.upright.width <= width

    def width(self) -> Want:
        if self.view.sideways:
            return Want.of(max(sideways(self.parents, self.widths, False).width, self.view.width), NARROWEST, 76)
        whole = max(self.upright.width, self.view.width)
        most = self.view.width or upright(self.parents, self.widths, WIDEST_GAP).width
        return Want.of(max(most, whole), whole if whole <= WIDEST_KEPT else NARROWEST, min(whole, 76))

    def height(self, width: int) -> Want:
        fits = self._stands_in(width)
        rows = self.upright.height if fits else self._on_side(width).height
        most = max(2 * rows - 1 if fits else rows, self.view.height)
        return Want.of(most, max(min(rows, 4), min(self.view.height, 7)), min(max(rows, self.view.height), 13))

    def draw(self, pen: Pen) -> None:
        if not self.branches:
            return
        if self._stands_in(pen.width) and self.upright.height <= pen.height:
            roomy = (upright(self.parents, self.widths, gap) for gap in range(WIDEST_GAP, 0, -1))
            self._draw_upright(pen, next((p for p in roomy if p.width <= pen.width), self.upright))
        else:
            self._draw_on_side(pen, self._on_side(pen.width))

    def _draw_upright(self, pen: Pen, placing: Placing) -> None:
        """With the room, the lines fork in a row of their own. Without it, they leave from the label's sides."""
        airy = 2 * placing.height - 1 <= pen.height
        xs, ys, strokes = placing.x, [y * (1 + airy) for y in placing.y], Strokes()
        for node, (_, parent, role) in enumerate(self.branches):
            if parent >= 0:
                fork = ys[parent] + airy
                start = ys[parent] if self.texts[parent] or self.parents[parent] >= 0 else fork
                corners = (xs[parent], start), (xs[parent], fork), (xs[node], fork), (xs[node], ys[node])
                strokes.path(role, *corners, heavy=role not in LIGHT)
        strokes.draw(pen)
        for node, width in enumerate(self.widths):
            self._label(pen, node, xs[node] - width // 2, ys[node])

    def _draw_on_side(self, pen: Pen, placing: Placing) -> None:
        xs, ys, strokes = placing.x, placing.y, Strokes()
        rows = self.window(placing.height, pen.height, ys[self.focus])
        shown = [node for node, y in enumerate(ys) if y in rows]
        shift = max(max((xs[node] + self.widths[node] for node in shown), default=0) - pen.width, 0)
        if self.viewport.focus and ys[self.focus] in rows:
            shift = min(shift, max(xs[self.focus] - 2, 0))
        for node, (_, parent, role) in enumerate(self.branches):
            lane = xs[node] - 1 - shift
            if parent >= 0 and lane >= 0 and ys[node] >= rows.start and ys[parent] < rows.stop:
                top, bottom = max(ys[parent] - rows.start, -1), min(ys[node] - rows.start, len(rows))
                after_label = ys[parent + 1] == ys[parent] and self.widths[parent] > 0
                corners = (lane - after_label, top), (lane, top), (lane, bottom), (lane + 1, bottom)
                strokes.path(role, *corners[: 3 + (ys[node] in rows)], heavy=role not in LIGHT)
        strokes.draw(pen)
        ends = dict[int, int]()
        for node in shown:  # a row that starts left of the window is drawn at its edge, after a sign
            y = ys[node] - rows.start
            if xs[node] < shift and y not in ends and self.texts[node]:
                ends[y] = pen.put(0, y, "◂", "muted")
            x = max(xs[node] - shift, ends.get(y, 0))
            self._label(pen, node, x, y)
            if y in ends:
                ends[y] = x + self.widths[node]

    def _label(self, pen: Pen, node: int, x: int, y: int) -> None:
        if self.texts[node]:
            pen.cell(x, y, self.branches[node].cell, self.texts[node], (node, 0))
