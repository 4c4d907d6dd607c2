"""The GPT lesson: its input, and which of its parts an input leads to."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.formats.data import Data
from tui_nlp.formats.pretrained import Source
from tui_nlp.lessons import card
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.pretrained.choosing import Model
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Matrix, Number, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

PARTS = ("tokens", "predict", "heads", "write", "surprisal")
SAMPLING = ("temperature", "top_k", "top_p")
BY_HAND = ("pieces", "vocabulary", "embeddings", "vectors")
FILES = ("test", "times", "simulate", "sentence")
TYPED = ("text", "control", "token", *BY_HAND)
Rows = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Input:
    text: str | None = setting(
        Line(), None, own_input=True, replaces=("token", *FILES, *BY_HAND), retunes=("control", "train"), hotkey="t"
    )
    model: Source | None = setting(Model(), None)
    start_token: bool = setting(Flag(), False, hotkey="z")
    part: str | None = setting(Choice(*PARTS), None, replaces=("layer", "head"), hotkey="m")
    token: int | None = setting(Integer(1), None, display_only=True, hotkey="a")
    layer: int | None = setting(Integer(1), None, display_only=True)
    head: int | None = setting(Integer(1), None, display_only=True)
    method: str | None = setting(Choice("greedy", "beam", "sample"), None, hotkey="v")
    length: int | None = setting(Integer(1, 100), None)
    beam_width: int | None = setting(Integer(1, 8), None, replaces=("method", *SAMPLING), hotkey="k")
    normalise: bool = setting(Flag(), False)
    temperature: float = setting(Number(0, 100), 1.0, replaces=("method",), hotkey="d")
    top_k: int = setting(Integer(0, 10**6), 0, replaces=("method",))
    top_p: float = setting(Number(0, 1), 1.0, replaces=("method",))
    seed: int = setting(Integer(0, 2**32), 0, hotkey="r")
    control: str = setting(Line(), "", hotkey="n")
    train: Data | None = setting(File(), None)
    order: int = setting(Integer(1, 6), 3)
    test: Data | None = setting(File(), None, own_input=True, replaces=(*TYPED, *FILES, "part"), retunes=("train",))
    sentence: int | None = setting(Integer(1), None, replaces=("text",))
    times: Data | None = setting(File(), None, own_input=True, replaces=(*TYPED, *FILES), retunes=("train",))
    simulate: bool = setting(Flag(), False, own_input=True, replaces=(*TYPED, "times"))
    pieces: str = setting(Line(), "", own_input=True, replaces=("text",))
    vocabulary: tuple[str, ...] = setting(Words(), (), own_input=True)
    embeddings: Rows = setting(Matrix(), (), own_input=True)
    vectors: Rows = setting(Matrix(), (), own_input=True)


def part_of(given: Input) -> str:
    """The part named, or else the one that the input is for."""
    if any(getattr(given, name) for name in BY_HAND):
        return "by_hand"
    if given.times or given.simulate:
        return "times"
    if given.layer or given.head:
        return "heads"
    writes = given.method or given.length or given.beam_width or given.normalise or samples(given)
    compares = given.control or given.test or given.train
    return given.part or ("write" if writes else "surprisal" if compares else "predict")


def samples(given: Input) -> bool:
    return (given.temperature, given.top_k, given.top_p) != (1, 0, 1)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    return importlib.import_module(f"{say.package}.parts.{part_of(given)}").start(given, forks)


LESSON = Lesson(card(say.package), say, Input, build, saves="surprisal.csv", labels=True)
