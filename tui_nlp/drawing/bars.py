"""Drawing `Bars`."""

from __future__ import annotations

import math
from itertools import zip_longest

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Drawer, Viewport, Want, around
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Bar, Bars

EIGHTHS = " ▏▎▍▌▋▊▉"
WIDEST_CELL = 26
LONGEST_BAR = 32


class BarsDrawer(Drawer[Bars]):
    def __init__(self, view: Bars, look: Look, viewport: Viewport) -> None:
        super().__init__(view, look, viewport)
        self.focus = viewport.focus[0] if viewport.focus else view.focus
        bars = [view.bars[row] for row in around(len(view.bars), max(self.focus + viewport.scroll, 0), 32)]
        sizes = [[width_of(look.say(cell.content)) for cell in bar.cells] for bar in bars]
        headings = [width_of(look.say(heading)) for heading in view.columns]
        columns = zip_longest(view.widths, headings, *sizes, fillvalue=0)
        self.widths = [min(max(column), WIDEST_CELL) + 2 for column in columns]
        self.note_width = max([view.note_width, *(width_of(look.say(bar.note)) for bar in bars)]) + 1
        finite = [bar.value for bar in bars if math.isfinite(bar.value)]
        self.low = min([0.0, *finite])
        self.high = max([0.0, *finite]) if view.maximum is None else view.maximum

    def width(self) -> Want:
        text = sum(self.widths) + 1 + self.note_width
        return Want(text + 4, text + 10, text + LONGEST_BAR)

    def height(self, width: int) -> Want:
        heading = bool(self.view.columns)
        return Want.of((self.view.height or len(self.view.bars)) + heading, 2 + heading, 5 + heading)

    def draw(self, pen: Pen) -> None:
        view, top, x = self.view, int(bool(self.view.columns)), 0
        for column, (heading, width) in enumerate(zip(view.columns, self.widths, strict=False)):
            text = crop(self.look.say(heading), width - 2)
            pen.put(x + 1 + (width - 2 - width_of(text) if column else 0), 0, text, "muted")
            x += width
        start = sum(self.widths) + 1
        length = max(min(pen.width - start - self.note_width, LONGEST_BAR), 1)
        for y, row in enumerate(self.window(len(view.bars), pen.height - top, self.focus), top):
            bar, x = view.bars[row], 0
            for column, (cell, width) in enumerate(zip(bar.cells, self.widths, strict=False)):
                text = crop(self.look.say(cell.content), width - 2)
                pen.cell(x + (width - 2 - width_of(text) if column else 0), y, cell, text, (row, column))
                x += width
            end = self._draw_bar(pen, start, y, length, bar)
            pen.say(end + 1, y, bar.note, f"{bar.role}.line")

    def _draw_bar(self, pen: Pen, x: int, y: int, length: int, bar: Bar) -> int:
        """Draw one bar, and return the column after it."""
        span = (self.high - self.low) or 1.0
        zero = round(-self.low / span * length)
        cells = min(abs(bar.value) / span, 1.0) * length if math.isfinite(bar.value) else 0.0
        if self.view.maximum is not None:
            pen.put(x, y, "░" * length, "pending")
        if bar.value < 0:
            pen.put(x + zero - round(cells), y, "█" * round(cells), f"{bar.role}.bar")
            return x + zero
        whole, part = divmod(max(round(cells * 8), int(cells > 0)), 8)
        end = pen.put(x + zero, y, ("█" * whole + EIGHTHS[part]).rstrip(), f"{bar.role}.bar")
        return end if self.view.maximum is None else x + length
