"""The questions of one prediction: the hidden layer, the scores, the softmax, the loss and its gradient."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from tui_nlp.errors import InputError
from tui_nlp.language import subscript
from tui_nlp.lessons.live.given import activated
from tui_nlp.lessons.neural_lm.lookup_run import LookupRun
from tui_nlp.lessons.neural_lm.pass_picture import Sheet
from tui_nlp.lessons.neural_lm.pass_run import PassRun
from tui_nlp.lessons.neural_lm.practice import say
from tui_nlp.lessons.neural_lm.practice.generate import generate
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Homework, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Picture, Row, Table

PARTS: dict[str, Shape] = {
    "e": "list", "hidden": "list", "z": "list", "total": "whole", "probabilities": "list", "loss": "whole",
    "errors": "list", "product": "list",
}  # fmt: skip
SLIPS = ("no-bias", "no-activation", "reversed-context", "no-exp", "log-base", "gradient-sign")


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if isinstance(run, LookupRun):
        yield from (Sum(("product", n), run.explain(("product", n)), n + 1) for n in range(len(run.product)))
    elif type(run) is PassRun:
        yield from _hidden_layer(run)
        yield from _output_layer(run)
    else:
        raise InputError(say("not_by_hand"))


def _hidden_layer(run: PassRun) -> Iterator[Question]:
    e = run.layer(0, 0, "e")
    backwards = [term for start in reversed(range(0, len(e), run.size)) for term in e[start : start + run.size]]
    for n in range(len(e)):
        yield Sum(("e", n), run.explain(("e", 0, 0, n)), run.step_of("e", n // run.size), asked=False)
    for unit in range(len(run.found.h)):
        total, bias = run.products(0, 0, "W", unit, e), run.weight(0, 0, "b", unit)
        slips = {
            "no-bias": activated(run.activation, total),
            "no-activation": total + bias,
            "reversed-context": activated(run.activation, run.products(0, 0, "W", unit, backwards) + bias),
        }
        yield Sum(("hidden", unit), run.explain(("h", 0, 0, unit)), run.step_of("h", unit), slips)


def _output_layer(run: PassRun) -> Iterator[Question]:
    def shown(stage: str) -> Callable[[], Picture]:
        return Sheet(run, run.step_of(stage) - 1).with_more_digits

    words, slips = range(len(run.outcomes)), dict[str, Expression]()
    for word in words:
        yield Sum(("z", word), run.explain(("z", 0, 0, word)), run.step_of("z", word))
    scores = [run.score_term(0, 0, word) for word in words]
    yield Sum(
        ("total",), run.explain(("total", 0, 0)), run.step_of("total"), {"no-exp": apply("+", *scores)}, shown("total")
    )
    for word in words:
        slips = {"no-exp": scores[word] / apply("+", *scores)} if abs(run.found.z.sum()) > 1e-9 else {}
        fact = run.explain(("p", 0, 0, word))
        yield Sum(("probabilities", word), fact, run.step_of("p"), slips, shown("p"), word == run.target)
    slips = {"log-base": -apply("log₂", run.term("p", 0, 0, run.target))}
    yield Sum(("loss",), run.explain(("loss", 0, 0)), run.step_of("loss"), slips, shown("loss"))
    for word in words:
        slips = {"gradient-sign": Term(int(word == run.target)) - run.term("p", 0, 0, word)}
        fact = run.explain(("error", 0, 0, word))
        yield Sum(("errors", word), fact, len(run) - 1, slips, shown("error"), word == run.target)


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, PassRun)
    words, units = [*map(Cell, run.words)], [Cell(f"h{subscript(unit + 1)}") for unit in range(len(run.found.h))]
    tables = [
        Table(name, (), labels, [[*map(Cell, row)] for row in run.arrays[name].reshape(len(labels), -1).tolist()])
        for name, labels in (("E", words), ("W", units), ("b", units), ("U", words))
    ]
    context, activation = " ".join(run.words[word] for word in run.context), run.activation.replace("relu", "ReLU")
    text = say("task", context=context, word=run.outcomes[run.target], activation=activation)
    return Task(text, Row(*tables), ("hidden", "z", "probabilities", "loss"))


HOMEWORK = Homework(say, PARTS, questions, generate, task, slips=SLIPS)
