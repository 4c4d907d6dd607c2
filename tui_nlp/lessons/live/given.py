"""Runs over weights that were typed in, and what they share with runs that train."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tui_nlp.engines.neural.tensor import Array, Tensor, constant
from tui_nlp.errors import InputError
from tui_nlp.lessons.live import say
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.kinds import Number, Origin
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Ref

LARGEST = 1e6
WEIGHT = Number(-LARGEST, LARGEST)


class Explained(Run):
    """`explain(("kind", *rest))` calls `self.why_kind(ref, *rest)`, so a lesson adds facts by adding such methods."""

    forks_depend_on_history = False

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, f"why_{ref[0]}")(ref, *ref[1:])

    def term(self, *ref: str | int) -> Term:
        return self.explain(ref).term()


class GivenRun(Explained):
    """Named arrays, any number of which a `weight` fork can change."""

    change = "weight"

    def __init__(self, arrays: Mapping[str, Any], forks: Sequence[Fork]) -> None:
        self.arrays = {name: np.array(array, float) for name, array in arrays.items()}
        self._weight_terms: dict[Ref, Term] = {}
        self.changed = {fork.target for fork in forks}
        for name, array in self.arrays.items():
            if np.abs(array).max(initial=0) > LARGEST:
                raise InputError(say("error.large", name=name, limit=LARGEST))
        for fork in forks:
            if fork.change != self.change:
                raise InputError(say("error.fork", change=fork.change, changes=(self.change,)))
            check_weight(self.arrays, fork)
            set_weight(self.arrays, fork._replace(value=WEIGHT.read(fork.value, Origin(None))))

    @property
    def weights(self) -> dict[str, Tensor]:
        return {name: constant(array) for name, array in self.arrays.items()}

    def saved(self) -> bytes:
        raise InputError(say("error.nothing_learned"))

    def term(self, *ref: str | int) -> Term:
        """A weight stands in many formulas, so it is made once."""
        if ref[0] != "weight":
            return super().term(*ref)
        if ref not in self._weight_terms:
            self._weight_terms[ref] = super().term(*ref)
        return self._weight_terms[ref]

    def first_use(self, name: str, *place: int) -> int:
        """The step at which a change to this number shows."""
        return 0

    def name_of(self, name: str, *place: int) -> str:
        return weight_name(name, *place)

    def knobs(self, *terms: Term) -> list[Knob]:
        return [knob for term in terms if term.ref and (knob := self.explain(term.ref).knob)]

    def why_weight(self, ref: Ref, step: int, name: str, *place: int) -> Fact:
        """`step` is always 0: it makes these refs the same as those of a training."""
        value, label = float(self.arrays[name][place]), self.name_of(name, *place)
        knob = Knob(label, Fork(self.first_use(name, *place), self.change, (name, *place), value))
        return Fact(
            ref, label, value, note=say("why.changed" if (name, *place) in self.changed else "why.given"), knob=knob
        )


def weight_name(*target: str | int) -> str:
    """`("W", 0, 1)` as W[1, 2]: readers count from 1."""
    name, *place = target
    return f"{name}[{', '.join(str(int(at) + 1) for at in place)}]" if place else str(name)


def check_weight(arrays: Mapping[str, Array], fork: Fork) -> None:
    name, *place = fork.target or ("",)
    shape = arrays[str(name)].shape if name in arrays else (0,)
    if len(place) != len(shape) or not all(type(at) is int and 0 <= at < n for at, n in zip(place, shape, strict=True)):
        raise InputError(say("error.weight", target=tuple(fork.target), names=tuple(arrays)[:12]))


def set_weight(arrays: Mapping[str, Array], fork: Fork) -> None:
    arrays[str(fork.target[0])][tuple(map(int, fork.target[1:]))] = fork.value


def activated(activation: str, z: Expression) -> Expression:
    """An activation as a formula."""
    if activation == "relu":
        return apply("max", z, 0)
    return z if activation == "linear" else apply("σ" if activation == "sigmoid" else activation, z)
