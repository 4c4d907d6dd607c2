"""A long-distance task: read a key, then noise, then name the key. The three cells learn it side by side.

They share the sequences and nothing else, and Adam scales each weight by itself, so none can help or hinder another.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_nlp.engines.neural.functions import cross_entropy
from tui_nlp.engines.neural.recurrent import CELLS, Stack
from tui_nlp.engines.neural.recurrent_networks import Classifier, Shape
from tui_nlp.engines.neural.tensor import Array, Tensor, backpropagate, constant
from tui_nlp.engines.neural.training import Job, Network, Weights

KEYS, NOISES, DIMENSIONS = 4, 6, 8
BATCH, HELD_OUT = 32, 100


@dataclass(frozen=True)
class Recall(Network):
    distance: int = 30  # symbols of noise
    width: int = 12
    keep: float = 3.0

    @cached_property
    def rivals(self) -> dict[str, Classifier]:
        stacks = {kind: Stack(kind, self.width, prefix=f"{kind}.") for kind in CELLS}
        return {kind: Classifier(Shape(stacks[kind], KEYS + NOISES, KEYS, DIMENSIONS, self.keep), ()) for kind in CELLS}

    @cached_property
    def held_out(self) -> Array:
        return self.sequences(np.random.default_rng(0), HELD_OUT)

    def sequences(self, random: np.random.Generator, count: int) -> Array:
        return np.column_stack([np.arange(count) % KEYS, KEYS + random.integers(NOISES, size=(count, self.distance))])

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        """The LSTM starts by writing as little as it forgets, as the GRU must; else the noise fills its context."""
        weights = {name: array for rival in self.rivals.values() for name, array in rival.parameters(random).items()}
        weights["lstm.forward1.b_i"] -= self.keep
        return weights

    def answer(self, kind: str, weights: Weights, x: Tensor) -> Job[Tensor]:
        reading = yield from self.rivals[kind].shape.stack.read(weights, x)
        return self.rivals[kind].output(weights, reading.layers[0][0].last["h"])

    def loss(self, weights: Weights, update: int, random: np.random.Generator) -> Job[Tensor]:
        tokens, total = self.sequences(random, BATCH), constant(0.0)
        for kind in CELLS:
            scores = yield from self.answer(kind, weights, weights[f"{kind}.E"][tokens])
            total = total + cross_entropy(scores, tokens[:, 0])
        return total / len(CELLS)

    def scores(self, weights: Weights) -> Job[dict[str, float]]:
        """By cell: its accuracy ("gru"), and the length of ∂loss/∂x so many steps from the end ("gru.7")."""
        found, keys = {}, self.held_out[:, 0]
        for kind in CELLS:
            x = Tensor(weights[f"{kind}.E"].data[self.held_out])
            scores = yield from self.answer(kind, weights, x)
            for _ in backpropagate(cross_entropy(scores, keys) * len(keys)):
                yield
            lengths = np.linalg.norm(x.grad.astype(float), axis=-1).mean(0)
            found[kind] = float((scores.data.argmax(-1) == keys).mean())
            found |= {f"{kind}.{back}": length for back, length in enumerate(lengths[::-1].tolist())}
        return found
