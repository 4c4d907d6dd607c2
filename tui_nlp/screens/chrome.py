"""What surrounds every picture: the header, the timeline, the key bar and a dialog's box."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.text import width_of
from tui_nlp.language import Text
from tui_nlp.screens import say
from tui_nlp.screens.page import Command

if TYPE_CHECKING:
    from tui_nlp.screens.desk import Desk

SMALLEST = (80, 24)
ROOM_FOR_HINTS = 22
KEY_NAMES = {"left": "←", "right": "→", "up": "↑", "down": "↓", "pageup": "PgUp", "pagedown": "PgDn", "escape": "Esc"}


def key_name(key: str) -> str:
    return KEY_NAMES.get(key, key if len(key) == 1 else key.title())


def draw_header(pen: Pen, title: Text, details: Sequence[Text] = (), right: Text = "", warning: Text = "") -> None:
    pen.fill(0, "band")
    end = pen.within(0, 0, pen.width - 2).say_right(0, right, "band.heading")
    if warning:
        end = pen.within(0, 0, end - 3).say_right(0, warning, "band.warning")
    left = pen.within(0, 0, end - 2)
    x = left.say(2, 0, title, "band.accent")
    for detail in filter(None, details):
        if x + 8 < left.width:
            x = left.say(left.put(x, 0, " · ", "band"), 0, detail, "band")


def draw_too_small(pen: Pen) -> None:
    text = say("too_small", width=pen.width, height=pen.height, least_width=SMALLEST[0], least_height=SMALLEST[1])
    lines = pen.look.paragraphs(text, max(pen.width - 2, 2))
    for y, line in enumerate(lines, max((pen.height - len(lines)) // 2, 0)):
        pen.put((pen.width - width_of(line)) // 2, y, line)


def draw_status(pen: Pen, wordings: Sequence[Text]) -> Pen:
    """The first wording that leaves room for a few hints, at the right of the key bar. Returns the rest of the bar."""
    if not wordings:
        return pen
    text = next((t for t in wordings if width_of(pen.look.say(t)) <= pen.width - ROOM_FOR_HINTS), wordings[-1])
    return pen.within(0, 0, pen.within(0, 0, pen.width - 2).say_right(0, text, "heading") - 1)


def draw_key_bar(desk: Desk | None, pen: Pen, commands: Sequence[Command]) -> None:
    """As many hints as fit, in order. The last, which leads to all the rest, always shows."""
    look = pen.look
    hints = [(c, look.say(c.shown or key_name(c.keys.split()[0])), look.say(c.hint)) for c in commands if c.hint]
    while len(hints) > 1 and sum(width_of(key + hint) + 3 for _, key, hint in hints) > pen.width - 1:
        del hints[-2]
    gap = 3 if sum(width_of(key + hint) + 4 for _, key, hint in hints) <= pen.width else 2
    x = 2
    for command, key, hint in hints:
        end = pen.put(pen.put(x, 0, key, "accent") + 1, 0, hint, "muted")
        if desk:
            desk.button(pen, x, 0, end - x, command.action)
        x = end + gap


def draw_timeline(
    desk: Desk, pen: Pen, index: int, count: int, marks: Mapping[int, str], status: Text, go: Callable[[int], object]
) -> None:
    """A line with a dot at the present step. `marks` gives the ink of steps to point out, such as forks."""
    length = (pen.say_right(0, status, "accent.line") - 2 if status else pen.width) - 1
    last = max(count - 1, 1)
    here = round(index / last * length)
    pen.put(0, 0, "━" * here, "accent.line")
    pen.put(here, 0, "─" * (length + 1 - here), "rule")
    for step, ink in marks.items():
        pen.put(round(min(step, last) / last * length), 0, "◆", ink)
    pen.put(here, 0, "●", marks.get(index, "accent"))
    for x in range(length + 1):
        desk.button(pen, x, 0, 1, partial(go, round(x / max(length, 1) * last)))


def draw_rule(pen: Pen, y: int, title: Text = "", ink: str = "heading") -> None:
    pen.fill(y, "rule", "─")
    if title:
        pen.put(1, y, " ")
        pen.put(pen.say(2, y, title, ink, pen.width - 5), y, " ")


def draw_box(pen: Pen, title: Text, width: int, height: int, low: bool = False) -> Pen:
    """Clear a framed box for `height` rows of content, in the middle or `low` down. Returns a pen for the inside."""
    width, height = min(width + 4, pen.width), min(height + 2, pen.height - 1)
    if pen.width - width < 12:  # slivers of the page at the sides would only distract
        width = pen.width
    top = pen.height - height if low else max((pen.height - height) // 2, 1)
    box = pen.within((pen.width - width) // 2, top, width, height)
    for y in range(height):
        edge = "╭─╮" if y == 0 else "╰─╯" if y == height - 1 else "│ │"
        box.put(0, y, edge[0] + edge[1] * (width - 2) + edge[2], "accent.line")
    box.put(2, 0, " ")
    box.put(box.say(3, 0, title, "heading", width - 6), 0, " ")
    return box.within(2, 1, width - 4, height - 2)
