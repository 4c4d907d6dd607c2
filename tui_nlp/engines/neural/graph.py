"""A parsed expression run through the autodiff, keeping every number that backpropagation passes along."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.check import central_difference
from tui_nlp.engines.neural.expression import OPERATIONS, BadExpression, Program
from tui_nlp.engines.neural.tensor import Array, Pull, Tensor

Wire = tuple[str, int]  # a node, and which of its operands


class Share(NamedTuple):
    """The gradient that one node passes back to one operand."""

    user: str
    slot: int
    source: str
    local: float  # ∂user/∂source
    passed: float  # ∂output/∂user × local


class Trace(NamedTuple):
    values: dict[str, float]  # of inputs, then nodes
    gradients: dict[str, float]  # ∂output/∂each
    shares: list[Share]  # in the order of the backward pass


def forward(program: Program, inputs: Mapping[str, float]) -> dict[str, Tensor]:
    """Each node from the nodes before it."""
    tensors = {name: Tensor(float(inputs[name])) for name in program.inputs}
    for name, operator, operands in program.nodes:
        arguments = [tensors[item] if isinstance(item, str) else np.float64(item) for item in operands]
        tensors[name] = OPERATIONS[operator](*arguments)
    return tensors


def differentiate(program: Program, inputs: Mapping[str, float], forced: Mapping[Wire, float] = {}) -> Trace:
    """Forwards, then backwards. `forced` puts other numbers in the place of local derivatives."""
    if missing := [name for name in program.inputs if name not in inputs]:
        raise ValueError(f"give a value for {', '.join(missing)}")
    shares: list[Share] = []
    with np.errstate(all="ignore"):
        tensors = forward(program, inputs)
        values = _finite({name: tensor.data.item() for name, tensor in tensors.items()}, "undefined")
        for name, _, operands in program.nodes:
            wires = [(name, slot, item) for slot, item in enumerate(operands) if isinstance(item, str)]
            tensors[name].inputs = [
                (tensor, _recording(wire, forced.get(wire[:2], float(pull(np.ones(())))), shares))  # type: ignore[arg-type]
                for wire, (tensor, pull) in zip(wires, tensors[name].inputs, strict=True)
            ]
        tensors[program.nodes[-1].name].backward()
    _finite({share.user: share.passed for share in shares if not math.isfinite(share.passed)}, "no_slope")
    gradients = {name: 0.0 if tensor.grad is None else float(tensor.grad) + 0.0 for name, tensor in tensors.items()}
    return Trace(values, _finite(gradients, "no_slope"), shares)


def _recording(wire: tuple[str, int, str], local: float, shares: list[Share]) -> Pull:
    def chain_rule(upstream: Array) -> Array:
        passed = upstream * local
        shares.append(Share(*wire, local + 0.0, float(passed) + 0.0))
        return passed

    return chain_rule


def _finite(numbers: dict[str, float], problem: str) -> dict[str, float]:
    for name, number in numbers.items():
        if not math.isfinite(number):
            raise BadExpression(problem, name)
    return numbers


def numerical_slope(program: Program, inputs: Mapping[str, float], name: str, h: float) -> tuple[float, float, float]:
    """The output with one input nudged up and down, and the slope between the two."""

    def output(value: float) -> float:
        return forward(program, {**inputs, name: value})[program.nodes[-1].name].data.item()

    with np.errstate(all="ignore"):
        return central_difference(output, inputs[name], h)
