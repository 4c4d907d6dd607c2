"""The vote on screen: the picture before the answer, and a live histogram."""

from __future__ import annotations

import math
from functools import partial

from tui_nlp.drawing.canvas import Pen, Spotlight
from tui_nlp.drawing.drawer import Viewport
from tui_nlp.drawing.formula import show_value
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.language import Text
from tui_nlp.screens.chrome import draw_rule
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.lesson import forking
from tui_nlp.screens.lesson.page import LessonPage
from tui_nlp.screens.lesson.why import WhyPage
from tui_nlp.screens.page import Command, Page
from tui_nlp.screens.vote import say
from tui_nlp.screens.vote.poll import Poll, Row
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import terms_of
from tui_nlp.steps.kinds import read_number
from tui_nlp.talks.question import question_at

TYPED_ROWS = 4  # bars for typed answers; the last gathers the rest
MOST_GIVENS = 16
WIDEST_LABEL = 28
LONGEST_BAR = 80


def lesson_on(desk: Desk) -> LessonPage | None:
    """The topmost lesson."""
    return next((page for page in reversed(desk.pages) if isinstance(page, LessonPage)), None)


def open_vote(desk: Desk, wording: Text = "") -> None:
    """Ask about the number that "why" has selected, or else about the step."""
    lesson, page = lesson_on(desk), desk.page
    if lesson:
        lesson.player.go(lesson.player.index)
        cell = page.trail[-1] if isinstance(page, WhyPage) and page.trail else None
        if question := question_at(lesson.run, lesson.player.index, cell):
            vote = VotePage(lesson, Poll(question._replace(text=wording or question.text)))
            if isinstance(page, WhyPage):
                vote.viewports = page.twin().viewports
            desk.open(vote)
            return
    desk.warn(say("nothing"))


def _turned(knob: Knob, answer: Text | float) -> Fork:
    """The knob's fork with an answer, in the type that the knob's value has."""
    if isinstance(knob.fork.value, str) or not isinstance(answer, float):
        return knob.fork._replace(value=str(answer))
    number = read_number(answer)
    return knob.fork._replace(value=int(number) if isinstance(knob.fork.value, int) and number.is_integer() else number)


