"""The lesson's input, and the run that is built from it."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence

from tui_nlp.engines.words.split import ESSENTIAL, RULES, STYLES, rules_of
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.tokenize import say
from tui_nlp.lessons.tokenize.passage import Passage, Recipe
from tui_nlp.lessons.tokenize.run import TokenizeRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Flag, Integer, Line, Origin, Words
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

USUAL_TEXT = "The tea isn't $3.50. Dr. Lee paid the bill."


class RuleNames(Words):
    metavar = "RULES"

    def read(self, raw: object, origin: Origin) -> tuple[str, ...]:
        optional = Choice(*(name for name in RULES if name not in ESSENTIAL))
        names = " ".join(super().read(raw, origin)).replace(",", " ").replace("，", " ").split()
        return tuple(optional.read(name, origin) for name in names)


class Equivalents(Words):
    metavar = "FORM=STANDARD"

    def read(self, raw: object, origin: Origin) -> tuple[str, ...]:
        pairs = re.sub(r"\s*[=＝]\s*", "=", " ".join(super().read(raw, origin)))
        found = tuple(pair.rstrip(",，;；") for pair in pairs.split())
        for pair in found:
            if not re.fullmatch("[^=]+=[^=]+", pair):
                raise InputError(say("error.equivalent", pair=pair[:40]))
        return found


@dataclasses.dataclass(frozen=True)
class Input:
    text: str | None = setting(Line(), None, own_input=True, replaces=("test", "sentence"), hotkey="t")
    style: str = setting(Choice(*STYLES), "treebank", hotkey="m")
    fold_case: bool = setting(Flag(), True, hotkey="a")
    normalize: bool = setting(Flag(), False, hotkey="n")
    equivalents: tuple[str, ...] = setting(Equivalents(), ())
    without: tuple[str, ...] = setting(RuleNames(), (), hotkey="r")
    lines: bool = setting(Flag(), False)
    test: Data | None = setting(File(), None, own_input=True, replaces=("text", "sentence"))
    sentence: int | None = setting(Integer(1), None, replaces=("text",))


def build(given: Input, forks: Sequence[Fork]) -> Run:
    rules, normalize = rules_of(given.style, given.without), given.normalize
    recipe = Recipe(given.style, rules, given.fold_case, given.lines, normalize, given.equivalents)
    run = _run(given, recipe, forks)
    run.remarks = [*run.remarks, *[say("remark.equivalents")] * (bool(given.equivalents) and not normalize)]
    run.idle_settings = {"without"} if given.style == "spaces" else ()
    return run


def _run(given: Input, recipe: Recipe, forks: Sequence[Fork]) -> Run:
    if given.test is None:
        if given.sentence is not None:
            raise InputError(say("error.sentence_needs_test"))
        return TokenizeRun(Passage(USUAL_TEXT if given.text is None else given.text, recipe, forks))
    if given.text is not None:
        raise InputError(say("error.text_and_test"))
    from tui_nlp.lessons.tokenize.corpus import corpus_of

    corpus = corpus_of(given.test, recipe)
    text, gold = corpus.excerpt(given.sentence or 1)
    return TokenizeRun(Passage(text, recipe, forks, gold), corpus)


LESSON = Lesson(card(say.package), say, Input, build, labels=True)
