"""A desk shown in this terminal, through Textual's Line API: only the lines that changed are sent."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import App
from textual.geometry import Offset, Region
from textual.screen import Screen
from textual.strip import Strip

from tui_nlp.drawing.canvas import Line
from tui_nlp.drawing.palette import palette
from tui_nlp.drawing.text import Look
from tui_nlp.screens.desk import Desk


def key_of(event: events.Key) -> str:
    """The desk's name for a key."""
    printable = event.character and event.character != " " and event.character.isprintable()
    return event.character if event.character and (printable or event.character == "\u3000") else event.key


@cache
def _styles(dark: bool, depth: str) -> dict[str, Style]:
    return {ink: Style.parse(style or "none") for ink, style in palette(dark, depth).items()}


class Surface(Screen[None], inherit_bindings=False):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self.inks: dict[str, Style] = {}

    def show(self, lines: list[Line], inks: dict[str, Style]) -> None:
        old = self.lines if inks is self.inks and len(lines) == len(self.lines) else [None] * len(lines)
        self.lines, self.inks = lines, inks
        # Whole lines, since a region that splits a Chinese character erases it.
        changed = [Region(0, y, self.app.size.width, 1) for y, line in enumerate(lines) if line != old[y]]
        if changed:
            self.refresh(*changed)

    def render_line(self, y: int) -> Strip:
        if y >= len(self.lines):
            return Strip.blank(self.size.width)
        return Strip([Segment(text, self.inks[ink]) for text, ink in self.lines[y]]).simplify()


class NlpApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False  # the desk has its own, in both languages

    def __init__(self, look: Look, dark: bool, start: Callable[[Desk], object]) -> None:
        """`start` opens the first pages."""
        super().__init__(ansi_color=True)
        self.surface, self.desk, self.start = Surface(), Desk(self, look, dark), start
        few_colours = self.console.color_system in ("standard", "windows")
        self.depth = "none" if self.no_color or not self.console.color_system else "16" if few_colours else "full"

    def get_default_screen(self) -> Surface:
        return self.surface

    def on_mount(self) -> None:
        self.start(self.desk)
        self.desk.wake(0.03)
        self.repaint()

    def on_unmount(self) -> None:
        self.desk.stop()

    def on_resize(self) -> None:
        self.call_later(self.repaint)

    async def on_event(self, event: events.Event) -> None:
        """Input goes straight to the desk: there are no widgets for it to bubble through."""
        if isinstance(event, events.Key):
            self.desk.press(key_of(event))
        elif isinstance(event, events.Paste):
            self.desk.paste(event.text)
        elif isinstance(event, events.MouseDown):
            self.desk.click(int(event.x), int(event.y))
        elif isinstance(event, events.MouseScrollDown | events.MouseScrollUp):
            self.desk.press("down" if isinstance(event, events.MouseScrollDown) else "up")
        elif not isinstance(event, events.MouseEvent):
            await super().on_event(event)

    def repaint(self) -> None:
        if self.desk.pages:
            self.surface.show(self.desk.frame(*self.size).lines(), _styles(self.desk.dark, self.depth))
            self.cursor_position = Offset(*self.desk.cursor or (0, 0))

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)

    def leave(self) -> None:
        self.exit()
