"""The lesson's input, and which kind of run that asks for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.translate import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Matrix, Number, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

Rows = tuple[tuple[float, ...], ...]
# Each kind of run has its own settings, which input for another kind makes meaningless.
BY_HAND = ("words", "embedding", "encoder_weights", "decoder_weights", "score_weights", "source", "target")
ALIGNING = ("source_text", "target_text", "ratio")
TUNED = ("text", "sentence", "pairs", "back_translate", "width", "updates", "learning_rate")


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", display_only=True, replaces=("sentence", *ALIGNING))
    task: str = setting(
        Choice("english-chinese", "reverse"),
        "english-chinese",
        own_input=True,
        replaces=("train", "load", "test", "text", "sentence", *BY_HAND, *ALIGNING),
    )
    train: Data | None = setting(
        File(), None, own_input=True, replaces=("task", "load", "merges", *BY_HAND, *ALIGNING, *TUNED)
    )
    load: Data | None = setting(File(), None, own_input=True, replaces=("train", "task", *BY_HAND, *ALIGNING))
    model: str = setting(Choice("attention", "rnn", "transformer"), "attention", hotkey="m")
    context: str = setting(Choice("output", "state", "first"), "output", hotkey="d")
    bilinear: bool = setting(Flag(), False)
    swap: bool = setting(Flag(), False)
    merges: int = setting(Integer(0, 8_000), 500)
    width: int | None = setting(Integer(2, 128), None)
    updates: int | None = setting(Integer(1, 50_000), None)
    learning_rate: float | None = setting(Number(0, 1000), None)
    pairs: int | None = setting(Integer(1, 10**6), None)
    back_translate: bool = setting(Flag(), False)
    monolingual: Data | None = setting(File(), None)
    beam_width: int = setting(Integer(1, 16), 4, display_only=True)
    seed: int = setting(Integer(0, 2**32), 0)
    test: Data | None = setting(
        File(), None, own_input=True, display_only=True, replaces=("sentence", "text", *BY_HAND, *ALIGNING)
    )
    sentence: int | None = setting(Integer(1), None, display_only=True, hotkey="n", replaces=("text",))
    source: tuple[str, ...] = setting(Words(), ())
    target: tuple[str, ...] = setting(Words(), ())
    words: tuple[str, ...] = setting(Words(), ())
    embedding: Rows = setting(Matrix(), (), own_input=True, replaces=ALIGNING)
    encoder_weights: Rows = setting(Matrix(), ())
    decoder_weights: Rows = setting(Matrix(), ())
    score_weights: Rows = setting(Matrix(), ())
    source_text: Data | None = setting(File(), None, own_input=True, replaces=(*BY_HAND, "ratio"))
    target_text: Data | None = setting(File(), None, own_input=True, replaces=(*BY_HAND, "ratio"))
    ratio: float | None = setting(Number(0.01, 100), None)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    if given.source_text or given.target_text:
        from tui_nlp.lessons.translate.aligning import AligningRun

        aligning = AligningRun(given.source_text, given.target_text, given.ratio, forks)
        aligning.idle_settings = ("model", "context", "sentence")
        return aligning
    if given.load:
        from tui_nlp.lessons.translate.saved import LoadedRun

        if given.train:
            raise InputError(say("error.load_or_train"))
        return LoadedRun(given.load, given, forks)
    by_hand = bool(given.embedding or given.source or given.target)
    trains = any(getattr(given, name) for name in (*TUNED, "monolingual", "swap")) or given.model == "transformer"
    if by_hand and not trains:
        from tui_nlp.lessons.translate.by_hand import HandRun

        return HandRun(given, forks)
    from tui_nlp.lessons.translate.training import TrainingRun

    if not by_hand:
        return TrainingRun(given, forks)
    given_weights = (("E",), ("U_enc",), ("U_dec",), ("W",))
    run = TrainingRun(given, [fork for fork in forks if fork.change != "feed" and fork.target[:1] not in given_weights])
    run.remarks = [say("remark.trained"), *run.remarks]
    return run


LESSON = Lesson(
    card(say.package), say, Input, build, saves="translator.npz", labels=True, labels_from=("test", "source_text")
)
