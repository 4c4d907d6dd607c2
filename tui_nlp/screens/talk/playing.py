"""A talk on a desk: a clicker's keys move through it, and its caption stands under the picture."""

from __future__ import annotations

from functools import partial

from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.menu import Entry, Menu
from tui_nlp.screens.home import home_of, show_run
from tui_nlp.screens.lesson.compare import ComparePage
from tui_nlp.screens.lesson.page import LessonPage
from tui_nlp.screens.page import Command, Fixture
from tui_nlp.screens.talk import say
from tui_nlp.screens.vote.page import VotePage, open_vote
from tui_nlp.steps.run import Run
from tui_nlp.talks.talk import Stop, Talk

VIEW_KEYS = {"why": "w", "source": "s"}
PHASE_KEYS = {"pagedown": "]", "pageup": "["}  # where the lesson's own use of the clicker's keys moves to
MOST_ROWS = 4  # of a caption, and of a note


class Playing(Fixture):
    def __init__(self, desk: Desk, talk: Talk) -> None:
        self.desk, self.talk, self.position = desk, talk, 0
        self.notes_shown = False  # the screen may be on a projector
        self._arriving: LessonPage | None = None  # until it has trained up to the stop's step

    @property
    def stop(self) -> Stop:
        return self.talk.stops[self.position]

    def amend(self, commands: list[Command]) -> list[Command]:
        own = [
            Command("pagedown", say("next"), self._next, say("hint"), "PgUp PgDn"),
            Command("pageup", say("previous"), partial(self._move, -1)),
            Command("S", say("stops"), self._list_stops),
        ]
        if any(stop.note for stop in self.talk.stops):
            own.append(Command("N", say("notes"), self._toggle_notes))
        return own + [command._replace(keys=PHASE_KEYS.get(command.keys, command.keys)) for command in commands]

    def _next(self) -> None:
        """With a vote open, the clicker settles it first."""
        self.desk.page.settle() if isinstance(self.desk.page, VotePage) else self._move(1)

    def _move(self, by: int) -> None:
        if 0 <= self.position + by < len(self.talk.stops):
            self.go(self.position + by)
        else:
            self.desk.tell(say("last" if by > 0 else "first"))

    def go(self, position: int) -> None:
        problem = self.talk.stops[position].problem

        def show(run: Run) -> None:
            show_run(self.desk, problem, run)
            self.position, page = position, self.desk.pages[1]
            self._arriving = page if isinstance(page, LessonPage) else None

        def refuse(error: InputError) -> None:
            self.position = position  # so that the clicker can pass a broken stop
            self.desk.show_error(error)

        self.desk.compute(problem.run, show, refuse)

    def changed(self) -> None:
        page = self._arriving
        if page and page.player.target is None:
            self._arriving = None
            if page is self.desk.page and (self.stop.view or self.stop.vote is not None):
                self.desk.act(partial(self._open_view, page))

    def _open_view(self, page: LessonPage) -> None:
        if self.stop.view == "compare":
            self.desk.compute(page.problem.original().run, partial(self._compare, page))
            return
        if self.stop.view:
            self.desk.press(VIEW_KEYS[self.stop.view])
        self._ask()

    def _compare(self, page: LessonPage, original: Run) -> None:
        """At the stop's step if it has one, and otherwise where the runs part."""
        index = page.player.index
        self.desk.open(ComparePage(page, original))
        if self.stop.problem.step is not None:
            page.player.go(index)
        self._ask()

    def _ask(self) -> None:
        if self.stop.vote is not None:
            open_vote(self.desk, self.stop.vote)

    def _list_stops(self) -> None:
        entries = [
            Entry(stop.caption or stop.problem.lesson.card.title, partial(self.go, position))
            for position, stop in enumerate(self.talk.stops)
        ]
        menu = Menu(self.desk, self.talk.title, entries)
        menu.selected = self.position
        self.desk.open(menu)

    def _toggle_notes(self) -> None:
        self.notes_shown = not self.notes_shown

    def strip(self, look: Look, width: int, public: bool) -> list[tuple[Text, Text, str]]:
        label = look.say(say("position", number=self.position + 1, count=len(self.talk.stops))) + "  "
        page = self.desk.pages[1] if len(self.desk.pages) > 1 else None
        at_stop = isinstance(page, LessonPage) and page.problem.lesson is self.stop.problem.lesson
        texts = [(self.stop.caption if at_stop and self.stop.caption else self.talk.title, "band.heading")]
        if self.notes_shown and not public:
            texts.append((say("note", note=self.stop.note) if self.stop.note else say("no_note"), "band.warning"))
        room = width - width_of(label) - 4
        rows = [(line, ink) for text, ink in texts for line in _cut(look.paragraphs(text, room), room)]
        return [(" " * width_of(label) if y else label, line, ink) for y, (line, ink) in enumerate(rows)]


def _cut(lines: list[str], width: int) -> list[str]:
    if len(lines) <= MOST_ROWS:
        return lines
    return [*lines[: MOST_ROWS - 1], crop(lines[MOST_ROWS - 1] + " …", width)]


def playing_on(desk: Desk) -> Playing | None:
    return next((fixture for fixture in desk.fixtures if isinstance(fixture, Playing)), None)


def play(desk: Desk, talk: Talk, position: int = 0) -> None:
    """Start a talk, in place of any other."""
    home_of(desk)
    playing = Playing(desk, talk)
    desk.fixtures[:] = [playing, *(fixture for fixture in desk.fixtures if not isinstance(fixture, Playing))]
    desk.talk_file = talk.path
    playing.go(position)
    playing.changed()
