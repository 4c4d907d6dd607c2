"""The curves that one example sits on: the sigmoid, the loss against its score, and the prior on a weight."""

from __future__ import annotations

import math

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.engines.classifying.features import Floats
from tui_nlp.language import Text
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.circuit import MOMENTS
from tui_nlp.lessons.logistic.example import Example
from tui_nlp.steps.views import Curve, Ref, Role, Series

LEAST_ROWS = 4


def _axis(example: Example) -> Floats:
    """Scores, as far out as any step of this example goes."""
    scores = [
        float(example.z[0, 0]),
        *([float(example.z_after[0, 0])] if example.corrected and example.descent else []),
    ]
    reach = max(4, math.ceil(1.2 * max(map(abs, scores))))
    return np.linspace(-reach, reach, 61)


def _pointer(name: Text, axis: Floats, at: float, height: float, role: Role, ref: Ref) -> Series:
    """Up from a place to the curve, and across to the other axis."""
    return Series(name, [at, at, float(axis[0])], [0.0, height, height], role, ref)


def _curve(title: Text, axis: Floats, heights: list[Floats], pointers: list[Series], top: float, name: str) -> Curve:
    lines = [Series("", axis.tolist(), line.tolist(), Role.PENDING) for line in heights]
    ends = float(axis[0]), float(axis[-1])
    return Curve(title, lines + pointers, ends, (0, top), name, height=LEAST_ROWS, last_values=False)


def sigmoid(example: Example, moment: str) -> Curve:
    axis, pointers = _axis(example), []
    if MOMENTS.index(moment) >= MOMENTS.index("chance"):
        role, z = Role.ACTIVE if moment == "chance" else Role.READ, float(example.z[0, 0])
        pointers.append(_pointer("ŷ", axis, z, example.chances[1], role, example.ref("chance", 1)))
    if moment == "after":
        z, chance = float(example.z_after[0, 0]), float(logistic.sigmoid(example.z_after)[0, 0])
        pointers.append(_pointer("ŷ′", axis, z, chance, Role.ACTIVE, example.ref("chance_after", 1)))
    return _curve("ŷ = σ(z)", axis, [logistic.sigmoid(axis)], pointers, 1, "z")


def loss(example: Example, moment: str) -> Curve:
    """For the right class, or for both if none is given. The error is its slope."""
    axis, z, labels = _axis(example), float(example.z[0, 0]), (1, 0) if example.y is None else (example.y,)
    heights, pointers = [logistic.cross_entropy(axis[:, None], np.full(len(axis), label)) for label in labels], []
    for label in labels if MOMENTS.index(moment) >= MOMENTS.index("loss") else ():
        role = Role.ACTIVE if moment == "loss" and label == labels[0] else Role.READ
        name = "L" if len(labels) == 1 else example.classes[label]
        pointers.append(_pointer(name, axis, z, example.loss(label), role, example.ref("loss", label)))
    if moment == "error":
        slope, height, reach = float(example.errors[0]), example.loss(labels[0]), float(axis[-1]) / 2
        run = np.clip([z - reach, z + reach], axis[0], axis[-1])
        run = np.where(height + slope * (run - z) < 0, z - height / (slope or 1), run)  # it stops at the axis
        tangent = (height + slope * (run - z)).tolist()
        pointers = [Series(say("panel.slope"), run.tolist(), tangent, Role.ACTIVE, example.ref("error", 0))]
    if moment == "after":
        z, ref = float(example.z_after[0, 0]), example.ref("loss_after", labels[0])
        pointers.append(_pointer("L′", axis, z, example.loss(labels[0], after=True), Role.ACTIVE, ref))
    title = say("panel.losses") if example.y is None else say("panel.loss_curve", label=example.classes[example.y])
    return _curve(title, axis, heights, pointers, float(axis[-1]), "z")


def prior(example: Example, row: int) -> Curve:
    """How likely each value of a weight is before any data, with the weight that moves most."""
    assert example.descent
    descent, weight = example.descent, float(example.model.weights[row, example.largest])
    spread = descent.strength ** (-0.5 if descent.penalty == "l2" else -1)
    axis = np.linspace(-1, 1, 61) * float(f"{max(3 * spread, 1.2 * abs(weight)):.2g}")
    density, ref = logistic.prior(axis, descent), example.ref("density", row, example.largest)
    pointer = _pointer("p(w)", axis, weight, float(logistic.prior(np.array(weight), descent)), Role.ACTIVE, ref)
    return _curve(say(f"panel.prior_{descent.penalty}"), axis, [density], [pointer], float(f"{density.max():.2g}"), "w")
