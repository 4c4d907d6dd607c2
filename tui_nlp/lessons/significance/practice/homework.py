"""The questions: the real difference, those of the first resamples, how many are extreme, and p."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.significance import picture
from tui_nlp.lessons.significance.practice import say
from tui_nlp.lessons.significance.practice.generate import generate
from tui_nlp.lessons.significance.run import ONE_BY_ONE, SignificanceRun
from tui_nlp.lessons.significance.trial import SYSTEMS, Trial, tidy
from tui_nlp.steps.formula import Expression, Term
from tui_nlp.steps.homework import Homework, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Note, Picture, Table

PARTS: dict[str, Shape] = {"difference": "whole", "differences": "list", "extreme": "whole", "p_value": "whole"}
SLIPS = ("reversed", "once-each", "not-centred", "tie-left-out", "one-tail", "plain-share")
ASKED, MOST_ITEMS = 4, 20


def _sheet(trial: Trial, resamples: range) -> Table:
    rows = [[Cell(tidy(score)) for score in side] for side in trial.own.T]
    for resample in resamples:
        rows.append([Cell(f"×{draw}" if trial.bootstrap else "↔" if draw else "–") for draw in trial.draws(resample)])
    labels = [*map(Cell, SYSTEMS), *(Cell(say("resample", number=resample)) for resample in resamples)]
    return Table(
        say(f"legend.{trial.design.method}") if resamples else "",
        [Cell(item + 1) for item in range(trial.size)],
        labels,
        rows,
    )


def _scores(run: SignificanceRun, resample: int) -> Picture:
    """Marks to average by hand where that can be done, and otherwise the two scores."""
    trial = run.trial
    if not trial.items.texts and trial.size <= MOST_ITEMS:
        return _sheet(trial, range(max(resample, 1), resample + 1))
    scores = [Cell(trial.value("score", resample, system)) for system in (0, 1)]
    return Table("", [*map(Cell, SYSTEMS)], (), [scores])


def _resamples(run: SignificanceRun) -> Picture:
    trial = run.trial
    if run.total > ONE_BY_ONE:
        return run.histogram.view(run.total)
    numbers = range(1, run.total + 1)
    table = Table("", [*map(Cell, numbers)], [Cell("δ*")], [[Cell(trial.value("difference", at)) for at in numbers]])
    return Column(table, picture.scores(trial, 0), Note("", [Cell(_test(trial))], width=76))


def _test(trial: Trial) -> Text:
    return say(
        "test",
        method=say(f"method.{trial.design.method}"),
        sides=say("two-sided" if trial.design.two_sided else "greater"),
    )


def _miscounts(trial: Trial) -> dict[str, Expression]:
    values, (low, high), tie, gap = trial.outcome.differences, trial.bounds(), trial.tie, trial.difference
    uncentred = np.abs(values) >= abs(gap) - tie if trial.design.two_sided else values >= gap - tie
    wrong = {"not-centred": uncentred, "tie-left-out": (values > high + tie) | (values < low - tie)}
    return {name: Term(int(found.sum())) for name, found in (wrong | {"one-tail": values >= high - tie}).items()}


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, SignificanceRun)
    trial, last = run.trial, len(run) - 1
    for resample in range(min(run.total, ONE_BY_ONE) + 1):
        a, b = (trial.term("score", resample, system) for system in (0, 1))
        slips: dict[str, Expression] = {"reversed": b - a}
        if resample and trial.bootstrap and not trial.items.texts:
            slips["once-each"] = Term(float((trial.own[trial.draws(resample) > 0] @ [1, -1]).sum() / trial.size))
        fact = trial.fact("difference", resample)
        fact = fact._replace(name=say("difference" if resample else "real", number=resample, metric=trial.items.metric))
        key, step = (
            (("differences", resample - 1), run.moments.index(("one", resample))) if resample else (("difference",), 0)
        )
        yield Sum(key, fact, step, slips, partial(_scores, run, resample), resample <= ASKED)
    count, shown = trial.fact("extreme", run.total), partial(_resamples, run)
    yield Sum(("extreme",), count._replace(name=say("extreme")), last, _miscounts(trial), shown)
    yield Sum(("p_value",), trial.fact("p", run.total), last, {"plain-share": count.term() / run.total}, shown)


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, SignificanceRun)
    if run.total > ONE_BY_ONE or run.trial.size > MOST_ITEMS:
        raise InputError(say("not_by_hand", resamples=ONE_BY_ONE, items=MOST_ITEMS))
    return Task(say("task", test=_test(run.trial)), _sheet(run.trial, range(1, run.total + 1)), tuple(PARTS))


HOMEWORK = Homework(say, PARTS, questions, generate, task, SLIPS)
