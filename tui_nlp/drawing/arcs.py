"""Drawing `Arcs`: over a line of words where that fits, and otherwise beside a column of them."""

from __future__ import annotations

from functools import cached_property

from tui_nlp.drawing.arcs_beside import GAP, ArcsBeside
from tui_nlp.drawing.arcs_over import ArcsOver
from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Drawer, Want
from tui_nlp.drawing.text import crop
from tui_nlp.steps.views import Arcs

WIDEST_WORD = 20
MOST_WORDS_IN_A_LINE = 40
WIDEST_LINE = 132
MOST_AIR = 3  # cells added after each word of a line, where there is room


class ArcsDrawer(Drawer[Arcs]):
    @cached_property
    def words(self) -> list[str]:
        return [crop(self.look.say(cell.content), WIDEST_WORD) for cell in self.view.words]

    @cached_property
    def over(self) -> ArcsOver | None:
        line = ArcsOver(self.view, self.look, self.words) if len(self.words) <= MOST_WORDS_IN_A_LINE else None
        return line if line and line.width <= WIDEST_LINE else None

    @cached_property
    def beside(self) -> ArcsBeside:
        return ArcsBeside(self.view, self.look, self.words)

    def width(self) -> Want:
        if self.over:
            airy = self.over.width + MOST_AIR * len(self.words)
            return Want(min(self.over.width, 30), min(self.over.width, 76), max(airy, self.beside.width))
        return Want.of(self.beside.width, 30, 76)

    def height(self, width: int) -> Want:
        if self.over and self.over.width <= width:
            return Want(min(self.over.height, 5), min(self.over.height, 12), self.over.height + self.over.title_rows)
        return Want.of(len(self.words) + self.beside.heading_rows, 5, 10)

    def draw(self, pen: Pen) -> None:
        if self.over and self.over.width <= pen.width and self.over.height <= pen.height:
            air = min((pen.width - self.over.width) // max(len(self.words), 1), MOST_AIR)
            self.over.draw(pen, air, pen.height >= self.over.height + self.over.title_rows)
            return
        focus = self.viewport.focus[0] if self.viewport.focus else self.view.focus
        self.beside.fit(pen.width)
        self.beside.draw(pen, self._rows(focus, pen.height - self.beside.heading_rows))

    def _rows(self, focus: int, room: int) -> list[int]:
        """The words in view. The focus stays low, under the arcs that lead up to it, and pinned words stay on top."""
        count = len(self.words)
        room = max(min(room, count), 0)
        stride = max(room // 3, 1)
        page = min(max((focus + stride + (room > 5) - room + 1) // stride * stride, 0), count - room, focus)
        start = min(max(page + self.viewport.scroll, 0), count - room)
        self.viewport.scroll, self.hidden = start - page, (start, count - start - room)
        rows = list(range(start, start + room))
        for places in range(room // 3 - 1, 0, -1) if not (self.viewport.focus or self.viewport.scroll) else ():
            passed = sorted(word for word in self.view.pinned if word <= rows[places])[-places:]
            if len(passed) == places and passed[0] < start and focus > rows[places]:
                return [*passed, GAP, *rows[places + 1 :]]
        return rows
