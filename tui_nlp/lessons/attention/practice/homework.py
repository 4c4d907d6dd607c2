"""The questions: every cell from Q to the output, with the usual slips of scaling, softmax and the mask."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from tui_nlp.errors import InputError
from tui_nlp.lessons.attention.count_run import CountRun
from tui_nlp.lessons.attention.practice import say
from tui_nlp.lessons.attention.practice.generate import generate
from tui_nlp.lessons.attention.sheet import BY_KEY, Sheet, softmax_of
from tui_nlp.lessons.attention.tables import stage_table, weight_table
from tui_nlp.lessons.attention.walk_run import Moment, WalkRun
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Homework, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Row

TABLES = ("queries", "keys", "values", "scores", "scaled_scores", "weights", "output")
COUNTS = ("layer_total", "total")
PARTS: dict[str, Shape] = {name: "whole" if name in COUNTS else "table" for name in (*TABLES, "final", *COUNTS)}
SLIPS = ("swapped", "unscaled", "no-root", "no-exp", "by-column", "unmasked", "keys-as-values")
MOST_CELLS = 1500


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if isinstance(run, CountRun):
        for part in COUNTS:
            step = run.parts.index(part) + 1
            yield Sum((part,), run.explain(("count", part)), step, picture=partial(run.picture, step, asking=True))
    elif isinstance(run, WalkRun) and sum(stage.table.size for stage in run.sheet.stages.values()) <= MOST_CELLS:
        yield from _cells(run)
    else:
        raise InputError(say("not_by_hand"))


def _cells(run: WalkRun) -> Iterator[Question]:
    """The screen follows one word through the first head. The other cells are marked when they are handed in."""
    sheet, followed = run.sheet, (len(run.words) - 1) // 2
    for name in dict.fromkeys((*TABLES, run.names[-1])):
        _, rows, columns = shape = sheet.stages[name].table.shape
        for head, row, column in np.ndindex(shape):
            at, part = Moment(name, head, row, column), name if name in TABLES else "final"
            key = (part, head * rows + row, column) if name in BY_KEY else (part, row, head * columns + column)
            step, asked = run.step_of(*at), (head, row) == (0, followed)
            yield Sum(
                key, sheet.fact(*at), step, _slips(sheet, *at), partial(run.picture, step, at, asking=True), asked
            )


def _slips(sheet: Sheet, name: str, head: int, row: int, column: int) -> dict[str, Expression]:
    if name == "scores" and row != column:
        return {"swapped": sheet.fit(head, column, row)}
    if name == "scaled_scores" and sheet.scale:
        score = sheet.term("scores", head, row, column)
        return {"unscaled": score, "no-root": score / Term(sheet.size)}
    if name == "output" and column < sheet.size:
        return {"keys-as-values": sheet.blended(head, row, column, "keys")}
    if name != "weights":
        return {}
    scaled, everyone = partial(sheet.term, "scaled_scores", head), range(len(sheet.words))
    own, seen = scaled(row, column), sheet.seen(row)
    slips = {"unmasked": softmax_of(own, [scaled(row, key) for key in everyone])} if len(seen) < len(everyone) else {}
    if column in seen and sheet.stages["scaled_scores"].table[head, row, seen].sum() > 0:
        slips["no-exp"] = own / apply("+", *(scaled(row, key) for key in seen))
    if sheet.allowed.all():
        slips["by-column"] = softmax_of(own, [scaled(query, column) for query in everyone])
    return slips


def task(problem: Problem, run: Run) -> Task:
    if isinstance(run, CountRun):
        return Task(say("count"), run.picture(0), COUNTS)
    assert isinstance(run, WalkRun)
    givens = Row(stage_table(run.sheet, "words"), *(weight_table(run.sheet, name) for name in run.sheet.weights))
    parts = [name for name in TABLES if name != "scores"]
    return Task(say("task", mask=say("causal" if run.given.causal else "open")), givens, parts)


HOMEWORK = Homework(say, PARTS, questions, generate, task, slips=SLIPS)
