"""Drawing `Bars`."""

from __future__ import annotations

import math
from itertools import zip_longest

from tui_nlp.drawing.canvas import TINTS, Pen
from tui_nlp.drawing.drawer import Drawer, Viewport, Want, around
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Bar, Bars, Role

EIGHTHS = " ▏▎▍▌▋▊▉"
WIDEST_CELL = 26
LONGEST_BAR, LONGEST_BALANCE = 32, 41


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
        self.longest = LONGEST_BALANCE if view.sides else LONGEST_BAR
        self.low = 0.0 if view.sides and view.maximum else min([0.0, *finite])
        self.high = max([0.0, *finite]) if view.maximum is None else view.maximum

    def width(self) -> Want:
        text = sum(self.widths) + 1 + self.note_width
        return Want(text + 4, text + (18 if self.view.sides else 10), text + self.longest)

    def height(self, width: int) -> Want:
        heading, wanted = bool(self.view.columns), 12 if self.view.sides else 5  # a balance needs both its sides seen
        return Want.of((self.view.height or len(self.view.bars)) + heading, 2 + heading, wanted + heading)

    def draw(self, pen: Pen) -> None:
        view, top, x = self.view, int(bool(self.view.columns)), 0
        for column, (heading, width) in enumerate(zip(view.columns, self.widths, strict=False)):
            text = crop(self.look.say(heading), width - 2)
            pen.put(x + 1 + (width - 2 - width_of(text) if column else 0), 0, text, "muted")
            x += width
        start = sum(self.widths) + 1
        length = max(min(pen.width - start - self.note_width, self.longest), 1)
        if view.sides and top:
            self._name_sides(pen, start, (length - 1) // 2)
        for y, row in enumerate(self.window(len(view.bars), pen.height - top, self.focus), top):
            bar, x = view.bars[row], 0
            for column, (cell, width) in enumerate(zip(bar.cells, self.widths, strict=False)):
                text = crop(self.look.say(cell.content), width - 2)
                pen.cell(x + (width - 2 - width_of(text) if column else 0), y, cell, text, (row, column))
                x += width
            end = (self._draw_pan if view.sides else self._draw_bar)(pen, start, y, length, bar)
            pen.say(end + 1, y, bar.note, f"{bar.role}.line")

    def _draw_bar(self, pen: Pen, x: int, y: int, length: int, bar: Bar) -> int:
        """Draw one bar, and return the column after it."""
        span = (self.high - self.low) or 1.0
        zero = round(-self.low / span * length)
        cells = min(abs(bar.value) / span, 1.0) * length if math.isfinite(bar.value) else 0.0
        if self.view.maximum is not None:
            pen.put(x, y, "░" * length, "pending")
        if bar.value < 0:
            pen.put(x + zero - round(cells), y, "█" * round(cells), _ink(bar))
            return x + zero
        whole, part = divmod(max(round(cells * 8), int(cells > 0)), 8)
        end = pen.put(x + zero, y, ("█" * whole + EIGHTHS[part]).rstrip(), _ink(bar))
        return end if self.view.maximum is None else x + length

    def _name_sides(self, pen: Pen, x: int, half: int) -> None:
        left, right = (crop(self.look.say(side.content), max(half - 2, 1)) for side in self.view.sides)
        inks = ["muted" if side.tint is None else f"tint{side.tint % TINTS}" for side in self.view.sides]
        pen.put(x + half - width_of(left) - 3, 0, f"← {left}", inks[0])
        pen.put(x + half + 2, 0, f"{right} →", inks[1])

    def _draw_pan(self, pen: Pen, x: int, y: int, length: int, bar: Bar) -> int:
        """Draw one bar of a balance, to half a cell, and return the column after the balance."""
        half = (length - 1) // 2
        share = 0.0 if math.isnan(bar.value) else min(abs(bar.value) / (max(self.high, -self.low) or 1.0), 1.0)
        whole, part = divmod(max(round(share * half * 2), int(share > 1e-9)), 2)
        pen.put(x + half, y, "│", "pending")
        if bar.value < 0:
            pen.put(x + half - whole - part, y, ("|" if self.look.ascii else "▐") * part + "█" * whole, _ink(bar))
        else:
            pen.put(x + half + 1, y, "█" * whole + "▌" * part, _ink(bar))
        return x + length


def _ink(bar: Bar) -> str:
    return f"tint{bar.tint % TINTS}" if bar.tint is not None and bar.role is Role.PLAIN else f"{bar.role}.bar"
