"""Arcs over a line of words, as textbooks draw them, with the mirror set beneath."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.drawing.canvas import MARKERS, Pen
from tui_nlp.drawing.strokes import Strokes
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Arc, Arcs, Role

WIDEST_LABEL = 14


class ArcsOver:
    def __init__(self, view: Arcs, look: Look, words: list[str]) -> None:
        self.view, self.look, self.words = view, look, words
        self.tags = [crop(look.say(cell.content), WIDEST_LABEL) for cell in view.tags]
        self.levels = _levels(view.arcs), _levels(view.mirror)
        self.above = max([view.levels, *self.levels[0]]) + bool(view.arcs or view.levels)
        self.below = max(self.levels[1], default=-1) + 1
        self.height = self.above + 1 + bool(view.tags) + self.below
        self.centres, self.width = self._spread()
        self.titles = [crop(look.say(title), 2 * WIDEST_LABEL) for title in (view.arcs_title, view.mirror_title)]
        self.title_rows = sum(map(bool, self.titles))  # that they take where they need not share a row with arcs
        self.width = max(self.width, *(x + width_of(title) for x, title in self._placed_titles()))

    def _placed_titles(self) -> list[tuple[int, str]]:
        sides = zip(self.titles, (self.view.arcs, self.view.mirror), self.levels, strict=True)
        return [(self._title_column(title, arcs, levels), title) for title, arcs, levels in sides]

    def _label(self, arc: Arc) -> str:
        return crop(self.look.say(arc.label), WIDEST_LABEL)

    def _spread(self) -> tuple[list[int], int]:
        """The middle column of each word, spread until every label fits inside its arc, and the width of all."""
        texts = zip(self.words, self.tags or self.words, strict=True)
        widths = [max(width_of(word), width_of(tag)) + 2 for word, tag in texts]
        ending_at: dict[int, list[Arc]] = {}
        for arc in (*self.view.arcs, *self.view.mirror):
            ending_at.setdefault(max(arc.head, arc.dependent), []).append(arc)
        centres: list[int] = []
        end = 0
        for word, width in enumerate(widths):
            spans = ending_at.get(word, ())
            labelled = [centres[min(arc.head, arc.dependent)] + width_of(self._label(arc)) + 4 for arc in spans]
            centres.append(max([end + width // 2, *labelled]))
            end = centres[-1] + (width + 1) // 2
        return centres, end

    def _title_column(self, title: str, arcs: Sequence[Arc], levels: list[int]) -> int:
        """A title shares the outermost row of its arcs: at the left if that is free, or else after them."""
        ends = [
            self.centres[end]
            for arc, level in zip(arcs, levels, strict=True)
            if level == max(levels)
            for end in arc[:2]
        ]
        return 1 if not title or not ends or width_of(title) + 2 <= min(ends) else max(ends) + 2

    def draw(self, pen: Pen, air: int, titles_apart: bool) -> None:
        self.centres = [centre + air * word for word, centre in enumerate(self._spread()[0])]
        view, y = self.view, self.above + (titles_apart and bool(self.titles[0]))
        for row, cells, texts in ((y, view.words, self.words), (y + 1, view.tags, self.tags)):
            for word, (cell, text) in enumerate(zip(cells, texts, strict=True)):
                pen.cell(self.centres[word] - (width_of(text) + 2) // 2, row, cell, text, (word, 0))
        self._draw_side(pen, view.arcs, self.levels[0], y - 1, -1)
        self._draw_side(pen, view.mirror, self.levels[1], y + 1 + bool(view.tags), +1)
        last = self.height - 1 + self.title_rows * titles_apart
        for row, (x, title) in zip((0, last), self._placed_titles(), strict=True):
            pen.put(1 if titles_apart else x, row, title, "heading")

    def _draw_side(self, pen: Pen, arcs: Sequence[Arc], levels: list[int], foot: int, outwards: int) -> None:
        strokes = Strokes()
        drawn = [(arc, level) for arc, level in zip(arcs, levels, strict=True) if arc.role is not Role.PENDING]
        ends = [
            (self.centres[a.head] + (1 if a.dependent > a.head else -1), self.centres[a.dependent]) for a, _ in drawn
        ]
        for (arc, level), (start, end) in zip(drawn, ends, strict=True):
            y, role = foot + outwards * level, pen.role(arc.role, arc.ref)
            strokes.path(role, (start, foot), (start, y), (end, y), (end, foot), heavy=role is Role.ACTIVE)
        strokes.draw(pen)
        for (arc, level), (start, end) in zip(drawn, ends, strict=True):
            role, y = pen.role(arc.role, arc.ref), foot + outwards * level
            pen.put(end, foot, "▾" if outwards < 0 else "▴", f"{role}.line")
            label, markers = self._label(arc), MARKERS[role]
            label = markers[0].strip() + label + markers[1].strip() if label else markers[1].strip(" ]›")
            x = (start + end + 1 - width_of(label)) // 2
            pen.put(x, y, label, role)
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
