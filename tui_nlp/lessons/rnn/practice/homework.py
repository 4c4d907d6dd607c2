"""The questions of one cell: every gate and state at every step, and a plain RNN's gradient back through time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tui_nlp.engines.neural.recurrent import GATES
from tui_nlp.errors import InputError
from tui_nlp.lessons.rnn.facts import QUANTITIES, SIGMOID_GATES, Place, rule_of, squashed, total
from tui_nlp.lessons.rnn.gate_picture import Scene
from tui_nlp.lessons.rnn.gate_run import GateRun
from tui_nlp.lessons.rnn.practice import say
from tui_nlp.lessons.rnn.practice.generate import generate
from tui_nlp.steps.formula import Expression, Term, apply
from tui_nlp.steps.homework import Homework, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Picture, Row, Table

PARTS: dict[str, Shape] = dict.fromkeys((*"figcorznh", "gradient"), "table")
SLIPS = ("no-memory", "no-bias", "other-activation", "no-reset", "no-forget", "no-squash", "other-share", "no-slope")


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if not (isinstance(run, GateRun) and run.single):
        raise InputError(say("not_by_hand"))
    units = range(run.stack.width)
    for at in run.places:
        for name in run.quantities:
            for unit in units:
                ref = ("unit", *at, name, unit)
                step, slips = run.step_of[ref], _slips(run, at, name, unit)
                yield Sum((name, at.t, unit), run.explain(ref), step, slips, partial(_asking, run, step))
    for at in run.places[::-1] if run.stack.kind == "rnn" else ():
        for unit in units:
            back, inner = ("gradient", at.t, "h", unit), at.t + 1 < run.length
            flat = [run.gradient(at.t + 1, "h", n) * run.weight(at, "U", "h", n, unit) for n in units if inner]
            slips = {"no-slope": total([*flat])} if inner else {}
            step = run.step_of[back]
            yield Sum(("gradient", at.t, unit), run.explain(back), step, slips, partial(_asking, run, step), inner)


def _asking(run: GateRun, step: int) -> Picture:
    return Scene(run, step, None, asking=True).picture()


def _slips(run: GateRun, at: Place, name: str, unit: int) -> dict[str, Expression]:
    def now(name: str) -> Term:
        return run.unit(at, name, unit)

    if name in GATES[run.stack.kind]:
        x, h, b = run.from_input(at, name, unit), run.from_state(at, name, unit), run.bias(at, name, unit)
        slips = {"no-memory": squashed(name, x + b), "no-bias": squashed(name, x + h)}
        slips["other-activation"] = apply("tanh" if name in SIGMOID_GATES else "σ", apply("+", x, h, b))
        if name == "n":
            slips["no-reset"] = squashed(name, apply("+", x, run.from_state(at, name, unit, reset=False), b))
        return slips
    if name == "c":
        return {"no-forget": run.unit(at.before, "c", unit) + now("i") * now("g")}
    if run.stack.kind == "lstm":
        return {"no-squash": now("o") * now("c")}
    return {"other-share": now("z") * run.unit(at.before, "h", unit) + (Term(1) - now("z")) * now("n")}


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, GateRun)
    kind, labels = run.stack.kind, [Cell(run.word(t)) for t in range(run.length)]
    inputs = Table("x", (), labels, [[*map(Cell, row)] for row in run.arrays["x"].tolist()])
    rules = "; ".join(f"{name} = {rule_of(kind, name, '', '′')}" for name in QUANTITIES[kind])
    text = say("task_rnn" if kind == "rnn" else "task", cell=kind.upper(), rules=rules)
    return Task(text, Row(inputs, Scene(run, 0, None).weights()), (*QUANTITIES[kind], *["gradient"] * (kind == "rnn")))


HOMEWORK = Homework(say, PARTS, questions, generate, task, slips=SLIPS)
