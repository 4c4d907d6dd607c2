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
from tui_nlp.steps.kinds import Choice, File, Integer, Line
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

PARTS = {  # the module of each, in this package, and what in it makes a run from the input and the forks
    "read": ("reading.run", "ReadingRun"),
    "masking": ("masking.run", "MaskingRun"),
    "pretrain": ("pretraining.run", "PretrainingRun"),
    "finetune": ("tuning.run", "TuningRun"),
}


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", replaces=("sentence",))
    second: str = setting(Line(), "", hotkey="a")
    model: Source | None = setting(Model(), None)
    part: str | None = setting(Choice(*PARTS), None)
    train: Data | None = setting(File(), None, own_input=True, replaces=("text", "second", "test", "sentence"))
    test: Data | None = setting(File(), None, own_input=True, replaces=("text", "second", "sentence"))
    sentence: int | None = setting(Integer(1), None, display_only=True)
    seed: int = setting(Integer(0, 2**32), 0)


def part_of(given: Input) -> str:
    """The part named, or else the one that the input is for."""
    return given.part or ("finetune" if given.train or given.test else "read")


def build(given: Input, forks: Sequence[Fork]) -> Run:
    module, name = PARTS[part_of(given)]
    return getattr(importlib.import_module(f"{say.package}.{module}"), name)(given, forks)


LESSON = Lesson(card(say.package), say, Input, build)
