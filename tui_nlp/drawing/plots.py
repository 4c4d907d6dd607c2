"""Drawing a `Curve` and a `Scatter`, with braille dots for lines: two across and four down in each cell."""

from __future__ import annotations

import math
from itertools import pairwise

from tui_nlp.drawing.canvas import MARKERS, TINTS, Pen
from tui_nlp.drawing.drawer import Drawer, Want
from tui_nlp.drawing.text import crop, width_of
from tui_nlp.language import format_number
from tui_nlp.steps.views import Curve, Role, Scatter

BRAILLE_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
WIDEST_LABEL = 14


class Dots:
    """A rectangle of dots that stands for a range of x and a range of y."""

    def __init__(self, pen: Pen, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        self.pen, self.x_range, self.y_range = pen, x_range, y_range
        self.cells: dict[tuple[int, int], tuple[int, str]] = {}

    def locate(self, x: float, y: float) -> tuple[int, int]:
        """The dot for a point; one out of range is held at the edge."""
        across, up = _share(x, *self.x_range), _share(y, *self.y_range)
        return round(across * (2 * self.pen.width - 1)), round((1 - up) * (4 * self.pen.height - 1))

    def line(self, start: tuple[int, int], end: tuple[int, int], ink: str, every: int = 1) -> None:
        length = max(abs(end[0] - start[0]), abs(end[1] - start[1]), 1)
        for along in range(0, length + 1, every):
            x = round(start[0] + (end[0] - start[0]) * along / length)
            y = round(start[1] + (end[1] - start[1]) * along / length)
            bits = self.cells.get((x // 2, y // 4), (0, ink))[0]
            self.cells[x // 2, y // 4] = (bits | BRAILLE_BITS[x % 2][y % 4], ink)

    def draw(self) -> None:
        for (x, y), (bits, ink) in self.cells.items():
            plain = "'" if not bits & 0xE4 else "." if not bits & 0x1B else ":"
            self.pen.put(x, y, plain if self.pen.look.ascii else chr(0x2800 + bits), ink)


def _share(value: float, low: float, high: float) -> float:
    if math.isnan(value):
        return 1.0
    return min(max((value - low) / (high - low), 0.0), 1.0) if high > low else 0.5


class CurveDrawer(Drawer[Curve]):
    def width(self) -> Want:
        return Want(22, 28, 72)

    def height(self, width: int) -> Want:
        return Want(4, 6, 14)

    def draw(self, pen: Pen) -> None:
        view, floor = self.view, pen.height - 1
        low, high = (self.look.say(format_number(value, 3)) for value in view.y_range)
        left = max(len(low), len(high)) + 2
        for y in range(floor):
            pen.put(left - 1, y, "┤" if y in (0, floor - 1) else "│", "pending")
        pen.put(left - 1 - len(high), 0, high, "muted")
        pen.put(left - 1 - len(low), floor - 1, low, "muted")
        axis, label = pen.within(left, floor), self.look.say(view.x_label)
        axis.say(0, 0, view.x_range[0], "muted")
        axis.put((axis.width - width_of(label)) // 2, 0, label, "muted")
        axis.say_right(0, view.x_range[1], "muted")
        dots = Dots(pen.within(left, 0, None, floor), view.x_range, view.y_range)
        for series in view.series:
            count = len(series.x)
            kept = [*range(0, count, max(count // (4 * pen.width), 1)), count - 1] if count else []
            for start, end in pairwise(dots.locate(series.x[index], series.y[index]) for index in kept):
                dots.line(start, end, f"{series.role}.line")
        dots.draw()
        for y, series in enumerate(line for line in view.series if len(line.y)):
            role = pen.role(series.role, series.ref)
            opening, closing = MARKERS[role]
            name = self.look.say(series.name)
            text = f"{opening}{name}{' ' * bool(name)}{self.look.say(series.y[-1])}{closing}"
            pen.put(pen.width - width_of(text), y, text, f"{role}.line")
            pen.spot(pen.width - width_of(text), y, width_of(text), series.ref, (y, 0))


class ScatterDrawer(Drawer[Scatter]):
    def width(self) -> Want:
        return Want(30, 44, 999)

    def height(self, width: int) -> Want:
        return Want(6, 10, 999)

    def draw(self, pen: Pen) -> None:
        view = self.view
        dots = Dots(pen, view.x_range, view.y_range)
        located = [dots.locate(point.x, point.y) for point in view.points]
        for segment in view.segments:
            dots.line(located[segment.start], located[segment.end], f"{segment.role}.line", every=2)
        dots.draw()
        places = [(x // 2, y // 4) for x, y in located]
        taken, inks = set(places), []
        for index, (point, (x, y)) in enumerate(zip(view.points, places, strict=True)):
            cell = point.label
            role = pen.role(cell.role, cell.ref)
            inks.append(f"tint{cell.tint % TINTS}" if cell.tint is not None and role is Role.PLAIN else f"{role}.line")
            opening, closing = MARKERS[role]
            text = opening.strip() + crop(self.look.say(cell.content), WIDEST_LABEL) + closing.strip()
            if (spot := _free_spot(pen, x, y, width_of(text), taken)) is not None:
                pen.put(*spot, text, role if role is Role.ACTIVE else inks[-1])
                pen.spot(*spot, width_of(text), cell.ref, (index, 0))
        for (x, y), ink in reversed(list(zip(places, inks, strict=True))):
            pen.put(x, y, "•", ink)


def _free_spot(pen: Pen, x: int, y: int, width: int, taken: set[tuple[int, int]]) -> tuple[int, int] | None:
    """Claim room for a label beside its dot: to the right, to the left, then above and below."""
    centred = min(max(x - width // 2, 0), pen.width - width)
    for left, top in ((x + 1, y), (x - width, y), (centred, y - 1), (centred, y + 1), (x + 1, y - 1), (x + 1, y + 1)):
        cells = [(column, top) for column in range(left, left + width)]
        if left >= 0 and left + width <= pen.width and 0 <= top < pen.height and taken.isdisjoint(cells):
            taken.update([*cells, (left - 1, top), (left + width, top)])
            return left, top
    return None
