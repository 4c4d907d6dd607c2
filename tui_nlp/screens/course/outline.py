"""The map's list: chapters, their lessons and reviews, and how far the reader has come in each."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from tui_nlp import lessons
from tui_nlp.drawing.canvas import Pen
from tui_nlp.practice.progress.record import Record
from tui_nlp.screens.course import say
from tui_nlp.screens.desk import Desk
from tui_nlp.steps.lesson import Card

MARGIN = 2  # rows kept in view beyond the selected one


class Review(NamedTuple):
    chapter: str


class Glossary(NamedTuple):
    pass


Stop = Card | Review | Glossary  # what can be selected


def record_of(desk: Desk) -> Record:
    return desk.progress.record if desk.progress else Record()


def stages(record: Record, lesson: str) -> dict[str, bool]:
    """Which of the three things that one does with a lesson have been done."""
    done = record.lessons.get(lesson)
    return {"opened": bool(done), "finished": bool(done and done.finished), "practised": bool(done and done.problems)}


def draw_stage(pen: Pen, x: int, y: int, done: bool, ink: str = "") -> int:
    return pen.put(x, y, "●" if done else "·", ink or ("chosen" if done else "pending"))


def score(record: Record, cards: list[Card]) -> tuple[int, int] | None:
    """The review questions of some lessons that are right, and how many there are; None until one is answered."""
    if not {key.partition("/")[0] for key in record.answers} & {card.name for card in cards}:
        return None
    from tui_nlp.practice.review import questions_of

    marks = [record.answers.get(question.key, False) for card in cards for question in questions_of(card)]
    return sum(marks), len(marks)


def cards_in(chapter: str) -> list[Card]:
    return [card for card in lessons.course() if card.chapter == chapter]


def reviewed_chapters() -> list[str]:
    return list(dict.fromkeys(card.chapter for card in lessons.course() if (card.folder / "review.toml").exists()))


class Outline:
    def __init__(self, desk: Desk, enter: Callable[[], object]) -> None:
        """`enter` is what a click on the selected row does."""
        self.desk, self.enter, self.top = desk, enter, 0
        self.rows: list[Stop | str | None] = []  # a string is a chapter's heading, and None a blank
        reviewed = reviewed_chapters()
        for chapter, cards in groupby(lessons.course(), lambda card: card.chapter):
            self.rows += [chapter, *cards, *[Review(chapter)] * (chapter in reviewed), None]
        self.rows.append(Glossary())
        self.stops = [row for row in self.rows if isinstance(row, Stop)]
        self.selected = self.stops[0]

    def move(self, by: int) -> None:
        self.selected = self.stops[(self.stops.index(self.selected) + by) % len(self.stops)]

    def move_by_chapter(self, by: int) -> None:
        here = self.stops.index(self.selected)
        starts = [self.stops.index(next(stops)) for _, stops in groupby(self.stops, _chapter_of)]
        ahead = [start for start in starts[::by] if (start - here) * by > 0]
        self.selected = self.stops[ahead[0]] if ahead else self.selected

    def select(self, stop: Stop) -> None:
        self.selected = stop

    def _click(self, stop: Stop) -> None:
        self.enter() if stop == self.selected else self.select(stop)

    def draw(self, pen: Pen) -> None:
        """The last column is the rule beside the list, and its scroll bar."""
        at, spare = self.rows.index(self.selected), max(len(self.rows) - pen.height, 0)
        self.top = max(min(max(self.top, at + MARGIN + 1 - pen.height), at - MARGIN, spare), 0)
        shown = self.rows[self.top : self.top + pen.height]
        shown[0] = _chapter_of(shown[0]) or shown[0]  # a chapter's heading stays while its lessons scroll
        for y, row in enumerate(shown):
            line = pen.within(0, y, pen.width - 2, 1)
            if isinstance(row, str):
                line.say(1, 0, lessons.chapters()[row], "accent")
            elif row is not None:
                self._draw_stop(line, row)
        size = pen.height**2 // len(self.rows) if spare else 0
        thumb = round(self.top / max(spare, 1) * (pen.height - size))
        for y in range(pen.height):
            pen.put(pen.width - 1, y, *(("┃", "accent.line") if 0 <= y - thumb < size else ("│", "rule")))

    def _draw_stop(self, pen: Pen, stop: Stop) -> None:
        ink, record = "selected" * (stop == self.selected), record_of(self.desk)
        self.desk.button(pen, 0, 0, pen.width, partial(self._click, stop))
        if ink:
            pen.fill(0, ink)
            pen.put(0, 0, "▸", ink)
        if isinstance(stop, Card):
            pen.put(2, 0, f"{lessons.course().index(stop) + 1:>2}", ink or "muted")
            needed = isinstance(self.selected, Card) and stop.name in self.selected.needs
            marks = stages(record, stop.name) if self.desk.progress else {}
            end = pen.say(5, 0, stop.title, ink or ("read" if needed else "plain"), pen.width - 7 - len(marks))
            if needed:
                pen.put(4, 0, "‹", "read")
                pen.put(end, 0, "›", "read")
            for x, done in enumerate(marks.values(), pen.width - 4):
                draw_stage(pen, x, 0, done, ink)
        elif isinstance(stop, Review):
            pen.put(3, 0, "◆", ink or "rule")
            pen.say(5, 0, say("review.title"), ink or "muted")
            if found := score(record, cards_in(stop.chapter)):
                right, count = found
                text = f"{'✓ ' * (right == count)}{right}/{count} "
                pen.say_right(0, text, ink or ("chosen" if right == count else "muted"))
        else:
            pen.say(pen.put(3, 0, "/ ", ink or "accent"), 0, say("glossary.title"), ink or "plain")


def _chapter_of(row: Stop | str | None) -> str:
    return row.chapter if isinstance(row, Card | Review) else ""
