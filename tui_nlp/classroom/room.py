"""Everyone who is connected, and what passes between the presenter and the guests."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable

from tui_nlp.classroom import say
from tui_nlp.classroom.guest import Guest
from tui_nlp.classroom.limits import IDLE_SECONDS, LONGEST_NAME
from tui_nlp.classroom.stage import Stage
from tui_nlp.classroom.terminal import Terminal
from tui_nlp.classroom.wire import encoded, pack_talk
from tui_nlp.classroom.workers import Worker, Workers
from tui_nlp.drawing.text import crop, visible
from tui_nlp.language import Text
from tui_nlp.screens.desk import ANNOUNCED, Desk
from tui_nlp.screens.lesson.page import LessonPage
from tui_nlp.screens.vote.page import VotePage
from tui_nlp.screens.vote.poll import Poll
from tui_nlp.steps.problem import Problem
from tui_nlp.talks.talk import Talk

TURN = 0.004  # seconds of painting between two looks at the keyboards
HEAD_START = 0.002  # seconds in which the presenter's own screen is painted first
RECOUNT_DELAY = 0.15  # seconds; arrivals and votes within it share one redrawing

log = logging.getLogger(__name__)


class Room:
    def __init__(self, most_guests: int, most_alone: int, talk: Talk | None = None) -> None:
        """`talk` is for guests who come while there is no presenter."""
        self.most_guests, self.workers, self.stage = most_guests, Workers(most_alone), Stage()
        self.packed_talk = encoded("talk", pack_talk(talk)) if talk else b""
        self.guests: dict[Guest, None] = {}  # in order of arrival
        self.poll: Poll | None = None
        self.announcement: Text = ""
        self._due: dict[Guest, None] = {}
        self._moved_on = self._poll_closed = False
        self._painting: asyncio.Task[None] | None = None
        self._recount: asyncio.TimerHandle | None = None

    def enter(self, terminal: Terminal, name: str) -> Guest | None:
        if len(self.guests) >= self.most_guests:
            terminal.close(say("farewell.full"), 1)
            return None
        guest = Guest(self, terminal, crop(visible(name), LONGEST_NAME))
        self.guests[guest] = None
        log.info("%s joined; %d here", guest.name, len(self.guests))
        if self.stage.desk is None:
            guest.go_alone()
        self.recount()
        return guest

    def leave(self, guest: Guest) -> None:
        del self.guests[guest]
        self._due.pop(guest, None)
        if self.poll and not self.poll.closed:  # or coming back would be a second vote
            self.poll.votes.pop(guest, None)
        log.info("%s left; %d here", guest.name, len(self.guests))
        self.recount()

    def start_worker(self, receive: Callable[..., object]) -> Worker | None:
        """A process for a guest. With none free, it takes the place of one that has long been unused."""
        if self.workers.full:
            now = time.monotonic()
            spare = [g for g in self.guests if g.worker and (not g.alone or now - g.active_at > IDLE_SECONDS)]
            if spare:
                min(spare, key=lambda guest: guest.active_at).lose_worker(say("place_given_up"))
        return self.workers.start(receive)

    def set_presenter(self, desk: Desk | None) -> None:
        self.stage.desk = desk
        self.changed()
        for guest in self.guests:
            guest.presenter_moved(desk is not None)

    def call_back(self) -> int:
        """Bring everyone back to the presenter's screen. Returns how many were away."""
        away = [guest for guest in self.guests if guest.alone]
        for guest in away:
            guest.follow()
        return len(away)

    def problem_shown(self) -> Problem | None:
        """The presenter's problem, at the step that the class can see."""
        for page in reversed(self.stage.desk.public_pages if self.stage.desk else []):
            if isinstance(page, VotePage):
                return page.lesson.problem.at(page.question.step)
            if isinstance(page, LessonPage):
                return page.here()
        return None

    def recount(self) -> None:
        """Someone has come, gone, broken away or voted."""

        def redraw() -> None:
            self._recount = None
            if desk := self.stage.desk:
                desk.redraw() if self.poll else desk.host.repaint()

        self._recount = self._recount or asyncio.get_running_loop().call_later(RECOUNT_DELAY, redraw)

    def changed(self) -> None:
        """The presenter's screen is new."""
        desk = self.stage.desk
        poll = next((page.poll for page in desk.public_pages if isinstance(page, VotePage)), None) if desk else None
        if poll:
            poll.electorate = len(self.guests)
        if poll is not self.poll or (poll and poll.closed != self._poll_closed):
            self.poll, self._poll_closed = poll, bool(poll and poll.closed)
            for guest in self.guests:
                guest.vote_changed()
        self.announcement = desk.notice[0] if desk and desk.notice and desk.notice[1] == ANNOUNCED else ""
        self._moved_on = True
        self._start_painting()

    def paint_soon(self, guest: Guest) -> None:
        self._due[guest] = None
        self._start_painting()

    def _start_painting(self) -> None:
        if self._painting is None or self._painting.done():
            self._painting = asyncio.create_task(self._paint())

    async def _paint(self) -> None:
        """Go round the followers until all are up to date. Steps taken during a round share the next."""
        while self._moved_on or self._due:
            if self._moved_on:
                await asyncio.sleep(HEAD_START)
                self.stage.clear()
                self._due, self._moved_on = dict(self.guests), False
            due, self._due, began = self._due, {}, time.perf_counter()
            for guest in due:
                guest.paint()
                if time.perf_counter() - began > TURN:
                    await asyncio.sleep(0)
                    began = time.perf_counter()

    async def close(self) -> None:
        for pending in (self._painting, self._recount):
            if pending:
                pending.cancel()
        await self.workers.close()
