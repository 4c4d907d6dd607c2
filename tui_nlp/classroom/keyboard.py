"""A guest's bytes as keys, a little at a time, so that a flood holds up only its sender."""

from __future__ import annotations

import asyncio
import codecs
import time
from collections.abc import Callable, Iterable

import tui_nlp.screens  # noqa: F401  (sets what Textual reads on import)

# isort: split
from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.message import Message

from tui_nlp.classroom.limits import INPUT_BURST, INPUT_RATE, LONGEST_PASTE

SLICE = 64  # characters parsed in one turn of the event loop
PAUSE = 0.004  # seconds between turns, within the burst
ESCAPE_DELAY = 0.12  # seconds after which a lone Esc is the Esc key


class Keyboard:
    def __init__(
        self, take: Callable[[Message], object], refuse_paste: Callable[[], object], hold: Callable[[bool], object]
    ) -> None:
        """`hold` tells the sender to wait, or to go on."""
        self.take, self.refuse_paste, self.hold = take, refuse_paste, hold
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._parser = XTermParser()
        self._waiting = ""
        self._pasted = 0  # characters of a paste that has not ended
        self._recent = ""  # for a paste's marker that lies across two slices
        self._allowance, self._counted_at = float(INPUT_BURST), time.monotonic()
        self._turn: asyncio.TimerHandle | None = None
        self._escape: asyncio.TimerHandle | None = None
        self._stopped = False

    def feed(self, data: bytes) -> None:
        self._waiting += self._decode(data)
        if self._turn is None:
            self._take_turn()
        elif len(self._waiting) > SLICE:
            self.hold(True)

    def stop(self) -> None:
        self._stopped = True
        for timer in filter(None, (self._turn, self._escape)):
            timer.cancel()

    def _take_turn(self) -> None:
        loop, self._turn = asyncio.get_running_loop(), None
        if self._stopped or not self._waiting:
            return
        size = self._skip_paste() if self._pasted > LONGEST_PASTE else self._parse()
        now = time.monotonic()
        self._allowance = min(self._allowance + (now - self._counted_at) * INPUT_RATE, INPUT_BURST) - size
        self._counted_at = now
        if not self._stopped:
            self._turn = loop.call_later(max(PAUSE, -self._allowance / INPUT_RATE), self._take_turn)
        self.hold(len(self._waiting) > SLICE)

    def _parse(self) -> int:
        text, self._waiting = self._waiting[:SLICE], self._waiting[SLICE:]
        self._measure_paste(text)
        self._pass_on(self._parser.feed(text))
        if self._escape:
            self._escape.cancel()
        if not self._stopped:
            self._escape = asyncio.get_running_loop().call_later(ESCAPE_DELAY, self._take_lone_escape)
        return len(text)

    def _measure_paste(self, text: str) -> None:
        seen = self._recent + text
        start, end = seen.rfind(BRACKETED_PASTE_START), seen.rfind(BRACKETED_PASTE_END)
        self._pasted = 0 if end > start else self._pasted + len(text) if self._pasted or start >= 0 else 0
        self._recent = seen[1 - len(BRACKETED_PASTE_END) :]

    def _take_lone_escape(self) -> None:
        if not self._waiting:
            self._pass_on(self._parser.tick())

    def _skip_paste(self) -> int:
        """Drop the rest of a paste that is too long, unparsed, so that none of it acts as keys."""
        skipped, end, rest = (self._recent + self._waiting).partition(BRACKETED_PASTE_END)
        if end:
            self._waiting, self._recent, self._pasted, self._parser = rest, "", 0, XTermParser()
            self.refuse_paste()
            return SLICE
        self._waiting, self._recent = "", skipped[1 - len(BRACKETED_PASTE_END) :]
        return SLICE

    def _pass_on(self, events: Iterable[Message]) -> None:
        try:
            found = list(events)
        except (ValueError, OverflowError, ZeroDivisionError):  # a code that names no key has ended the parser
            found, self._parser = [], XTermParser()
        for event in found:
            self.take(event)
