"""The glossary: a search line, the terms that match, and the selected one in both languages."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from tui_nlp.drawing.canvas import Pen
from tui_nlp.practice.glossary import Term, glossary, search
from tui_nlp.screens.chrome import draw_header, draw_rule
from tui_nlp.screens.course import say
from tui_nlp.screens.course.details import draw_prose
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.editor import Editor
from tui_nlp.screens.page import Command, Page

LONGEST_QUERY = 200
LIST_WIDTH = 76
DEFINITION_ROWS = 6  # beneath the list, where there is no room beside it


class GlossaryPage(Page):
    typing = True

    def __init__(self, desk: Desk, open_lesson: Callable[[str], object]) -> None:
        super().__init__(desk)
        self.open_lesson, self.query = open_lesson, Editor(limit=LONGEST_QUERY)
        self._search()

    def _search(self) -> None:
        self.terms, self.selected, self.top = search(self.query.text[:LONGEST_QUERY]), 0, 0

    def commands(self) -> list[Command]:
        card = self.terms[self.selected].card if self.terms else None
        link = [Command("enter", "", partial(self.open_lesson, card.name), say("hint.lesson"))] if card else []
        return [
            Command("down", "", lambda: self._select(self.selected + 1), say("hint.move"), "↑ ↓"),
            Command("up", "", lambda: self._select(self.selected - 1)),
            Command("pagedown", "", lambda: self._select(self.selected + 10)),
            Command("pageup", "", lambda: self._select(self.selected - 10)),
            *link,
            Command("escape", "", self.close, say("hint.back")),
        ]

    def _select(self, index: int) -> None:
        self.selected = max(min(index, len(self.terms) - 1), 0)

    def press(self, key: str) -> bool:
        before, used = self.query.text, self.query.press(key)
        if self.query.text != before:
            self._search()
        return used

    def paste(self, text: str) -> None:
        self.query.insert(text)
        self._search()

    def draw(self, pen: Pen) -> None:
        count = say("glossary.count", shown=len(self.terms), count=len(glossary()))
        draw_header(pen, say("glossary.title"), [say("glossary.either")], count)
        x = pen.say(2, 2, say("glossary.search"), "accent") + 2
        self.desk.cursor = self.query.draw(pen.within(x, 2, LIST_WIDTH + 2 - x, 1))
        if not self.terms:
            pen.say(4, 4, say("glossary.nothing"), "muted")
        elif pen.width >= LIST_WIDTH + 50:
            self._draw_list(pen.within(2, 4, LIST_WIDTH, pen.height - 5))
            for y in range(2, pen.height - 1):
                pen.put(LIST_WIDTH + 4, y, "│", "rule")
            side, term = pen.within(LIST_WIDTH + 7, 2, pen.width - LIST_WIDTH - 9), self.terms[self.selected]
            _draw_definition(side, draw_prose(side, 0, _both_names(term), "accent", 0) + 1, term, 1)
        else:
            y, term = pen.height - DEFINITION_ROWS, self.terms[self.selected]
            self._draw_list(pen.within(2, 4, LIST_WIDTH, y - 5))
            draw_rule(pen.within(0, 0, pen.width - 2), y - 1, _both_names(term), "accent")
            _draw_definition(pen.within(2, y, LIST_WIDTH), 0, term, 0)

    def _draw_list(self, pen: Pen) -> None:
        self.top = min(max(self.top, self.selected + 1 - pen.height), self.selected)
        for y, term in enumerate(self.terms[self.top : self.top + pen.height]):
            ink = "selected" * (self.top + y == self.selected)
            if ink:
                pen.fill(y, ink)
                pen.put(0, y, "▸", ink)
            pen.say(2, y, term.name.en, ink or "plain", 29)
            pen.say(32, y, term.name.zh, ink or "plain", 21)
            pen.say(54, y, term.card.title if term.card else "", ink or "muted", 20)
            self.desk.button(pen, 0, y, pen.width, partial(self._select, self.top + y))
        if self.top + pen.height < len(self.terms):
            pen.put(pen.width - 1, pen.height - 1, "▾", "accent")


def _both_names(term: Term) -> str:
    return f"{term.name.en} · {term.name.zh}"


def _draw_definition(pen: Pen, y: int, term: Term, gap: int) -> None:
    """The reader's own language comes first."""
    texts = [term.definition.en, term.definition.zh]
    own, other = texts if pen.look.language == "en" else texts[::-1]
    y = draw_prose(pen, y, own, "plain", 0) + gap
    y = draw_prose(pen, y, other, "muted", 0) + gap
    if term.also:
        y = draw_prose(pen, y, say("glossary.also", names=term.also), "muted", 0)
    if term.card and gap:
        pen.say(0, y, say("glossary.lesson", title=term.card.title), "read")
