"""Turning a gradient into a step. Each function changes its arrays in place."""

from __future__ import annotations

import math

import numpy as np

from tui_nlp.engines.neural.tensor import Array

OPTIMISERS = ("adam", "sgd")
MOMENTUM, SQUARES_MOMENTUM, EPSILON = 0.9, 0.999, 1e-8
TRACE = 1e-15  # added to a gradient, it keeps an idle weight's averages from decaying into slow subnormal floats


def sgd(weights: Array, gradient: Array, rate: float) -> None:
    """A step downhill, in proportion to the slope."""
    weights -= rate * gradient


def adam(weights: Array, gradient: Array, mean: Array, square: Array, updates: int, rate: float) -> None:
    """A step of about `rate` for every weight whose gradient keeps its sign. `updates` counts this one, from 1."""
    gradient = gradient + TRACE
    mean += (1 - MOMENTUM) * (gradient - mean)
    square += (1 - SQUARES_MOMENTUM) * (gradient * gradient - square)
    warm_mean, warm_root = 1 - MOMENTUM**updates, math.sqrt(1 - SQUARES_MOMENTUM**updates)  # both began at 0
    weights -= (rate * warm_root / warm_mean) * mean / (np.sqrt(square) + EPSILON * warm_root)


def clip(gradient: Array, limit: float) -> float:
    """Shorten a gradient that is longer than `limit`, unless that is 0. Returns the length it had."""
    norm = math.sqrt(np.vdot(gradient, gradient))
    if 0 < limit < norm < math.inf:
        gradient *= limit / norm
    return norm
