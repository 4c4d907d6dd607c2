"""Where each number inside a cell comes from. Refs are ("unit", step, layer, direction, t, quantity, unit)."""

from __future__ import annotations

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.recurrent import GATES, Reading, Stack
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.language import subscript
from tui_nlp.lessons.live.given import Explained
from tui_nlp.lessons.rnn import say
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

QUANTITIES = {"rnn": "h", "lstm": "figcoh", "gru": "rznh"}  # in the order of computing
SIGMOID_GATES = "fiorz"
RULES = {
    "c": "f{t} × c{before} + i{t} × g{t}",
    "lstm": "o{t} × tanh(c{t})",
    "gru": "(1 − z{t}) × h{before} + z{t} × n{t}",
    "n": "tanh(W_n x{t} + U_n (r{t} × h{before}) + b_n)",
    "rnn": "tanh(W x{t} + U h{before} + b)",
    "g": "tanh(W_g x{t} + U_g h{before} + b_g)",
    **{gate: f"σ(W_{gate} x{{t}} + U_{gate} h{{before}} + b_{gate})" for gate in SIGMOID_GATES},
}


class Place(NamedTuple):
    step: int  # of training
    layer: int
    way: int  # 0 forwards, 1 backwards
    t: int  # from 0

    @property
    def before(self) -> Place:
        return self._replace(t=self.t + (1 if self.way else -1))


def rule_of(kind: str, name: str, t: str, before: str) -> str:
    return RULES[kind if name == "h" else name].format(t=t, before=before)


class CellFacts(Explained):
    stack: Stack

    @abstractmethod
    def reading(self, step: int) -> Reading:
        """The one sequence on show, as the network read it after a step."""

    @abstractmethod
    def from_input(self, at: Place, gate: str, unit: int) -> Expression:
        """W x."""

    @abstractmethod
    def from_state(self, at: Place, gate: str, unit: int) -> Expression:
        """U h, or U (r × h)."""

    def weight_key(self, at: Place, letter: str, gate: str) -> str:
        return f"{self.stack.cells(at.layer)[at.way].prefix}{letter}_{gate}"

    def values(self, at: Place, name: str) -> Array:
        states = self.reading(at.step).layers[at.layer][at.way].states
        return states[at.t][name].data[0] if 0 <= at.t < len(states) else np.zeros(self.stack.width)

    def cell_name(self, layer: int, way: int) -> str:
        """Empty where there is only one."""
        several = self.stack.layers * self.stack.directions > 1
        return f"L{layer + 1}{'→←'[way]} " * several

    def index(self, unit: int) -> str:
        return f"[{unit + 1}]" * (self.stack.width > 1)

    def symbol(self, at: Place, name: str, unit: int) -> str:
        return f"{self.cell_name(at.layer, at.way)}{name}{subscript(at.t + 1)}{self.index(unit)}"

    def unit(self, at: Place, name: str, unit: int) -> Term:
        return Term(float(self.values(at, name)[unit]), self.symbol(at, name, unit), ("unit", *at, name, unit))

    def bias(self, at: Place, gate: str, unit: int) -> Term:
        return self.term("weight", at.step, self.weight_key(at, "b", gate), unit)

    def expression(self, at: Place, name: str, unit: int) -> Expression:
        def now(name: str) -> Term:
            return self.unit(at, name, unit)

        if name in GATES[self.stack.kind]:
            parts = self.from_input(at, name, unit), self.from_state(at, name, unit), self.bias(at, name, unit)
            return squashed(name, apply("+", *parts))
        if name == "c":
            return now("f") * self.unit(at.before, "c", unit) + now("i") * now("g")
        if self.stack.kind == "lstm":
            return now("o") * apply("tanh", now("c"))
        return (Term(1) - now("z")) * self.unit(at.before, "h", unit) + now("z") * now("n")

    def why_unit(self, ref: Ref, step: int, layer: int, way: int, t: int, name: str, unit: int) -> Fact:
        at = Place(step, layer, way, t)
        fact = Fact(ref, self.symbol(at, name, unit), float(self.values(at, name)[unit]))
        if not 0 <= t < len(self.reading(step).layers[0][0].states):
            return fact._replace(note=say("why.start"))
        rule = rule_of(self.stack.kind, name, subscript(t + 1), subscript(at.before.t + 1))
        return fact._replace(expression=self.expression(at, name, unit), rule=rule)


def squashed(gate: str, total: Expression) -> Expression:
    return apply("σ" if gate in SIGMOID_GATES else "tanh", total)


def total(parts: list[Expression]) -> Expression:
    return apply("+", *parts) if len(parts) > 1 else parts[0]


def heading_of(stack: Stack) -> str:
    return "Bi" * (stack.directions - 1) + stack.kind.upper() + f" × {stack.layers}" * (stack.layers > 1)
