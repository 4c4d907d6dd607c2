"""One example whose features and weights are given as numbers."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.classifying.logistic import Descent, Model
from tui_nlp.errors import InputError
from tui_nlp.language import subscript
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.example import Example, Givens
from tui_nlp.lessons.logistic.settings import RATE, VALUE, Input
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.kinds import Integer, Origin

MOST_FEATURES, MOST_ROWS = 1_000, 20
USUAL_RATE = USUAL_STRENGTH = 0.1


def feature_names(given: Input, count: int) -> Sequence[str]:
    if given.features and len(given.features) != count:
        raise InputError(say("error.names", found=len(given.features), count=count))
    return given.features or ["x" + subscript(feature + 1) for feature in range(count)]


def given_example(given: Input, forks: Sequence[Fork]) -> Example:
    size, rows = len(given.x), len(given.weights) or max(len(given.bias), 1)
    if size > MOST_FEATURES or rows > MOST_ROWS:
        raise InputError(say("error.large", features=MOST_FEATURES, rows=MOST_ROWS))
    for number, row in enumerate(given.weights, 1):
        if len(row) != size:
            raise InputError(say("error.weights", row=number, found=len(row), count=size))
    if given.bias and len(given.bias) != rows:
        raise InputError(say("error.bias", found=len(given.bias), count=rows))
    if given.y is not None and given.y >= max(rows, 2):
        raise InputError(say("error.y", last=max(rows, 2) - 1))
    arrays = {
        "x": np.array(given.x),
        "weight": np.array(given.weights) if given.weights else np.zeros((rows, size)),
        "bias": np.array(given.bias) if given.bias else np.zeros(rows),
    }
    y, rate = given.y, USUAL_RATE if given.learning_rate is None else given.learning_rate
    for fork in forks:
        if fork.change == "y":
            y = Integer(0, max(rows, 2) - 1).read(fork.value, Origin())
        elif fork.change == "learning_rate":
            rate = RATE.read(fork.value, Origin())
        elif fork.change in arrays and len(fork.target) == arrays[fork.change].ndim:
            limits = zip(fork.target, arrays[fork.change].shape, strict=True)
            place = tuple(Integer(1, limit).read(part, Origin()) - 1 for part, limit in limits)
            arrays[fork.change][place] = VALUE.read(fork.value, Origin())
        else:
            raise InputError(say("error.given_fork", change=fork.change))
    descent = Descent(rate, given.penalty, USUAL_STRENGTH if given.strength is None else given.strength)
    classes = [f"y={label}" for label in range(max(rows, 2))]
    model, opening = (
        Model(arrays["weight"], arrays["bias"]),
        say("step.given" if rows == 1 else "step.given_classes", count=size),
    )
    return Example(
        Givens(feature_names(given, size), arrays["x"], model, classes, y, _origin, descent, opening=opening)
    )


def _origin(fact: Fact, kind: str, places: Sequence[int]) -> Fact:
    """The knob's step is filled in by the step that offers it."""
    assert isinstance(fact.value, int | float)
    knob = Knob(fact.name, Fork(0, kind, tuple(place + 1 for place in places), fact.value))
    return fact._replace(note=say(f"fact.given_{kind}"), knob=None if kind in ("y", "strength") else knob)
