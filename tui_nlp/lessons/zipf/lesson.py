"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_counts import opens_as_word_counts
from tui_nlp.lessons import card
from tui_nlp.lessons.zipf import say
from tui_nlp.lessons.zipf.counts import Counts
from tui_nlp.lessons.zipf.reading import read_text
from tui_nlp.lessons.zipf.run import LAWS, ZipfRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Integer, Line, Number, Origin
from tui_nlp.steps.lesson import Lesson, setting

MONKEY_KEYS = "abcdefgh  "
FITTED = Integer(2, 10**9)


@dataclass(frozen=True)
class Input:
    text: str = setting(Line(), "", own_input=True, replaces=("train", "monkey"), hotkey="t")
    train: Data | None = setting(File(), None, own_input=True, replaces=("text", "monkey"))
    monkey: int | None = setting(Integer(20, 2_000_000), None, own_input=True, replaces=("text", "train"))
    law: str = setting(Choice(*LAWS), "zipf", hotkey="m", display_only=True)
    unit: str = setting(Choice("auto", "words", "characters"), "auto", hotkey="v")
    ranks: int | None = setting(FITTED, None, hotkey="r")
    seed: int = setting(Integer(0, 2**32 - 1), 0)


def build(given: Input, forks: Sequence[Fork]) -> ZipfRun:
    sources = [name for name in ("text", "train", "monkey") if getattr(given, name)]
    if len(sources) > 1:
        raise InputError(say("error.two_sources", first=sources[0], second=sources[1]))
    if given.monkey:
        data = Data.from_lines(["".join(Random(given.seed).choices(MONKEY_KEYS, k=given.monkey))], "monkey")
    else:
        data = Data.from_lines([given.text], "text") if given.text else given.train or Data.starter("english")
    reading = read_text(data, given.unit)
    if given.train and given.law != "benford" and opens_as_word_counts(reading.text):
        raise InputError(say("error.table", file=data.name))
    limits, dropped = {"ranks": given.ranks, "tokens": None}, dict[int, bool]()
    scale = 1.0
    for fork in forks:
        match fork.change, fork.target:
            case "ranks" | "tokens", _:
                limits[fork.change] = FITTED.read(fork.value, Origin())
            case "scale", _:
                scale = Number(1e-6, 1e6).read(fork.value, Origin())
            case "word", (str(word),):
                dropped[reading.number_of(word)] = Choice("keep", "drop").read(fork.value, Origin()) == "drop"
            case _:
                raise InputError(say("error.fork"))
    left_out = [word for word, drop in dropped.items() if drop]
    return ZipfRun(Counts(reading, left_out, limits["ranks"], limits["tokens"], scale), given.law)


LESSON = Lesson(card(say.package), say, Input, build)
