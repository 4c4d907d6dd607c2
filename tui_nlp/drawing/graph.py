"""Drawing a `Graph`. A node is a frame with its label on top, its value inside and its gradient below."""

from __future__ import annotations

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Drawer, Viewport, Want, around, page_of
from tui_nlp.drawing.layers import NODE_ROWS, Layers, layers_of
from tui_nlp.drawing.strokes import Strokes
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Cell, Edge, Graph, Role

WIDEST_TEXT = 22
FRAME = 4  # a side and a marker, left and right
GUTTER, MOST_SLACK = 3, 5  # cells between layers, with one lane; and more where there is room
STRESSED = (Role.ACTIVE, Role.READ)


class GraphDrawer(Drawer[Graph]):
    def __init__(self, view: Graph, look: Look, viewport: Viewport) -> None:
        super().__init__(view, look, viewport)
        focus = min(max(viewport.focus[0] if viewport.focus else view.focus, 0), max(len(view.nodes) - 1, 0))
        self.near = around(len(view.nodes), focus)
        self.graph = view._replace(focus=focus).part(self.near)
        self.tight, self.airy = layers_of(self.graph, 0), layers_of(self.graph, 1)
        self.texts = [
            [crop(look.say(node.label.content), WIDEST_TEXT), *map(self._text, node[1:], ("", "∂ "))]
            for node in self.graph.nodes
        ]
        self.widths = [0] * len(self.tight.rows)
        for node, texts, layer in zip(self.graph.nodes, self.texts, self.tight.layer_of, strict=True):
            least = view.width + 2 * (node.gradient is not None)
            self.widths[layer] = max(self.widths[layer], least + FRAME, *(width_of(text) + FRAME for text in texts))
        self.whole = 2 + max(sum(self._spans(layers)) for layers in (self.tight, self.airy))  # its width, unscrolled

    def _text(self, cell: Cell | None, prefix: str) -> str:
        if cell is None:
            return ""
        text = ("." if self.look.ascii else "·") if cell.role is Role.PENDING else self.look.say(cell.content)
        return crop(self.look.say(prefix) + text, WIDEST_TEXT)

    def _spans(self, layers: Layers) -> list[int]:
        """Each layer's width with the gap after it."""
        gaps = [GUTTER + max(lanes.values(), default=0) for lanes in layers.lanes[:-1]]
        return [width + gap for width, gap in zip(self.widths, [*gaps, 0], strict=False)]

    def width(self) -> Want:
        return Want.of(self.whole, 24, 76)._replace(most=self.whole + MOST_SLACK * max(len(self.widths) - 1, 0))

    def height(self, width: int) -> Want:
        return Want(min(self.tight.height, 2 * NODE_ROWS), min(self.tight.height, 4 * NODE_ROWS), self.airy.height)

    def draw(self, pen: Pen) -> None:
        if not self.widths:
            return
        layers, graph = self.airy if self.airy.height <= pen.height else self.tight, self.graph
        spans, home = self._spans(layers), layers.layer_of[graph.focus]
        page = page_of(spans, pen.width - 2, home)
        slack = min(max(pen.width - 2 - sum(spans), 0) // max(len(spans) - 1, 1), MOST_SLACK)
        lefts = [1 + sum(spans[:at]) + slack * at - sum(spans[: page.start]) for at in range(len(spans))]
        middle = layers.rows[home][graph.focus]
        top = self.window(layers.height, pen.height, middle).start
        shown = range(max(page.start - 1, 0), min(page.stop + 1, len(spans)))
        self._edges(pen, layers, lefts, top, shown, slack)
        for at in range(page.start, shown.stop):  # the next layer is cut by the edge, to show that there is more
            for node, row in layers.rows[at].items():
                if layers.layer_of[node] == at:
                    self._node(pen, node, lefts[at], row - top, self.widths[at])
        if page.start:
            pen.put(0, 0, "◂", "muted")
        if page.stop < len(spans):
            pen.put(pen.width - 1, 0, "▸", "muted")

    def _edges(self, pen: Pen, layers: Layers, lefts: list[int], top: int, shown: range, slack: int) -> None:
        strokes, tips = Strokes(), list[tuple[int, int, Edge]]()
        for edge in self.graph.edges:
            first, last = layers.layer_of[edge.source], layers.layer_of[edge.target]
            for at in range(max(first, shown.start), min(last, shown.stop - 1)):
                lanes, out = layers.lanes[at], lefts[at] + self.widths[at]
                lane = out + 1 + slack // 2 + lanes.get(edge.source, 0)
                start = (out if at == first else lefts[at] - 1, layers.rows[at][edge.source] - top)
                end = (lefts[at + 1] - 1, layers.rows[at + 1][edge.target if at + 1 == last else edge.source] - top)
                strokes.path(edge.role, start, (lane, start[1]), (lane, end[1]), end, heavy=edge.role in STRESSED)
                if at == (first if edge.backwards else last - 1):
                    tips.append((*(start if edge.backwards else end), edge))
        strokes.draw(pen)
        for x, y, edge in sorted(tips, key=lambda tip: tip[2].role in STRESSED):
            if edge.role in STRESSED or not strokes.heavy.get((x, y)):
                pen.put(x, y, "◂" if edge.backwards else "▸", f"{edge.role}.line")

    def _node(self, pen: Pen, number: int, x: int, y: int, width: int) -> None:
        node = self.graph.nodes[number]
        ink = "pending" if node.label.role in (Role.PLAIN, Role.MUTED, Role.PENDING) else f"{node.label.role}.line"
        for row, frame in enumerate(("╭─╮", "│ │", "╰─╯"), y - 1):
            pen.put(x, row, frame[0] + frame[1] * (width - 2) + frame[2], ink)
        label = node.label._replace(role=Role.PLAIN) if node.label.role in STRESSED else node.label
        for part, (cell, text) in enumerate(zip((label, *node[1:]), self.texts[number], strict=True)):
            if cell is not None and text:
                left = x + (width - 2 - width_of(text)) // 2
                pen.cell(left, y - 1 + part, cell, text, (self.near.start + number, part))
