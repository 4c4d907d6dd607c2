"""What the given and the learning two-layer network share: their facts, and their two spaces."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.training import Weights
from tui_nlp.engines.neural.units import Place, contour, two_layers
from tui_nlp.language import Text, format_number, subscript
from tui_nlp.lessons.backprop import say
from tui_nlp.lessons.live.given import Explained, activated
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Cell, Point, Ref, Role, Scatter, Segment

GRID, BENDS = 5, 2  # lines each way over the inputs, and pieces of each between two crossings
CONTOUR_CELLS = 16
BOUNDED = {"sigmoid": (-0.1, 1.1), "tanh": (-1.2, 1.2)}


class Pass(NamedTuple):
    weights: Weights
    hidden: Array  # (rows, units)
    outputs: Array  # (rows,)


class Layers(Explained):
    inputs: Array
    targets: Sequence[float]
    activation: str
    threshold: float  # an output above this means 1
    output_name: str

    @abstractmethod
    def weights_at(self, step: int) -> Weights: ...

    def at(self, step: int) -> Pass:
        weights = self.weights_at(step)
        hidden, outputs = two_layers(weights, self.inputs, self.activation)
        return Pass(weights, hidden.data, outputs.data)

    def is_right(self, found: Pass, row: int) -> bool:
        return bool(found.outputs[row] > self.threshold) == bool(self.targets[row])

    def verdict(self, found: Pass, row: int) -> Role:
        return Role.PLAIN if not self.targets else Role.CHOSEN if self.is_right(found, row) else Role.WRONG

    def point_name(self, row: int) -> str:
        return f"({','.join(format_number(value, 3) for value in self.inputs[row])})"

    def why_input(self, ref: Ref, row: int, column: int) -> Fact:
        return Fact(ref, f"x{subscript(column + 1)}", float(self.inputs[row, column]), note=say("why.input"))

    def inputs_of(self, row: int) -> list[Term]:
        return [self.term("input", row, column) for column in range(self.inputs.shape[1])]

    def hidden_sum(self, step: int, row: int, unit: int) -> Expression:
        """Without the bias."""
        return apply("+", *(self.term("weight", step, "W", unit, at) * x for at, x in enumerate(self.inputs_of(row))))

    def why_hidden(self, ref: Ref, step: int, row: int, unit: int) -> Fact:
        z = self.hidden_sum(step, row, unit) + self.term("weight", step, "b", unit)
        number, value = subscript(unit + 1), float(self.at(step).hidden[row, unit])
        return Fact(ref, f"h{number}", value, activated(self.activation, z), f"f(W{number}·x + b{number})")

    def why_output(self, ref: Ref, step: int, row: int) -> Fact:
        found = self.at(step)
        layer = [
            Term(float(h), f"h{subscript(at + 1)}", ("hidden", step, row, at)) for at, h in enumerate(found.hidden[row])
        ]
        layer, rule = (layer, "u·h + c") if "W" in found.weights else (self.inputs_of(row), "u·x + c")
        products = [self.term("weight", step, "u", at) * h for at, h in enumerate(layer)]
        total = apply("+", *products, self.term("weight", step, "c"))
        return Fact(ref, self.output_name, float(found.outputs[row]), total, rule)

    def input_space(self, found: Pass, labels: Sequence[Cell], boundary: bool = True) -> Scatter:
        """The points as they are, and where the network's answer changes."""

        def margin(points: Array) -> Array:
            return two_layers(found.weights, points, self.activation)[1].data - self.threshold

        across, up = map(_padded, self.inputs.T)
        points = [Point(x, y, label) for (x, y), label in zip(self.inputs.tolist(), labels, strict=True)]
        lines = contour(margin, across, up, CONTOUR_CELLS) if boundary else []
        return _scatter(say("title.inputs"), points, across, up, lines, np.zeros((0, 2)))

    def hidden_space(self, found: Pass, labels: Sequence[Cell | None], boundary: bool = True) -> Scatter:
        """The points and a square grid of inputs, as two hidden units see them. A point with no label is left out."""
        size = (GRID - 1) * BENDS + 1
        sides = (np.linspace(values.min(), values.max(), size) for values in self.inputs.T)
        square = np.stack(np.meshgrid(*sides), -1).reshape(-1, 2)
        grid = two_layers(found.weights, square, self.activation)[0].data
        across, up = (BOUNDED.get(self.activation) or _padded(values, whole=True) for values in grid.T)
        u, c = found.weights["u"].data, found.weights["c"].data
        lines = contour(lambda h: h @ u + c - self.threshold, across, up, 1) if boundary else []
        places = zip(found.hidden.tolist(), labels, strict=True)
        points = [Point(x, y, label) for (x, y), label in places if label is not None]
        return _scatter(say("title.hidden"), points, across, up, lines, grid)


def _padded(values: Array, whole: bool = False) -> Place:
    low, high = float(values.min()), float(values.max())
    low, high = (math.floor(low), math.ceil(high)) if whole else (low, high)
    room = (high - low or 1) * (0.15 if whole else 0.3)
    return low - room, high + room


def _scatter(
    title: Text, points: list[Point], across: Place, up: Place, lines: Sequence[tuple[Place, Place]], grid: Array
) -> Scatter:
    corners: dict[Place, int] = {}

    def segment(start: Place, end: Place, role: Role) -> Segment:
        first, second = (len(points) + corners.setdefault(place, len(corners)) for place in (start, end))
        return Segment(first, second, role)

    boundary = [segment(start, end, Role.READ) for start, end in lines]
    size = math.isqrt(len(grid))
    square = grid.reshape(size, size, 2)
    threads = [thread.tolist() for side in (square, square.swapaxes(0, 1)) for thread in side[::BENDS]]
    mesh = [segment(start, end, Role.PENDING) for thread in threads for start, end in pairwise(map(tuple, thread))]
    joints = [Point(*place, Cell("", Role.PENDING)) for place in corners]
    return Scatter(title, points + joints, across, up, mesh + boundary)
