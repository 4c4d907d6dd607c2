"""The lesson's input and its limits."""

from __future__ import annotations

from dataclasses import dataclass

from tui_nlp.engines.sequences.crf_features import FEATURE_SETS
from tui_nlp.engines.sequences.crf_training import RATE
from tui_nlp.formats.data import Data
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Number, Words
from tui_nlp.steps.lesson import setting

MAX_TAGS = 100
MAX_WORDS = 5_000  # in one sentence
MAX_TOKENS = 2_000_000  # in one file
MAX_WEIGHTS = 30_000_000  # features × tags
WEIGHT, LEARNING_RATE = Number(-1000, 1000), Number(0, 20)
GOLD = ("tags", "entities")


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, replaces=(*GOLD, "sentence"), hotkey="t")
    tags: tuple[str, ...] = setting(Words(), (), replaces=("entities",), hotkey="a")
    entities: tuple[str, ...] = setting(Words(), (), replaces=("tags",))
    weights: Data | None = setting(File(), None, own_input=True, replaces=("train", "load"))
    train: Data | None = setting(File(), None, own_input=True, replaces=("weights", "load", *GOLD))
    load: Data | None = setting(File(), None, own_input=True, replaces=("weights", "train", *GOLD))
    test: Data | None = setting(File(), None, own_input=True, replaces=("text", *GOLD, "sentence"))
    sentence: int | None = setting(Integer(1), None, replaces=("text", *GOLD))
    features: str = setting(Choice(*FEATURE_SETS), "all", hotkey="m")
    epochs: int | None = setting(Integer(1, 100), None)
    learning_rate: float = setting(LEARNING_RATE, RATE)
    seed: int = setting(Integer(0, 2**32), 0)
    watch: bool = setting(Flag(), False, display_only=True)
