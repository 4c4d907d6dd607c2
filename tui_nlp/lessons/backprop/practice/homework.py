"""The questions: each value forwards and each gradient backwards, with the usual slips of the chain rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from tui_nlp.errors import InputError
from tui_nlp.lessons.backprop.graph_run import GraphRun
from tui_nlp.lessons.backprop.layers_run import LayersRun
from tui_nlp.lessons.backprop.practice import say
from tui_nlp.lessons.backprop.practice.generate import generate
from tui_nlp.lessons.backprop.unit_run import SHOWN, UnitRun
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Homework, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Row, Table

PARTS: dict[str, Shape] = {
    "values": "named", "gradients": "named", "z": "whole", "sigmoid": "whole", "tanh": "whole", "relu": "whole",
    "hidden": "table", "outputs": "list",
}  # fmt: skip
SLIPS = ("local-only", "own-factor", "one-path", "lost-sign", "value-as-slope")


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if isinstance(run, GraphRun):
        yield from _of_graph(run)
    elif isinstance(run, UnitRun):
        yield Sum(("z",), run.explain(("z",)), run.summed)
        for step, name in enumerate(run.activations, run.summed + 1):
            if name in SHOWN:
                yield Sum((name,), run.explain(("output", name))._replace(name=f"{name}(z)"), step)
    elif isinstance(run, LayersRun):
        for row in range(len(run.inputs)):
            facts = [
                *(run.explain(("hidden", 0, row, unit)) for unit in range(run.units)),
                run.explain(("output", 0, row)),
            ]
            for unit, fact in enumerate(facts):
                key = ("hidden", row, unit) if unit < run.units else ("outputs", row)
                yield Sum(key, fact._replace(name=f"{fact.name}{run.point_name(row)}"), run.step_of(row, unit))
    else:
        raise InputError(say("not_by_hand"))


def _of_graph(run: GraphRun) -> Iterator[Question]:
    for step, name in enumerate(run.nodes, 1):
        yield Sum(("values", name), run.explain(("value", name)), step, picture=partial(run.graph, step, hidden=True))
    yield Sum(("gradients", run.output), run.explain(("gradient", run.output)), run.turn, asked=False)
    for name in sorted(run.into.keys() - {run.output}, key=lambda name: (run.into[name][-1:], name)):
        step, fact = run.turn + 1 + max(run.into[name], default=-1), run.explain(("gradient", name))
        if run.into[name]:
            fact = fact._replace(expression=apply("+", *(_by_hand(run, share) for share in run.into[name])))
        picture = partial(run.graph, step, hidden=True)
        yield Sum(("gradients", name), fact, step, _slips(run, name), picture, asked=bool(run.into[name]))


def _by_hand(run: GraphRun, share: int) -> Expression:
    """What an edge passes back, with the local derivative written out as a student works it."""
    local = run.explain(("local", share))
    return run.gradient(run.shares[share].user) * (local.expression or local.term())


def _slips(run: GraphRun, name: str) -> dict[str, Expression]:
    shares = run.into[name]

    def operator(share: int) -> str:
        return run.nodes[run.shares[share].user].operator

    def with_local(applies: Callable[[int], bool], local: Callable[[int], Term]) -> Expression | None:
        """The gradient, with another local derivative wherever the slip applies."""
        paths = [run.gradient(run.shares[n].user) * local(n) if applies(n) else run.passed(n) for n in shares]
        return apply("+", *paths) if any(map(applies, shares)) else None

    slips = {
        "local-only": apply("+", *(run.term("local", share) for share in shares)) if shares else None,
        "one-path": run.passed(shares[0]) if len(shares) > 1 else None,
        "own-factor": with_local(lambda n: operator(n) == "*", lambda n: run.value(name)),
        "lost-sign": with_local(lambda n: operator(n) in ("-", "neg"), lambda n: Term(1)),
        "value-as-slope": with_local(lambda n: operator(n) in SHOWN, lambda n: run.value(run.shares[n].user)),
    }
    return {slip: formula for slip, formula in slips.items() if formula is not None}


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, GraphRun)
    statements = Table(say("title.statements"), (), (), [[Cell(run.label(name))] for name in run.nodes], align="l")
    inputs = Table(say("title.inputs"), (), [*map(Cell, run.inputs)], [[Cell(value)] for value in run.inputs.values()])
    text = say("task", nodes=tuple(run.nodes), output=run.output, names=tuple(run.trace.values)[:-1])
    return Task(text, Row(statements, inputs), ("values", "gradients"))


HOMEWORK = Homework(say, PARTS, questions, generate, task, slips=SLIPS)
