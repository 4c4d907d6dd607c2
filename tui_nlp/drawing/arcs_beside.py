"""Arcs beside a column of words, which keeps long sentences and crossing arcs readable."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.strokes import Strokes
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.steps.views import Arc, Arcs, Cell, Role

LANE = 2  # cells from one head's upright to the next


class Side:
    """One set of arcs. All the arcs of a head share one upright, in a lane outside those of its dependents."""

    def __init__(self, arcs: Sequence[Arc], look: Look) -> None:
        self.arcs, self.look = arcs, look
        self.lanes = _lanes(arcs)
        self.label_width = max((width_of(look.say(arc.label)) + 2 for arc in arcs), default=0)
        self.width = self.label_width + LANE * max(self.lanes.values()) + 1 if arcs else 0

    def draw(self, pen: Pen, edge: int, outwards: int, rows: range) -> None:
        """Labels start at column `edge`, next to the words, and the arcs run `outwards` from them."""
        base, strokes = edge + outwards * self.label_width, Strokes()
        drawn = [arc for arc in self.arcs if arc.role is not Role.PENDING]
        heads = {arc.head for arc in drawn}

        def y_of(word: int) -> int:
            return min(max(word - rows.start, -1), len(rows))

        def tip_of(arc: Arc) -> int:
            """An arrow stops outside the upright of its dependent's own arcs, unless arcs cross."""
            own = self.lanes[arc.dependent] if arc.dependent in heads else 0
            return base + outwards * (LANE * own if own < self.lanes[arc.head] else 0)

        for arc in drawn:
            top, bottom, lane = y_of(arc.head), y_of(arc.dependent), base + outwards * (LANE * self.lanes[arc.head] - 1)
            if top != bottom:
                corners = (base, top), (lane, top), (lane, bottom), (tip_of(arc), bottom)
                strokes.path(pen.role(arc.role, arc.ref), *corners)
        strokes.draw(pen.within(0, 0, None, len(rows)))
        for arc in drawn:
            if arc.dependent in rows:
                y, label = y_of(arc.dependent), self.look.say(arc.label)
                pen.put(tip_of(arc), y, "◂" if outwards > 0 else "▸", f"{pen.role(arc.role, arc.ref)}.line")
                cell = Cell(label, Role.MUTED if arc.role is Role.PLAIN else arc.role, arc.ref)
                pen.cell(edge if outwards > 0 else edge - width_of(label) - 1, y, cell, label, (arc.dependent, 1))


class ArcsBeside:
    def __init__(self, view: Arcs, look: Look, words: list[str]) -> None:
        self.view, self.look, self.words = view, look, words
        self.left, self.right = Side(view.mirror, look), Side(view.arcs, look)
        self.number_width = len(str(len(words) - 1))
        self.word_width = max(map(width_of, words), default=0) + 2
        self.tag_width = max((width_of(look.say(cell.content)) + 2 for cell in view.tags), default=0)
        self.width = self.left.width + self.number_width + self.word_width + self.tag_width + self.right.width

    def draw(self, pen: Pen, rows: range) -> None:
        view = self.view
        middle = self.number_width + self.word_width + self.tag_width
        x = min(self.left.width, max(pen.width - middle - self.right.width, (pen.width - middle) // 2, 0))
        for y, word in enumerate(rows):
            after = pen.put(x, y, f"{word:>{self.number_width}}", "pending")
            pen.cell(after, y, view.words[word], self.words[word], (word, 0))
            if view.tags:
                pen.cell(after + self.word_width, y, view.tags[word], self.look.say(view.tags[word].content), (word, 0))
        self.left.draw(pen, x - 1, -1, rows)
        self.right.draw(pen, x + middle, +1, rows)
        pen.say(1, len(rows), view.mirror_title, "heading")


def _lanes(arcs: Sequence[Arc]) -> dict[int, int]:
    """Each head's lane, from 1 next to the words."""
    dependents: dict[int, list[int]] = {}
    for arc in arcs:
        dependents.setdefault(arc.head, []).append(arc.dependent)
    attached = {arc.dependent for arc in arcs}
    order = [head for head in dependents if head not in attached]
    seen = set(order)
    for head in order:  # breadth first, so that the reverse puts dependents before their heads
        below = [word for word in dependents[head] if word in dependents and word not in seen]
        seen.update(below)
        order += below
    order += [head for head in dependents if head not in seen]
    lanes: dict[int, int] = {}
    outermost: dict[int, int] = {}
    for head in reversed(order):
        rows = range(min(head, *dependents[head]), max(head, *dependents[head]) + 1)
        lanes[head] = 1 + max(outermost.get(row, 0) for row in rows)
        outermost.update(dict.fromkeys(rows, lanes[head]))
    return lanes
