"""The questions: each merge and its count, then the tokens of the new text."""

from __future__ import annotations

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from tui_nlp.engines.words.bpe_symbols import CONVENTIONS
from tui_nlp.errors import InputError
from tui_nlp.lessons.bpe import say as lesson_say
from tui_nlp.lessons.bpe.facts import holders
from tui_nlp.lessons.bpe.practice import say
from tui_nlp.lessons.bpe.practice.generate import generate
from tui_nlp.lessons.bpe.run import BpeRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Term
from tui_nlp.steps.homework import Convention, Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Picture, Row, Table, views_of

MOST_WORDS, MOST_MERGES = 60, 200


def _run(work: Work) -> BpeRun:
    assert isinstance(work.run, BpeRun)
    return work.run


def questions(work: Work) -> Iterator[Question]:
    training = _run(work).model.training
    if training is None or len(training.history.words) > MOST_WORDS or len(training.history) > MOST_MERGES:
        raise InputError(say("too_large", words=MOST_WORDS, merges=MOST_MERGES))
    step = 1
    while step <= len(_run(work).tokenizer.merges):
        yield _merge(_run(work), step)
        yield _count(_run(work), step)  # of the pair that the student took
        step += 1
    if _run(work).text.strip():
        yield _tokens(_run(work))


def _words(run: BpeRun, step: int) -> list[tuple[list[str], int]]:
    """Each word's tokens after `step` merges, and its frequency."""
    assert run.learning
    history = run.learning.history
    cuts = (history.cut(step, word, word + 1).tokens.tolist() for word in range(len(history.words)))
    return [([history.tokens[t] for t in cut], f) for cut, f in zip(cuts, history.frequencies.tolist(), strict=True)]


def _leaders(counts: Counter[str]) -> list[str]:
    return [pair for pair, count in counts.items() if count == max(counts.values())]


def _merge(run: BpeRun, step: int) -> Pick:
    assert run.learning
    history, words = run.learning.history, _words(run, step - 1)
    engine_counts = history.counts(step - 1).tolist()
    counts = Counter({" ".join(history.parts(pair)): count for pair, count in enumerate(engine_counts) if count})
    by_type = Counter(" ".join(pair) for tokens, _ in words for pair in pairwise(tokens))
    taken = " ".join(run.tokenizer.merges[step - 1])
    leading = tuple(f"{pair.replace(' ', ' + ')}: {count}" for pair, count in counts.most_common(4))
    return Pick(
        ("merges", step - 1),
        say("name.merge", step=step),
        step,
        list(dict.fromkeys([taken, *_leaders(counts)])),
        [say("hint.merge"), say("hint.counts", counts=leading)],
        slips={"counted-by-type": _leaders(by_type)},
        read=partial(_read_pair, list(counts)),
        fork=lambda answer: Fork(step, "merge", value=answer) if answer in counts else None,
        picture=partial(_without_counts, run, step - 1),
    )


def _read_pair(pairs: list[str], raw: object) -> str:
    """A pair written as ["e", "r"], `e r`, `e + r`, `(e, r)` or, where that is unambiguous, `er`."""
    text = " ".join(map(str, raw)) if isinstance(raw, list | tuple) else " ".join(str(raw).split())
    bare = " ".join(re.sub(r"""[+,，()\[\]'"]""", " ", re.split("->|→", text)[0]).split())
    joined = [pair for pair in pairs if pair.replace(" ", "") == text]
    return text if text in pairs else joined[0] if len(joined) == 1 else bare or text


def _count(run: BpeRun, step: int) -> Sum:
    assert run.learning
    history = run.learning.history
    pair = history.merged[step - 1]
    slips = {"counted-by-type": Term(len(holders(history, step - 1, pair).words))}
    fact = run.facts.pair(step - 1, pair)
    return Sum(("merge_counts", step - 1), fact, step, slips, partial(_without_counts, run, step - 1))


def _tokens(run: BpeRun) -> Pick:
    tokens, known = run.result()["tokens"], set(run.tokenizer.vocabulary)
    longest = []
    for word in run.text.split():
        rest = word + run.tokenizer.scheme.marker
        while rest:
            longest.append(
                next((rest[:end] for end in range(min(len(rest), 40), 0, -1) if rest[:end] in known), rest[0])
            )
            rest = rest[len(longest[-1]) :]
    applied = tuple(" + ".join(run.tokenizer.merges[rank]) for rank in run.replay.ranks[:8])
    return Pick(
        ("tokens",),
        say("name.tokens", text=run.text[:24]),
        len(run) - 1,
        [" ".join(tokens)],
        [say("hint.tokens"), say("hint.applied", merges=applied) if applied else say("hint.none_apply")],
        slips={"longest-match": [" ".join(longest)]},
        read=lambda raw: " ".join(map(str, raw) if isinstance(raw, list | tuple) else str(raw).split()),
        picture=lambda: Row(views_of(run.step(run.replay_start).picture)[0], _merges(run, len(run.tokenizer.merges))),
    )


def _merges(run: BpeRun, count: int) -> Table:
    return run.panels.merge_list(count)


def _without_counts(run: BpeRun, step: int) -> Picture:
    """The words as they stand, and the merges so far."""
    return Row(views_of(run.step(step).picture)[0], _merges(run, step))


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, BpeRun)
    scheme = run.tokenizer.scheme
    spelling = lesson_say(f"spelling.{scheme.convention}", marker=scheme.marker)
    rows = [[Cell(" ".join(tokens)), Cell(count)] for tokens, count in _words(run, 0)]
    table = Table("", [Cell(say("word")), Cell(say("frequency"))], (), rows, align="lr")
    text = say("task", spelling=spelling, merges=len(run.tokenizer.merges), text=run.text)
    return Task(text, Column(table), ("merges", "merge_counts", "tokens"))


def _under(convention: str, problem: Problem, answer: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]] | None:
    if convention == problem.value("convention"):
        return None
    values = {name: value for name, value in problem.values.items() if name != "end_marker"}
    return dataclasses.replace(problem, values=values | {"convention": convention}, forks=()), answer


def _marked(marker: str, problem: Problem, answer: Mapping[str, Any]) -> tuple[Problem, Mapping[str, Any]] | None:
    if problem.value("convention") == "huggingface":
        return None
    return dataclasses.replace(problem, values={**problem.values, "end_marker": marker}), answer


HOMEWORK = Homework(
    say,
    {"merges": "lines", "merge_counts": "list", "tokens": "whole"},
    questions,
    generate,
    task,
    slips=("counted-by-type", "longest-match"),
    conventions={
        "underscore": Convention(partial(_marked, "_"), accepted=True),
        "word-end-tag": Convention(partial(_marked, "</w>"), accepted=True),
        **{name: Convention(partial(_under, name), accepted=False) for name in CONVENTIONS},
    },
)
