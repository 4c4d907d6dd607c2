"""Drawing a `Table`."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.drawing import heat
from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Drawer, Viewport, Want, around, page_of
from tui_nlp.drawing.strokes import Strokes
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Cell, Role, Table

WIDEST_CELL = 48
WIDEST_LABEL = 20
ARROW_GUTTER, WIDEST_GUTTER = 3, 7
AIRY_ROWS = 8  # a trellis with up to this many rows spaces them out when it can


class TableDrawer(Drawer[Table]):
    def __init__(self, view: Table, look: Look, viewport: Viewport) -> None:
        super().__init__(view, look, viewport)
        self.focus = viewport.focus or view.focus
        self.count = len(view.columns) or (len(view.rows[0]) if view.rows else 0)
        self.near = around(self.count, self.focus[1], 64 if view.compact else 32)
        self.gutter = ARROW_GUTTER if view.arrows else 0
        self.airy = bool(view.arrows or view.spaced) and max(len(view.rows), view.height) <= AIRY_ROWS
        rows = around(len(view.rows), max(self.focus[0] + viewport.scroll, 0), 32)
        labels = [width_of(look.say(view.labels[row].content)) for row in rows] if view.labels else []
        self.label_width = min(max(labels), WIDEST_LABEL) + 2 if labels else 0
        self.widths = [self._column_width(column, rows) for column in self.near]

    def _column_width(self, column: int, rows: range) -> int:
        view = self.view
        if view.compact:
            return 2
        texts = [self.look.say(view.columns[column].content)] if view.columns else []
        if not view.width or self.count <= 4:  # a wide table that gives its width is taken at its word
            texts += [self._text(view.rows[row][column]) for row in rows]
        return min(max([view.width, *map(width_of, texts)]), WIDEST_CELL) + 2 + self.gutter

    def _text(self, cell: Cell) -> str:
        return ("." if self.look.ascii else "·") if cell.role is Role.PENDING else self.look.say(cell.content)

    def width(self) -> Want:
        whole = self.label_width + sum(self.widths) - self.gutter
        want = Want.of(whole if len(self.near) == self.count else 999, self.label_width + sum(self.widths[:2]), 76)
        return want._replace(most=want.most + bool(self.gutter) * (WIDEST_GUTTER - self.gutter) * (len(self.near) - 1))

    def height(self, width: int) -> Want:
        rows, heading = max(len(self.view.rows), self.view.height), bool(self.view.columns)
        least = min(rows, self.view.least_rows)
        ideal = rows if self.view.rows_by_weight else max(min(rows, 8), least)
        most = max(rows * (1 + self.airy) - self.airy, 0) + self.view.compact  # a row for the key to the shades
        return Want(least + heading, ideal + heading, most + heading)

    def draw(self, pen: Pen) -> None:
        view, top = self.view, int(bool(self.view.columns))
        room = pen.width - self.label_width + self.gutter
        page = page_of(self.widths, room, self.focus[1] - self.near.start) if self.widths else range(0)
        spacing = 2 if self.airy and pen.height - top >= 2 * len(view.rows) - 1 else 1
        rows = self._rows(pen.height - top, self.near[page.start : page.stop])
        y_of = {row: top + position * spacing for position, row in enumerate(rows)}
        for row in rows if view.labels else ():
            label = view.labels[row]
            pen.cell(0, y_of[row], _muted(label), crop(self.look.say(label.content), WIDEST_LABEL), (row, 0))
        if not page:
            return
        gutter = self.gutter
        if gutter and len(page) == self.count > 1:  # longer arrows, where the whole table fits with room to spare
            gutter = min(gutter + max(room - sum(self.widths), 0) // (self.count - 1), WIDEST_GUTTER)
        x, ends = self.label_width, dict[int, int]()
        for index in page:
            column, width = self.near[index], min(self.widths[index] - self.gutter, pen.width - x)
            if view.compact:
                self._compact_column(pen, x, column, y_of)
                x += width
                continue
            if view.columns:
                heading = view.columns[column]
                self._place(pen, x, 0, width, _muted(heading), self.look.say(heading.content), (self.focus[0], column))
            cells = {row: view.rows[row][column] for row in rows}
            spans = {
                row: self._place(pen, x, y_of[row], width, cell, self._text(cell), (row, column))
                for row, cell in cells.items()
            }
            if view.arrows and ends:
                starts = {row: span[0] for row, span in spans.items()}
                self._arrows(pen, column, x - gutter // 2 - 1, y_of, ends, starts)
            ends = {row: span[1] for row, span in spans.items()}
            x += width + gutter
        if view.compact and view.heat:
            heat.scale(pen, self.label_width, top + max(len(view.rows), view.height), *view.heat)
        if self.near[page[0]] > 0:
            pen.put(0, 0, "◂", "muted")
        if self.near[page[-1]] < self.count - 1:
            pen.put(min(x - gutter, pen.width - 1), 0, "▸", "muted")

    def _compact_column(self, pen: Pen, x: int, column: int, y_of: dict[int, int]) -> None:
        if self.view.columns:
            heading = self.view.columns[column]
            role = pen.role(heading.role, heading.ref)
            ink = ("plain", "muted")[column % 2] if role in (Role.PLAIN, Role.MUTED) else role.value  # headings touch
            pen.put(x, 0, crop(self.look.say(heading.content), 2, ""), ink)
        for row, y in y_of.items():
            cell = self.view.rows[row][column]
            if (shade := self._shade(cell)) is None:
                pen.put(x, y, crop(self._text(cell), 2, ""), cell.role.value)
            else:
                heat.swatch(pen, x, y, cell, shade, (row, column))

    def _shade(self, cell: Cell) -> int | None:
        limits = self.view.heat
        return heat.shade_of(cell.content, *limits) if limits and cell.role is not Role.PENDING else None

    def _rows(self, room: int, columns: range) -> Sequence[int]:
        """The rows to draw: a window on them all or, until the reader scrolls, those that matter most."""
        view, count = self.view, len(self.view.rows)
        if not view.rows_by_weight or not columns or self.viewport.scroll or not 0 < room < count:
            return self.window(count, room, self.focus[0])
        focus = min(max(self.focus[0], 0), count - 1)
        rows = sorted(list(dict.fromkeys([focus, *view.rows_by_weight(columns)]))[:room])
        self.hidden = (0, count - len(rows))
        return rows

    def _place(
        self, pen: Pen, x: int, y: int, width: int, cell: Cell, text: str, place: tuple[int, int]
    ) -> tuple[int, int]:
        """Draw a cell in its column, and return the columns where it starts and ends."""
        text, align = crop(text, width - 2), self.view.align or "r"
        is_heading = y == 0 and self.view.columns
        if not is_heading and (shade := self._shade(cell)) is not None:
            heat.shaded_number(pen, x, y, width, cell, text, shade, place)
            return x, x + width
        if align[min(place[1], len(align) - 1)] == "r":
            x += width - 2 - width_of(text)
        return x, pen.cell(x, y, cell, text, place)

    def _arrows(
        self, pen: Pen, column: int, lane: int, y_of: dict[int, int], ends: dict[int, int], starts: dict[int, int]
    ) -> None:
        assert self.view.arrows
        strokes, tips = Strokes(), dict[tuple[int, int], Role]()
        first, last = min(y_of), max(y_of)
        for source, target, role in self.view.arrows(column):
            if any(row not in y_of and first < row < last for row in (source, target)):
                continue  # its row is left out
            if source not in y_of and target not in y_of:
                continue
            edge = {True: y_of[first] - 1, False: y_of[last] + 1}  # a row out of view is reached over the edge
            start = [(ends[source], y_of[source]), (lane, y_of[source])] if source in y_of else None
            end = [(lane, y_of[target]), (starts[target] - 1, y_of[target])] if target in y_of else None
            corners = [*(start or [(lane, edge[source < first])]), *(end or [(lane, edge[target < first])])]
            strokes.path(role, *corners, heavy=role is Role.CHOSEN)
            if end:
                tips[end[1]] = strokes.cells[end[1]][1]
        strokes.draw(pen)
        for (tip_x, tip_y), role in tips.items():
            pen.put(tip_x, tip_y, "▸", f"{role}.line")


def _muted(cell: Cell) -> Cell:
    return cell._replace(role=Role.MUTED) if cell.role is Role.PLAIN and cell.tint is None else cell
