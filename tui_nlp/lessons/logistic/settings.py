"""The lesson's input."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from tui_nlp.engines.classifying.logistic import PENALTIES
from tui_nlp.lessons.classifying.settings import SOURCES, TextInput
from tui_nlp.steps.kinds import Choice, Flag, Integer, Matrix, Number, Numbers, Origin, Words
from tui_nlp.steps.lesson import setting

VALUE, RATE, STRENGTH, PENALTY = Number(-(10**6), 10**6), Number(0, 10**4), Number(0, 10**4), Choice(*PENALTIES)
TEXTS = ("text", "test", "sentence", "magnify", *SOURCES)
FEATURE_KEYS, TRAINING_KEYS = ("binary", "negation"), ("learning_rate", "penalty", "batch_size")
Rows = tuple[tuple[float, ...], ...]


class Weights(Matrix):
    """A row for each class, or one plain list."""

    def read(self, raw: object, origin: Origin) -> Rows:
        flat = isinstance(raw, list | tuple) and raw and not any(isinstance(item, list | tuple) for item in raw)
        rows = super().read([raw] if flat else raw, origin)
        return tuple(Numbers(VALUE).read(row, origin) for row in rows)

    def write(self, value: Rows, folder: Path) -> object:
        return value[0] if len(value) == 1 else value


@dataclasses.dataclass(frozen=True)
class Input(TextInput):
    x: tuple[float, ...] = setting(Numbers(VALUE), (), own_input=True, replaces=TEXTS)
    weights: Rows = setting(Weights(), (), replaces=("points", *TEXTS))
    bias: tuple[float, ...] = setting(Numbers(VALUE), ())
    y: int | None = setting(Integer(0, 199), None)
    features: tuple[str, ...] = setting(Words(), ())
    points: Rows = setting(Weights(), (), own_input=True, replaces=("x", "weights", "bias", "y", *TEXTS))
    learning_rate: float | None = setting(RATE, None, hotkey="r")
    penalty: str = setting(PENALTY, "none", hotkey="m")
    strength: float | None = setting(STRENGTH, None)
    batch_size: int | None = setting(Integer(1, 10**9), None, replaces=("magnify",), hotkey="k")
    epochs: int | None = setting(Integer(1, 10_000), None, replaces=("magnify",))
    shuffle: bool = setting(Flag(), True)
    seed: int = setting(Integer(0, 2**32), 0)
    magnify: int | None = setting(Integer(1), None, display_only=True)
