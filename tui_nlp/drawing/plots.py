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
AXES_FROM = 16  # rows; on a smaller map the axes would only crowd the labels


class Dots:
    """A rectangle of dots that stands for a range of x and a range of y."""

    def __init__(self, pen: Pen, x_range: tuple[float, float], y_range: tuple[float, float], log: bool = False) -> None:
        self.pen, self.x_range, self.y_range = pen, x_range, y_range
        self.share = _log_share if log else _share
        self.cells: dict[tuple[int, int], tuple[int, str]] = {}

    def locate(self, x: float, y: float) -> tuple[int, int]:
        """The dot for a point; one out of range is held at the edge."""
        across, up = self.share(x, *self.x_range), self.share(y, *self.y_range)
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


def _log_share(value: float, low: float, high: float) -> float:
    return _share(math.log(max(value, low)), math.log(low), math.log(high))


def _decades(low: float, high: float) -> list[float]:
    """The ticks of a logarithmic axis: its powers of ten, with 2 and 5 times each where it is short."""
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    ticks = (times * 10**power for power in powers for times in ((1,) if high > 100 * low else (1, 2, 5)))
    return [tick for tick in ticks if low <= tick <= high] or [low, high]


class CurveDrawer(Drawer[Curve]):
    def width(self) -> Want:
        return Want(22, 28, 52 if self.view.height else 999)

    def height(self, width: int) -> Want:
        return Want(4, self.view.height, 12) if self.view.height else Want(4, 6, 24)

    def draw(self, pen: Pen) -> None:
        view = self.view
        roomy = pen.height > 6  # enough for a ruled x axis, with its numbers on a row of their own
        rows = pen.height - 1 - roomy
        left = self._y_axis(pen, rows)
        plot = pen.within(left, 0, None, rows)
        dots = Dots(plot, view.x_range, view.y_range, view.log)
        marks = [dots.locate(mark, view.y_range[0])[0] // 2 for mark in view.marks]
        (self._log_x_axis if view.log and roomy else self._x_axis)(pen.within(left - 1, rows), roomy)
        for x in marks:
            for y in range(rows):
                plot.put(x, y, "|" if self.look.ascii else "╎", "pending")
        for series in view.series:
            count = len(series.x)
            kept = [*range(0, count, max(count // (4 * pen.width), 1)), count - 1] if count else []
            for start, end in pairwise(dots.locate(series.x[index], series.y[index]) for index in kept):
                dots.line(start, end, f"{series.role}.line")
        dots.draw()
        self._legend(plot, dots)

    def _y_axis(self, pen: Pen, rows: int) -> int:
        """Draw it, and return the column where the plot starts."""
        low, high = self.view.y_range
        ticks = {0: high, rows - 1: low} | ({rows // 2: (low + high) / 2} if rows > 4 else {})
        if self.view.log:
            ticks = {round((1 - _log_share(v, low, high)) * (4 * rows - 1)) // 4: v for v in _decades(low, high)}
        texts = {y: self.look.say(format_number(value, 3)) for y, value in ticks.items()}
        widest = max(len(self.look.say(format_number(value, 3))) for value in (low, high, *ticks.values()))
        for y in range(rows):
            pen.put(widest + 1, y, "┤" if y in ticks else "│", "pending")
            pen.put(1, y, texts.get(y, "").rjust(widest), "muted")
        return widest + 2

    def _x_axis(self, pen: Pen, roomy: bool) -> None:
        pen.put(0, 0, "╰" + "─" * (pen.width - 1), "pending")
        label, y = self.look.say(self.view.x_label), int(roomy)
        low, high = (self.look.say(value) for value in self.view.x_range)
        pen.put(1, y, f"{low} ", "muted")
        pen.put((pen.width - width_of(label)) // 2, y, f" {label} " * bool(label), "muted")
        pen.say_right(y, f" {high}", "muted")

    def _log_x_axis(self, pen: Pen, roomy: bool) -> None:
        pen.put(0, 0, "╰" + "─" * (pen.width - 1), "pending")
        free = 0
        for value in _decades(*self.view.x_range):
            x = 1 + round(_log_share(value, *self.view.x_range) * (2 * pen.width - 3)) // 2
            pen.put(x, 0, "┬", "pending")
            text = self.look.say(value)
            if (start := min(x - len(text) // 2, pen.width - len(text))) >= free:
                free = pen.put(start, 1, text, "muted") + 1
        label = self.look.say(self.view.x_label)
        pen.put(3, 0, f" {label} " * bool(label), "muted")

    def _legend(self, pen: Pen, dots: Dots) -> None:
        """Each curve's name and last value, at the right, on the first rows where no curve runs."""
        rows = list(range(pen.height))
        for number, series in enumerate(
            line for line in self.view.series if len(line.y) and line.role is not Role.PENDING
        ):
            role = pen.role(series.role, series.ref)
            opening, closing = MARKERS[role]
            name = self.look.say(series.name)
            value = self.look.say(series.y[-1]) if self.view.last_values else ""
            text = opening + f"{name} {value}".strip() + closing
            x = pen.width - width_of(text)
            y = min(rows or [0], key=lambda y: any((column, y) in dots.cells for column in range(x, pen.width)))
            rows = [row for row in rows if row != y]
            pen.put(x, y, text, f"{role}.line")
            pen.spot(x, y, width_of(text), series.ref, (number, 0))


class ScatterDrawer(Drawer[Scatter]):
    def width(self) -> Want:
        return Want(30, 40, 999)

    def height(self, width: int) -> Want:
        return Want(6, 10, 999)

    def draw(self, pen: Pen) -> None:
        view = self.view
        dots = Dots(pen, view.x_range, view.y_range)
        located = [dots.locate(point.x, point.y) for point in view.points]
        if view.axes and pen.height >= AXES_FROM:
            across, down = dots.locate(0, 0)
            for x in range(across // 2 % 3, pen.width, 3):
                pen.put(x, down // 4, "·", "pending")
            for y in range(down // 4 % 2, pen.height, 2):
                pen.put(across // 2, y, "·", "pending")
        for segment in view.segments:
            tint = view.points[segment.end].label.tint if segment.role is Role.PLAIN else None
            ink = f"{segment.role}.line" if tint is None else f"tint{tint % TINTS}"
            dots.line(located[segment.start], located[segment.end], ink, every=2)
        dots.draw()
        places = [(x // 2, y // 4) for x, y in located]
        shown = [index for index, point in enumerate(view.points) if point.label.role is not Role.PENDING]
        taken, inks = {places[index] for index in shown}, []
        for index in shown:
            cell, (x, y) = view.points[index].label, places[index]
            role = pen.role(cell.role, cell.ref)
            inks.append(f"tint{cell.tint % TINTS}" if cell.tint is not None and role is Role.PLAIN else f"{role}.line")
            opening, closing = MARKERS[role]
            text = opening.strip() + crop(self.look.say(cell.content), WIDEST_LABEL) + closing.strip()
            if text and (spot := _free_spot(pen, x, y, width_of(text), taken, self._faces_left(index))) is not None:
                pen.put(*spot, text, role if role is Role.ACTIVE else inks[-1])
                pen.spot(*spot, width_of(text), cell.ref, (index, 0))
        for index, ink in reversed(list(zip(shown, inks, strict=True))):
            pen.put(*places[index], "•", ink)

    def _faces_left(self, index: int) -> bool:
        """A label keeps off its point's own segment."""
        points = self.view.points
        ends = ((s.start, s.end) for s in self.view.segments)
        other = next((start + end - index for start, end in ends if index in (start, end)), index)
        return points[other].x > points[index].x


def _free_spot(
    pen: Pen, x: int, y: int, width: int, taken: set[tuple[int, int]], leftwards: bool
) -> tuple[int, int] | None:
    """Claim room for a label by its dot: beside it, then above or below, the preferred side first."""
    near, far = (x - width, x + 1) if leftwards else (x + 1, x - width)
    centred = min(max(x - width // 2, 0), pen.width - width)
    beside = [(near, y), (far, y), (centred, y - 1), (centred, y + 1)]
    for left, top in (*beside, (near, y - 1), (near, y + 1), (far, y - 1), (far, y + 1)):
        cells = [(column, top) for column in range(left, left + width)]
        if left >= 0 and left + width <= pen.width and 0 <= top < pen.height and taken.isdisjoint(cells):
            taken.update([*cells, (left - 1, top), (left + width, top)])
            return left, top
    return None
