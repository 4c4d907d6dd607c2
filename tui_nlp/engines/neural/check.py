"""The numerical check: nudge each input both ways, and compare the slope with what backpropagation gave."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tui_nlp.engines.neural.tensor import Tensor, constant

Loss = Callable[[Mapping[str, Tensor]], Tensor]


def central_difference(function: Callable[[float], float], x: float, h: float) -> tuple[float, float, float]:
    """f(x + h), f(x − h) and the slope between them, which misses the derivative by about h²."""
    above, below = function(x + h), function(x - h)
    slope = (above - below) / (2 * h)
    return above, below, slope


def relative_error(a: float, b: float, floor: float = 1e-3) -> float:
    """The gap as a share of the larger. Below `floor`, rounding would swamp that share, so it stands in."""
    return abs(a - b) / max(abs(a), abs(b), floor)


def gradient_error(loss: Loss, inputs: Mapping[str, Any], h: float = 1e-5, most: int = 24) -> float:
    """The worst relative error, in double precision, over up to `most` entries of each input. Sound is below 1e-5."""
    values = {name: np.array(value, np.float64) for name, value in inputs.items()}
    tensors = {name: Tensor(value) for name, value in values.items()}
    loss(tensors).backward()
    random, errors = np.random.default_rng(0), [0.0]
    for name, value in values.items():
        gradient = np.zeros_like(value) if tensors[name].grad is None else np.asarray(tensors[name].grad)
        for entry in random.permutation(value.size)[:most]:

            def nudged(x: float, name: str = name, entry: int = entry) -> float:
                changed = values[name].copy()
                changed.flat[entry] = x
                return loss({key: constant(array) for key, array in (values | {name: changed}).items()}).data.item()

            errors.append(relative_error(gradient.flat[entry], central_difference(nudged, value.flat[entry], h)[2]))
    return float(np.max(errors))
