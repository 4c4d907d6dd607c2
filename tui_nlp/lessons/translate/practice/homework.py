"""The questions: every state, score, weight, context and loss of the encoder-decoder that is done by hand."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tui_nlp.errors import InputError
from tui_nlp.lessons.translate.by_hand import RESULTS, HandRun
from tui_nlp.lessons.translate.hand_picture import picture
from tui_nlp.lessons.translate.practice import say
from tui_nlp.lessons.translate.practice.generate import generate
from tui_nlp.steps.formula import Expression, apply
from tui_nlp.steps.homework import Homework, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Row, Table

PART_OF = {kind: name for name, kind in RESULTS.items()}


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if not isinstance(run, HandRun):
        raise InputError(say("only_by_hand"))
    for step, (kind, t) in enumerate(run.scenes[1:-1], 1):
        shown = partial(picture, run, step, True)
        if kind == "loss":
            yield Sum(("losses", t), run.explain((kind, t)), step, {}, shown, not t)
            continue
        for k in range(run.values[kind].shape[1]):
            in_focus = run.focus(run.scenes[step]) == (kind, t, k)
            asked = in_focus and (not t or kind in ("h", "s"))
            yield Sum((PART_OF[kind], t, k), run.explain((kind, t, k)), step, _slips(run, kind, t, k), shown, asked)


def _slips(run: HandRun, kind: str, t: int, k: int) -> dict[str, Expression]:
    if kind == "s" and not t:
        return {"fresh-decoder": run.state(run.inputs[0], "U_dec", ("h", -1), k, *run.fed_context(t, k))}
    if kind == "s":
        return {"fed-own-guess": run.state(run.guess(t - 1), "U_dec", ("s", t - 1), k, *run.fed_context(t, k))}
    if kind == "alpha":
        scores = [run.number("score", t, i) for i in range(len(run.source))]
        return {"no-exp": scores[k] / apply("+", *scores)} if run.values["score"][t].sum() else {}
    return {"scores-as-weights": run.mean_of("score", t, k)} if kind == "c" and run.design.attends else {}


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, HandRun)
    tables = [
        Table(name, (), [*map(Cell, run.words)] if name == "E" else (), [[*map(Cell, row)] for row in array.tolist()])
        for name, array in run.arrays.items()
    ]
    sentences = {side: " ".join(problem.value(side)) for side in ("source", "target")}
    design, score = run.design, "s W h" if run.design.bilinear else "s · h"
    context = say("attention", score=score) if design.attends else say("bottleneck")
    text = say("task", **sentences, design=say(f"design.{design.context}", context=context))
    return Task(text, Row(*tables), [name for name, kind in RESULTS.items() if kind in run.values])


HOMEWORK = Homework(
    say,
    {name: "list" if name == "losses" else "table" for name in RESULTS},
    questions,
    generate,
    task,
    slips=("fresh-decoder", "fed-own-guess", "no-exp", "scores-as-weights"),
)
