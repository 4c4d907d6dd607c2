"""Prose in a box: an introduction, a caution or an error."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.drawing.canvas import Pen
from tui_nlp.language import Text
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_box
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.page import Command, Page

WIDTH = 76


class Reading(Page):
    overlay = True

    def __init__(self, desk: Desk, title: Text, parts: Sequence[tuple[Text, str]]) -> None:
        """`parts` are texts with their inks. Each line of a text is a paragraph."""
        super().__init__(desk)
        self.title, self.parts, self.top = title, parts, 0

    def commands(self) -> list[Command]:
        return [
            Command("down j", "", lambda: self._scroll(1), say("hint.scroll"), "↑ ↓"),
            Command("up k", "", lambda: self._scroll(-1)),
            Command("pagedown space", "", lambda: self._scroll(10)),
            Command("pageup", "", lambda: self._scroll(-10)),
            Command("escape enter i ?", "", self.close, say("hint.back")),
        ]

    def _scroll(self, by: int) -> None:
        self.top += by

    def lines(self, pen: Pen) -> list[list[tuple[int, str, str]]]:
        """Each line's pieces: a column, a text and an ink."""
        lines: list[list[tuple[int, str, str]]] = []
        for text, ink in self.parts:
            for paragraph in pen.look.lines(text):
                lines += [[(0, line, ink)] for line in pen.look.paragraphs(paragraph, WIDTH)]
                lines += [] if ink == "heading" else [[]]
        return lines[:-1]

    def draw(self, pen: Pen) -> None:
        lines = self.lines(pen)
        box = draw_box(pen, self.title, WIDTH, len(lines))
        self.top = max(min(self.top, len(lines) - box.height), 0)
        for y, pieces in enumerate(lines[self.top : self.top + box.height]):
            for x, text, ink in pieces:
                box.put(x, y, text, ink)
        if self.top + box.height < len(lines):
            pen.put(box.x + box.width - 3, box.y + box.height, " ▾ ", "accent")
