"""Drawing a `Diagram`, as airily as its room allows."""

from __future__ import annotations

from bisect import bisect_right

from tui_nlp.drawing.bars import EIGHTHS
from tui_nlp.drawing.canvas import MARKERS, TINTS, Pen
from tui_nlp.drawing.diagram_layout import Arranged, Measured, Spacing, Spot, holds_numbers
from tui_nlp.drawing.drawer import Drawer, Viewport, Want, page_of
from tui_nlp.drawing.strokes import Strokes
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.steps.views import Cell, Diagram, Role

STRESSED = (Role.ACTIVE, Role.READ)
WIDTHS = [(1, 8), (1, 6), (1, 4), (1, 3), (1, 2), (0, 2), (0, 1), (0, 0)]  # padding and gaps, the airiest first
TIPS = {(1, 0): "▸", (-1, 0): "◂", (0, 1): "▾", (0, -1): "▴"}


class DiagramDrawer(Drawer[Diagram]):
    def __init__(self, view: Diagram, look: Look, viewport: Viewport) -> None:
        super().__init__(view, look, viewport)
        self.measured = Measured(view, look)
        self.tight = Arranged(self.measured, Spacing(across=1))
        self.airy = Arranged(self.measured, Spacing(*WIDTHS[0], 1, 1 + view.spaced))
        self.whole = self.tight.width + 1  # its width, unscrolled

    def width(self) -> Want:
        return Want.of(self.whole, 24, 76)._replace(most=self.airy.width + 1)

    def height(self, width: int) -> Want:
        return Want(min(self.tight.height, 9), min(self.tight.height, 14), self.airy.height)

    def draw(self, pen: Pen) -> None:
        boxes = self.view.boxes
        if not boxes:
            return
        plan = self._plan(pen)
        x, y = self._focus(plan)
        starts = [column.start for column in plan.columns]
        spans = [after - start for start, after in zip(starts, [*starts[1:], plan.width], strict=True)]
        page = page_of(spans, pen.width - 1, bisect_right(starts, x) - 1)
        top = self.window(plan.height, pen.height, y).start
        right = starts[page.stop] if page.stop < len(spans) else plan.width
        shown = pen.within(1, 0, right - starts[page.start])
        self._wires(shown, plan, starts[page.start], top)
        for number, box in enumerate(boxes):
            if box.cells and box.column < page.stop and box.column + box.span > page.start:
                self._box(shown, plan, number, starts[page.start], top)
        if page.start:
            pen.put(0, 0, "◂", "muted")
        if page.stop < len(spans):
            pen.put(min(shown.width + 1, pen.width - 1), 0, "▸", "muted")

    def _plan(self, pen: Pen) -> Arranged:
        tall = self.airy.spacing[2:] if self.airy.height <= pen.height else ()
        may_fit = self.whole - len(self.tight.columns) <= pen.width
        plans = (Arranged(self.measured, Spacing(*wide, *tall)) for wide in WIDTHS * may_fit)
        fitting = next((plan for plan in plans if plan.width < pen.width), None)
        return fitting or Arranged(self.measured, Spacing(0, 1, *tall))

    def _focus(self, plan: Arranged) -> Spot:
        """The cell that the reader is on, or else the first active one of the box in focus."""
        number, place = self.viewport.focus or (self.view.focus, -1)
        number = min(max(number, 0), len(self.view.boxes) - 1)
        cells = self.view.boxes[number].cells
        if place not in range(len(cells)):
            place = next((at for at, cell in enumerate(cells) if cell.role is Role.ACTIVE), 0)
        return plan.cell_at(number, place)

    def _wires(self, pen: Pen, plan: Arranged, left: int, top: int) -> None:
        strokes, marks = Strokes(), list[tuple[int, int, str, Role]]()
        for wire in (wire for wire in self.view.wires if wire.role is not Role.PENDING):
            corners = [(x - left, y - top) for x, y in plan.corners(wire)]
            if all(x < 0 for x, _ in corners) or all(x >= pen.width for x, _ in corners):
                continue
            strokes.path(wire.role, *corners, heavy=wire.role in STRESSED)
            (x0, y0), (x, y) = corners[-2:]
            dx, dy = (x > x0) - (x < x0), (y > y0) - (y < y0)
            if self.view.boxes[wire.target].cells and (dx or dy):
                marks.append((x - dx, y - dy, TIPS[dx, dy], wire.role))
            if label := self.look.say(wire.label):
                x, y = plan.label_at(wire, width_of(label))
                marks.append((x - left, y - top, label, wire.role))
        strokes.draw(pen)
        for x, y, text, role in sorted(marks, key=lambda mark: mark[3] in STRESSED):
            if role in STRESSED or not strokes.heavy.get((x, y)):
                pen.put(x, y, text, f"{role}.line")

    def _box(self, pen: Pen, plan: Arranged, number: int, left: int, top: int) -> None:
        box, (x, y, width, height) = self.view.boxes[number], plan.frames[number]
        x, y, ink = x - left, y - top, _frame_ink(box.label or Cell())
        for row in range(height):
            edges = "   " if box.label is None else "╭─╮" if not row else "╰─╯" if row == height - 1 else "│ │"
            pen.put(x, y + row, edges[0] + edges[1] * (width - 2) + edges[2], ink)
        if label := self.measured.labels[number]:
            label = f" {label} " if width_of(label) + 4 <= width else label
            pen.put(x + (width - width_of(label)) // 2, y, label, "plain" if ink == "pending" else ink)
        room = self.measured.cell_widths[number]
        in_line = holds_numbers(box) and (box.gauge or (len(box.cells) > 1 and box.label))  # aligned to the right
        for place, (cell, text) in enumerate(zip(box.cells, self.measured.texts[number], strict=True)):
            at, row = plan.cell_at(number, place)
            at, row = at - left, row - top
            text = ("." if self.look.ascii else "·") if cell.role is Role.PENDING else text
            spare = room - width_of(text)
            start = at + (spare + 1) // 2
            if in_line and cell.role is not Role.PENDING:
                start, text = (at + spare, text) if plan.spacing.padding else (at, " " * spare + text)
            end = pen.cell(start, row, cell, text, (number, place))
            for column, marker in zip((start, end - 1), MARKERS[pen.role(cell.role, cell.ref)], strict=True):
                if box.label and marker == " " and column in (x, x + width - 1):
                    pen.put(column, row, "│", ink)
            if box.gauge and isinstance(cell.content, int | float):
                _gauge(pen, at + room + 2, row, box.gauge - bool(box.label), cell)


def _frame_ink(label: Cell) -> str:
    if label.role not in (Role.PLAIN, Role.MUTED, Role.PENDING):
        return f"{label.role}.line"
    return "pending" if label.tint is None else f"tint{label.tint % TINTS}"


def _gauge(pen: Pen, x: int, y: int, length: int, cell: Cell) -> None:
    pen.put(x, y, "░" * length, "pending")
    if cell.role is not Role.PENDING and isinstance(cell.content, int | float) and cell.content > 0:
        whole, part = divmod(round(min(cell.content, 1) * length * 8), 8)
        ink = "muted" if cell.role is Role.PLAIN else cell.role
        pen.put(x, y, ("█" * whole + EIGHTHS[part]).rstrip(), f"{ink}.bar")
