"""The lesson's input, and the run that is built from it."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from tui_nlp.engines.words.regex import STEP_LIMIT
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.regex import say
from tui_nlp.lessons.regex.run import RegexRun
from tui_nlp.lessons.regex.survey import survey_of
from tui_nlp.lessons.regex.trace import HIGHEST_LIMIT, Trace, query_of
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import File, Flag, Integer, Line
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

FIRST_SECONDS = 0.3  # a file that is searched within this opens with its matches ready


@dataclasses.dataclass(frozen=True)
class Input:
    pattern: str = setting(Line(), "<.*>", own_input=True, replaces=("replacement",), hotkey="r")
    text: str | None = setting(Line(), None, own_input=True, replaces=("test", "sentence"), hotkey="t")
    replacement: str | None = setting(Line(), None, hotkey="n")
    first: bool = setting(Flag(), False, hotkey="m")
    ignore_case: bool = setting(Flag(), False)
    multiline: bool = setting(Flag(), False)
    dot_all: bool = setting(Flag(), False)
    limit: int = setting(Integer(1, HIGHEST_LIMIT), STEP_LIMIT)
    test: Data | None = setting(File(), None, own_input=True, replaces=("text", "sentence"))
    sentence: int | None = setting(Integer(1), None, replaces=("text",))


def build(given: Input, forks: Sequence[Fork]) -> Run:
    flags = "i" * given.ignore_case + "m" * given.multiline + "s" * given.dot_all
    query = query_of(given.pattern, flags, given.replacement, given.first, given.limit)
    if given.test is None:
        if given.sentence is not None:
            raise InputError(say("error.sentence_needs_test"))
        return RegexRun(Trace(query, "<b>bold</b>" if given.text is None else given.text, forks))
    if given.text is not None:
        raise InputError(say("error.text_and_test"))
    survey = survey_of(query, given.test)
    if given.sentence is None:
        survey.work(FIRST_SECONDS)
    return RegexRun(Trace(query, survey.line(given.sentence), forks), survey, given.sentence)


LESSON = Lesson(card(say.package), say, Input, build, labels=True)
