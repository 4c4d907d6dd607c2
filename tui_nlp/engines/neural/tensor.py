"""Automatic differentiation over arrays. Each operation records how to pass a gradient back to its inputs.

    w = Tensor(np.array([1.0, 2.0]))
    (w * w).sum().backward()  # w.grad is now [2, 4]

Plain arrays and numbers are constants. Left out: second derivatives, and changing a tensor in place.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Operand: TypeAlias = "Tensor | Array | float"
Pull: TypeAlias = Callable[[Array], "Array | Patch"]  # from the gradient of a result to that of one input

_births = count()


class Patch(NamedTuple):
    """A gradient that is zero except at `index`, so that reading a little of a large tensor costs little."""

    where: Any
    gradient: Array


class Tensor:
    """An array that remembers where it came from. One made by `Tensor(data)` is given a gradient by `backward`."""

    __slots__ = ("_owns_grad", "born", "data", "grad", "inputs", "tracked")
    __array_ufunc__ = None  # so that `array * tensor` comes to us

    def __init__(self, data: Any, tracked: bool = True) -> None:
        self.data: Array = np.asarray(data)
        if tracked and self.data.dtype.kind != "f":
            self.data = self.data.astype(float)
        self.grad: Any = None  # ∂loss/∂data, or None where the loss does not depend on this
        self.inputs: list[tuple[Tensor, Pull]] = []
        self.tracked, self.born, self._owns_grad = tracked, next(_births), False

    def __repr__(self) -> str:
        return f"Tensor({self.data!r})"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.data.dtype

    def __len__(self) -> int:
        return len(self.data)

    def item(self) -> float:
        """The value of a tensor that holds one number."""
        return self.data.item()

    def backward(self) -> None:
        """Give every tensor that this one number depends on its gradient."""
        for _ in backpropagate(self):
            pass

    def __add__(self, other: Operand) -> Tensor:
        return add(self, other)

    def __radd__(self, other: Operand) -> Tensor:
        return add(other, self)

    def __sub__(self, other: Operand) -> Tensor:
        return subtract(self, other)

    def __rsub__(self, other: Operand) -> Tensor:
        return subtract(other, self)

    def __mul__(self, other: Operand) -> Tensor:
        return multiply(self, other)

    def __rmul__(self, other: Operand) -> Tensor:
        return multiply(other, self)

    def __truediv__(self, other: Operand) -> Tensor:
        return divide(self, other)

    def __rtruediv__(self, other: Operand) -> Tensor:
        return divide(other, self)

    def __pow__(self, other: Operand) -> Tensor:
        return power(self, other)

    def __matmul__(self, other: Operand) -> Tensor:
        return matmul(self, other)

    def __rmatmul__(self, other: Operand) -> Tensor:
        return matmul(other, self)

    def __neg__(self) -> Tensor:
        return negate(self)

    def __getitem__(self, where: Any) -> Tensor:
        """Any numpy index. `table[ids]` is an embedding lookup."""
        return operation(self.data[where], (self, lambda g: Patch(where, g)))

    def reshape(self, *shape: int) -> Tensor:
        return operation(self.data.reshape(shape), (self, lambda g: g.reshape(self.shape)))

    def transpose(self, *axes: int) -> Tensor:
        """Put the axes in this order; with none given, swap the last two."""
        if not axes:
            return operation(self.data.mT, (self, lambda g: g.mT))
        back = np.argsort([axis % len(axes) for axis in axes])
        return operation(self.data.transpose(axes), (self, lambda g: g.transpose(back)))

    def sum(self, axis: int | None = None, keepdims: bool = False) -> Tensor:
        def spread(g: Array) -> Array:
            return np.broadcast_to(g if keepdims or axis is None else np.expand_dims(g, axis), self.shape)

        return operation(self.data.sum(axis, keepdims=keepdims), (self, spread))

    def mean(self, axis: int | None = None, keepdims: bool = False) -> Tensor:
        return self.sum(axis, keepdims) / (self.data.size if axis is None else self.shape[axis])


def constant(data: Any) -> Tensor:
    """A tensor that gets no gradient. Work on constants alone keeps no graph, which suits a trained model."""
    return Tensor(data, tracked=False)


def value_of(x: Operand) -> Any:
    return x.data if isinstance(x, Tensor) else x


def operation(value: Any, *inputs: tuple[Operand, Pull]) -> Tensor:
    """A new node: its value, and each input with its derivative. A derivative must not change the gradient it gets."""
    result = Tensor(value, tracked=False)
    for pair in inputs:
        if isinstance(pair[0], Tensor) and pair[0].tracked:
            result.inputs.append(pair)  # type: ignore[arg-type]
            result.tracked = True
    return result


def backpropagate(loss: Tensor) -> Iterator[Tensor]:
    """The chain rule, newest node first, so each has heard from all its users. Yields each node once it is done."""
    if loss.data.size != 1 or loss.grad is not None:
        raise ValueError("backward starts from one number, once")
    loss.grad = np.ones_like(loss.data)
    waiting, seen = [(-loss.born, loss)], {loss.born}
    while waiting:
        _, node = heappop(waiting)
        for source, pull in node.inputs:
            gradient = pull(node.grad)
            _receive(source, gradient)
            if source.born not in seen:
                seen.add(source.born)
                heappush(waiting, (-source.born, source))
        yield node


def _receive(x: Tensor, gradient: Array | Patch) -> None:
    """Gradients that arrive by several paths add up."""
    if isinstance(gradient, Patch):
        if not x._owns_grad:
            x.grad = np.zeros(x.shape, x.data.dtype) if x.grad is None else np.array(x.grad, order="C")
            x._owns_grad = True
        _add_at(x.grad, *gradient)
        return
    if gradient.shape != x.data.shape:
        gradient = _unbroadcast(gradient, x.shape)
    if gradient.dtype != x.data.dtype:
        gradient = gradient.astype(x.data.dtype)
    if x._owns_grad:
        x.grad += gradient
    else:
        x.grad = gradient if x.grad is None else x.grad + gradient


def _unbroadcast(gradient: Array, shape: tuple[int, ...]) -> Array:
    """An input that was repeated along some axes gets the sum of the gradients along them."""
    extra = gradient.ndim - len(shape)
    repeated = (*range(extra), *(extra + axis for axis, size in enumerate(shape) if size == 1))
    return gradient.sum(repeated).reshape(shape)


def _add_at(total: Array, where: Any, gradient: Array) -> None:
    """`total[where] += gradient`, counting a place as often as it was read."""
    if isinstance(where, np.ndarray) and where.dtype.kind in "iu" and total.size:
        width = total.size // len(total)  # adding at flat positions is several times faster than by rows
        cells = where.reshape(-1, 1).astype(np.intp) * width + np.arange(width)
        np.add.at(total.reshape(-1), cells.ravel(), gradient.ravel())
    elif any(isinstance(part, np.ndarray | list) for part in (where if isinstance(where, tuple) else (where,))):
        np.add.at(total, where, gradient)
    else:
        total[where] += gradient


def add(a: Operand, b: Operand) -> Tensor:
    y = value_of(a) + value_of(b)
    return operation(y, (a, lambda g: g), (b, lambda g: g))


def subtract(a: Operand, b: Operand) -> Tensor:
    y = value_of(a) - value_of(b)
    return operation(y, (a, lambda g: g), (b, lambda g: -g))


def negate(a: Operand) -> Tensor:
    y = -value_of(a)
    return operation(y, (a, lambda g: -g))


def multiply(a: Operand, b: Operand) -> Tensor:
    u, v = value_of(a), value_of(b)
    y = u * v
    return operation(y, (a, lambda g: g * v), (b, lambda g: g * u))


def divide(a: Operand, b: Operand) -> Tensor:
    u, v = value_of(a), value_of(b)
    y = u / v
    return operation(y, (a, lambda g: g / v), (b, lambda g: -g * y / v))


def power(a: Operand, b: Operand) -> Tensor:
    u, v = value_of(a), value_of(b)
    y = u**v
    return operation(y, (a, lambda g: g * v * u ** (v - (v != 0))), (b, lambda g: g * y * np.log(u)))


def matmul(a: Operand, b: Operand) -> Tensor:
    """As numpy's `@`: axes before the last two are a batch."""
    u, v = value_of(a), value_of(b)
    if v.ndim == 1:
        return operation(u @ v, (a, lambda g: g[..., None] * v), (b, lambda g: g[..., None] * u))
    if v.ndim == 2 and u.ndim != 2:  # one matrix for a whole batch is one large product
        rows = u.reshape(-1, len(v))
        y = (rows @ v).reshape(*u.shape[:-1], v.shape[1])
        return operation(
            y,
            (a, lambda g: (g.reshape(len(rows), -1) @ v.T).reshape(u.shape)),
            (b, lambda g: rows.T @ g.reshape(len(rows), -1)),
        )
    if u.ndim == 1:
        return operation(u @ v, (a, lambda g: (v @ g[..., None])[..., 0]), (b, lambda g: u[:, None] * g[..., None, :]))
    y = u @ v
    return operation(y, (a, lambda g: g @ v.mT), (b, lambda g: u.mT @ g))
