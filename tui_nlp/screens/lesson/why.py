"""Why this number? A cursor on the picture, and a trail from any quantity back to its origins."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tui_nlp.drawing.canvas import Canvas, Pen, Spot, Spotlight
from tui_nlp.drawing.drawer import Viewport
from tui_nlp.drawing.formula import formula_lines, show_value
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import crop, width_of
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_rule
from tui_nlp.screens.lesson import forking
from tui_nlp.screens.page import Command, Page
from tui_nlp.steps.formula import Evidence, Fact, Term, terms_of

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage

PANEL_ROWS = 7
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class WhyPage(Page):
    def __init__(self, lesson: LessonPage, spot: Spot | None) -> None:
        super().__init__(lesson.desk)
        self.lesson, self.cursor = lesson, spot
        self.spots: list[Spot] = []
        self.viewports: dict[int, Viewport] = {}
        formula = lesson.player.step.formula
        self.trail: list[Fact] = [lesson.run.explain(spot.ref)] if spot else [formula] if formula else []
        self.operand = self.first_evidence = 0
        self.reading = False  # whether the corpus lines have been opened

    @property
    def operands(self) -> list[Term]:
        terms = terms_of(self.trail[-1].expression) if self.trail else []
        return list({term.ref: term for term in terms if term.ref is not None}.values())

    @property
    def following(self) -> bool:
        return len(self.trail) > 1 or self.reading

    def commands(self) -> list[Command]:
        arrows = say("hint.choose" if self.following else "hint.move")
        commands = [Command("right l", say("command.why_move"), partial(self._arrow, "right"), arrows, "← → ↑ ↓")]
        commands += [Command(keys, "", partial(self._arrow, keys.split()[0])) for keys in ("left h", "up k", "down j")]
        several = say("hint.operand") if len(self.operands) > 1 else ""
        can_follow = self.operands or (self.trail and self.trail[-1].evidence and not self.following)
        can_change = self.trail and self.trail[-1].knob
        return [
            *commands,
            Command("tab", say("command.operand"), partial(self._next_operand, 1), several),
            Command("shift+tab", "", partial(self._next_operand, -1)),
            Command("enter", say("command.follow"), self._follow, say("hint.follow") if can_follow else ""),
            *(Command(str(n + 1), "", partial(self._follow, n)) for n in range(min(len(self.operands), 9))),
            Command("f", say("command.change"), self._change, say("hint.change") if can_change else ""),
            Command("escape backspace", say("command.back"), self._back, say("hint.back")),
            Command("w", "", self.close),
        ]

    def _select(self, spot: Spot) -> None:
        self.cursor, self.trail = spot, [self.lesson.run.explain(spot.ref)]
        self.operand, self.first_evidence, self.reading = 0, 0, False
        self.viewports[spot.panel] = Viewport(spot.place)

    def _arrow(self, direction: str) -> None:
        dx, dy = DIRECTIONS[direction]
        if not self.following:
            if spot := _neighbour(self.cursor, self.spots, dx, dy):
                self._select(spot)
        elif dy and self.trail[-1].evidence:
            self.first_evidence = max(self.first_evidence + dy, 0)
        else:
            self._next_operand(dx + dy)

    def _next_operand(self, by: int) -> None:
        self.operand = (self.operand + by) % max(len(self.operands), 1)

    def _follow(self, position: int | None = None) -> None:
        if self.operands:
            ref = self.operands[self.operand if position is None else position].ref
            assert ref is not None
            self.trail.append(self.lesson.run.explain(ref))
            self.operand = self.first_evidence = 0
        elif len(self.trail) == 1 and self.trail[0].evidence:
            self.reading = True

    def _back(self) -> None:
        if self.reading:
            self.reading = False
        elif len(self.trail) > 1:
            left = self.trail.pop().ref
            self.operand = next((n for n, term in enumerate(self.operands) if term.ref == left), 0)
        else:
            self.close()

    def _change(self) -> None:
        if self.trail and self.trail[-1].knob:
            forking.turn(self.lesson, self.trail[-1].knob)
        else:
            self.desk.warn(say("why.computed"))

    def draw(self, pen: Pen) -> None:
        picture = self.lesson.player.step.picture
        rows = PANEL_ROWS if pen.height < 30 else PANEL_ROWS + 2
        if self.following and self.trail[-1].evidence:
            rows = max(rows, pen.height // 2 + 1)
        area = self.lesson.picture_area(pen, rows)
        if not self.trail:  # a step with no formula starts on the first quantity that is drawn
            trial = Canvas(area.width, area.height, pen.look)
            Layout(picture, pen.look, {}, self.lesson.panel).draw(trial.pen())
            if trial.spots:
                self._select(trial.spots[0])
        subject = self.trail[-1].ref if self.trail else None
        pen.canvas.spotlight = Spotlight(subject, frozenset(term.ref for term in self.operands if term.ref))
        self.lesson.draw_top(pen, say("command.why"))
        Layout(picture, pen.look, self.viewports, self.lesson.panel).draw(area)
        self.spots = list(pen.canvas.spots)
        for spot in self.spots:
            self.desk.button(pen, spot.x, spot.y, spot.width, partial(self._select, spot))
        same = [spot for spot in self.spots if self.trail and spot.ref == self.trail[0].ref]
        self.cursor = next((spot for spot in same if self.cursor and spot[3:] == self.cursor[3:]), None) or next(
            iter(same), None
        )
        self._draw_panel(pen.within(1, pen.height - rows, pen.width - 2))

    def _draw_panel(self, pen: Pen) -> None:
        look = pen.look
        if not self.trail:
            draw_rule(pen, 0)
            pen.say(1, 1, say("why.nothing"), "muted")
            return
        names = [look.say(fact.name) for fact in self.trail]
        while len(names) > 2 and width_of(" ▸ ".join(names)) > pen.width - 6:
            names[:2] = ["…"]
        draw_rule(pen, 0, " ▸ ".join(names), "accent")
        fact, body = self.trail[-1], pen.within(1, 1, pen.width - 2)
        lines = [(line, "active.line") for line in formula_lines(fact, look, body.width)[:3]]
        lines += [(line, "plain") for line in look.paragraphs(fact.note, body.width)[:3] if line]
        for y, (line, ink) in enumerate(lines):
            body.put(0, y, line, ink)
        y = min(len(lines) + (len(lines) < body.height - 2 and not fact.evidence), body.height - 1)
        if self.operands:
            y += self._draw_operands(body.within(0, y, None, 1 if fact.evidence else None))
        if fact.evidence and y < body.height:
            self._draw_evidence(body.within(0, y), fact)

    def _draw_operands(self, pen: Pen) -> int:
        """Returns the rows used."""
        look = pen.look
        rows: list[list[tuple[int, int, str]]] = [[]]
        x = 0
        for position, term in enumerate(self.operands):
            if position > self.operand + 30:
                break
            text = crop(f" {look.say(term.name)} = {term.exact or show_value(term.value, look)} ", pen.width - 2)
            if x + width_of(text) > pen.width and rows[-1]:
                rows, x = [*rows, []], 0
            rows[-1].append((position, x, text))
            x += width_of(text) + 2
        current = next(y for y, row in enumerate(rows) if any(chip[0] == self.operand for chip in row))
        shown = rows[max(current - pen.height + 1, 0) :][: pen.height]
        for y, row in enumerate(shown):
            for position, x, text in row:
                selected = position == self.operand
                pen.put(x, y, "▸" + text[1:] if selected else text, "selected" if selected else "read.chip")
                self.desk.button(pen, x, y, width_of(text), partial(self._follow, position))
        return len(shown)

    def _draw_evidence(self, pen: Pen, fact: Fact) -> None:
        count, room = len(fact.evidence), pen.height - 1
        first = self.first_evidence = max(min(self.first_evidence, count - room), 0)
        pen.say(0, 0, say("why.lines", first=first + 1, last=min(first + room, count), count=count), "muted")
        for y, line in enumerate(fact.evidence[first : first + room], 1):
            x = pen.put(0, y, f"{line.line:>7} │ ", "pending")
            _draw_line(pen.within(x, y), line)


def _draw_line(pen: Pen, line: Evidence) -> None:
    """A corpus line, from a little before its first hit."""
    start, lead = min(line.hits, default=0), 0
    while start and (lead := lead + width_of(line.tokens[start - 1] + line.separator)) < pen.width // 2:
        start -= 1
    x = pen.put(0, 0, "… ", "muted") if start else 0
    hits = set(line.hits)
    for position in range(start, min(len(line.tokens), start + pen.width)):
        text = pen.look.say(line.tokens[position])
        if position in hits:
            text = "‹" * (position - 1 not in hits) + text + "›" * (position + 1 not in hits)
        x = pen.put(x, 0, text + line.separator, "read" if position in hits else "plain")
    if x > pen.width + len(line.separator):
        pen.put(pen.width - 1, 0, "…", "muted")


def _neighbour(cursor: Spot | None, spots: list[Spot], dx: int, dy: int) -> Spot | None:
    """The nearest spot in a direction, keeping to the cursor's own row or column where there is one."""
    if cursor is None:
        return spots[0] if spots else None

    def distance(spot: Spot) -> int:
        apart = max(spot.x - cursor.x - cursor.width + 1, cursor.x - spot.x - spot.width + 1, 0)
        rows = abs(spot.y - cursor.y)
        return apart + 40 * rows if dx else 4 * rows + apart

    ahead = [spot for spot in spots if (spot.x - cursor.x) * dx + (spot.y - cursor.y) * dy > 0]
    return min(ahead, key=distance, default=None)
