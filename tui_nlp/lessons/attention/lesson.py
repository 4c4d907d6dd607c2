"""The attention lesson: its input, and which kind of run that asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.sizes import SIZES
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Matrix, Number, Numbers
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

Rows = tuple[tuple[float, ...], ...]

# The settings that ask for each kind of run. Giving one drops those of the others.
MATRICES = ("x", "w_query", "w_key", "w_value", "w_output", "w_up", "w_down", "order")
TRAINING, COUNTING, COSTS = ("task", "train", "load"), ("preset", "vocabulary", "segments"), ("length",)
SHAPE = ("layers", "hidden", "heads", "feed_forward", "positions", "norm")
TESTING = ("test", "sentence")
NOT_BY_HAND = (*TRAINING, *COUNTING, *COSTS)
FOR_TRAINING = ("text", "updates", *MATRICES, *NOT_BY_HAND, *SHAPE)
FOR_SIZES = ("text", *MATRICES, *TRAINING, *TESTING)


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", replaces=(*MATRICES, *COUNTING, *COSTS))
    x: Rows = setting(Matrix(), (), own_input=True, replaces=("text", "order", *NOT_BY_HAND, *TESTING))
    w_query: Rows = setting(Matrix(), ())
    w_key: Rows = setting(Matrix(), ())
    w_value: Rows = setting(Matrix(), ())
    causal: bool = setting(Flag(), False, hotkey="m")
    scale: bool = setting(Flag(), True)
    heads: int | None = setting(SIZES["heads"], None, hotkey="n")
    w_output: Rows = setting(Matrix(), ())
    sinusoids: bool = setting(Flag(), False)
    shuffle: bool = setting(Flag(), False)
    order: tuple[float, ...] = setting(Numbers(Integer(1, 1000)), ())
    block: bool = setting(Flag(), False)
    norm: str | None = setting(Choice("pre", "post"), None)
    w_up: Rows = setting(Matrix(), ())
    w_down: Rows = setting(Matrix(), ())
    by: str | None = setting(Choice("cell", "row", "table"), None, hotkey="z")
    task: str | None = setting(
        Choice("agreement", "summary", "summary-zh"), None, own_input=True, replaces=FOR_TRAINING
    )
    train: Data | None = setting(File(), None, own_input=True, replaces=FOR_TRAINING)
    load: Data | None = setting(File(), None, own_input=True, replaces=FOR_TRAINING)
    test: Data | None = setting(File(), None, display_only=True, replaces=("sentence", "text"))
    sentence: int | None = setting(Integer(1), None, display_only=True, replaces=("text",))
    updates: int | None = setting(Integer(1, 50_000), None)
    learning_rate: float = setting(Number(0, 1000), 0.01)
    seed: int = setting(Integer(0, 2**32), 0)
    preset: str | None = setting(
        Choice("bert-base", "bert-large", "gpt2", "gpt3"),
        None,
        own_input=True,
        replaces=(*FOR_SIZES, *NOT_BY_HAND, *SHAPE),
    )
    layers: int | None = setting(SIZES["layers"], None, own_input=True)
    hidden: int | None = setting(SIZES["hidden"], None)
    feed_forward: int | None = setting(SIZES["feed_forward"], None)
    vocabulary: int | None = setting(SIZES["vocabulary"], None, own_input=True, replaces=(*FOR_SIZES, *COSTS))
    positions: int | None = setting(SIZES["positions"], None)
    segments: int | None = setting(SIZES["segments"], None, own_input=True, replaces=(*FOR_SIZES, *COSTS))
    biases: bool = setting(Flag(), True)
    tied: bool = setting(Flag(), True)
    length: int | None = setting(SIZES["length"], None, own_input=True, replaces=(*FOR_SIZES, *COUNTING))
    kernel: int = setting(SIZES["kernel"], 3)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    counting = given.preset or given.vocabulary or given.segments is not None
    if sum(map(bool, (given.x, given.task, given.train, given.load, counting, given.length))) > 1:
        raise InputError(say("error.one_kind"))
    if given.task or given.train:
        from tui_nlp.lessons.attention.learning_run import LearningRun

        return LearningRun(given, forks)
    if given.load:
        from tui_nlp.lessons.attention.saved_run import SavedRun

        return SavedRun(given.load, given.text, given.test, given.sentence, forks)
    if given.test or given.sentence:
        raise InputError(say("test.needs_model"))
    if given.length:
        from tui_nlp.lessons.attention.costs_run import CostsRun

        return CostsRun(given, forks)
    if counting or (given.layers and not given.text and not given.x):
        from tui_nlp.lessons.attention.count_run import CountRun

        return CountRun(given, forks)
    if given.shuffle or given.order:
        from tui_nlp.lessons.attention.order_run import OrderRun

        return OrderRun(given, forks)
    from tui_nlp.lessons.attention.walk_run import WalkRun

    return WalkRun(given, forks)


LESSON = Lesson(card(say.package), say, Input, build, saves="transformer.npz")
