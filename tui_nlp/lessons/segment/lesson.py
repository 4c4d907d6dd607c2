"""The lesson's input, and the run that is built from it."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tui_nlp.engines.sequences.matching import LONGEST_WORD
from tui_nlp.engines.sequences.units import read_units, unspaced
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.segmented.corpus import read_segmented
from tui_nlp.language import Text
from tui_nlp.lessons import card
from tui_nlp.lessons.segment import say
from tui_nlp.lessons.segment.models import LARGEST_K, METHODS, Segmenter, learn, segmenter_of
from tui_nlp.lessons.segment.run import SegmentRun, search_of
from tui_nlp.lessons.segment.task import Task
from tui_nlp.lessons.text.difference import first_difference
from tui_nlp.lessons.trellis.changes import constraint
from tui_nlp.lessons.trellis.lattice import MAX_OBSERVATIONS
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Forks, Integer, Line, Number, Origin, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

if TYPE_CHECKING:
    from tui_nlp.lessons.segment.evaluation import Evaluation

USUAL_TEXT = "研究生命的起源"


class WordsOrFile(File):
    """As `File`, but one line of words that names no file is the data itself."""

    metavar = "FILE|WORDS"

    def read(self, raw: object, origin: Origin) -> Data:
        if isinstance(raw, str) and re.fullmatch(r"[^.\\/:\n]+[ \u3000,，、][^.\\/:\n]+", raw):
            is_file = origin.folder is not None and os.path.exists(origin.folder / raw)  # noqa: PTH110  (never raises)
            raw = raw if is_file else [raw]
        return super().read(raw, origin)


class Segmentation(Line):
    """Words in a line, or in a list as the result gives them."""

    def read(self, raw: object, origin: Origin) -> str:
        return super().read(" ".join(Words().read(raw, origin)) if isinstance(raw, list) else raw, origin)


def _forced(typed: str) -> Fork:
    """`3:S` forces a tag, and `3:2` the length of a match."""
    fork = constraint("force", typed.upper())
    position, choice = fork.target
    return Fork(0, "length", (position,), choice) if str(choice).isdecimal() else fork


@dataclasses.dataclass(frozen=True)
class Input:
    text: str | None = setting(Line(), None, own_input=True, replaces=("gold", "sentence"), hotkey="t")
    gold: str | None = setting(Segmentation(), None, own_input=True, replaces=("text", "sentence"), hotkey="a")
    method: str = setting(Choice(*METHODS), "hmm", hotkey="m")
    corpus: Data | None = setting(WordsOrFile(), None, own_input=True, replaces=("train", "load"))
    dictionary: Data | None = setting(WordsOrFile(), None, own_input=True)
    train: Data | None = setting(File(), None, own_input=True, replaces=("corpus", "load"))
    load: Data | None = setting(File(), None, own_input=True, replaces=("corpus", "dictionary", "train"))
    test: Data | None = setting(File(), None, own_input=True, replaces=("text", "gold", "sentence"))
    sentence: int | None = setting(Integer(1), None, replaces=("text", "gold"))
    k: float | None = setting(Number(0, LARGEST_K), None)
    legal: bool = setting(Flag(), True, hotkey="r")
    max_length: int | None = setting(Integer(1, LONGEST_WORD), None)
    logs: bool = setting(Flag(), True, hotkey="n", display_only=True)
    force: tuple[Fork, ...] = setting(Forks("POSITION:TAG|LENGTH", _forced), ())
    forbid: tuple[Fork, ...] = setting(Forks("POSITION:TAG", lambda typed: constraint("forbid", typed.upper())), ())


def build(given: Input, forks: Sequence[Fork]) -> Run:
    segmenter, evaluation = _segmenter(given), None
    if given.test is not None:
        from tui_nlp.lessons.segment.evaluation import evaluation_of

        evaluation = evaluation_of(segmenter, given.test)
    task = Task(segmenter, *_text_and_gold(given, segmenter, evaluation))
    if not task.pieces:
        raise InputError(say("error.no_text"))
    if len(task.pieces) > MAX_OBSERVATIONS:
        raise InputError(say("error.long_text", limit=MAX_OBSERVATIONS))
    if given.method == "hmm" and any(fork.change == "length" for fork in forks):
        raise InputError(say("error.fork_method"))
    search = search_of(task, given.method, forks, given.logs)
    run = SegmentRun(task, given.method, search, evaluation)
    run.idle_settings = () if given.method == "hmm" else ("logs",)
    run.remarks = [*_remarks(given, evaluation), *getattr(search, "remarks", ())]
    return run


def _segmenter(given: Input) -> Segmenter:
    sources = tuple(name for name in ("train", "corpus", "load") if getattr(given, name) is not None)
    if len(sources) > 1:
        raise InputError(say("error.sources", names=sources))
    learned = learn(given.train or given.corpus, given.dictionary, given.load)
    k = learned.k if given.k is None else given.k
    return segmenter_of(learned, k, given.legal, given.max_length or LONGEST_WORD)


def _text_and_gold(given: Input, segmenter: Segmenter, evaluation: Evaluation | None) -> tuple[str, list[str] | None]:
    typed = given.text is not None or bool(given.gold)
    if given.sentence is not None and (evaluation is None or typed):
        raise InputError(say("error.sentence_and_text" if evaluation else "error.sentence_needs_test"))
    if evaluation and not typed:
        return evaluation.sentence(given.sentence or 1)
    if not given.gold or given.gold.isspace():
        return USUAL_TEXT if given.text is None else given.text, None
    gold = _gold_words(given.gold, given.text)
    return unspaced(" ".join(gold), segmenter.model.runs) if given.text is None else given.text, gold


def _gold_words(gold: str, text: str | None) -> list[str]:
    """The words between its spaces if they spell the text; otherwise it is read like a line of a corpus."""
    letters, words = "".join(read_units([text or ""]).pieces()), gold.split()
    if "".join(words) != letters:
        words = " ".join(read_segmented(Data.from_lines([gold], "gold")).lines).split()
    if text is not None and "".join(words) != letters:
        place = first_difference("".join(words), letters)
        ours, theirs = (line[place : place + 4] for line in ("".join(words), letters))
        raise InputError(say("error.gold", position=place + 1, gold=ours, text=theirs))
    return words


def _remarks(given: Input, evaluation: Evaluation | None) -> list[Text]:
    source = given.train or given.corpus or given.load
    applies = {
        "starter": source.is_starter if source else given.dictionary is None,
        "dictionary_only": source is None and given.dictionary is not None and given.method == "hmm",
        "no_gold": evaluation is not None and not evaluation.has_gold,
    }
    return [say(f"remark.{key}") for key, holds in applies.items() if holds]


LESSON = Lesson(card(say.package), say, Input, build, saves="segmenter.npz", labels=True)
