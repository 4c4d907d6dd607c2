"""The neural-lm lesson: its input, and which kind of run that asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.neural_lm import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Integer, Line, Matrix, Number, Numbers, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

Rows = tuple[tuple[float, ...], ...]
# What an example sets to suit its own text or weights, and another would be wrong to inherit.
GIVEN = ("words", "embedding", "hidden_weights", "hidden_bias", "output_weights", "output_bias", "index", "activation")
TRAINED = ("held_out", "dimensions", "hidden", "epochs", "learning_rate", "weight_decay", "min_count")
SHOWN = ("text", "position", "map", "magnify")


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", display_only=True, replaces=("position", "sentence"))
    train: Data | None = setting(File(), None, own_input=True, replaces=("load", *GIVEN, *TRAINED, *SHOWN))
    held_out: Data | None = setting(File(), None)
    position: int | None = setting(Integer(1), None, hotkey="m", display_only=True)
    map: str = setting(Line(), "", display_only=True)
    context: int = setting(Integer(1, 5), 2, hotkey="n")
    dimensions: int | None = setting(Integer(1, 256), None)
    hidden: int | None = setting(Integer(1, 512), None)
    activation: str = setting(Choice("tanh", "relu", "sigmoid"), "tanh", hotkey="a")
    epochs: float | None = setting(Number(0.001, 10_000), None)
    learning_rate: float | None = setting(Number(0, 1000), None)
    weight_decay: float | None = setting(Number(0, 10), None)
    vocabulary: int = setting(Integer(1, 20_000), 2000)
    min_count: int | None = setting(Integer(1, 10**9), None)
    tokens: str = setting(Choice("auto", "spaces", "words", "characters"), "auto", replaces=("map",))
    seed: int = setting(Integer(0, 2**32), 1)
    load: Data | None = setting(File(), None, own_input=True, replaces=("train", *GIVEN, *TRAINED, *SHOWN))
    test: Data | None = setting(
        File(), None, own_input=True, display_only=True, replaces=("sentence", *GIVEN[:-1], "text", "position")
    )
    sentence: int | None = setting(Integer(1), None, display_only=True, replaces=("text", "position"))
    magnify: int | None = setting(Integer(0), None, display_only=True)
    words: tuple[str, ...] = setting(Words(), ())
    embedding: Rows = setting(Matrix(), (), own_input=True, replaces=("train", "load", "test", "sentence", "magnify"))
    index: int = setting(Integer(0), 0, replaces=("text",))
    hidden_weights: Rows = setting(Matrix(), ())
    hidden_bias: tuple[float, ...] = setting(Numbers(), ())
    output_weights: Rows = setting(Matrix(), ())
    output_bias: tuple[float, ...] = setting(Numbers(), ())


def build(given: Input, forks: Sequence[Fork]) -> Run:
    by_hand = bool(given.embedding or given.hidden_weights)
    if by_hand + bool(given.train) + bool(given.load) > 1:
        raise InputError(say("error.one_source"))
    if by_hand:
        from tui_nlp.lessons.neural_lm.by_hand import given_run

        return given_run(given, forks)
    from tui_nlp.lessons.neural_lm.from_text import loaded_run, training_run

    return loaded_run(given, given.load, forks) if given.load else training_run(given, forks)


LESSON = Lesson(card(say.package), say, Input, build, saves="neural-lm.npz")
