"""The questions: score, probability, loss, error, gradients and new weights, each with its usual slips."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.logistic import tables as draw
from tui_nlp.lessons.logistic.example import Example
from tui_nlp.lessons.logistic.example_run import ExampleRun
from tui_nlp.lessons.logistic.practice import say
from tui_nlp.lessons.logistic.practice.generate import generate
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.homework import Homework, Key, Pick, Question, Shape, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Column, Note, Picture, Role

PARTS: dict[str, Shape] = {
    "z": "whole", "p_positive": "whole", "scores": "list", "probabilities": "list", "label": "whole",
    "loss_if_positive": "whole", "loss_if_negative": "whole", "loss": "whole", "error": "whole", "errors": "list",
    "grad_weights": "list", "grad_bias": "whole", "weights_after": "list", "bias_after": "whole",
    "grad_rows": "table", "rows_after": "table", "p_after": "whole",
}  # fmt: skip
SLIPS = (
    "no-bias", "sigmoid-sign", "no-exp", "log-base", "log-base-10", "other-class", "gradient-sign", "no-feature",
    "no-rate", "no-penalty",
)  # fmt: skip
Slips = dict[str, Expression]


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    if not isinstance(run, ExampleRun):
        raise InputError(say("not_by_hand"))
    yield from _forwards(run)
    if "gradient" in run.moments:
        yield from _backwards(run)


def _ask(run: ExampleRun, key: Key, fact: Fact, moment: str, slips: Slips, asked: bool = True) -> Sum:
    step = run.sums if moment == "score" else run.moments.index(moment)
    return Sum(key, fact, step, slips, partial(_picture, run, moment), asked)


def _forwards(run: ExampleRun) -> Iterator[Question]:
    example, ask = run.example, partial(_ask, run)
    term, labels = example.term, range(len(example.classes))
    for row in range(example.rows):
        products = example.products_of(row)
        fact = example.fact("z", row)._replace(expression=apply("+", *products, term("weight", row, example.size)))
        yield ask(("z",) if run.binary else ("scores", row), fact, "score", {"no-bias": apply("+", 0, *products)})
    if run.binary:
        yield ask(("p_positive",), example.fact("chance", 1), "chance", {"sigmoid-sign": apply("σ", -term("z", 0))})
    for label in () if run.binary else labels:
        share = term("z", label) / apply("+", *(term("z", other) for other in labels))
        usable = abs(example.z.sum()) > 1e-9
        yield ask(
            ("probabilities", label), example.fact("chance", label), "chance", {"no-exp": share} if usable else {}
        )
    names = [str(label) for label in labels] if run.given else list(example.classes)
    z = [Term(0), term("z", 0)] if run.binary else [term("z", label) for label in labels]
    right = [names[label] for label in labels if max(example.chances) - example.chances[label] < 1e-12]
    hints = [say("hint.rule"), say("hint.chances", chances=tuple(example.chances))]
    step, scores = run.moments.index("chance"), dict(zip(names, z, strict=True))
    yield Pick(("label",), say("label"), step, right, hints, names, scores, asked=False)
    if "loss" not in run.moments:
        return
    wanted = {} if example.y is None else {"loss": example.y}
    wanted |= {"loss_if_positive": 1, "loss_if_negative": 0} if run.binary and example.y is None else {}
    for part, label in wanted.items():
        fact = example.fact("loss", label)
        chance: Expression = term("chance", label)
        if run.binary and not label and min(example.chances) > 1e-9:  # from the probability that was asked for
            chance = Term(1) - term("chance", 1)
            fact = fact._replace(expression=-apply("ln", chance))
        slips: Slips = {
            "log-base": -apply("log₂", chance),
            "log-base-10": -apply("log₁₀", chance),
            "other-class": -apply("ln", Term(1) - chance),
        }
        yield ask((part,), fact, "loss", slips)


def _backwards(run: ExampleRun) -> Iterator[Question]:
    example, ask = run.example, partial(_ask, run)
    term, size = example.term, example.size
    places = [(row, feature) for row in range(example.rows) for feature in range(size + 1)]

    def key(row: int, feature: int, weights: str, bias: str, table: str) -> Key:
        return (table, row, feature) if not run.binary else (bias,) if feature == size else (weights, feature)

    for row in range(example.rows):
        slips: Slips = {"gradient-sign": -term("error", row)}
        yield ask(("error",) if run.binary else ("errors", row), example.fact("error", row), "error", slips)
    for row, feature in places:
        error = term("error", row)
        slips = {"gradient-sign": -error}
        if feature < size:
            slips = {"gradient-sign": -error * term("x", feature), "no-feature": error}
        place, asked = key(row, feature, "grad_weights", "grad_bias", "grad_rows"), run.binary or row == example.y
        yield ask(place, example.fact("gradient", row, feature), "gradient", slips, asked)
    if example.descent is None:
        return
    for row, feature in places:
        old, slope, rate = term("weight", row, feature), term("gradient", row, feature), term("rate")
        slips = {"gradient-sign": old + rate * slope, "no-rate": old - slope}
        if example.descent.penalty != "none" and feature < size:
            slips = {"no-penalty": old - rate * slope}
        place, asked = key(row, feature, "weights_after", "bias_after", "rows_after"), run.binary or row == example.y
        yield ask(place, example.fact("moved", row, feature), "update", slips, asked)
    scores = [example.fact("z_after", row).expression or Term(0) for row in range(example.rows)]
    fact = example.fact("chance_after", example.watched)  # marked from the student's own new weights
    yield ask(("p_after",), fact._replace(expression=example.chance_of(scores, example.watched)), "after", {}, False)


def _rule(example: Example) -> Text:
    if example.descent is None:
        return ""
    return say(f"rule.{example.descent.penalty}", rate=example.descent.rate, strength=example.descent.strength)


def _picture(run: ExampleRun, moment: str) -> Picture:
    """What is given, and what was worked out before this moment."""
    example, order = run.example, ["score", "chance", "loss", "error", "gradient", "update", "after"]
    columns = {"z": "score", "chance": "chance", "error": "error"}
    known = [kind for kind, due in columns.items() if order.index(due) < order.index(moment)]
    kinds = ["weight", "gradient"] if moment == "update" else ["weight"]
    weights = draw.weight_table(example, kinds, [Role.PLAIN] * len(kinds))
    last = Note("", [Cell(_rule(example))], 76) if moment == "update" else draw.outcome_table(example, known)
    return Column(weights, last)


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, ExampleRun)
    example, parts = run.example, ["z", "p_positive"] if run.binary else ["scores", "probabilities"]
    text = say("task.sigmoid" if run.binary else "task.softmax")
    if example.y is not None and example.descent:
        text = say("task.update", first=text, y=example.y, rule=_rule(example))
        later = ["grad_weights", "grad_bias", "weights_after", "bias_after"]
        parts += ["loss", *(later if run.binary else ["grad_rows", "rows_after"])]
    return Task(text, draw.weight_table(example, ["weight"], [Role.PLAIN]), parts)


HOMEWORK = Homework(say, PARTS, questions, generate, task, SLIPS)
