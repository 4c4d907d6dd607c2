"""What the drawers of all views share: asking for room, and scrolling."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from tui_nlp.drawing.canvas import Pen, Place
from tui_nlp.drawing.text import Look

ViewType = TypeVar("ViewType")


class Want(NamedTuple):
    """Cells asked for along one axis."""

    least: int  # below this the view says nothing
    ideal: int  # granted before any extra panel appears
    most: int  # all that it could use

    @classmethod
    def of(cls, most: int, least: int, ideal: int) -> Want:
        return cls(min(least, most), min(ideal, most), most)


@dataclass
class Viewport:
    """Where the reader has moved within one panel."""

    focus: Place | None = None  # in place of the view's own focus
    scroll: int = 0  # rows from where the focus puts the window


class Drawer(ABC, Generic[ViewType]):
    """Measures and draws the body of one view. The layout draws its title."""

    def __init__(self, view: ViewType, look: Look, viewport: Viewport) -> None:
        self.view, self.look, self.viewport = view, look, viewport
        self.hidden = (0, 0)  # rows above and below the window, once drawn

    @abstractmethod
    def width(self) -> Want: ...

    @abstractmethod
    def height(self, width: int) -> Want: ...

    @abstractmethod
    def draw(self, pen: Pen) -> None: ...

    def window(self, count: int, room: int, focus: int) -> range:
        """The visible rows. They turn like pages, so the picture stands still while the focus moves within one."""
        room = max(min(room, count), 0)
        margin = 1 if room > 3 else 0
        stride = max(room - 2 * margin, 1)
        page = min(max((focus - margin) // stride * stride, 0), count - room)
        start = min(max(page + self.viewport.scroll, 0), count - room)
        self.viewport.scroll = start - page
        self.hidden = (start, count - start - room)
        return range(start, start + room)


def page_of(widths: list[int], room: int, focus: int) -> range:
    """The page of columns that holds `focus`. Pages overlap, so a neighbour shows on each side where there is room."""
    start = 0
    while True:
        end, used = start + 1, widths[start]
        while end < len(widths) and used + widths[end] <= room:
            used, end = used + widths[end], end + 1
        if end == len(widths):
            while start and used + widths[start - 1] <= room:
                used, start = used + widths[start - 1], start - 1
            return range(start, end)
        if focus < end - 1 or start == focus or (focus < end and end - start < 3):
            return range(start, end)
        start = max(end - 2, start + 1)


def around(count: int, focus: int, block: int = 64) -> range:
    """A stretch of items that holds `focus`. Only these are measured, so a long input costs no more than a short."""
    start = 0 if count <= 2 * block else focus // block * block
    return range(max(start - 1, 0), count if count <= 2 * block else min(start + block + 1, count))
