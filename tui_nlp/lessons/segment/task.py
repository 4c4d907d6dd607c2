"""The text that is stepped through, and what every method's search over it provides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from tui_nlp.engines.sequences import bmes, spans
from tui_nlp.engines.sequences.units import Flags, cut, read_units
from tui_nlp.language import Text
from tui_nlp.lessons.segment.models import Segmenter
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Ref

MOST_WORDS = 10  # in a sentence of narration
WIDEST_WORD = 24  # cells: a dictionary's longest words run to a dozen characters


class Task:
    def __init__(self, segmenter: Segmenter, text: str, gold: Sequence[str] | None) -> None:
        self.segmenter, self.text, self.gold = segmenter, text, gold
        self.units = read_units([text], segmenter.model.runs)
        self.pieces = self.units.pieces()
        self.offsets = spans.boundaries(self.pieces)  # (units + 1,): in characters, spaces aside

    def words(self, last: Flags) -> list[str]:
        return cut(self.units, last)[0]

    def gold_tags(self) -> list[str] | None:
        """None without gold, or if gold cuts inside a run of letters, which no tags can do."""
        if self.gold is None:
            return None
        last = np.isin(self.offsets[1:], spans.boundaries(self.gold))
        return [bmes.TAGS[tag] for tag in bmes.tags_of(last)] if last.sum() == len(self.gold) else None


class Search(Protocol):
    """The steps in which one method finds its words."""

    words: list[str]

    def __len__(self) -> int: ...
    def step(self, index: int) -> Step: ...
    def phases(self) -> Sequence[int]: ...
    def explain(self, ref: Ref) -> Fact: ...
    def result(self) -> dict[str, Any]: ...
    def divergence(self, original: Any) -> int | None: ...

    def price(self, original: Any) -> Text:
        """What a fork cost by the method's own measure."""

    def first_mistake(self) -> int:
        """The step of the first decision that goes against gold."""


def quoted(word: str) -> str:
    return short(word, WIDEST_WORD)


def spelled(words: Sequence[str], most: int = MOST_WORDS) -> str:
    """Words with slashes between them, few enough for a sentence of narration."""
    line = "/".join(words[:most])
    return line if len(words) <= most and len(line) <= 3 * most else line[: 3 * most].rstrip("/") + "…"
