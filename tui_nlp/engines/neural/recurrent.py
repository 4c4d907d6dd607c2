"""Recurrent cells: the plain RNN, the LSTM and the GRU; one step, a whole sequence, and layers of them.

Each gate has its own W (from the input), U (from the hidden state) and b, named like "W_f". Vectors are rows, so the
textbook's U h is `h @ U`. The GRU is Cho's: it resets h before U reads it, and z is the share of what is new.
Left out: peepholes, and dropout between steps.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tui_nlp.engines.neural.functions import concatenate, sigmoid, stack, tanh, where
from tui_nlp.engines.neural.tensor import Array, Tensor, constant
from tui_nlp.engines.neural.training import Job, Weights, random_weights, zeros

State: TypeAlias = Mapping[str, Tensor]  # "h", the LSTM's "c", and every gate on the way; each (batch, width)

GATES = {"rnn": "h", "lstm": "figo", "gru": "rzn"}


def rnn(x: State, before: State, u: Weights) -> State:
    """`x[gate]` is W x + b, the input's share of each gate."""
    h = tanh(x["h"] + before["h"] @ u["h"])
    return {"h": h}


def lstm(x: State, before: State, u: Weights) -> State:
    f = sigmoid(x["f"] + before["h"] @ u["f"])  # forget: how much of the context stays
    i = sigmoid(x["i"] + before["h"] @ u["i"])  # input: how much of the candidate is added
    g = tanh(x["g"] + before["h"] @ u["g"])  # the candidate
    c = f * before["c"] + i * g
    o = sigmoid(x["o"] + before["h"] @ u["o"])  # output: what the hidden state needs now
    h = o * tanh(c)
    return {"f": f, "i": i, "g": g, "c": c, "o": o, "h": h}


def gru(x: State, before: State, u: Weights) -> State:
    r = sigmoid(x["r"] + before["h"] @ u["r"])  # reset: how much of the past the candidate reads
    z = sigmoid(x["z"] + before["h"] @ u["z"])  # update: how much is replaced
    n = tanh(x["n"] + (r * before["h"]) @ u["n"])  # the candidate
    h = (1 - z) * before["h"] + z * n
    return {"r": r, "z": z, "n": n, "h": h}


CELLS = {"rnn": rnn, "lstm": lstm, "gru": gru}


class Unrolled(NamedTuple):
    states: Sequence[State]  # after each position, in the order of the text
    last: State  # after the last position read

    @property
    def outputs(self) -> Tensor:
        """Every h: (batch, time, width)."""
        return stack([state["h"] for state in self.states], 1)


class Cell(NamedTuple):
    """A kind of cell, and the prefix of its weights' names."""

    kind: str = "lstm"
    prefix: str = ""

    def initial_weights(
        self, random: np.random.Generator, inputs: int, width: int, keep: float = 1.0
    ) -> dict[str, Array]:
        """`keep` is the bias with which a gated cell starts out holding its memory."""
        if self.kind not in CELLS or min(inputs, width) < 1:
            raise ValueError(f"a cell is one of {', '.join(CELLS)}, with at least one input and one unit")
        weights = {}
        for gate in GATES[self.kind]:
            weights[f"{self.prefix}W_{gate}"] = random_weights(random, inputs, width)
            weights[f"{self.prefix}U_{gate}"] = random_weights(random, width, width, scale=(3 * width) ** -0.5)
            weights[f"{self.prefix}b_{gate}"] = zeros(width) + {"f": keep, "z": -keep}.get(gate, 0)
        return weights

    def by_gate(self, weights: Weights, letter: str) -> dict[str, Tensor]:
        return {gate: weights[f"{self.prefix}{letter}_{gate}"] for gate in GATES[self.kind]}

    def start(self, weights: Weights, batch: int, h: Tensor | None = None) -> State:
        """The state before the first input: zeros, unless `h` is given."""
        bias = weights[f"{self.prefix}b_{GATES[self.kind][0]}"]
        empty = constant(np.zeros((batch, len(bias)), bias.dtype))
        return {"h": empty if h is None else h} | ({"c": empty} if self.kind == "lstm" else {})

    def project(self, weights: Weights, x: Tensor) -> State:
        """W x + b for each gate. It needs no state, so a whole sequence is done at once."""
        bias = self.by_gate(weights, "b")
        return {gate: x @ w + bias[gate] for gate, w in self.by_gate(weights, "W").items()}

    def step(self, weights: Weights, x: Tensor, before: State) -> State:
        """Read one input, (batch, inputs)."""
        return CELLS[self.kind](self.project(weights, x), before, self.by_gate(weights, "U"))

    def run(
        self,
        weights: Weights,
        x: Tensor,
        real: Array | None = None,
        state: State | None = None,
        backwards: bool = False,
    ) -> Job[Unrolled]:
        """Read (batch, time, inputs). Where `real` (batch, time) is false, the state passes through unchanged."""
        if len(x.shape) != 3 or not x.shape[1]:
            raise ValueError("give inputs shaped (batch, time, inputs), with at least one position")
        shares, u = self.project(weights, x.transpose(1, 0, 2)), self.by_gate(weights, "U")
        state, states, order = state or self.start(weights, len(x)), [], -1 if backwards else 1
        for t in range(x.shape[1])[::order]:
            after = CELLS[self.kind]({gate: share[t] for gate, share in shares.items()}, state, u)
            state = after if real is None or real[:, t].all() else _held(after, state, real[:, t, None])
            states.append(state)
            yield
        return Unrolled(states[::order], state)


def _held(after: State, before: State, real: Array) -> State:
    return {**after, **{name: where(real, after[name], before[name]) for name in "hc" if name in after}}


class Reading(NamedTuple):
    layers: Sequence[Sequence[Unrolled]]  # by layer, then direction
    outputs: Tensor  # of the top layer: (batch, time, directions × width)

    @property
    def summary(self) -> Tensor:
        """Where each direction of the top layer ended: (batch, directions × width)."""
        return concatenate([direction.last["h"] for direction in self.layers[-1]])


class Stack(NamedTuple):
    """Layers of cells, each reading the outputs of the one below, in one direction or both."""

    kind: str = "lstm"
    width: int = 32
    layers: int = 1
    directions: int = 1
    prefix: str = ""

    def cells(self, layer: int) -> list[Cell]:
        return [
            Cell(self.kind, f"{self.prefix}{way}{layer + 1}.") for way in ("forward", "backward")[: self.directions]
        ]

    def initial_weights(self, random: np.random.Generator, inputs: int, keep: float = 1.0) -> dict[str, Array]:
        if self.layers < 1 or self.directions not in (1, 2):
            raise ValueError("a stack has at least one layer, and one or two directions")
        weights: dict[str, Array] = {}
        for layer in range(self.layers):
            for cell in self.cells(layer):
                weights |= cell.initial_weights(
                    random, self.directions * self.width if layer else inputs, self.width, keep
                )
        return weights

    def read(self, weights: Weights, x: Tensor, real: Array | None = None) -> Job[Reading]:
        layers = []
        for layer in range(self.layers):
            both = []
            for way, cell in enumerate(self.cells(layer)):
                both.append((yield from cell.run(weights, x, real, backwards=way == 1)))
            x = concatenate([direction.outputs for direction in both])
            layers.append(both)
        return Reading(layers, x)
