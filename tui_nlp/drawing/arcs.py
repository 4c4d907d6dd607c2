"""Drawing `Arcs`: over a line of words where that fits, and otherwise beside a column of them."""

from __future__ import annotations

from functools import cached_property

from tui_nlp.drawing.arcs_beside import ArcsBeside
from tui_nlp.drawing.arcs_over import ArcsOver
from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Drawer, Want
from tui_nlp.drawing.text import crop
from tui_nlp.steps.views import Arcs

WIDEST_WORD = 20
MOST_WORDS_IN_A_LINE = 40
WIDEST_LINE = 132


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
            return Want.of(max(self.over.width, self.beside.width if self.over.height > 10 else 0), 30, 76)
        return Want.of(self.beside.width, 30, 76)

    def height(self, width: int) -> Want:
        if self.over and self.over.width <= width:
            return Want.of(self.over.height, 5, 12)
        return Want.of(len(self.words) + self.beside.heading_rows, 5, 10)

    def draw(self, pen: Pen) -> None:
        if self.over and self.over.width <= pen.width and self.over.height <= pen.height:
            self.over.draw(pen)
            return
        focus = self.viewport.focus[0] if self.viewport.focus else self.view.focus
        self.beside.fit(pen.width)
        rows = list(self.window(len(self.words), pen.height - self.beside.heading_rows, focus))
        if rows and not (self.viewport.focus or self.viewport.scroll):
            passed = sorted(word for word in self.view.pinned if word < rows[0])
            if passed and focus not in rows[: len(passed)]:
                rows[: len(passed)] = passed
        self.beside.draw(pen, rows)
