"""The presenter's screen as followers see it: drawn once for all who share a size and a language."""

from __future__ import annotations

import copy
import logging
from collections.abc import Callable, Hashable, Sequence

from tui_nlp.classroom import say
from tui_nlp.classroom.painter import Size, capped
from tui_nlp.drawing.ansi import Stretch, changes
from tui_nlp.drawing.canvas import Canvas, Pen
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.language import Text
from tui_nlp.screens.chrome import draw_header, draw_too_small
from tui_nlp.screens.desk import Desk

# A drawing takes milliseconds, so a hundred different sizes would take too long. Each gets the largest that fits.
SIZES = ((140, 40), (120, 30), (100, 28), (80, 24))
MOST_KEPT = 256

log = logging.getLogger(__name__)


class Stage:
    def __init__(self) -> None:
        self.desk: Desk | None = None  # the presenter's, while there is one
        self._pictures: dict[tuple[Size, Look], Canvas] = {}
        self._frames: dict[Hashable, Canvas] = {}
        self._changes: dict[Hashable, Sequence[Stretch]] = {}

    def clear(self) -> None:
        """Forget what was drawn, since the presenter has moved on."""
        self._pictures, self._frames, self._changes = {}, {}, {}

    def frame(self, terminal: Size, look: Look, bar: Hashable, draw_bar: Callable[[Pen], object]) -> Canvas:
        """A follower's screen. `bar` stands for all that `draw_bar` puts in its last row."""
        size = next((size for size in SIZES if size[0] <= terminal[0] and size[1] <= terminal[1]), None)
        if size is None:
            canvas = Canvas(*capped(terminal), look)
            draw_too_small(canvas.pen())
            return canvas
        if (size, look, bar) not in self._frames:
            if (size, look) not in self._pictures:
                self._pictures[size, look] = self._picture(size, look)
            canvas, last = copy.copy(self._pictures[size, look]), Canvas(size[0], 1, look)
            draw_bar(last.pen())
            canvas.characters, canvas.inks = canvas.characters[:-1] + last.characters, canvas.inks[:-1] + last.inks
            self._frames = {} if len(self._frames) >= MOST_KEPT else self._frames
            self._frames[size, look, bar] = canvas
        return self._frames[size, look, bar]

    def changes(self, canvas: Canvas, before: Canvas | None, dark: bool, depth: str) -> Sequence[Stretch]:
        key = (canvas, before, dark, depth)
        if key not in self._changes:
            self._changes = {} if len(self._changes) >= MOST_KEPT else self._changes
            self._changes[key] = changes(*key)
        return self._changes[key]

    def _picture(self, size: Size, look: Look) -> Canvas:
        if self.desk is None:
            return _placard(size, look, say("no_presenter"))
        try:
            return self.desk.public_frame(*size, look)
        except Exception:  # a fault at one size must not end the lecture
            log.exception("A follower's screen could not be drawn at %s", size)
            return _placard(size, look, say("cannot_draw"))


def _placard(size: Size, look: Look, text: Text) -> Canvas:
    canvas = Canvas(*size, look)
    pen, lines = canvas.pen(), look.paragraphs(text, 70)
    draw_header(pen, "tui-nlp")
    for y, line in enumerate(lines, (pen.height - len(lines)) // 2):
        pen.put((pen.width - width_of(line)) // 2, y, line)
    return canvas
