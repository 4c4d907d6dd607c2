"""A small network with given weights: its numbers, forwards and backwards through time, each with its formula."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tui_nlp.engines.neural.recurrent import GATES, Reading, Stack
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import finish, gradient_of
from tui_nlp.errors import InputError
from tui_nlp.language import subscript
from tui_nlp.lessons.live.given import GivenRun
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.facts import SIGMOID_GATES, CellFacts, Place, total
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Expression, Fact, Term, apply, evaluate
from tui_nlp.steps.views import Ref

LARGEST = 100


def first_cell(t: int) -> Place:
    return Place(0, 0, 0, t)


class GivenCells(GivenRun, CellFacts):
    """Matrices are kept as textbooks print them, a row for each unit. L is the sum of the final hidden state."""

    def __init__(self, stack: Stack, arrays: Mapping[str, Any], forks: Sequence[Fork]) -> None:
        super().__init__(arrays, forks)
        if max(np.abs(array).max() for array in self.arrays.values()) > LARGEST:
            raise InputError(say("error.large", limit=LARGEST))
        self.stack, self.length = stack, len(self.arrays["x"])
        self.single = stack.layers * stack.directions == 1
        self.memories = "hc" if stack.kind == "lstm" else "h"
        self._reading = self.unroll()

    def unroll(self) -> Reading:
        weights = {name: Tensor(array.T) for name, array in self.arrays.items()}
        reading = finish(self.stack.read(weights, Tensor(self.arrays["x"][None])))
        reading.summary.sum().backward()
        return reading

    def reading(self, step: int) -> Reading:
        return self._reading

    def gradients(self, t: int, name: str) -> Array:
        return gradient_of(self._reading.layers[0][0].states[t][name])[0]

    def name_of(self, name: str, *place: int) -> str:
        shape = self.arrays[name].shape
        if name == "x":
            return f"x{subscript(place[0] + 1)}" + f"[{place[1] + 1}]" * (shape[1] > 1)
        cell, _, short = name.partition(".")
        index = f"[{', '.join(str(at + 1) for at in place)}]" * (max(shape) > 1)
        return self.cell_name(int(cell[-1]) - 1, cell.startswith("back")) + short.removesuffix("_h") + index

    def weight(self, at: Place, letter: str, gate: str, *place: int) -> Term:
        return self.term("weight", 0, self.weight_key(at, letter, gate), *place)

    def inputs(self, at: Place) -> list[Term]:
        if not at.layer:
            return [self.term("weight", 0, "x", at.t, n) for n in range(self.arrays["x"].shape[1])]
        below = [Place(0, at.layer - 1, way, at.t) for way in range(self.stack.directions)]
        return [self.unit(place, "h", unit) for place in below for unit in range(self.stack.width)]

    def from_input(self, at: Place, gate: str, unit: int) -> Expression:
        return total([self.weight(at, "W", gate, unit, n) * x for n, x in enumerate(self.inputs(at))])

    def from_state(self, at: Place, gate: str, unit: int, reset: bool = True) -> Expression:
        def read(n: int) -> list[Term]:
            h = self.unit(at.before, "h", n)
            return [self.unit(at, "r", n), h] if gate == "n" and reset else [h]

        return total([apply("*", self.weight(at, "U", gate, unit, n), *read(n)) for n in range(self.stack.width)])

    def why_part(self, ref: Ref, t: int, part: str, unit: int) -> Fact:
        """One of the three things that a plain RNN adds up."""
        at = first_cell(t)
        parts = {"input": self.from_input, "memory": self.from_state, "bias": self.bias}
        name = {"input": f"W x{subscript(t + 1)}", "memory": f"U h{subscript(t)}", "bias": "b"}[part]
        expression = parts[part](at, "h", unit)
        return Fact(ref, name, evaluate(expression), expression)

    def gradient(self, t: int, name: str, unit: int) -> Term:
        label = f"∂L/∂{self.symbol(first_cell(t), name, unit)}"
        return Term(float(self.gradients(t, name)[unit]), label, ("gradient", t, name, unit))

    def slope(self, t: int, gate: str, unit: int) -> Expression:
        """Of the gate's activation, from its output."""
        y = self.unit(first_cell(t), gate, unit)
        return y * (Term(1) - y) if gate in SIGMOID_GATES else Term(1) - y**2

    def through(self, t: int, gate: str, source: int) -> Expression:
        """The gradient that comes back through a gate's U to one unit of what it read."""
        return total(
            [
                apply(
                    "*",
                    self.gradient(t, gate, n),
                    self.slope(t, gate, n),
                    self.weight(first_cell(t), "U", gate, n, source),
                )
                for n in range(self.stack.width)
            ]
        )

    def chain_rule(self, t: int, name: str, unit: int) -> Expression:
        def value(name: str, later: int = 0) -> Term:
            return self.unit(first_cell(t + later), name, unit)

        def back(name: str, later: int = 0) -> Term:
            return self.gradient(t + later, name, unit)

        match name:
            case "h" if self.stack.kind == "gru":
                kept, read = (
                    back("h", 1) * (Term(1) - value("z", 1)),
                    value("r", 1) * self.term("share", t + 1, "n", unit),
                )
                return apply("+", kept, read, *(self.term("share", t + 1, gate, unit) for gate in "rz"))
            case "h" if self.stack.kind == "lstm":
                return apply("+", *(self.term("share", t + 1, gate, unit) for gate in GATES["lstm"]))
            case "h":
                return self.through(t + 1, "h", unit)
            case "c":
                own = apply("*", back("h"), value("o"), Term(1) - apply("tanh", value("c")) ** 2)
                return back("c", 1) * value("f", 1) + own if t + 1 < self.length else own
            case "o":
                return back("h") * apply("tanh", value("c"))
            case "f" | "i" | "g":
                return back("c") * (value("c", -1) if name == "f" else value("g" if name == "i" else "i"))
            case "z":
                return back("h") * (value("n") - value("h", -1))
            case "n":
                return back("h") * value("z")
        return self.term("share", t, "n", unit) * value("h", -1)

    def why_gradient(self, ref: Ref, t: int, name: str, unit: int) -> Fact:
        term = self.gradient(t, name, unit)
        if name == "h" and t == self.length - 1:
            return Fact(ref, term.name, term.value, note=say("why.last"))
        rule = (
            say(f"rule.back_{self.stack.kind if name == 'h' else name}") if name in "hc" and t + 1 < self.length else ""
        )
        return Fact(ref, term.name, term.value, self.chain_rule(t, name, unit), rule)

    def why_share(self, ref: Ref, t: int, gate: str, unit: int) -> Fact:
        y, u = self.values(first_cell(t), gate), self.arrays[self.weight_key(first_cell(t), "U", gate)]
        slopes = y * (1 - y) if gate in SIGMOID_GATES else 1 - y * y
        name = say("name.share", gate=f"{gate}{subscript(t + 1)}")
        return Fact(ref, name, float(self.gradients(t, gate) * slopes @ u[:, unit]), self.through(t, gate, unit))

    def why_length(self, ref: Ref, t: int) -> Fact:
        """Of the gradient of what the cell carries furthest: c if it has one."""
        name = self.memories[-1]
        squares = total([self.gradient(t, name, unit) ** 2 for unit in range(self.stack.width)])
        length = float(np.linalg.norm(self.gradients(t, name)))
        return Fact(ref, f"|∂L/∂{name}{subscript(t + 1)}|", length, apply("√", squares))
