"""The functions that networks are made of, each with its derivative beside it. `g` is the gradient of the result."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from tui_nlp.engines.neural.tensor import Array, Operand, Pull, Tensor, operation, value_of

GELU_SCALE, GELU_CUBIC = math.sqrt(2 / math.pi), 0.044715


def exp(x: Operand) -> Tensor:
    y = np.exp(value_of(x))
    return operation(y, (x, lambda g: g * y))


def log(x: Operand) -> Tensor:
    y = np.log(value_of(x))
    return operation(y, (x, lambda g: g / value_of(x)))


def sqrt(x: Operand) -> Tensor:
    y = np.sqrt(value_of(x))
    return operation(y, (x, lambda g: g / (2 * y)))


def sigmoid(x: Operand) -> Tensor:
    """1 / (1 + e⁻ˣ)."""
    with np.errstate(over="ignore"):
        y = 1 / (1 + np.exp(-value_of(x)))
    return operation(y, (x, lambda g: g * y * (1 - y)))


def tanh(x: Operand) -> Tensor:
    y = np.tanh(value_of(x))
    return operation(y, (x, lambda g: g * (1 - y * y)))


def relu(x: Operand) -> Tensor:
    """max(x, 0). At 0, where it has no slope, we take 0."""
    y = np.maximum(value_of(x), 0)
    return operation(y, (x, lambda g: g * (y > 0)))


def gelu(x: Operand) -> Tensor:
    """A smooth ReLU, in GPT-2's approximation by tanh."""
    z = value_of(x)
    t = np.tanh(GELU_SCALE * z * (1 + GELU_CUBIC * z * z))
    y = 0.5 * z * (1 + t)
    return operation(y, (x, lambda g: 0.5 * g * (1 + t + z * (1 - t * t) * GELU_SCALE * (1 + 3 * GELU_CUBIC * z * z))))


ACTIVATIONS: dict[str, Callable[[Operand], Tensor]] = {"sigmoid": sigmoid, "tanh": tanh, "relu": relu, "gelu": gelu}


def where(keep: Array, x: Operand, otherwise: Operand) -> Tensor:
    """`x` where `keep` is true. `where(allowed, scores, -math.inf)` masks scores before a softmax."""
    y = np.where(keep, value_of(x), value_of(otherwise))
    return operation(y, (x, lambda g: g * keep), (otherwise, lambda g: g * np.logical_not(keep)))


def concatenate(parts: Sequence[Operand], axis: int = -1) -> Tensor:
    y = np.concatenate([value_of(part) for part in parts], axis)
    edges = [0, *accumulate(value_of(part).shape[axis] for part in parts)]
    return operation(y, *((part, _share(y, axis, slice(*edges[n : n + 2]))) for n, part in enumerate(parts)))


def stack(parts: Sequence[Operand], axis: int = 0) -> Tensor:
    y = np.stack([value_of(part) for part in parts], axis)
    return operation(y, *((part, _share(y, axis, n)) for n, part in enumerate(parts)))


def _share(whole: Array, axis: int, place: int | slice) -> Pull:
    index = (slice(None),) * (axis % whole.ndim) + (place,)
    return lambda g: g[index]


def _exponentials(z: Array, axis: int) -> tuple[Array, Array, Array]:
    """exp(z − top), its sum and the top. Taking off the largest prevents overflow, and cancels in every ratio."""
    top = np.maximum(z.max(axis, keepdims=True), np.finfo(np.result_type(z, np.float32)).min)
    e = z - top
    np.exp(e, out=e)
    return e, e.sum(axis, keepdims=True), top


def softmax(x: Operand, axis: int = -1) -> Tensor:
    """exp(x) / Σ exp(x). Scores that are all −∞ give all zeros."""
    e, total, _ = _exponentials(value_of(x), axis)
    y = e / np.maximum(total, 1)  # the top's own term is 1, so only an empty total is less
    return operation(y, (x, lambda g: y * (g - (g * y).sum(axis, keepdims=True))))


def logsumexp(x: Operand, axis: int = -1) -> Tensor:
    """ln Σ exp(x), without that axis."""
    e, total, top = _exponentials(value_of(x), axis)
    with np.errstate(divide="ignore"):
        y = (top + np.log(total)).squeeze(axis)
    return operation(y, (x, lambda g: e * (np.expand_dims(g, axis) / np.maximum(total, 1))))


def cross_entropy(logits: Operand, targets: Array, mask: Array | None = None) -> Tensor:
    """The mean of −ln softmax(logits)[target], over the places where `mask` is true. Its gradient is p − y."""
    z = value_of(logits)  # (…, classes)
    if np.shape(targets) != z.shape[:-1]:
        raise ValueError("give one target for each row of logits")
    rows = np.arange(np.size(targets)) if mask is None else np.flatnonzero(mask)
    table, right = z.reshape(-1, z.shape[-1]), np.ravel(targets)[rows]
    e, total, top = _exponentials(table, -1)
    loss = (np.log(total[rows, 0]) + top[rows, 0] - table[rows, right]).sum() / max(len(rows), 1)

    def pull(g: Array) -> Array:
        share = np.zeros_like(total)
        share[rows] = g / max(len(rows), 1)
        gradient = e * (share / np.maximum(total, 1))
        gradient[rows, right] -= share[rows, 0]
        return gradient.reshape(z.shape)

    return operation(loss, (logits, pull))


def binary_cross_entropy(logits: Operand, targets: Array) -> Tensor:
    """The mean of −ln σ(z) where the target is 1, and of −ln(1 − σ(z)) where it is 0."""
    z = value_of(logits)
    y = np.asarray(targets, z.dtype).reshape(z.shape)
    loss = (np.logaddexp(0, z) - y * z).mean()
    return operation(loss, (logits, lambda g: g * (sigmoid(z).data - y) / z.size))


def layer_norm(x: Operand, gain: Operand = 1.0, bias: Operand = 0.0, epsilon: float = 1e-5) -> Tensor:
    """Each vector of the last axis, brought to mean 0 and variance 1, then scaled and shifted."""
    centred = value_of(x) - value_of(x).mean(-1, keepdims=True)
    spread = np.sqrt((centred * centred).mean(-1, keepdims=True) + epsilon)
    unit = centred / spread
    y = unit * value_of(gain) + value_of(bias)

    def pull(g: Array) -> Array:
        g = g * value_of(gain)
        return (g - g.mean(-1, keepdims=True) - unit * (g * unit).mean(-1, keepdims=True)) / spread

    return operation(y, (x, pull), (gain, lambda g: g * unit), (bias, lambda g: g))


def dropout(x: Tensor, rate: float, random: np.random.Generator | None) -> Tensor:
    """Silence a share of the units, and scale up the rest. Without `random`, as when testing, it does nothing."""
    if random is None or not rate:
        return x
    return x * ((random.random(x.shape, np.float32) >= rate) / x.data.dtype.type(1 - rate))
