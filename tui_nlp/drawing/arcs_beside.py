"""Arcs beside a column of words, which keeps long sentences and crossing arcs readable."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.strokes import Strokes
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.steps.views import Arc, Arcs, Cell, Role

GAP = -1  # in place of a word: a row that stands for the words left out
WIDEST_LABEL = 10
SHORT_LABEL = 5
SHORT_WORD = 10
WORTH_CROWDING = 70  # cells from which lanes may touch to keep the mirror in view


class Side:
    """One set of arcs. All the arcs of a head share one upright, in a lane outside those of its dependents."""

    def __init__(self, arcs: Sequence[Arc], title: str, look: Look) -> None:
        self.arcs, self.title, self.look = arcs, title, look
        self.lanes = _lanes(arcs)
        self.label_width = min(
            max((width_of(look.say(label)) for label in {a.label for a in arcs}), default=0), WIDEST_LABEL
        )
        self.lane = 2  # cells from one head's upright to the next

    @property
    def width(self) -> int:
        return self.label_width + 2 + self.lane * (max(self.lanes.values()) - 1) + 3 if self.arcs else 0

    def draw(self, pen: Pen, edge: int, outwards: int, rows: Sequence[int]) -> None:
        """Labels start at column `edge`, next to the words, and the arcs run `outwards` from them."""
        base, strokes = edge + outwards * (self.label_width + 2), Strokes()
        drawn = [arc for arc in self.arcs if arc.role is not Role.PENDING]
        heads, y_of = {arc.head for arc in drawn}, {word: y for y, word in enumerate(rows)}

        def upright(head: int) -> int:
            return base + outwards * (self.lane * (self.lanes[head] - 1) + 1)

        def tip_of(arc: Arc) -> int:
            """An arrow stops outside the upright of its dependent's own arcs, unless arcs cross or lanes touch."""
            nested = arc.dependent in heads and self.lanes[arc.dependent] < self.lanes[arc.head] and self.lane > 1
            return upright(arc.dependent) + outwards if nested else base

        gap = y_of.get(GAP, -1)  # words that are left out above the first unbroken row lie here, or over the top

        def corners(word: int, x: int, lane: int) -> list[tuple[int, int]]:
            """An arc to a word that is out of view runs on to the row beyond it."""
            if word in y_of:
                return [(x, y_of[word]), (lane, y_of[word])]
            return [(lane, len(rows) if word > rows[-1] else -1 if word < rows[0] else gap)]

        for arc in drawn:
            first, last = sorted((arc.head, arc.dependent))
            if first > rows[-1] or (last < rows[gap + 1] and not (first in y_of and last in y_of)):
                continue
            lane, role = upright(arc.head), pen.role(arc.role, arc.ref)
            path = *corners(arc.head, base, lane), *corners(arc.dependent, tip_of(arc), lane)[::-1]
            strokes.path(role, *path, heavy=role is Role.ACTIVE)
        strokes.draw(pen)
        for arc in drawn:
            if arc.dependent in y_of:
                y, label = y_of[arc.dependent], crop(self.look.say(arc.label), self.label_width)
                pen.put(tip_of(arc), y, "◂" if outwards > 0 else "▸", f"{pen.role(arc.role, arc.ref)}.line")
                x = edge if outwards > 0 else edge - width_of(label) - 1
                pen.cell(x, y, Cell(label, arc.role, arc.ref), label, (arc.dependent, 1))


class ArcsBeside:
    def __init__(self, view: Arcs, look: Look, words: list[str]) -> None:
        self.view, self.look, self.words = view, look, words
        self.left = Side(view.mirror, look.say(view.mirror_title), look)
        self.right = Side(view.arcs, look.say(view.arcs_title), look)
        self.heading_rows = int(bool(self.left.title or self.right.title))
        self.number_width = len(str(len(words) - 1))
        self.word_width = max(map(width_of, words), default=0) + 2
        tags = {cell.content if isinstance(cell.content, str) else look.say(cell.content) for cell in view.tags}
        self.tag_width = max((min(width_of(look.say(tag)), WIDEST_LABEL) + 2 for tag in tags), default=0)

    @property
    def middle(self) -> int:
        return self.number_width + self.word_width + self.tag_width

    @property
    def width(self) -> int:
        return self.left.width + self.middle + self.right.width

    def fit(self, room: int) -> None:
        """Give up detail until the picture fits: labels and words are cut, or failing that the mirror goes."""
        spare = sum(max(side.label_width - SHORT_LABEL, 0) for side in (self.left, self.right))
        spare += max(self.word_width - SHORT_WORD - 2, 0)
        if room >= WORTH_CROWDING:
            spare += sum(max(side.lanes.values(), default=1) - 1 for side in (self.left, self.right))
        if self.width - spare > room:
            self.left = Side((), "", self.look)
        if self.width > room:
            self.word_width = max(self.word_width - (self.width - room), min(self.word_width, SHORT_WORD + 2))
        for side in (self.left, self.right):
            if self.width > room:
                side.label_width = max(side.label_width - (self.width - room), min(side.label_width, SHORT_LABEL))
        for side in (self.left, self.right):
            if self.width > room:
                side.lane = 1

    def draw(self, pen: Pen, rows: Sequence[int]) -> None:
        if not rows:
            return
        view, x, body = self.view, self.left.width, pen.within(0, self.heading_rows, None, len(rows))
        for y, word in enumerate(rows):
            if word == GAP:
                body.put(x + self.number_width + 1, y, "…", "muted")
                continue
            after = body.put(x, y, f"{word:>{self.number_width}}", "pending")
            body.cell(after, y, view.words[word], crop(self.words[word], self.word_width - 2), (word, 0))
            if view.tags:
                tag = crop(self.look.say(view.tags[word].content), WIDEST_LABEL)
                body.cell(after + self.word_width, y, view.tags[word], tag, (word, 0))
        self.left.draw(body, x - 1, -1, rows)
        self.right.draw(body, x + self.middle, +1, rows)
        if self.heading_rows:
            pen.put(max(x - 1 - width_of(self.left.title), 0), 0, self.left.title, "heading")
            pen.put(x + self.middle + 1, 0, self.right.title, "heading")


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
