"""The lesson's input and its limits."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tui_nlp.formats.data import DOWNLOAD_PREFIX, STARTER_PREFIX, Data
from tui_nlp.steps.kinds import Choice, File, Integer, Line, Matrix, Number, Origin, Words
from tui_nlp.steps.lesson import setting

MAX_CLASSES = 1_000
MAX_ITEMS = 5_000_000
BETA, COUNT = Number(0.01, 100), Integer(0, 10**12)
LISTS, FILES, TABLE = ("gold", "predicted", "text"), ("test", "sentence"), ("matrix", "classes", "rows")


class Labels(Words):
    """Typed with spaces or commas between, or pasted as a Python list."""

    metavar = "LABELS"

    def read(self, raw: object, origin: Origin) -> tuple[str, ...]:
        if isinstance(raw, str) and re.fullmatch(r"\s*\[[^\[\]]*,[^\[\]]*\]\s*", raw):
            raw = [label.strip(" '\"") for label in raw.strip()[1:-1].split(",") if label.strip()]
        return super().read(re.sub("[,，、]", " ", raw) if isinstance(raw, str) else raw, origin)


class LabelsOrFile(File):
    metavar = "LABELS|FILE"
    multiline = False

    def read(self, raw: object, origin: Origin) -> Data | tuple[str, ...]:  # type: ignore[override]
        if isinstance(raw, str) and self._names_a_file(raw, origin):
            return super().read(raw, origin)
        return Labels().read(raw, origin)

    def _names_a_file(self, raw: str, origin: Origin) -> bool:
        there = origin.folder is not None and os.path.isfile(origin.folder / raw)  # noqa: PTH113
        named = re.fullmatch(r"[^\s,]*(/\w[^\s,]*|\.[A-Za-z]\w{1,5})", raw) is not None
        return (
            there
            or named
            or "\n" in raw
            or raw.startswith((DOWNLOAD_PREFIX, STARTER_PREFIX))
            or raw == "-" * origin.stdin != ""
        )

    def write(self, value: Data | tuple[str, ...], folder: Path) -> object:
        return super().write(value, folder) if isinstance(value, Data) else value

    def show(self, value: Data | tuple[str, ...]) -> str:
        return super().show(value) if isinstance(value, Data) else Labels().show(value)


def _all_but(*kept: str) -> tuple[str, ...]:
    return tuple(name for name in (*LISTS, *FILES, *TABLE, "train", "positive") if name not in kept)


@dataclass(frozen=True)
class Input:
    gold: tuple[str, ...] = setting(Labels(), (), own_input=True, replaces=_all_but("predicted"), hotkey="a")
    predicted: Data | tuple[str, ...] = setting(LabelsOrFile(), (), replaces=(*TABLE, "train"), hotkey="t")
    text: str = setting(Line(), "")
    matrix: tuple[tuple[float, ...], ...] = setting(Matrix(), (), own_input=True, replaces=_all_but(*TABLE))
    classes: tuple[str, ...] = setting(Labels(), ())
    rows: str = setting(Choice("gold", "system"), "gold")
    test: Data | None = setting(File(), None, own_input=True, replaces=_all_but())
    sentence: int | None = setting(Integer(1), None)
    train: Data | None = setting(File(), None, own_input=True, replaces=_all_but())
    folds: int | None = setting(Integer(2, 100), None)
    seed: int = setting(Integer(0, 2**32), 0)
    mode: str = setting(Choice("lenient", "strict"), "lenient", hotkey="m", display_only=True)
    beta: float = setting(BETA, 1.0, hotkey="k", display_only=True)
    average: str | None = setting(Choice("micro", "macro"), None, replaces=("positive",))
    positive: str = setting(Line(), "", replaces=("average",))