class VotePage(Page):
    def __init__(self, lesson: LessonPage, poll: Poll) -> None:
        super().__init__(lesson.desk)
        self.lesson, self.poll, self.question = lesson, poll, poll.question
        self.viewports: dict[int, Viewport] = {}

    @property
    def playable(self) -> bool:
        """Whether an answer can become a fork. A computed number cannot."""
        return bool(self.question.options or (self.question.fact and self.question.fact.knob))

    def commands(self) -> list[Command]:
        poll, options = self.poll, self.question.options
        outcome = "play" if self.playable and poll.votes else "finish" if poll.closed else "reveal"
        commands = [Command("enter", say(f"command.{outcome}"), self.settle, say(f"hint.{outcome}"))]
        if options:
            digits = f"1–{len(options)}"
            commands.append(Command("1", say("command.pick"), partial(self._play, 0), say("hint.pick"), digits))
            commands += [Command(str(n + 1), "", partial(self._play, n)) for n in range(1, len(options))]
        if outcome == "play" and not poll.closed:
            commands.append(Command("r", say("command.reveal"), self._reveal, say("hint.reveal")))
        return [*commands, Command("escape V", say("command.cancel"), self.close)]

    def _reveal(self) -> None:
        self.poll.closed = True

    def settle(self) -> None:
        """Play the room's choice. Where there is none to play, show the answer, and then leave."""
        leader = self.poll.leader()
        if self.playable and leader is not None:
            self._play(leader)
        elif self.poll.closed:
            self.close()
        else:
            self._reveal()

    def _play(self, position: int) -> None:
        row, fact = self.poll.rows()[position], self.question.fact
        if fact and fact.knob:
            forking.fork(self.lesson, _turned(fact.knob, row.label))
        else:
            option = self.question.options[position]
            if option.legal:
                self.close()
            forking.take(self.lesson, option)
        if row.votes and not self.desk.notice:
            self.desk.announce(say("played", answer=row.label, votes=row.votes, total=len(self.poll.votes)))

    def draw(self, pen: Pen) -> None:
        question = self.question
        lines = [(line, "heading") for line in pen.look.paragraphs(question.text, pen.width - 4)[:3]]
        lines += [(line, "read") for line in self._givens(pen.look, pen.width - 4)]
        bars = len(question.options) or TYPED_ROWS
        rows = 1 + len(lines) + bars + 2 * (pen.height >= 28)
        self.lesson.draw_top(pen, say("title"))
        self._draw_picture(self.lesson.picture_area(pen, rows + 1))
        panel = pen.within(1, pen.height - rows, pen.width - 2)
        draw_rule(panel, 0, self._state(), "accent")
        for y, (line, ink) in enumerate(lines, 1):
            panel.put(1, y, line, ink)
        self._draw_bars(panel.within(1, 1 + len(lines) + (pen.height >= 28), panel.width - 2, bars))

    def _draw_picture(self, pen: Pen) -> None:
        fact, canvas = self.question.fact, pen.canvas
        if fact:
            canvas.spotlight = Spotlight(fact.ref, frozenset(t.ref for t in terms_of(fact.expression) if t.ref))
        picture = self.lesson.player.step.picture if self.poll.closed else self.question.picture
        Layout(picture, pen.look, self.viewports).draw(pen)
        for spot in canvas.spots:
            if fact and spot.ref == fact.ref and not self.poll.closed:
                pen.put(spot.x - pen.x, spot.y - pen.y, "?".center(spot.width), "active")

    def _givens(self, look: Look, width: int) -> list[str]:
        """The numbers that the answer is worked out from, if they fit, since the picture may not hold them all."""
        terms, lines = terms_of(self.question.fact.expression) if self.question.fact else [], [""]
        givens = [
            f"{look.say(t.name)} = {t.exact or show_value(t.value, look)}   " for t in terms[:MOST_GIVENS] if t.name
        ]
        for given in dict.fromkeys(givens):
            lines[-1:] = [lines[-1] + given] if width_of(lines[-1] + given) <= width + 3 else [lines[-1], given]
        return [line for line in lines if line] if len(lines) <= 2 and len(terms) <= MOST_GIVENS else []

    def _state(self) -> Text:
        poll, fact = self.poll, self.question.fact
        if poll.closed and fact:
            return say("answer", name=fact.name, value=fact.exact or fact.value)
        if poll.closed:
            return say("ended", count=len(poll.votes))
        if poll.electorate is None:
            return say("hands")
        return say("turnout", count=len(poll.votes), electorate=max(poll.electorate, len(poll.votes)))

    def _draw_bars(self, pen: Pen) -> None:
        rows, options, closed = self.poll.rows(), self.question.options, self.poll.closed
        total = len(self.poll.votes)
        if len(rows) > pen.height:
            rest = rows[pen.height - 1 :]
            rows = [*rows[: pen.height - 1], Row(say("others"), sum(row.votes for row in rest), False)]
        if not rows and self.poll.electorate is not None and not closed:
            pen.say(0, 0, say("waiting"), "muted")
        labels = min(max([10, *(width_of(pen.look.say(row.label)) for row in rows)]), WIDEST_LABEL)
        length = min(pen.width - labels - 18, LONGEST_BAR)
        for y, row in enumerate(rows):
            illegal = bool(options) and not options[y].legal
            ink = "pending" if illegal else "chosen" if closed and row.right else "plain"
            if options:
                pen.put(0, y, str(y + 1), "pending" if illegal else "accent")
                self.desk.button(pen, 0, y, pen.width, partial(self._play, y))
            pen.say(2, y, row.label, ink, labels)
            pen.put(labels + 3, y, "✗" if illegal else "✓" if closed and row.right else "", ink)
            if illegal:
                pen.say(labels + 5, y, options[y].note, "pending")
            elif self.poll.electorate is not None:
                colour = "chosen" if closed and row.right else "muted" if closed else "read"
                x = pen.put(labels + 5, y, f"{row.votes:>3}", "heading" if row.votes else "pending")
                if row.votes:
                    pen.put(x, y, f"{row.votes / total:6.0%}", "muted")
                    pen.put(x + 8, y, "█" * math.ceil(length * row.votes / total), f"{colour}.bar")
