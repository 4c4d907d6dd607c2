"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tui_nlp.engines.words.bpe_symbols import CONVENTIONS, Scheme
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.bpe import say
from tui_nlp.lessons.bpe.models import loaded, trained
from tui_nlp.lessons.bpe.run import BpeRun
from tui_nlp.lessons.text.chinese import is_chinese
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, Counts, File, Flag, Integer, Line
from tui_nlp.steps.lesson import Lesson, setting

USUAL_MERGES, MOST_MERGES = 500, 200_000


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, hotkey="t", display_only=True)
    word_counts: tuple[tuple[str, int], ...] | None = setting(
        Counts(), None, own_input=True, replaces=("train", "load")
    )
    train: Data | None = setting(File(), None, own_input=True, replaces=("word_counts", "load"))
    load: Data | None = setting(File(), None, own_input=True, replaces=("word_counts", "train", "merges"))
    merges: int | None = setting(Integer(0, MOST_MERGES), None, hotkey="n")
    convention: str = setting(Choice(*CONVENTIONS), "textbook", hotkey="m")
    end_marker: str | None = setting(Line(), None)
    bytes: bool = setting(Flag(), False, hotkey="v")


def build(given: Input, forks: Sequence[Fork]) -> BpeRun:
    sources = [name for name in ("word_counts", "train", "load") if getattr(given, name) is not None]
    if len(sources) > 1:
        raise InputError(say("error.two_sources", first=sources[0], second=sources[1]))
    if given.load:
        if forks:
            raise InputError(say("error.fork_loaded"))
        run = BpeRun(loaded(given.load, given.merges), given.text)
        run.idle_settings = {"convention", "bytes"}
        if _asks_for_other(given, run.tokenizer.scheme):
            run.remarks = [*run.remarks, say("remark.loaded")]
        return run
    source = given.word_counts if given.word_counts is not None else given.train
    if source is None:
        chinese = is_chinese(given.text)
        source = Data.starter("chinese" if chinese else "english")
    merges = USUAL_MERGES if given.merges is None else given.merges
    return BpeRun(trained(source, merges, given.convention, given.end_marker, given.bytes, tuple(forks)), given.text)


def _asks_for_other(given: Input, scheme: Scheme) -> bool:
    asked = zip(("convention", "end_marker", "bytes"), scheme, strict=True)
    return any(getattr(given, name) not in (getattr(Input, name), value) for name, value in asked)


LESSON = Lesson(card(say.package), say, Input, build, saves="tokenizer.json")
