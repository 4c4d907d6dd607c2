"""The engine's real source, with the statement that computed this step and the variables it left."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from itertools import islice
from numbers import Number, Real
from typing import TYPE_CHECKING, Any

from tui_nlp.drawing.canvas import Pen
from tui_nlp.language import format_number
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_rule
from tui_nlp.screens.lesson.code import draw_code
from tui_nlp.screens.page import Command, Page
from tui_nlp.steps.source import listing, variables
from tui_nlp.steps.step import Anchor

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage

MOST_ITEMS = 8


class SourcePage(Page):
    def __init__(self, lesson: LessonPage) -> None:
        super().__init__(lesson.desk)
        self.lesson = lesson
        self.anchor: Anchor | None = None
        self.values: list[tuple[str, str, str]] | None = None  # name, shape and value; read after the code is shown
        self.scroll = self.first_value = 0

    def commands(self) -> list[Command]:
        return [
            *self.lesson.player.commands(),
            Command("down j", say("command.scroll_down"), lambda: self._scroll(1), say("hint.scroll"), "↑ ↓"),
            Command("up k", say("command.scroll_up"), lambda: self._scroll(-1)),
            Command("tab", say("command.variables"), self._more_values, say("hint.variables")),
            Command("escape s", say("command.back"), self.close, say("hint.back")),
        ]

    def _scroll(self, by: int) -> None:
        self.scroll += by

    def _more_values(self) -> None:
        self.first_value += 1

    def tick(self) -> float | None:
        player = self.lesson.player
        if self.anchor and self.values is None and not player.training:
            self.values = describe(variables(self.anchor), self.anchor.variable)
            self.desk.redraw()
        return player.tick(self.desk.redraw)

    def draw(self, pen: Pen) -> None:
        anchor = self.lesson.player.step.anchor
        if anchor is not self.anchor:
            self.anchor, self.values, self.scroll, self.first_value = anchor, None, 0, 0
        self.lesson.draw_top(pen, say("command.source"))
        self.lesson.draw_bottom(pen)
        if anchor is None:
            pen.say(2, 3, say("source.none"), "muted")
            return
        rows = 6 if pen.height < 30 else 11
        found, body = listing(anchor), pen.within(1, 1, pen.width - 2, pen.height - 2)
        draw_rule(body, 0, found.name, "accent")
        self.scroll = draw_code(body.within(0, 1, None, body.height - rows - 2), found, self.scroll)
        self._draw_values(body.within(0, body.height - rows - 1))

    def _draw_values(self, pen: Pen) -> None:
        values, room = self.values or [], pen.height - 1
        pages = max(-(-len(values) // room), 1)
        page = self.first_value % pages
        draw_rule(pen, 0, say("source.variables", page=page + 1, pages=pages))
        names, shapes = (max((len(row[column]) for row in values), default=0) + 2 for column in (0, 1))
        for y, (name, shape, value) in enumerate(values[page * room :][:room], 1):
            pen.say(1, y, name, "active.line" if self.anchor and name == self.anchor.variable else "read")
            pen.say(1 + names, y, shape, "muted")
            pen.say(1 + names + shapes, y, value)


def describe(found: Mapping[str, Any], first: str) -> list[tuple[str, str, str]]:
    """Each variable's name, shape and value: `first`, then the newest."""
    names = [first] * (first in found) + [name for name in reversed(list(found)) if name != first]
    return [(name, _shape(found[name]), _value(found[name])) for name in names]


def _shape(value: Any) -> str:
    if isinstance(value, type):
        return "type"
    if getattr(value, "shape", ()):
        return f"{value.dtype}{list(value.shape)}"
    sized = isinstance(value, Sized) and not hasattr(value, "_fields") and not hasattr(value, "shape")
    return type(value).__name__ + (f"[{len(value)}]" if sized else "")


def _value(value: Any, depth: int = 0) -> str:
    """A short rendering that never walks all of a large value."""
    if isinstance(value, type):
        return value.__name__
    if hasattr(value, "shape") and not value.shape:
        value = value.item()
    if isinstance(value, bool | str | bytes | range | slice) or value is None:
        return repr(value[:80] if isinstance(value, str | bytes) else value)
    if isinstance(value, Real):
        return format_number(value).replace(",", "")
    if isinstance(value, Number):
        return f"{value:.4g}"
    if depth > 2:
        return "…"
    fields = (
        value._asdict() if hasattr(value, "_fields") else None if callable(value) else getattr(value, "__dict__", None)
    )
    if isinstance(value, Mapping):
        items = [
            f"{_value(key, depth + 1)}: {_value(item, depth + 1)}" for key, item in islice(value.items(), MOST_ITEMS)
        ]
        return "{" + ", ".join(items) + ", …" * (len(value) > MOST_ITEMS) + "}"
    if fields:
        return ", ".join(f"{name}={_value(item, depth + 1)}" for name, item in islice(fields.items(), MOST_ITEMS))
    if isinstance(value, list | tuple | set | frozenset) or hasattr(value, "shape"):
        items = [_value(item, depth + 1) for item in islice(value, MOST_ITEMS)]
        return "[" + ", ".join(items) + ", …" * (len(value) > MOST_ITEMS) + "]"
    return getattr(value, "__name__", "")
