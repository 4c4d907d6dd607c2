"""The questions: each merge and its count, then the tokens of the new text."""

from __future__ import annotations

import dataclasses
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from tui_nlp.engines.words.bpe_symbols import CONVENTIONS
from tui_nlp.errors import InputError
from tui_nlp.lessons.bpe import say as lesson_say
from tui_nlp.lessons.bpe.chips import readable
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


def _shown(run: BpeRun, tokens: Iterable[str]) -> str:
    """Tokens as the screen writes them, which is how they are asked for: bytes in hexadecimal."""
    return " ".join(readable(token, run.tokenizer.scheme) for token in tokens)


def _merge(run: BpeRun, step: int) -> Pick:
    assert run.learning
    history, words = run.learning.history, _words(run, step - 1)
    present = {history.parts(pair): count for pair, count in enumerate(history.counts(step - 1).tolist()) if count}
    counts = Counter({_shown(run, pair): count for pair, count in present.items()})
    stored = {_shown(run, pair): " ".join(pair) for pair in present}  # as results and forks write them
    by_type = Counter(_shown(run, pair) for tokens, _ in words for pair in pairwise(tokens))
    taken = _shown(run, run.tokenizer.merges[step - 1])
    leading = tuple(f"{pair.replace(' ', ' + ')}: {count}" for pair, count in counts.most_common(4))
    return Pick(
        ("merges", step - 1),
        say("name.merge", step=step),
        step,
        list(dict.fromkeys([taken, *_leaders(counts)])),
        [say("hint.merge"), say("hint.counts", counts=leading)],
        slips={"counted-by-type": _leaders(by_type)},
        read=partial(_read_pair, {spelling: pair for pair in stored for spelling in _spellings(pair, stored[pair])}),
        fork=lambda answer: Fork(step, "merge", value=stored[answer]) if answer in stored else None,
        picture=partial(_without_counts, run, step - 1),
    )


def _spellings(shown: str, stored: str) -> list[str]:
    """The dot between a token's bytes is hard to type, so it may be left out."""
    return [stored] if shown == stored else [stored, shown.replace("·", ""), shown]


def _read_pair(pairs: Mapping[str, str], raw: object) -> str:
    """A pair written as ["e", "r"], `e r`, `e + r`, `(e, r)` or, where that is unambiguous, `er`."""
    text = " ".join(map(str, raw)) if isinstance(raw, list | tuple) else " ".join(str(raw).split())
    bare = " ".join(re.sub(r"""[+,，()\[\]'"]""", " ", re.split("->|→| = ", text)[0]).split())
    joined = {pair for spelling, pair in pairs.items() if spelling.replace(" ", "") == text}
    return pairs.get(text) or (joined.pop() if len(joined) == 1 else pairs.get(bare, bare or text))


def _divide_merges(typed: str) -> list[str]:
    """A merge a line, numbered or not; or on one line, `e r, er _` or `(e, r) (er, _)` or `er er_ ne`."""
    merges: list[str] = []
    for line in re.split(r"[\n;；]|\]\s*,\s*\[", typed):
        line = re.sub(r"^\s*\d+[.):]\s+(?=\S+\s+\S)", "", line).strip()
        listed, symbols = re.split(r"(?<=\S)[,，]\s*", line), line.split()
        if len(bracketed := re.findall(r"\([^()]+\)", line)) > 1:
            merges += bracketed
        elif len(listed) > 2 or (len(listed) == 2 and all(re.search(r"\S[ +]+\S", merge) for merge in listed)):
            merges += listed
        elif len(symbols) > 2 and all(len(symbol) > 1 for symbol in symbols) and not re.search("->|[+→=]", line):
            merges += symbols
        else:
            merges.append(line)
    return [merge for merge in merges if merge]


def _read_tokens(run: BpeRun, raw: object) -> str:
    """Tokens, perhaps word by word, between any marks that the text lacks. An unknown symbol may stand for itself."""
    if isinstance(raw, list | tuple):
        return " ".join(_read_tokens(run, item) for item in raw)
    marks = re.escape("".join(mark for mark in ",，、|/[]'\"" if mark not in run.text + run.tokenizer.scheme.marker))
    typed = re.findall(rf"\[UNK\]|[^\s{marks}]+", str(raw))
    known = dict.fromkeys(run.replaying.unknown, "[UNK]")
    for token in run.tokenizer.vocabulary if run.tokenizer.scheme.bytes else ():
        known |= dict.fromkeys(_spellings(_shown(run, [token]), token), _shown(run, [token]))
    return " ".join(known.get(token, token) for token in typed)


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
    applied = tuple(_shown(run, run.tokenizer.merges[rank]).replace(" ", " + ") for rank in run.replay.ranks[:8])
    return Pick(
        ("tokens",),
        say("name.tokens", text=run.text[:24]),
        len(run) - 1,
        [_shown(run, tokens)],
        [say("hint.tokens"), say("hint.applied", merges=applied) if applied else say("hint.none_apply")],
        slips={} if run.tokenizer.scheme.bytes else {"longest-match": [_read_tokens(run, longest)]},
        read=partial(_read_tokens, run),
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
    rows = [[Cell(_shown(run, tokens)), Cell(count)] for tokens, count in _words(run, 0)]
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
    dividers={"merges": _divide_merges},
)
