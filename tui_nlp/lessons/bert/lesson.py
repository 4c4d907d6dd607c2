"""The BERT lesson: its input, and the run of each of its parts."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.formats.data import Data
from tui_nlp.formats.pretrained import Source
from tui_nlp.lessons import card
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.pretrained.choosing import Model
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Number, Numbers, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

PARTS = {  # the module of each, in this package, and what in it makes a run from the input and the forks
    "read": ("reading.run", "ReadingRun"),
    "masking": ("masking", "MaskingRun"),
    "pretrain": ("pretraining", "PretrainingRun"),
    "finetune": ("tuning.run", "TuningRun"),
    "hand": ("hand", "HandRun"),
    "blend": ("probing.blend", "BlendRun"),
    "senses": ("probing.senses", "SensesRun"),
    "mix": ("probing.mix", "MixRun"),
    "tags": ("probing.tags", "TagRun"),
    "trees": ("probing.trees", "TreeRun"),
}


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", replaces=("sentence", "watch"))
    second: str = setting(Line(), "", hotkey="a", replaces=("watch",))
    model: Source | None = setting(Model(), None)
    part: str | None = setting(Choice(*PARTS), None)
    head: int | None = setting(Integer(1, 1000), None, hotkey="n", display_only=True)
    watch: str = setting(Line(), "", hotkey="m", display_only=True)
    share: float = setting(Number(0.001, 1), 0.15)
    mask_share: float = setting(Number(0, 1), 0.8)
    updates: int | None = setting(Integer(1, 100_000), None)
    labels: int | None = setting(Integer(2, 2_000), None)
    seeds: int = setting(Integer(1, 10), 1)
    learning_rate: float = setting(Number(0, 0.5), 0.003)
    vocabulary: tuple[str, ...] = setting(Words(), (), own_input=True, replaces=("part",))
    candidates: tuple[str, ...] = setting(Words(), ())
    scores: tuple[float, ...] = setting(Numbers(Number(-100, 100)), ())
    train: Data | None = setting(File(), None, own_input=True, replaces=("text", "second", "test", "sentence"))
    test: Data | None = setting(File(), None, own_input=True, replaces=("text", "second", "sentence"))
    label_column: str | None = setting(Line(), None)
    text_column: str | None = setting(Line(), None)
    header: bool | None = setting(Flag(), None)
    sentence: int | None = setting(Integer(1), None, display_only=True)
    third: str = setting(Line(), "")
    word: str = setting(Line(), "")
    vectors: Data | None = setting(File(), None)
    own_weight: float = setting(Number(0, 1), 0.5)
    words: int = setting(Integer(20, 20_000), 6_000)
    seed: int = setting(Integer(0, 2**32), 0)


def part_of(given: Input) -> str:
    """The part named, or else the one that the input is for."""
    if not given.part and (given.vectors or given.word or given.third):
        return "blend" if given.vectors else "senses"
    if (given.train or given.test) and given.part in (None, "read", "masking", "hand"):
        return "finetune"
    return given.part or ("hand" if given.vocabulary else "read")


def build(given: Input, forks: Sequence[Fork]) -> Run:
    module, name = PARTS[part_of(given)]
    return getattr(importlib.import_module(f"{say.package}.{module}"), name)(given, forks)


LESSON = Lesson(card(say.package), say, Input, build)
