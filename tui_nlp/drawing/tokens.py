"""Drawing `Tokens`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from tui_nlp.drawing.canvas import MARKERS, Pen
from tui_nlp.drawing.drawer import Drawer, Viewport, Want, around, page_of
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Cell, Role, TokenLine, Tokens

WIDEST_CHIP = 30
WIDEST_LABEL = 22
BLOCK = 64  # of a very long line, only three blocks of chips around the focus are measured
FEW_LINES = 32  # more than this scroll by whole lines, and only the visible ones are measured


class Chips(NamedTuple):
    """The measured part of one line."""

    line: TokenLine
    near: range
    cells: list[Cell]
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
        self.focus = max(min(viewport.focus[0] if viewport.focus else view.focus, len(view.lines) - 1), 0)
        self.near = around(len(view.lines), max(self.focus + viewport.scroll, 0), FEW_LINES // 2)
        self.measured: dict[int, Chips] = {}
        labels = (width_of(look.say(view.lines[index].label.content)) for index in self.near)
        self.label_room = view.label_width or min(max(labels, default=0), WIDEST_LABEL)
        self.label_width = self.label_room + (2 if view.compact else 3) if self.label_room else 0
        self.overhang = 1 if view.compact else 0 if view.tape else -1  # of a line's last chip, past its own width

    def _chip_focus(self, index: int, line: TokenLine) -> int:
        moved = self.viewport.focus
        return max(min(moved[1] if moved and moved[0] == index else line.focus, len(line.cells) - 1), 0)

    def _chips(self, index: int) -> Chips:
        if index not in self.measured:
            line = self.view.lines[index]
            start = max(self._chip_focus(index, line) // BLOCK - 1, 0) * BLOCK if len(line.cells) > 3 * BLOCK else 0
            near = range(start, min(start + 3 * BLOCK, len(line.cells)))
            cells = [line.cells[position] for position in near]
            texts = [crop(self.look.say(cell.content), WIDEST_CHIP) for cell in cells]
            widths = [width_of(text) + self._margin(cell) for text, cell in zip(texts, cells, strict=True)]
            for offset, position in enumerate(near if line.under else ()):
                tag = line.under[position]
                margin = 1 if self.view.tape else self._margin(tag)
                widths[offset] = max(widths[offset], width_of(self.look.say(tag.content)) + margin)
            self.measured[index] = Chips(line, near, cells, texts, widths)
        return self.measured[index]

    def _margin(self, cell: Cell) -> int:
        """Compact chips share the cell between them, unless it holds a marker."""
        return 1 + (MARKERS[cell.role][1] != " ") if self.view.compact else 2 if self.view.tape else 3

    def _folds(self, lines: Iterable[int], width: int) -> list[Fold]:
        folds, room = [], width - self.label_width - self.overhang
        for index in lines:
            chips = self._chips(index)
            if not chips.widths:
                parts = [range(0)]
            elif self.view.wrap:
                parts = _fill(chips.widths, room)
            else:
                focus = self._chip_focus(index, chips.line) - chips.near.start
                parts = [page_of(chips.widths, room if sum(chips.widths) <= room else room - 2, focus)]
            tiers = (False, True) if chips.line.under else (False,)
            folds += [Fold(index, part, part is parts[0], under) for part in parts for under in tiers]
        return folds

    def width(self) -> Want:
        widths = (sum(self._chips(index).widths) for index in self.near)
        whole = self.view.width or self.label_width + max(widths, default=1) + self.overhang
        want = Want.of(whole, self.label_width + 16, 76)
        return want._replace(most=max(want.most, self.view.most_width))

    def height(self, width: int) -> Want:
        rows = self.view.height or len(self._folds(self.near, width)) + len(self.view.lines) - len(self.near)
        want = Want.of(rows, 4, 8)
        return want._replace(most=max(want.most, self.view.most_height))

    def draw(self, pen: Pen) -> None:
        if self.view.lines:
            folds, y = self._visible(pen), 0
            spaced = self.view.airy and pen.height >= self.view.most_height >= len(folds) + len(self.view.lines) - 1
            for row, fold in enumerate(folds):
                y += spaced and row > 0 and fold.first and not fold.under
                self._draw_fold(pen, y, fold, labelled=fold.first or row == 0)
                y += 1

    def _visible(self, pen: Pen) -> list[Fold]:
        count, chips = len(self.view.lines), self._chips(self.focus)
        if count > FEW_LINES:
            lines = self.window(count, max(pen.height // (2 if chips.line.under else 1), 1), self.focus)
            folds = self._folds(lines, pen.width)
            if len(folds) <= pen.height:
                return folds
        else:
            lines, folds = range(count), self._folds(range(count), pen.width)
        chip = self._chip_focus(self.focus, chips.line) - chips.near.start
        at = [row for row, fold in enumerate(folds) if fold.line == self.focus and fold.chips.start <= chip]
        if count <= FEW_LINES:
            rows = self.window(len(folds), pen.height, at[-1] if at else 0)
            shown = folds[rows.start : rows.stop]
            if count == 1 and self.view.wrap and shown and shown[0].chips:  # of one folded line, count chips
                self.hidden = (
                    chips.near[shown[0].chips[0]],
                    len(chips.line.cells) - 1 - chips.near[shown[-1].chips[-1]],
                )
        else:  # some lines fold, so not all of the window fits
            start = max(at[-1] + 1 - pen.height, 0) if at else 0
            shown = folds[start : start + pen.height]
            self.hidden = (shown[0].line, count - 1 - shown[-1].line)
        return shown[1:] if len(shown) > 1 and shown[0].under else shown

    def _draw_fold(self, pen: Pen, y: int, fold: Fold, labelled: bool) -> None:
        chips, x = self._chips(fold.line), self.label_width
        line = chips.line
        if labelled and not fold.under and self.label_width:
            label = line.label._replace(role=Role.MUTED) if line.label.role is Role.PLAIN else line.label
            pen.cell(0, y, label, crop(self.look.say(label.content), self.label_room), (fold.line, 0))
        if not fold.chips:
            return
        if fold.first and chips.near[fold.chips[0]] > 0:
            x = pen.put(max(x - 1, 0), y, " " if fold.under else "…", "muted")
        for offset in fold.chips:
            position = chips.near[offset]
            cell = line.under[position] if fold.under else chips.cells[offset]
            text = self.look.say(cell.content) if fold.under else chips.texts[offset]
            indent = (chips.widths[offset] - self._margin(chips.cells[offset]) - width_of(text)) // 2
            if self.view.tape and not fold.under:
                text, indent = text + " " * (chips.widths[offset] - 2 - width_of(text)), 0
            self._draw_chip(pen, x + max(indent, 0), y, cell, text, (fold.line, position), not fold.under)
            x += chips.widths[offset]
        more = chips.near[fold.chips[-1]] < len(line.cells) - 1
        if more and not fold.under and (not self.view.wrap or fold.chips.stop == len(chips.near)):
            pen.put(x + self.overhang, y, "…", "muted")

    def _draw_chip(self, pen: Pen, x: int, y: int, cell: Cell, text: str, place: tuple[int, int], chip: bool) -> None:
        end = pen.cell(x, y, cell, text, place, chip)
        if self.view.compact:
            for column, marker in zip((x, end - 1), MARKERS[pen.role(cell.role, cell.ref)], strict=True):
                if marker == " ":
                    pen.put(column, y, " ")


def _fill(widths: list[int], room: int) -> list[range]:
    parts, start, used = [], 0, 0
    for position, width in enumerate(widths):
        if used + width > room and position > start:
            parts.append(range(start, position))
            start, used = position, 0
        used += width
    return [*parts, range(start, len(widths))]
