"""Drawing `Tokens`."""

from __future__ import annotations

from typing import NamedTuple

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Drawer, Viewport, Want, around, page_of
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Role, Tokens

WIDEST_CHIP = 30
WIDEST_LABEL = 22


class Chips(NamedTuple):
    """The measured part of one line."""

    near: range
    texts: list[str]
    widths: list[int]  # with markers and the gap after


class Fold(NamedTuple):
    """One row of the screen."""

    line: int
    chips: range  # positions in the line's `Chips`
    first: bool
    under: bool  # the row of tags beneath the chips


class TokensDrawer(Drawer[Tokens]):
    def __init__(self, view: Tokens, look: Look, viewport: Viewport) -> None:
        super().__init__(view, look, viewport)
        self.focus = viewport.focus[0] if viewport.focus else view.focus
        self.near = around(len(view.lines), max(self.focus + viewport.scroll, 0), 48)
        self.lines = {index: view.lines[index] for index in self.near}
        labels = [width_of(look.say(line.label.content)) for line in self.lines.values()]
        self.label_width = min(max(labels), WIDEST_LABEL) + 3 if any(labels) else 0
        self.chips = {index: self._measure(index) for index in self.near}

    def _chip_focus(self, index: int) -> int:
        moved, line = self.viewport.focus, self.lines[index]
        return max(min(moved[1] if moved and moved[0] == index else line.focus, len(line.cells) - 1), 0)

    def _measure(self, index: int) -> Chips:
        line = self.lines[index]
        near = around(len(line.cells), self._chip_focus(index), 96)
        texts = [crop(self.look.say(line.cells[position].content), WIDEST_CHIP) for position in near]
        widths = [width_of(text) + 3 for text in texts]
        for offset, position in enumerate(near if line.under else ()):
            widths[offset] = max(widths[offset], width_of(self.look.say(line.under[position].content)) + 3)
        return Chips(near, texts, widths)

    def _folds(self, width: int) -> list[Fold]:
        folds, room = [], width - self.label_width + 1
        for index, chips in self.chips.items():
            if not chips.widths:
                parts = [range(0)]
            elif self.view.wrap:
                parts = _fill(chips.widths, room)
            else:
                fits = sum(chips.widths) <= room
                parts = [page_of(chips.widths, room if fits else room - 2, self._chip_focus(index) - chips.near.start)]
            tiers = (False, True) if self.lines[index].under else (False,)
            folds += [Fold(index, part, part is parts[0], under) for part in parts for under in tiers]
        return folds

    def width(self) -> Want:
        whole = self.label_width + max((sum(chips.widths) for chips in self.chips.values()), default=1) - 1
        return Want.of(self.view.width or whole, self.label_width + 16, 76)

    def height(self, width: int) -> Want:
        rows = len(self._folds(width)) + len(self.view.lines) - len(self.near)
        return Want.of(self.view.height or rows, 4, 8)

    def draw(self, pen: Pen) -> None:
        folds = self._folds(pen.width)
        chip = self._chip_focus(self.focus) - self.chips[self.focus].near.start if self.focus in self.chips else 0
        at = [row for row, fold in enumerate(folds) if fold.line == self.focus and fold.chips.start <= chip]
        skipped = self.near.start  # lines that were not measured count as a row each
        count = len(folds) + len(self.view.lines) - len(self.near)
        rows = self.window(count, pen.height, skipped + at[-1] if at else self.focus)
        if rows.start < skipped or rows.stop > skipped + len(folds):
            self.lines |= {row: self.view.lines[row] for row in rows if row < len(self.view.lines)}
            self.chips = {row: self._measure(row) for row in rows if row in self.lines}
            folds, skipped = self._folds(pen.width), rows.start
        for y, fold in enumerate(folds[rows.start - skipped : rows.stop - skipped]):
            self._draw_fold(pen, y, fold)

    def _draw_fold(self, pen: Pen, y: int, fold: Fold) -> None:
        line, chips, x = self.lines[fold.line], self.chips[fold.line], self.label_width
        if fold.first and not fold.under and self.label_width:
            label = line.label._replace(role=Role.MUTED) if line.label.role is Role.PLAIN else line.label
            pen.cell(0, y, label, crop(self.look.say(label.content), WIDEST_LABEL), (fold.line, 0))
        if not fold.chips:
            return
        if fold.first and chips.near[fold.chips[0]] > 0:
            x = pen.put(max(x - 1, 0), y, "…", "muted")
        for offset in fold.chips:
            position = chips.near[offset]
            cell = line.under[position] if fold.under else line.cells[position]
            text = self.look.say(cell.content) if fold.under else chips.texts[offset]
            indent = (chips.widths[offset] - 3 - width_of(text)) // 2
            pen.cell(x + indent, y, cell, text, (fold.line, position), chip=not fold.under)
            x += chips.widths[offset]
        more = chips.near[fold.chips[-1]] < len(line.cells) - 1
        if more and (not self.view.wrap or fold.chips.stop == len(chips.near)):
            pen.put(x - 1, y, "…", "muted")


def _fill(widths: list[int], room: int) -> list[range]:
    parts, start, used = [], 0, 0
    for position, width in enumerate(widths):
        if used + width > room and position > start:
            parts.append(range(start, position))
            start, used = position, 0
        used += width
    return [*parts, range(start, len(widths))]
