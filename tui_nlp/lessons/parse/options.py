"""The lesson's input."""

from __future__ import annotations

from dataclasses import dataclass

from tui_nlp.engines.syntax.transitions import ARC_STANDARD, MOVES
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.actions import read_force
from tui_nlp.lessons.parse.sentence import Task, numbered, split_text, task_of, typed_task
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Forks, Integer, Line, Names, Number, Numbers, Words
from tui_nlp.steps.lesson import setting

TYPED = ("text", "words", "heads", "labels", "tags")
MAX_BEAM, MAX_EPOCHS = 64, 200


@dataclass(frozen=True)
class ParseInput:
    text: str = setting(Line(), "", own_input=True, replaces=(*TYPED[1:], "sentence", "predicted"), hotkey="t")
    words: tuple[str, ...] = setting(
        Words(), (), own_input=True, replaces=("text", "sentence", "predicted"), retunes=TYPED[2:]
    )
    heads: tuple[int, ...] = setting(Numbers(Integer()), ())
    labels: tuple[str, ...] = setting(Names(), ())
    tags: tuple[str, ...] = setting(Names(), ())
    system: str = setting(Choice(*MOVES), ARC_STANDARD, hotkey="a")
    learned: bool = setting(Flag(), False, hotkey="m")
    side_by_side: bool = setting(Flag(), False, hotkey="v", display_only=True)
    force: tuple[Fork, ...] = setting(Forks("STEP:ACTION", read_force), ())
    test: Data | None = setting(File(), None, own_input=True, replaces=(*TYPED, "sentence", "predicted"))
    sentence: int | None = setting(Integer(1), None, replaces=TYPED)
    predicted: Data | None = setting(File(), None, replaces=TYPED)
    train: Data | None = setting(File(), None, own_input=True, replaces=("load", "predicted"))
    load: Data | None = setting(File(), None, own_input=True, replaces=("train", "predicted"))
    tagging: str = setting(Choice("gold", "predicted"), "gold", hotkey="j")
    beam: int = setting(Integer(1, MAX_BEAM), 1, hotkey="k")
    epochs: float | None = setting(Number(0.01, MAX_EPOCHS), None)
    seed: int = setting(Integer(0, 2**32 - 1), 0)

    @property
    def uses_model(self) -> bool:
        return bool(self.learned or self.train or self.load or self.beam > 1 or self.tagging == "predicted")

    @property
    def is_typed(self) -> bool:
        return bool(self.text or self.words or self.heads)

    @property
    def whole_file(self) -> bool:
        return self.test is not None and self.sentence is None and not self.is_typed

    def task(self, segmenter: Data | None = None) -> Task:
        """The sentence to step through. A test file's first stands in until one is chosen."""
        if self.sentence is not None and self.test is None:
            raise InputError(say("error.sentence_needs_test"))
        if self.test and (self.sentence or not self.is_typed):
            return task_of(numbered(self.test, self.sentence or 1))
        words = self.words or split_text(self.text, segmenter)
        return typed_task(words, self.heads, self.labels, self.tags)
