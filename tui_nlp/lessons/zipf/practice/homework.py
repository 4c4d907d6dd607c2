"""The questions: tokens, types and counts, then what each law predicts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from tui_nlp.engines.words.zipf import TOKEN
from tui_nlp.errors import InputError
from tui_nlp.lessons.zipf.counts import Counts
from tui_nlp.lessons.zipf.practice import say
from tui_nlp.lessons.zipf.practice.generate import generate
from tui_nlp.lessons.zipf.run import ZipfRun
from tui_nlp.steps.formula import Term
from tui_nlp.steps.homework import Homework, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Note, Picture, Role

BY_HAND, ASKED_RANKS = 60, 3  # a longer text is not counted by hand: only the predictions are asked


def questions(work: Work) -> Iterator[Question]:
    assert isinstance(work.run, ZipfRun)
    counts, stop = work.run.counts, work.run.counts.last
    now, reading = counts.at(stop), counts.reading
    if "heaps" not in now.laws:
        raise InputError(say("too_short"))
    short, picture = now.tokens <= BY_HAND, partial(_givens, counts)
    ask = partial(Sum, step=stop, picture=picture)
    cased = re.findall(TOKEN[reading.unit].pattern, reading.text, re.IGNORECASE) if short else []
    tokens, types = counts.tokens(stop), counts.types(stop)
    yield ask(("tokens",), tokens, slips={"types-for-tokens": Term(len(now.counts))}, asked=short)
    yield ask(("types",), types, slips={"case-kept": Term(len(set(cased)))} if short else {}, asked=short)
    yield ask(("hapaxes",), counts.hapaxes(stop), asked=short)
    for position, word in enumerate(now.leaders):
        slips = {"case-kept": Term(cased.count(counts.word(word)))} if short else {}
        fact = counts.count(stop, word)._replace(name=say("name.count", rank=position + 1))
        yield ask(("counts", position), fact, slips=slips, asked=short and position < ASKED_RANKS)
    for position in range(len(now.leaders)):
        halved = {"halving": counts.count(stop, now.leaders[0]).term() / 2**position}
        fact = counts.predicted(stop, position + 1)
        yield ask(("predicted", position), fact, slips=halved, asked=0 < position < ASKED_RANKS)
    yield ask(("types_at_double",), counts.doubled(stop), slips={"linear-growth": types.term() * 2})
    for digit in range(1, 10) if any(now.digits) else ():
        yield ask(("first_digits", digit - 1), counts.digit(stop, digit), asked=short and digit == 1)
    for digit in range(1, 10) if any(now.digits) else ():
        evenly = {"even-digits": counts.numbers(stop).term() / 9}
        yield ask(("benford", digit - 1), counts.expected(stop, digit), slips=evenly, asked=digit == 1)


def _givens(counts: Counts) -> Picture:
    now, reading = counts.at(counts.last), counts.reading
    if now.tokens <= BY_HAND:
        text = [Cell(" ".join(reading.text.split())[:2000]), Cell(say(f"counting.{reading.unit}"), Role.MUTED)]
    else:
        text = [Cell(say("counted", types=len(now.counts), top=int(now.ranked.max()), numbers=sum(now.digits)))]
    laws = [
        say("law.zipf"),
        say("law.heaps", exponent=now.laws["heaps"].exponent),
        *[say("law.benford")] * any(now.digits),
    ]
    return Column(Note(say("title.text"), text, 76), Note(say("title.laws"), [Cell(law) for law in laws], 76))


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, ZipfRun)
    numbers = any(run.counts.at(run.counts.last).digits)
    parts = (
        "tokens",
        "types",
        "hapaxes",
        "counts",
        "predicted",
        "types_at_double",
        *("first_digits", "benford") * numbers,
    )
    return Task(say("task", more=say("task_numbers") if numbers else ""), _givens(run.counts), parts)


HOMEWORK = Homework(
    say,
    {
        "tokens": "whole", "types": "whole", "hapaxes": "whole", "counts": "list", "predicted": "list",
        "types_at_double": "whole", "first_digits": "list", "benford": "list",
    },
    questions,
    generate,
    task,
    slips=("types-for-tokens", "case-kept", "halving", "linear-growth", "even-digits"),
)  # fmt: skip
