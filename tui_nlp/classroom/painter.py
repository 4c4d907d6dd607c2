"""Keeping a remote terminal in step with a series of canvases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from tui_nlp.classroom.limits import LARGEST_SCREEN
from tui_nlp.drawing.ansi import Stretch, blank, changes, placed
from tui_nlp.drawing.canvas import Canvas

Size: TypeAlias = tuple[int, int]
Differ: TypeAlias = Callable[[Canvas, Canvas | None, bool, str], Sequence[Stretch]]


def capped(size: Size) -> Size:
    return min(size[0], LARGEST_SCREEN[0]), min(size[1], LARGEST_SCREEN[1])


def within_margins(x: int, y: int, terminal: Size) -> tuple[int, int]:
    """A cell of the terminal as a cell of the `capped` canvas in its middle."""
    width, height = capped(terminal)
    return x - (terminal[0] - width) // 2, y - (terminal[1] - height) // 2


class Painter:
    def __init__(self, depth: str, differ: Differ = changes) -> None:
        self.depth, self.differ = depth, differ
        self._shown: Canvas | None = None
        self._setting: object = None

    def forget(self) -> None:
        """Something else has drawn on the terminal."""
        self._shown = None

    def update(self, canvas: Canvas, terminal: Size, dark: bool, cursor: tuple[int, int] | None = None) -> str:
        """The codes that show the canvas in the middle of the terminal; none if it is there already."""
        setting = (canvas.width, canvas.height, terminal, dark)
        before = self._shown if setting == self._setting else None
        self._shown, self._setting = canvas, setting
        left, top = (terminal[0] - canvas.width) // 2, (terminal[1] - canvas.height) // 2
        codes = placed(self.differ(canvas, before, dark, self.depth), left, top)
        if codes and cursor:
            codes += f"\x1b[{top + cursor[1] + 1};{left + cursor[0] + 1}H"
        has_margins = terminal != (canvas.width, canvas.height)
        return blank(terminal[1], dark, self.depth) + codes if before is None and has_margins else codes
