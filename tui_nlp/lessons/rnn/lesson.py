"""The rnn lesson: its input, and which kind of run that asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.rnn import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Matrix, Number, Numbers
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

Rows = tuple[tuple[float, ...], ...]
WEIGHTS = ("input_weights", "recurrent_weights", "bias")
# What an example sets to suit its own data, and other data would be wrong to inherit.
SUITED = ("text", "inputs", "hidden", "updates", "learning_rate", "test", "sentence", *WEIGHTS)


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", display_only=True, replaces=("sentence",))
    task: str | None = setting(
        Choice("gates", "recall", "generate", "classify", "tag"),
        None,
        own_input=True,
        replaces=("train", "load", "bidirectional", "layers", *SUITED),
    )
    cell: str = setting(Choice("rnn", "lstm", "gru"), "lstm", hotkey="m", replaces=WEIGHTS)
    layers: int = setting(Integer(1, 3), 1, hotkey="n")
    bidirectional: bool | None = setting(Flag(), None, hotkey="d")
    hidden: int | None = setting(Integer(1, 256), None, replaces=WEIGHTS)
    inputs: Rows = setting(Matrix(), (), own_input=True, replaces=("task", "train", "load", "test", "sentence"))
    input_weights: Rows = setting(Matrix(), ())
    recurrent_weights: Rows = setting(Matrix(), (), replaces=("hidden",))
    bias: tuple[float, ...] = setting(Numbers(), ())
    train: Data | None = setting(File(), None, own_input=True, replaces=("load", *SUITED))
    load: Data | None = setting(File(), None, own_input=True, replaces=("train", *SUITED))
    test: Data | None = setting(File(), None, own_input=True, display_only=True, replaces=("sentence", "text"))
    sentence: int | None = setting(Integer(1), None, display_only=True, replaces=("text",))
    watch: str = setting(Choice("hidden", "keep", "write"), "hidden", hotkey="v", display_only=True)
    crf: bool = setting(Flag(), True)
    distance: int = setting(Integer(1, 100), 30)
    keep: float | None = setting(Number(-10, 10), None)
    updates: int | None = setting(Integer(1, 100_000), None)
    learning_rate: float | None = setting(Number(0, 1000), None)
    vocabulary: int | None = setting(Integer(1, 20_000), None)
    tokens: str = setting(Choice("auto", "spaces", "words", "characters"), "auto")
    label_column: str | None = setting(Line(), None)
    text_column: str | None = setting(Line(), None)
    header: bool | None = setting(Flag(), None)
    seed: int = setting(Integer(0, 2**32), 1)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    has_text = bool(given.train or given.load or given.test or given.sentence)
    task = given.task or ("generate" if (has_text or given.text) and not given.inputs else "gates")
    if has_text and task in ("gates", "recall"):
        raise InputError(say("error.no_files", task=task))
    if task == "gates":
        from tui_nlp.lessons.rnn.by_hand import given_run

        return given_run(given, forks)
    if task == "recall":
        from tui_nlp.lessons.rnn.recall_run import recall_run

        return recall_run(given, forks)
    from tui_nlp.lessons.rnn.from_text import text_run

    return text_run(task, given, forks)


LESSON = Lesson(card(say.package), say, Input, build, saves="rnn.npz", labels=True)
