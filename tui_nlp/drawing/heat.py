"""The shades of a heat map.

Each shade is drawn as a pattern too. A terminal with many colours paints the pattern in the colour of its
background, which hides it; with 16 colours or none, and in plain text, the pattern is what shows.
"""

from __future__ import annotations

import math
from numbers import Real

from tui_nlp.drawing.canvas import MARKERS, Pen, Place
from tui_nlp.drawing.text import width_of
from tui_nlp.steps.views import Cell, Role

SHADES = 8  # on each side of zero
PATTERNS = {False: " ░░▒▒▓▓██", True: " ::==**##"}  # by whether only ASCII may be used


def shade_of(content: object, low: float, high: float) -> int | None:
    """From 0 to SHADES, negative below a zero inside the range, and None for anything but a number."""
    if not isinstance(content, int | float | Real) or math.isnan(value := float(content)):
        return None
    start, span = (0.0, max(high, -low)) if low < 0 < high else (low, high - low)
    part = (min(max(value, low), high) - start) / span if span > 0 else 0.0
    return int(math.copysign(math.ceil(abs(part) * SHADES - 1e-9), part))  # only the very bottom is unshaded


def shaded_number(pen: Pen, x: int, y: int, width: int, cell: Cell, text: str, shade: int, place: Place) -> None:
    """A number at the right of its shaded column."""
    role, start = pen.role(cell.role, cell.ref), x + width - 2 - width_of(text)
    left, right = MARKERS[role]
    ink = "active" if role is Role.ACTIVE else f"heat{shade}"
    pen.put(x, y, PATTERNS[pen.look.ascii][abs(shade)] * (start - x + 1), f"heat{shade}.fill")
    pen.put(start + (left == " "), y, left.strip() + text + right, ink)
    pen.spot(start, y, x + width - start, cell.ref, place)


def swatch(pen: Pen, x: int, y: int, cell: Cell, shade: int, place: Place) -> None:
    """Two cells of shade alone, or of the markers of a role."""
    role = pen.role(cell.role, cell.ref)
    if role in (Role.PLAIN, Role.MUTED):
        pattern = PATTERNS[pen.look.ascii][abs(shade)]
        pen.put(x, y, ("-" if shade < 0 else pattern) + (pattern if shade else "."), f"heat{shade}.fill")
    else:
        pen.put(x, y, "".join(MARKERS[role]), "active" if role is Role.ACTIVE else f"heat{shade}")
    pen.spot(x, y, 2, cell.ref, place)


def scale(pen: Pen, x: int, y: int, low: float, high: float) -> None:
    """The key to the shades, where there is room for all of it."""
    first, last = pen.look.say(low), pen.look.say(high)
    shades = range(shade_of(low, low, high) or 0, (shade_of(high, low, high) or 0) + 1)
    x = min(x, pen.width - len(first) - len(shades) - len(last) - 2)
    if x < 0:
        return
    x = pen.put(x, y, first, "muted") + 1
    for shade in shades:
        x = pen.put(x, y, PATTERNS[pen.look.ascii][abs(shade)], f"heat{shade}.fill")
    pen.put(x + 1, y, last, "muted")
