"""The error browser: scores on a test file, their breakdown, and its items, worst first."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Viewport
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import width_of
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_header, draw_rule
from tui_nlp.screens.dialogs.editor import Editor
from tui_nlp.screens.page import Command, Page
from tui_nlp.steps.run import Item, Report

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage

ROOMY = 34  # rows from which the breakdown shows above the list
LONGEST_QUERY = 200


def browse(lesson: LessonPage) -> None:
    desk = lesson.desk

    def show(report: Report | None) -> None:
        desk.open(Browser(lesson, report)) if report else desk.warn(say("browser.no_test"))

    if isinstance(desk.pages[desk.pages.index(lesson) - 1], Browser):
        lesson.close()
    elif lesson.run.finished:
        desk.compute(lesson.run.report, show)
    else:
        desk.warn(say("browser.unfinished"))


class Browser(Page):
    def __init__(self, lesson: LessonPage, report: Report) -> None:
        super().__init__(lesson.desk)
        self.lesson, self.report = lesson, report
        self.query = Editor(limit=LONGEST_QUERY)
        self.worst_first, self.breakdown_only = True, False
        self.place = (0, 0)  # within the breakdown
        self._refilter()

    def _refilter(self) -> None:
        query = self.query.text.strip().casefold()
        tight = query.replace(" ", "")  # Chinese is found however it was segmented

        def matches(item: Item) -> bool:
            text = item.text.casefold()
            return query == str(item.number) or (query in text if query.isascii() else tight in text.replace(" ", ""))

        self.items = [item for item in self.report.items if matches(item)]
        self.items.sort(key=lambda item: (str(item.number) != query, -item.errors * self.worst_first, item.number))
        self.selected = 0

    def commands(self) -> list[Command]:
        commands = [
            Command("down", say("command.scroll_down"), partial(self._move, 1), say("hint.move"), "↑ ↓"),
            Command("up", say("command.scroll_up"), partial(self._move, -1)),
            Command("pagedown", "", partial(self._move, 15)),
            Command("pageup", "", partial(self._move, -15)),
            Command("enter", say("command.step_through"), self._open, say("hint.step_through")),
        ]
        if self.typing:
            return [*commands, Command("escape", "", self._stop_searching, say("hint.back"))]
        if self.report.breakdown:
            commands.append(Command("tab", say("command.breakdown"), self._toggle, say("hint.breakdown")))
        return [
            *commands,
            Command("/", say("command.search"), self._search, say("hint.search")),
            Command("s", say("command.order"), self._reorder, say("hint.order")),
            Command("right l", "", partial(self._slide, 1)),
            Command("left h", "", partial(self._slide, -1)),
            Command("home g", "", partial(self._move, -len(self.items))),
            Command("end G", "", partial(self._move, len(self.items))),
            Command("escape b", say("command.back"), self.close, say("hint.back")),
        ]

    def _move(self, by: int) -> None:
        if self.breakdown_only:
            self.place = (self.place[0] + by, self.place[1])
        else:
            self.selected = max(min(self.selected + by, len(self.items) - 1), 0)

    def _slide(self, by: int) -> None:
        if self.breakdown_only:
            self.place = (self.place[0], max(min(self.place[1] + 4 * by, 60), 0))
        elif by > 0:
            self._open()

    def _open(self, position: int | None = None) -> None:
        self.selected = self.selected if position is None else position
        self.typing = False
        if self.items and (link := self.items[self.selected].link):
            self.lesson.follow(link())

    def _toggle(self) -> None:
        self.breakdown_only = not self.breakdown_only

    def _search(self) -> None:
        self.typing, self.breakdown_only = True, False
        self.query.set(self.query.text)

    def _stop_searching(self) -> None:
        self.typing = False
        self.query.set("")
        self._refilter()

    def _reorder(self) -> None:
        self.worst_first = not self.worst_first
        self._refilter()

    def press(self, key: str) -> bool:
        if self.typing and self.query.press(key):
            self._refilter()
        return self.typing

    def paste(self, text: str) -> None:
        self.typing = True
        self.query.insert(text)
        self._refilter()

    def draw(self, pen: Pen) -> None:
        look, report = pen.look, self.report
        draw_header(pen, self.lesson.problem.lesson.card.title, [report.title])
        x, y = 2, 2
        for label, cell in report.scores:
            name, value = look.say(label), look.say(cell.content)
            if x + width_of(name + value) + 2 > pen.width:
                x, y = 2, y + 1
            x = pen.put(pen.put(x, y, name, "muted") + 1, y, value, "heading") + 3
        body = pen.within(1, y + 2, pen.width - 2)
        if report.breakdown and (self.breakdown_only or pen.height >= ROOMY):
            viewport = Viewport((0, self.place[1]), self.place[0])
            layout = Layout(report.breakdown, look, {0: viewport})
            rows = body.height if self.breakdown_only else min(layout.root.height(body.width).most, body.height - 13)
            layout.draw(body.within(0, 0, None, rows))
            self.place = (viewport.scroll, self.place[1])
            body = body.within(0, rows + 1)
        if body.height > 1:
            self._draw_items(body)

    def _draw_items(self, pen: Pen) -> None:
        order = "browser.worst_first" if self.worst_first else "browser.file_order"
        draw_rule(pen, 0, say(order, shown=len(self.items), count=len(self.report.items)))
        if self.typing or self.query.text:
            box = pen.within(pen.width - 30, 0, 29, 1)
            box.fill(0, "plain")
            caret = self.query.draw(box.within(box.put(1, 0, "/ ", "accent"), 0, 25), self.typing)
            self.desk.cursor = caret if self.typing else None
        room = pen.height - 1
        first = self.selected // room * room
        shown = self.items[first : first + room]
        summaries = max((width_of(pen.look.say(item.summary)) for item in shown), default=0)
        if not shown:
            pen.say(2, 1, say("nothing_found"), "muted")
        for y, item in enumerate(shown, 1):
            selected = first + y - 1 == self.selected
            if selected:
                pen.fill(y, "selected")
            x = pen.put(0, y, f"{'▸' if selected else ' '}{item.number:>6}  ", "selected" if selected else "muted")
            pen.say(x, y, item.summary, "selected" if selected else "wrong" if item.errors > 0 else "muted")
            pen.say(x + summaries + 2, y, item.text, "selected" if selected else "plain")
            self.desk.button(pen, 0, y, pen.width, partial(self._open, first + y - 1))
