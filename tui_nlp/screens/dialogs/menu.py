"""A list to choose from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.text import width_of
from tui_nlp.language import LANGUAGES, Text, render
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_box, draw_rule
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.editor import Editor
from tui_nlp.screens.page import Command, Page

WIDTH = 92
LONGEST_QUERY = 4096


class Entry(NamedTuple):
    label: Text
    action: Callable[[], object] | None = None  # None makes it a heading
    note: Text = ""  # beside the label
    detail: Text = ""  # beneath the list, while it is selected
    ink: str = "muted"  # of the note
    marker: str = " "


class Menu(Page):
    """The first nine entries have a digit each, unless the menu is `searchable` and digits are text."""

    overlay = True

    def __init__(
        self, desk: Desk, title: Text, entries: Sequence[Entry], searchable: bool = False, low: bool = False
    ) -> None:
        super().__init__(desk)
        self.title, self.all_entries, self.typing, self.low = title, entries, searchable, low
        self.query = Editor(limit=LONGEST_QUERY)
        self.refilter()

    def matching(self) -> Sequence[Entry]:
        words = self.query.text.casefold().split()
        if not words:
            return self.all_entries

        def found(parts: Sequence[Text]) -> bool:
            text = " ".join(render(part, language) for part in parts for language in LANGUAGES).casefold()
            return all(word in text for word in words)

        entries = [
            entry for entry in self.all_entries if entry.action and found((entry.label, entry.note, entry.detail))
        ]
        return sorted(entries, key=lambda entry: not found((entry.label,)))

    def refilter(self) -> None:
        self.entries = self.matching()
        self.choices = [index for index, entry in enumerate(self.entries) if entry.action]
        self.selected = 0  # among the choices

    @property
    def entry(self) -> Entry | None:
        return self.entries[self.choices[self.selected]] if self.choices else None

    def commands(self) -> list[Command]:
        digits = [] if self.typing else range(min(len(self.choices), 9))
        return [
            Command("down", "", lambda: self.move(1), say("hint.move"), "↑ ↓"),
            Command("up", "", lambda: self.move(-1)),
            Command("pagedown", "", lambda: self.move(10)),
            Command("pageup", "", lambda: self.move(-10)),
            Command("enter", "", lambda: self.choose(self.selected), say("hint.choose")),
            *(Command(str(position + 1), "", partial(self.choose, position)) for position in digits),
            Command("escape", "", self.close, say("hint.back")),
        ]

    def move(self, by: int) -> None:
        self.selected = max(min(self.selected + by, len(self.choices) - 1), 0)

    def choose(self, position: int) -> None:
        self.selected = position
        if self.entry and self.entry.action:
            self.close()
            self.entry.action()

    def press(self, key: str) -> bool:
        if self.typing and self.query.press(key):
            self.refilter()
        return True

    def paste(self, text: str) -> None:
        if self.typing:
            self.query.insert(text)
            self.refilter()

    def draw(self, pen: Pen) -> None:
        look, width = pen.look, min(WIDTH, pen.width - 4)
        sizes = [len(look.paragraphs(entry.detail, width)) for entry in self.all_entries[:40] if entry.detail]
        foot, head = min(max(sizes), 5) + 1 if sizes else 0, 2 * self.typing
        rows = 18 if self.typing else len(self.entries)
        box = draw_box(pen, self.title, width, head + rows + foot, self.low)
        if self.typing:
            self.desk.cursor = self.query.draw(box.within(0, 0, None, 1))
        room = box.height - head - foot
        self._draw_entries(box.within(0, head, None, room))
        if foot:
            draw_rule(box, head + room)
            for y, line in enumerate(look.paragraphs(self.entry.detail if self.entry else "", width), head + room + 1):
                box.put(0, y, line)

    def _draw_entries(self, pen: Pen) -> None:
        if not self.choices:
            pen.say(2, 0, say("nothing_found"), "muted")
            return
        current = self.choices[self.selected]
        first = max(min(current - pen.height // 2, len(self.entries) - pen.height), 0)
        shown = self.entries[first : first + pen.height]
        noted = [width_of(pen.look.say(entry.label)) for entry in shown if entry.note]
        left = 2 if self.typing else 4
        column = left + min(max(noted, default=0), pen.width * 2 // 3) + 3
        for y, entry in enumerate(shown):
            if entry.action is None:
                pen.say(0, y, entry.label, "accent")
                continue
            position, selected = self.choices.index(first + y), first + y == current
            if selected:
                pen.fill(y, "selected")
                pen.put(0, y, "▸", "selected")
            if not self.typing and position < 9:
                pen.put(2, y, str(position + 1), "selected" if selected else "accent")
            pen.say(
                left, y, entry.label, "selected" if selected else "plain", column - left - 3 if entry.note else None
            )
            ink = "selected" if selected else entry.ink
            if entry.note:
                pen.put(column - 2, y, entry.marker, ink)
                pen.say(column, y, entry.note, ink)
            elif entry.marker != " ":
                pen.put(pen.width - 2, y, entry.marker, ink)
            self.desk.button(pen, 0, y, pen.width, partial(self.choose, position))
        if first + pen.height < len(self.entries):
            pen.put(pen.width - 1, pen.height - 1, "▾", "accent")
