"""The questions: the tokens, and then how many tokens, types and sentences there are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from tui_nlp.engines.words import split
from tui_nlp.errors import InputError
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.tokenize.passage import Passage
from tui_nlp.lessons.tokenize.practice import say
from tui_nlp.lessons.tokenize.practice.generate import generate
from tui_nlp.lessons.tokenize.run import TokenizeRun
from tui_nlp.steps.formula import Term
from tui_nlp.steps.homework import Homework, Pick, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Note, Picture, Row

MOST_TOKENS = 200


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, TokenizeRun)
    passage, picture = run.passage, partial(_unsolved, run)
    if run.corpus or len(passage.tokens) > MOST_TOKENS:
        raise InputError(say("too_large", tokens=MOST_TOKENS))
    mistaken, cut = _mistaken(passage), len(passage.tokens)
    special = tuple(short(token.text, 12) for token in passage.tokens if token.rule not in ("word", "sign", "chinese"))
    hints = [say("hint.tokens"), say("hint.special", tokens=special[:8]) if special else say("hint.plain")]
    slips = {slip: [_read(words)] for slip, words in mistaken.items()}
    yield Pick(
        ("tokens",), say("name.tokens"), cut, [_read(passage.words)], hints, slips=slips, read=_read, picture=picture
    )

    own = work.chosen[("tokens",)].split()  # later counts follow from the student's own tokens
    yield Pick(
        ("token_count",),
        say("name.token_count"),
        cut,
        [str(cut)],
        [say("hint.token_count"), say("hint.cut", tokens=short(" ".join(passage.words), 160))],
        slips={slip: [str(len(words))] for slip, words in mistaken.items()},
        follows=[str(len(own))],
        picture=picture,
    )
    repeated = tuple(f"{short(word, 12)} ×{count}" for word, count in passage.types.most_common(6) if count > 1)
    rule = say("hint.folded" if passage.recipe.fold_case else "hint.cased")
    yield Pick(
        ("type_count",),
        say("name.type_count"),
        passage.last,
        [str(len(passage.types))],
        [rule, say("hint.repeated", repeated=repeated) if repeated else say("hint.none_repeated")],
        slips={"case-kept": [str(len(passage.forms))]},
        follows=[str(len(passage.recipe.types(passage.recipe.forms(own))))],
        picture=picture,
    )
    stops = len(re.findall(r"[.!?。！？]+", passage.text))
    fact = run.explain(("sentences",))
    yield Sum(("sentence_count",), fact, passage.last, {"every-dot": Term(stops)}, picture)


def _mistaken(passage: Passage) -> dict[str, list[str]]:
    """The tokens that each known slip leads to."""
    rules, spaced = passage.recipe.rules, " ".join(passage.words)
    no_dots = tuple(rule for rule in rules if rule not in ("number", "abbreviation"))
    return {
        "spaces-only": passage.text.split(),
        "cut-at-apostrophe": re.sub(r" n(['’]t)\b", r"n \1", spaced).split(),
        "every-dot": [token.text for token in split.scan(passage.text, no_dots)],
    }


def _read(raw: object) -> str:
    words = map(str, raw) if isinstance(raw, list | tuple) else str(raw).split()
    return " ".join(words).replace("’", "'")


def _unsolved(run: TokenizeRun) -> Picture:
    passage = run.passage
    case = say("hint.folded" if passage.recipe.fold_case else "hint.cased")
    notes = Note(say("conventions"), [Cell(say(f"about.{passage.recipe.style}")), Cell(case)], 28)
    if passage.recipe.normalize:
        normal = say("about.normalize", equivalents=" ".join(passage.recipe.equivalents))
        notes = notes._replace(paragraphs=[*notes.paragraphs, Cell(normal)])
    text = Note(say("text"), [Cell(" ".join(passage.text.split()))], 76)
    return Column(text, Row(run.pictures.rules(passage.moment(0)), notes))


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, TokenizeRun)
    return Task(say("task"), _unsolved(run), tuple(PARTS))


PARTS: dict[str, Shape] = dict.fromkeys(("tokens", "token_count", "type_count", "sentence_count"), "whole")
HOMEWORK = Homework(
    say, PARTS, questions, generate, task, slips=("spaces-only", "cut-at-apostrophe", "every-dot", "case-kept")
)
