"""What every format is written from, and the table of formats."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tui_nlp.drawing.text import Look
from tui_nlp.export import say
from tui_nlp.language import Text
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run

SUFFIXES = {"text": ".txt", "markdown": ".md", "latex": ".tex", "html": ".html", "json": ".json"}


class Document(NamedTuple):
    problem: Problem
    run: Run  # ready up to the last of `indices`
    indices: Sequence[int]
    look: Look

    def title(self) -> list[Text]:
        """The lesson, the run's heading and the example's name, as far as there are any."""
        return [part for part in (self.problem.lesson.card.title, self.run.heading, self.problem.title()) if part]

    def title_line(self) -> str:
        return self.look.say(" · ").join(map(self.look.say, self.title()))

    def step_title(self, index: int) -> Text:
        return say("step", index=index, last=len(self.run) - 1)


def export(document: Document, form: str) -> Iterator[str]:
    """The document in one of the formats of `SUFFIXES`, in pieces, so that a long run streams."""
    return importlib.import_module(f"tui_nlp.export.{form}").write(document)
