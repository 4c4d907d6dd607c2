"""A terminal at the far end of an SSH channel. It offers the app and nothing else."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import logging
from collections.abc import Callable, Mapping
from typing import Protocol

import asyncssh

from tui_nlp.classroom import say
from tui_nlp.classroom.keyboard import Keyboard
from tui_nlp.classroom.limits import LONGEST_PASTE, UNSENT_BYTES
from tui_nlp.drawing.text import Look
from tui_nlp.language import Text
from tui_nlp.screens.app import Listener, deliver
from tui_nlp.screens.chrome import SMALLEST
from tui_nlp.screens.pacing import QUESTION, Pacer

# isort: split
from textual.events import CursorPosition
from textual.message import Message

# The other screen, no cursor, no wrapping, bracketed paste, and mouse buttons; then all of that undone.
ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[?1000h\x1b[?1006h"
RESTORE = "\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[m\x1b[?25h\x1b[?1049l"
LOCALE_VARIABLES = ("LC_ALL", "LC_MESSAGES", "LANG")
VARIABLES = (*LOCALE_VARIABLES, "COLORTERM", "NO_COLOR")
LARGEST_SIDE = 2_000  # cells; no real terminal is larger
LAST_WORDS = 1.5  # seconds that a client has to hang up by itself
RESIZE_DELAY = 0.1  # seconds; a window being dragged is drawn no more often

log = logging.getLogger(__name__)


class Occupant(Listener, Protocol):
    """Whoever a terminal belongs to: a guest or the presenter."""

    def repaint(self) -> None:
        """The terminal has room for a frame, or a new size."""

    def warn(self, text: Text) -> None: ...

    def gone(self) -> None: ...


def depth_of(term: str, variables: Mapping[str, str]) -> str:
    if variables.get("NO_COLOR") or term.startswith(("vt", "dumb")):
        return "none"
    if variables.get("COLORTERM") in ("truecolor", "24bit") or term.endswith("direct"):
        return "truecolor"
    return "256" if any(name in term for name in ("256", "kitty", "alacritty", "ghostty", "wezterm", "foot")) else "16"


def look_of(term: str, variables: Mapping[str, str], usual: Look) -> Look:
    """The language of the client's locale; the server's own where the client names none."""
    locale = next(filter(None, map(variables.get, LOCALE_VARIABLES)), "C").lower()
    neutral = locale.split(".")[0] in ("c", "posix")
    return Look(usual.language if neutral else "zh" if locale.startswith("zh") else "en", term.startswith("vt"))


class Terminal(asyncssh.SSHServerSession[bytes]):
    def __init__(self, usual: Look, seat: Callable[[Terminal], Occupant | None]) -> None:
        """`seat` finds the terminal an occupant, or closes it."""
        self.look, self.depth, self.size, self._seat = usual, "16", SMALLEST, seat
        self._occupant: Occupant | None = None
        self._keyboard = Keyboard(self._take, self._refuse_paste, self._hold)
        self._by_cursor, self._by_ping = Pacer(self._resume), Pacer(self._resume)
        self._by_ping.answers = True  # every SSH client does
        self._blocked = self._entered = self._held = False
        self._pings: set[asyncio.Task[None]] = set()
        self._resizing: asyncio.TimerHandle | None = None
        self.closing: asyncio.Task[None] | None = None

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel, self._connection = chan, chan.get_connection()
        chan.set_write_buffer_limits(UNSENT_BYTES)

    def shell_requested(self) -> bool:
        """The app stands in for a shell. Commands and subsystems stay refused, as they are by default."""
        return True

    def session_started(self) -> None:
        term = self._channel.get_terminal_type()
        try:
            variables = self._channel.get_environment()
        except ValueError:
            variables = {}
        self.look, self.depth = look_of(term or "", variables, self.look), depth_of(term or "", variables)
        self._measure()
        if term is None:
            self.close(say("farewell.no_terminal"), 1)
        elif occupant := self._seat(self):
            self._occupant, self._entered = occupant, True
            self._write(ENTER)
            occupant.repaint()

    def _measure(self) -> None:
        width, height, *_ = self._channel.get_terminal_size()
        self.size = min(width or SMALLEST[0], LARGEST_SIDE), min(height or SMALLEST[1], LARGEST_SIDE)

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        def resize() -> None:
            self._resizing = None
            self._measure()
            self._resume()

        self._resizing = self._resizing or asyncio.get_running_loop().call_later(RESIZE_DELAY, resize)

    def data_received(self, data: bytes, datatype: int | None) -> None:
        self._keyboard.feed(data)

    def eof_received(self) -> bool:
        return True  # someone who only watches needs no keyboard

    def _hold(self, held: bool) -> None:
        if held != self._held:
            self._held = held
            asyncio.get_running_loop().call_soon(self._channel.pause_reading if held else self._channel.resume_reading)

    def _take(self, event: Message) -> None:
        if isinstance(event, CursorPosition):
            self._by_cursor.answered()
        elif self._occupant:
            try:
                deliver(event, self._occupant)
            except Exception:
                log.exception("A key failed")
                self.close(say("farewell.fault"), 1)

    def _refuse_paste(self) -> None:
        if self._occupant:
            self._occupant.warn(say("paste_too_long", limit=LONGEST_PASTE))

    def pause_writing(self) -> None:
        self._blocked = True

    def resume_writing(self) -> None:
        self._blocked = False
        self._resume()

    def _resume(self) -> None:
        if self._occupant:
            self._occupant.repaint()

    def has_room(self) -> bool:
        """Whether a frame may go now. If not, the occupant is asked to repaint once one may."""
        pacer = self._by_cursor if self._by_cursor.answers else self._by_ping
        return self._occupant is not None and not self._blocked and pacer.has_room()

    def send(self, frame: str) -> None:
        if not frame or self._occupant is None:
            return
        size = len(frame.encode())
        self._write(frame + QUESTION * self._by_cursor.sent(size))
        if not self._by_cursor.answers and len(self._pings) < 64 and self._by_ping.sent(size):
            ping = asyncio.create_task(self._ping())
            self._pings.add(ping)
            ping.add_done_callback(self._pings.discard)

    def copy(self, text: str) -> None:
        """Put text on the terminal's clipboard."""
        if self.has_room():
            self.send(f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a")

    async def _ping(self) -> None:
        """Where the terminal does not answer, its SSH client's answer to a keep-alive shows what has arrived."""
        with contextlib.suppress(asyncssh.Error, OSError):
            await self._connection._make_global_request(b"keepalive@openssh.com")
            self._by_ping.answered()

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError):  # the channel has just closed
            self._channel.write(text.encode())

    def close(self, farewell: Text, status: int = 0) -> None:
        """Restore the terminal, say why, and hang up."""

        async def hang_up() -> None:
            await self._by_cursor.settled()
            self._write(RESTORE * self._entered + self.look.say(farewell) + "\r\n")
            self._channel.exit(status)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._connection.wait_closed(), LAST_WORDS)
            self._connection.close()

        self._vacate()
        self.closing = self.closing or asyncio.create_task(hang_up())

    def _vacate(self) -> None:
        occupant, self._occupant = self._occupant, None
        if occupant:
            occupant.gone()

    def connection_lost(self, exc: Exception | None) -> None:
        self._vacate()
        for pending in (*self._pings, self._resizing):
            if pending:
                pending.cancel()
        for part in (self._keyboard, self._by_cursor, self._by_ping):
            part.stop()
        if not self._connection.is_closed():
            asyncio.get_running_loop().call_later(LAST_WORDS, self._connection.abort)
