"""A desk shown in this terminal, which Textual sets up, reads and restores."""

from __future__ import annotations

import asyncio
import math
import os
import traceback
from collections.abc import Callable, Mapping
from functools import cache
from types import MappingProxyType
from typing import Protocol

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import App
from textual.geometry import Offset, Region
from textual.message import Message
from textual.screen import Screen
from textual.strip import Strip

from tui_nlp.drawing.ansi import paint
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.palette import palette
from tui_nlp.drawing.text import Look
from tui_nlp.screens import say
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.pacing import QUESTION, SLOW_LINE, Pacer

CRASHED = 70  # the exit status for a fault of our own
BYTES_A_CELL = 3  # about what Textual sends when it paints the whole screen
DEPTHS = {"truecolor": "truecolor", "256": "256", "standard": "16", "windows": "16"}  # from Rich's names


class Listener(Protocol):
    def press(self, key: str) -> None: ...
    def paste(self, text: str) -> None: ...
    def click(self, x: int, y: int) -> None: ...


def key_of(event: events.Key) -> str:
    """The desk's name for a key."""
    printable = event.character and event.character != " " and event.character.isprintable()
    return event.character if event.character and (printable or event.character == "\u3000") else event.key


def deliver(event: Message, reader: Listener) -> None:
    """Pass on a key, a paste or a use of the mouse."""
    if isinstance(event, events.Key):
        reader.press(key_of(event))
    elif isinstance(event, events.Paste):
        reader.paste(event.text)
    elif isinstance(event, events.MouseDown):
        reader.click(int(event.x), int(event.y))
    elif isinstance(event, events.MouseScrollDown | events.MouseScrollUp):
        reader.press("down" if isinstance(event, events.MouseScrollDown) else "up")


@cache
def _styles(dark: bool, depth: str) -> dict[str, Style]:
    return {ink: Style.parse(style or "none") for ink, style in palette(dark, depth).items()}


class Surface(Screen[None], inherit_bindings=False, inherit_css=False):
    """What Textual paints when the whole screen is due: at the start, on a resize and on a change of theme."""

    ALLOW_SELECT = False
    DEFAULT_CSS = ""
    canvas: Canvas | None = None
    inks: Mapping[str, Style] = MappingProxyType({})

    def render_lines(self, crop: Region) -> list[Strip]:
        lines = self.canvas.lines()[crop.y : crop.bottom] if self.canvas else []
        strips = [Strip([Segment(text, self.inks[ink]) for text, ink in line]).simplify() for line in lines]
        strips += [Strip.blank(crop.right)] * (crop.height - len(strips))
        return [strip.crop_extend(crop.x, crop.right, None) for strip in strips]


class NlpApp(App[None], inherit_bindings=False, inherit_css=False):
    ENABLE_COMMAND_PALETTE = False  # the desk has its own, in both languages
    DEFAULT_CSS = ""  # nothing here is styled by CSS, and parsing it takes time

    def __init__(self, look: Look, dark: bool, start: Callable[[Desk], object]) -> None:
        """`start` opens the first pages."""
        super().__init__(ansi_color=True)
        self.surface, self.desk, self.start = Surface(), Desk(self, look, dark), start
        self.depth = "none" if self.no_color else DEPTHS.get(self.console.color_system or "", "none")
        self.pacer = Pacer(self.repaint, SLOW_LINE if "SSH_CONNECTION" in os.environ else math.inf)
        self._disable_tooltips = self._disable_notifications = True  # widgets that a launch need not wait for
        self._paint_due = False
        self._leaving: asyncio.Task[None] | None = None

    def get_default_screen(self) -> Surface:
        return self.surface

    def on_mount(self) -> None:
        self.start(self.desk)
        self.desk.wake(0.05)
        self._paint()

    def on_unmount(self) -> None:
        self.desk.stop()
        self.pacer.stop()

    def on_resize(self, event: events.Resize) -> None:
        shown = self.surface.canvas
        if shown and (shown.width, shown.height) != event.size:
            self.repaint()

    async def on_event(self, event: events.Event) -> None:
        """Input goes straight to the desk: there are no widgets for it to bubble through."""
        if isinstance(event, events.CursorPosition):
            self.pacer.answered()
        elif isinstance(event, events.Key | events.Paste | events.MouseEvent):
            deliver(event, self.desk)
        else:
            await super().on_event(event)

    def repaint(self) -> None:
        if not self._paint_due:  # keys that arrive together share one frame
            self._paint_due = True
            self.call_later(self._paint)

    def _paint(self) -> None:
        self._paint_due = False
        if not self.desk.pages or self._leaving or not self.pacer.has_room():
            return
        surface, dark = self.surface, self.desk.dark
        before, canvas, inks = surface.canvas, self.desk.frame(*self.size), _styles(dark, self.depth)
        whole = before is None or (before.width, before.height) != self.size or inks is not surface.inks
        surface.canvas, surface.inks = canvas, inks
        x, y = self.cursor_position = Offset(*self.desk.cursor or (0, 0))
        if whole:
            surface.refresh()
            self.call_after_refresh(
                self._write, QUESTION * self.pacer.sent(BYTES_A_CELL * canvas.width * canvas.height)
            )
        elif changes := paint(canvas, before, dark, self.depth):
            # Textual restates every colour for every run of text, which made a step five times larger.
            question = QUESTION * self.pacer.sent(len(changes.encode()))
            self._write(f"{changes}\x1b[{y + 1};{x + 1}H{question}")

    def _write(self, codes: str) -> None:
        if self._driver and codes:
            self._driver.write(codes)
            self._driver.flush()

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)

    def _fatal_error(self) -> None:
        """Textual would print every variable, and a lecturer's notes or a class's code may be among them."""
        self.exit(return_code=CRASHED, message=Text(f"{traceback.format_exc()}\n{self.desk.look.say(say('crashed'))}"))

    def leave(self, status: int = 0) -> None:
        async def leave_cleanly() -> None:
            await self.pacer.settled()
            self.exit(return_code=status)

        self._leaving = self._leaving or asyncio.create_task(leave_cleanly())
