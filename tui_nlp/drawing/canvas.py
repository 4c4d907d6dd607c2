"""A grid of cells, and a pen that draws in one rectangle of it."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple, TypeAlias

from tui_nlp.drawing.text import GLYPHS, Look, crop, graphemes, width_of
from tui_nlp.steps.views import Cell, Ref, Role

Line: TypeAlias = tuple[tuple[str, str], ...]  # runs of text, each with the name of its ink in the palette
Place: TypeAlias = tuple[int, int]  # where a cell is in its view, in the view's own terms

TINTS = 6
# Every role has a marker beside its colour, so that it survives NO_COLOR and colour blindness.
MARKERS = dict.fromkeys(Role, (" ", " ")) | {
    Role.ACTIVE: ("[", "]"),
    Role.READ: ("‹", "›"),
    Role.CHOSEN: (" ", "✓"),
    Role.WRONG: (" ", "✗"),
    Role.AT_RISK: (" ", "?"),
}


class Spot(NamedTuple):
    """Where a quantity was drawn, for the cursor of "why" and for the mouse."""

    x: int
    y: int
    width: int
    ref: Ref
    panel: int
    place: Place


class Spotlight(NamedTuple):
    """While "why" is asked: the quantity in question and those it was computed from."""

    subject: Ref | None
    operands: frozenset[Ref] = frozenset()


class Canvas:
    def __init__(self, width: int, height: int, look: Look, spotlight: Spotlight | None = None) -> None:
        self.width, self.height, self.look, self.spotlight = width, height, look, spotlight
        self.characters = [[" "] * width for _ in range(height)]  # the right half of a wide character is ""
        self.inks = [["plain"] * width for _ in range(height)]
        self.spots: list[Spot] = []

    def pen(self) -> Pen:
        return Pen(self, 0, 0, self.width, self.height)

    def lines(self) -> list[Line]:
        return [_runs(characters, inks) for characters, inks in zip(self.characters, self.inks, strict=True)]

    def text(self) -> list[str]:
        return ["".join(row).rstrip() for row in self.characters]


def _runs(characters: list[str], inks: list[str]) -> Line:
    runs, start = [], 0
    for ink, group in groupby(inks):
        end = start + len(list(group))
        runs.append(("".join(characters[start:end]), ink))
        start = end
    return tuple(runs)


class Pen:
    """Draws in a rectangle, in the rectangle's own coordinates, and clips at its edges."""

    def __init__(self, canvas: Canvas, x: int, y: int, width: int, height: int, panel: int = 0) -> None:
        self.canvas, self.look, self.panel = canvas, canvas.look, panel
        self.x, self.y, self.width, self.height = x, y, max(width, 0), max(height, 0)

    def within(self, x: int, y: int, width: int | None = None, height: int | None = None) -> Pen:
        width = self.width - x if width is None else min(width, self.width - x)
        height = self.height - y if height is None else min(height, self.height - y)
        return Pen(self.canvas, self.x + x, self.y + y, width, height, self.panel)

    def put(self, x: int, y: int, text: str, ink: str = "plain") -> int:
        """Draw glyphs, or text that has been through `Look.say`. Returns the column after it."""
        if text.isascii():
            cells = list(text)
        else:
            text = text.translate(GLYPHS) if self.look.ascii else text
            cells = list(text) if len(text) == 1 == width_of(text) else _cells(text)
        end = x + len(cells)
        start, stop = max(x, 0), min(end, self.width)
        if 0 <= y < self.height and start < stop:
            shown = cells[start - x : stop - x]
            if not shown[0]:
                shown[0] = " "
            if stop < end and not cells[stop - x]:
                shown[-1] = " "
            self._overwrite(self.x + start, self.y + y, shown, ink)
        return end

    def _overwrite(self, x: int, y: int, cells: list[str], ink: str) -> None:
        row, end = self.canvas.characters[y], x + len(cells)
        if not row[x]:  # half of a wide character cannot stay
            row[x - 1] = " "
        if end < len(row) and not row[end]:
            row[end] = " "
        row[x:end] = cells
        self.canvas.inks[y][x:end] = [ink] * len(cells)

    def say(self, x: int, y: int, value: object, ink: str = "plain", width: int | None = None) -> int:
        """Draw text or a number, cut to `width` or to the edge."""
        return self.put(x, y, crop(self.look.say(value), self.width - x if width is None else width), ink)

    def say_right(self, y: int, value: object, ink: str = "plain") -> int:
        """Draw against the right edge. Returns the column where the text starts."""
        text = crop(self.look.say(value), self.width)
        self.put(self.width - width_of(text), y, text, ink)
        return self.width - width_of(text)

    def fill(self, y: int, ink: str, glyph: str = " ") -> None:
        self.put(0, y, glyph * self.width, ink)

    def role(self, role: Role, ref: Ref | None) -> Role:
        """A step's own role for a quantity, unless "why" is lighting up another story."""
        light = self.canvas.spotlight
        if light is None or role is Role.PENDING:
            return role
        if ref is not None and ref == light.subject:
            return Role.ACTIVE
        return Role.READ if ref in light.operands else Role.PLAIN if role in (Role.ACTIVE, Role.READ) else role

    def spot(self, x: int, y: int, width: int, ref: Ref | None, place: Place) -> None:
        if ref is not None and 0 <= y < self.height and -width < x < self.width:
            self.canvas.spots.append(Spot(self.x + x, self.y + y, width, ref, self.panel, place))

    def cell(self, x: int, y: int, cell: Cell, text: str, place: Place, chip: bool = False) -> int:
        """Draw a cell's `text` between its two markers, so two cells wider than the text."""
        role = self.role(cell.role, cell.ref)
        ink = f"tint{cell.tint % TINTS}" if cell.tint is not None and role is Role.PLAIN else role.value
        left, right = MARKERS[role]
        end = self.put(x, y, left + text + right, f"{ink}.chip" if chip else ink)
        if role is not Role.PENDING:
            self.spot(x, y, end - x, cell.ref, place)
        return end


def _cells(text: str) -> list[str]:
    cells: list[str] = []
    for grapheme, size in graphemes(text):
        if size:
            cells += (grapheme, "") if size > 1 else (grapheme,)
        elif cells:
            cells[-1 if cells[-1] else -2] += grapheme
    return cells
