"""What Markdown and LaTeX share: the same blocks under the same names, and a run as a sequence of them."""

from __future__ import annotations

import importlib
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from tui_nlp.drawing.text import Look, crop
from tui_nlp.export.document import Document
from tui_nlp.language import Text
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Bars, Cell, Picture, Role

WIDEST_CELL = 80
LONGEST_PARAGRAPH = 4_000


class Writer(Protocol):
    """The `markdown` or the `latex` module. Each block ends in a blank line, so blocks join with nothing between."""

    def heading(self, text: Text, look: Look, level: int = 2) -> str: ...
    def paragraph(self, text: Text, look: Look) -> str: ...
    def picture(self, shown: Picture, look: Look) -> str: ...
    def formula(self, fact: Fact, look: Look) -> str: ...
    def whole(self, blocks: Iterable[str], look: Look) -> Iterator[str]: ...
    def step(self, shown: Step, look: Look) -> str: ...


def writer(form: str) -> Writer:
    """The writer for "markdown" or "latex"."""
    return importlib.import_module(f"tui_nlp.export.{form}")


def step_blocks(blocks: Writer, step: Step, look: Look) -> str:
    formula = blocks.formula(step.formula, look) if step.formula else ""
    return blocks.picture(step.picture, look) + formula + blocks.paragraph(step.narration, look)


def run_blocks(blocks: Writer, document: Document) -> Iterator[str]:
    look = document.look
    yield blocks.heading(document.title_line(), look, 1)
    for remark in document.problem.remarks(document.run):
        yield blocks.paragraph(remark, look)
    for index in document.indices:
        yield blocks.heading(document.step_title(index), look) + blocks.step(document.run.step(index), look)


def cell_text(cell: Cell, look: Look) -> str:
    """What a cell of a table shows: a dot for a value that is not known yet."""
    return look.say("·") if cell.role is Role.PENDING else crop(look.say(cell.content), WIDEST_CELL)


def bands(widths: Sequence[float], room: float) -> list[range]:
    """Columns shared evenly among as few bands as will hold them."""

    def fill(most: float) -> list[range]:
        starts, used = [0], 0.0
        for position, width in enumerate(widths):
            if used + width > most and position > starts[-1]:
                starts.append(position)
                used = 0
            used += width
        return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(widths)], strict=True)]

    fewest = fill(room)
    even = fill(min(sum(widths) / len(fewest) + max(widths, default=0), room))
    return even if len(even) == len(fewest) else fewest


def bar_extents(view: Bars) -> list[tuple[float, float]]:
    """Where each bar starts and ends, from 0 to 1, with negative ones to the left of a shared zero."""
    values = [float(bar.value) if math.isfinite(bar.value) else 0.0 for bar in view.bars]
    low, high = min([0.0, *values]), max([0.0, *values]) if view.maximum is None else view.maximum
    span = (high - low) or 1.0
    return [((min(value, 0) - low) / span, min((max(value, 0) - low) / span, 1.0)) for value in values]
