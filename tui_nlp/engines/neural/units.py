"""One unit, two layers of them, and a long chain: the smallest networks that show something."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural import functions
from tui_nlp.engines.neural.functions import binary_cross_entropy
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import Network, Weights

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "sigmoid": functions.sigmoid, "tanh": functions.tanh, "relu": functions.relu, "linear": lambda z: z * 1.0,
}  # fmt: skip
Place = tuple[float, float]


def weighted_sum(weights: Array, x: Array, bias: float) -> tuple[Array, float]:
    """Each input times its weight, and z = w·x + b."""
    if np.shape(weights) != np.shape(x):
        raise ValueError("give one weight for each input")
    products = np.multiply(weights, x)
    z = float(products.sum() + bias)
    return products, z


def activate(activation: str, sums: Array | float) -> tuple[Array, Array]:
    """f(z), and its slope there."""
    z = Tensor(sums)
    y = ACTIVATIONS[activation](z)
    y.sum().backward()
    return y.data, np.asarray(z.grad)


def two_layers(weights: Weights, x: Array, activation: str) -> tuple[Tensor, Tensor]:
    """The hidden layer and the output, for each row of `x`. Without W, the output unit reads the inputs themselves."""
    if "W" in weights:
        h = ACTIVATIONS[activation](x @ weights["W"].transpose() + weights["b"])  # (rows, hidden)
    else:
        h = Tensor(x, tracked=False)
    y = h @ weights["u"] + weights["c"]  # (rows,)
    return h, y


@dataclass(frozen=True)
class Classifier(Network):
    """Learns to give each point its target, 0 or 1, with σ(output) as the probability of a 1."""

    inputs: tuple[tuple[float, ...], ...]
    targets: tuple[float, ...]
    hidden: int = 2
    activation: str = "tanh"

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        width = len(self.inputs[0])
        layer = {"W": random.normal(0, 0.5, (self.hidden, width)), "b": np.zeros(self.hidden)} if self.hidden else {}
        return layer | {"u": random.normal(0, 0.5, self.hidden or width), "c": np.zeros(())}

    def loss(self, weights: Weights, update: int = 0, random: object = None) -> Tensor:
        _, y = two_layers(weights, np.array(self.inputs, float), self.activation)
        loss = binary_cross_entropy(y, np.array(self.targets))
        return loss

    def scores(self, weights: Weights) -> dict[str, float]:
        _, y = two_layers(weights, np.array(self.inputs, float), self.activation)
        return {"loss": self.loss(weights).data.item(), "accuracy": float(np.mean((y.data > 0) == self.targets))}


class Chain(NamedTuple):
    """Each is by layer, with the input as layer 0."""

    values: list[float]
    slopes: list[float]  # of the activation; the input's is 1
    gradients: list[float]  # of the last value


def chain(x: float, weights: Array, activation: str) -> Chain:
    """A deep network with one unit in each layer. Going back, each layer multiplies the gradient by w × f′."""
    layers, sums = [Tensor(x)], []
    for w in weights:
        sums.append(layers[-1] * w)
        h = ACTIVATIONS[activation](sums[-1])
        layers.append(h)
    layers[-1].backward()
    gradients = [float(layer.grad) + 0.0 for layer in layers]
    slopes = activate(activation, np.array([z.data for z in sums]))[1]
    return Chain([layer.data.item() for layer in layers], [1.0, *slopes.tolist()], gradients)


def contour(function: Callable[[Array], Array], across: Place, up: Place, cells: int) -> list[tuple[Place, Place]]:
    """Short lines along which a function of points in the plane is 0, by marching squares."""
    grid = np.stack(np.meshgrid(np.linspace(*across, cells + 1), np.linspace(*up, cells + 1)), -1)
    heights, points = function(grid.reshape(-1, 2)).reshape(cells + 1, -1).tolist(), grid.tolist()
    lines: list[tuple[Place, Place]] = []
    for row, column in product(range(cells), repeat=2):
        corners = [(row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column)]
        crossings = []
        for (i, j), (k, m) in zip(corners, corners[1:] + corners[:1], strict=True):
            if (heights[i][j] > 0) != (heights[k][m] > 0):
                share, (x, y), (to_x, to_y) = (
                    heights[i][j] / (heights[i][j] - heights[k][m]),
                    points[i][j],
                    points[k][m],
                )
                crossings.append((x + share * (to_x - x), y + share * (to_y - y)))
        lines += zip(crossings[::2], crossings[1::2], strict=True)
    return lines
