"""Drawing `Arcs`: over a line of words where that fits, and otherwise beside a column of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from tui_nlp.drawing.arcs_beside import ArcsBeside
from tui_nlp.drawing.canvas import MARKERS, Pen
from tui_nlp.drawing.drawer import Drawer, Want
from tui_nlp.drawing.strokes import Strokes
from tui_nlp.drawing.text import crop, width_of
from tui_nlp.steps.views import Arc, Arcs, Role

WIDEST_WORD = 20
MOST_WORDS_IN_A_LINE = 40


class ArcsDrawer(Drawer[Arcs]):
    @cached_property
    def words(self) -> list[str]:
        return [crop(self.look.say(cell.content), WIDEST_WORD) for cell in self.view.words]

    @cached_property
    def beside(self) -> ArcsBeside:
        return ArcsBeside(self.view, self.look, self.words)

    @cached_property
    def centres(self) -> list[int]:
        """The middle column of each word, spread until every label fits inside its arc."""
        tags = [self.look.say(cell.content) for cell in self.view.tags] or self.words
        widths = [max(width_of(word), width_of(tag)) + 2 for word, tag in zip(self.words, tags, strict=True)]
        ending_at: dict[int, list[Arc]] = {}
        for arc in (*self.view.arcs, *self.view.mirror):
            ending_at.setdefault(max(arc.head, arc.dependent), []).append(arc)
        centres: list[int] = []
        for word, width in enumerate(widths):
            after = centres[-1] + (widths[word - 1] + 1) // 2 if centres else 0
            spans = ending_at.get(word, ())
            labelled = [centres[min(a.head, a.dependent)] + width_of(self.look.say(a.label)) + 4 for a in spans]
            centres.append(max([after + width // 2, *labelled]))
        return [*centres, centres[-1] + (widths[-1] + 1) // 2] if centres else [0]  # the last entry is the width

    @cached_property
    def levels(self) -> tuple[list[int], list[int]]:
        return _levels(self.view.arcs), _levels(self.view.mirror)

    def _line_size(self) -> tuple[int, int]:
        if len(self.words) > MOST_WORDS_IN_A_LINE:
            return 9999, 9999
        above, below = (max(levels, default=-1) + 1 for levels in self.levels)
        title = width_of(self.look.say(self.view.mirror_title))
        return max(self.centres[-1], title), above + 1 + bool(self.view.tags) + below + bool(title)

    def width(self) -> Want:
        line = self._line_size()[0]
        return Want.of(line, 40, 76) if line <= 132 else Want.of(self.beside.width, 30, 76)

    def height(self, width: int) -> Want:
        line_width, line_height = self._line_size()
        if line_width <= width:
            return Want.of(line_height, 5, 12)
        return Want.of(len(self.words) + bool(self.view.mirror_title), 5, 10)

    def draw(self, pen: Pen) -> None:
        width, height = self._line_size()
        if width <= pen.width and height <= pen.height:
            self._draw_line(pen)
        else:
            focus = self.viewport.focus[0] if self.viewport.focus else self.view.focus
            self.beside.draw(pen, self.window(len(self.words), pen.height - bool(self.view.mirror_title), focus))

    def _draw_line(self, pen: Pen) -> None:
        view, (above, below) = self.view, self.levels
        y = max(above, default=-1) + 1
        for word, (cell, text) in enumerate(zip(view.words, self.words, strict=True)):
            pen.cell(self.centres[word] - (width_of(text) + 2) // 2, y, cell, text, (word, 0))
        for word, cell in enumerate(view.tags):
            text = self.look.say(cell.content)
            pen.cell(self.centres[word] - (width_of(text) + 2) // 2, y + 1, cell, text, (word, 0))
        self._draw_side(pen, view.arcs, above, y - 1, -1)
        foot = y + 1 + bool(view.tags)
        self._draw_side(pen, view.mirror, below, foot, +1)
        pen.say(1, foot + max(below, default=-1) + 1, view.mirror_title, "heading")

    def _draw_side(self, pen: Pen, arcs: Sequence[Arc], levels: list[int], foot: int, outwards: int) -> None:
        strokes = Strokes()
        drawn = [(arc, level) for arc, level in zip(arcs, levels, strict=True) if arc.role is not Role.PENDING]
        ends = [
            (self.centres[a.head] + (1 if a.dependent > a.head else -1), self.centres[a.dependent]) for a, _ in drawn
        ]
        for (arc, level), (start, end) in zip(drawn, ends, strict=True):
            y = foot + outwards * level
            strokes.path(pen.role(arc.role, arc.ref), (start, foot), (start, y), (end, y), (end, foot))
        strokes.draw(pen)
        for (arc, level), (start, end) in zip(drawn, ends, strict=True):
            role, y = pen.role(arc.role, arc.ref), foot + outwards * level
            pen.put(end, foot, "▾" if outwards < 0 else "▴", f"{role}.line")
            label, markers = self.look.say(arc.label), MARKERS[role]
            label = markers[0].strip() + label + markers[1].strip() if label else markers[1].strip(" ]›")
            x = (start + end + 1 - width_of(label)) // 2
            pen.put(x, y, label, "muted" if role is Role.PLAIN else role)
            pen.spot(x, y, max(width_of(label), 1), arc.ref, (arc.dependent, 1))


def _levels(arcs: Sequence[Arc]) -> list[int]:
    """How high each arc runs: one above the highest of the shorter arcs that it overlaps."""
    spans = [sorted((arc.head, arc.dependent)) for arc in arcs]
    over_gap: dict[int, int] = {}
    levels = [0] * len(arcs)
    for index in sorted(range(len(arcs)), key=lambda i: spans[i][1] - spans[i][0]):
        gaps = range(*spans[index])
        levels[index] = 1 + max((over_gap.get(gap, 0) for gap in gaps), default=0)
        over_gap.update(dict.fromkeys(gaps, levels[index]))
    return levels
