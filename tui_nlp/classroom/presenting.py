"""The presenter's side: how to join, the head count, and the keys for the class."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tui_nlp.classroom import say
from tui_nlp.classroom.painter import Painter, capped, within_margins
from tui_nlp.classroom.room import Room
from tui_nlp.classroom.terminal import Terminal
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.language import Text
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.menu import Entry, Menu
from tui_nlp.screens.home import home_of
from tui_nlp.screens.page import Command, Fixture
from tui_nlp.screens.talk.playing import play
from tui_nlp.screens.vote.page import VotePage, lesson_on, open_vote
from tui_nlp.talks.talk import Talk

NAMES_SHOWN = 30


class Invitation(NamedTuple):
    """What a guest needs to know."""

    address: str
    port: int
    code: str
    fingerprint: str
    listening: Text  # on which addresses, and so who can connect

    @property
    def command(self) -> Text:
        return say("join.command", port=str(self.port), address=self.address)

    def lines(self, look: Look, *more: tuple[Text, Text]) -> list[tuple[str, Text]]:
        """Each fact with its label, padded to one width."""
        lines = [
            (say("join.join"), self.command),
            (say("join.code"), self.code),
            (say("join.host_key"), self.fingerprint),
            (say("join.listening"), self.listening),
            *more,
        ]
        widths = [width_of(look.say(label)) for label, _ in lines]
        return [(look.say(label) + " " * (max(widths) + 2 - widths[y]), text) for y, (label, text) in enumerate(lines)]


class Presenting(Fixture):
    def __init__(self, desk: Desk, room: Room, invitation: Invitation) -> None:
        self.desk, self.room, self.invitation = desk, room, invitation
        self.card_shown = True  # the whole invitation, until the presenter moves on
        self._card_place: object = None

    def amend(self, commands: list[Command]) -> list[Command]:
        away = any(guest.alone for guest in self.room.guests)
        own = [
            Command("B", say("command.call_back"), self._call_back, say("hint.call_back") if away else ""),
            Command("J", say("command.join"), self._toggle_card),
        ]
        if self.room.guests and self.desk.origin.folder:  # a remote presenter's leaving ends nothing
            own.append(Command("q", "", self._confirm_end))
        if isinstance(self.desk.page, VotePage) or lesson_on(self.desk) is None:
            return [*commands, *own]
        return [Command("V", say("command.vote"), partial(open_vote, self.desk), say("hint.vote")), *own, *commands]

    def _call_back(self) -> None:
        self.desk.announce(say("called_back", count=self.room.call_back()))

    def _toggle_card(self) -> None:
        self.card_shown, self._card_place = not self.card_shown, None

    def _confirm_end(self) -> None:
        entries = [Entry(say("end.stay"), lambda: None), Entry(say("end.end"), self.desk.host.leave)]
        self.desk.open(Menu(self.desk, say("end.title", count=len(self.room.guests)), entries, low=True))

    def changed(self) -> None:
        if self.card_shown and not self.desk.busy:
            lesson = lesson_on(self.desk)
            place = (lesson, lesson and lesson.run, lesson and not lesson.player.training and lesson.player.index)
            self.card_shown, self._card_place = self._card_place in (None, place), place
        self.room.changed()

    def _head_count(self) -> Text:
        here, away = len(self.room.guests), sum(guest.alone for guest in self.room.guests)
        return say("status.away", here=here, away=away) if away else say("status.here", here=here)

    def status(self) -> Sequence[Text]:
        count, code = self._head_count(), self.invitation.code
        if self.card_shown or isinstance(self.desk.page, VotePage):
            return [count]
        brief = say("status.here", here=len(self.room.guests))
        whole = partial(say, "status.join", command=self.invitation.command, code=code)
        return [whole(count=count), whole(count=brief), say("status.code", code=code, count=count)]

    def strip(self, look: Look, width: int, public: bool) -> list[tuple[Text, Text, str]]:
        if public or not self.card_shown:
            return []
        names = tuple(guest.name for guest in reversed(self.room.guests))[:NAMES_SHOWN]
        lines = self.invitation.lines(look, (say("join.guests"), say("join.names", names=names)))
        return [(label, text, "band.heading" if y < 2 else "band") for y, (label, text) in enumerate(lines)]


def present(desk: Desk, room: Room, invitation: Invitation, talk: Talk | None) -> None:
    """Make a desk the one that the room follows."""
    home_of(desk)
    if talk:
        play(desk, talk)
    desk.fixtures.append(Presenting(desk, room, invitation))
    room.set_presenter(desk)
    desk.redraw()


class RemotePresenter:
    """The presenter of a headless server. The desk outlasts the connection, and like a guest's it has no files."""

    def __init__(self, room: Room, invitation: Invitation, talk: Talk | None, terminal: Terminal) -> None:
        self.room, self.terminal, self.painter = room, terminal, Painter(terminal.depth)
        self.desk, self._paint_due = Desk(self, terminal.look, folder=None), False
        present(self.desk, room, invitation, talk)
        self.desk.wake()

    def move_to(self, terminal: Terminal) -> None:
        """Carry on from another connection."""
        self.terminal.close(say("farewell.replaced"))
        self.terminal, self.painter = terminal, Painter(terminal.depth)
        self.room.set_presenter(self.desk)
        self.desk.wake()

    def press(self, key: str) -> None:
        self.desk.press(key)

    def paste(self, text: str) -> None:
        self.desk.paste(text)

    def click(self, x: int, y: int) -> None:
        self.desk.click(*within_margins(x, y, self.terminal.size))

    def warn(self, text: Text) -> None:
        self.desk.act(partial(self.desk.warn, text))

    def repaint(self) -> None:
        if not self._paint_due:
            self._paint_due = True
            asyncio.get_running_loop().call_soon(self._paint)

    def _paint(self) -> None:
        self._paint_due, desk, size = False, self.desk, self.terminal.size
        if self.terminal.has_room():
            self.terminal.send(self.painter.update(desk.frame(*capped(size)), size, desk.dark, desk.cursor))

    def copy(self, text: str) -> None:
        self.terminal.copy(text)

    def leave(self) -> None:
        self.terminal.close(say("farewell.left"))

    def gone(self) -> None:
        self.desk.stop()
        self.room.set_presenter(None)
