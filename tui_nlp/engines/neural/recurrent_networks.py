"""Embeddings E, a recurrent stack and an output layer V, c: a classifier, a tagger, and the tagger with a CRF on top.

Left out: pretrained embeddings, and features from the spelling of a word.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.functions import cross_entropy, softmax
from tui_nlp.engines.neural.recurrent import Reading, Stack
from tui_nlp.engines.neural.tensor import Array, Tensor, operation
from tui_nlp.engines.neural.training import Job, Network, Weights, batch_rows, random_weights, zeros
from tui_nlp.engines.sequences import crf
from tui_nlp.engines.sequences.viterbi import best_paths

TOKENS_A_BATCH = 384


class Example(NamedTuple):
    tokens: Sequence[int]
    targets: Sequence[int]  # one for each token, or one for the whole text


class Batch(NamedTuple):
    rows: Sequence[int]  # which examples
    tokens: Array  # (batch, time), padded with 0
    real: Array  # (batch, time)
    targets: Array  # end to end


class Shape(NamedTuple):
    stack: Stack
    words: int
    outcomes: int
    dimensions: int = 16
    keep: float = 1.0  # as in `Cell.initial_weights`


def batch_of(examples: Sequence[Example], rows: Sequence[int] = (0,)) -> Batch:
    lengths = np.array([len(examples[row].tokens) for row in rows])
    if not lengths.all():
        raise ValueError("every example needs at least one token")
    real = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.zeros(real.shape, np.intp)
    tokens[real] = [token for row in rows for token in examples[row].tokens]
    return Batch(rows, tokens, real, np.array([target for row in rows for target in examples[row].targets], np.intp))


def groups_of(examples: Sequence[Example]) -> Iterator[list[int]]:
    """Examples of like length go together, so that little is padding."""
    shuffled, rows = np.random.default_rng(0).permutation(len(examples)).tolist(), list[int]()
    for row in sorted(shuffled, key=lambda row: len(examples[row].tokens)):
        if rows and (len(rows) + 1) * len(examples[row].tokens) > TOKENS_A_BATCH:
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


class Marks(NamedTuple):
    loss: float  # for each target
    accuracy: float
    predicted: list[list[int]]  # by example


class Tagger(Network):
    """A softmax at every position. With each next word as the target, it is a language model."""

    def __init__(self, shape: Shape, examples: Sequence[Example], held_out: Sequence[Example] = ()) -> None:
        self.shape, self.examples, self.held_out, self.prefix = shape, examples, held_out, shape.stack.prefix

    @cached_property
    def groups(self) -> list[list[int]]:
        if not self.examples:
            raise ValueError("training needs at least one example")
        return list(groups_of(self.examples))

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        stack, words, outcomes, dimensions, keep = self.shape
        return stack.initial_weights(random, dimensions, keep) | {
            f"{self.prefix}E": random_weights(random, words, dimensions, scale=0.3),
            f"{self.prefix}V": random_weights(random, stack.directions * stack.width, outcomes),
            f"{self.prefix}c": zeros(outcomes),
        }

    def features(self, reading: Reading, real: Array) -> Tensor:
        """What the output layer reads: a row for each target."""
        return reading.outputs.reshape(real.size, -1)[np.flatnonzero(real)]

    def output(self, weights: Weights, features: Tensor) -> Tensor:
        scores = features @ weights[f"{self.prefix}V"] + weights[f"{self.prefix}c"]
        return scores

    def forward(self, weights: Weights, batch: Batch) -> Job[Tensor]:
        reading = yield from self.shape.stack.read(weights, weights[f"{self.prefix}E"][batch.tokens], batch.real)
        return self.output(weights, self.features(reading, batch.real))

    def error(self, weights: Weights, scores: Tensor, batch: Batch) -> Tensor:
        return cross_entropy(scores, batch.targets)

    def decide(self, weights: Weights, scores: Tensor, batch: Batch) -> Array:
        return scores.data.argmax(-1)

    def probabilities(self, weights: Weights, scores: Tensor, batch: Batch) -> Array:
        return softmax(scores).data

    def loss(self, weights: Weights, update: int, random: object = None) -> Job[Tensor]:
        batch = batch_of(self.examples, self.groups[batch_rows(len(self.groups), 1, update)[0]])
        scores = yield from self.forward(weights, batch)
        yield
        return self.error(weights, scores, batch)

    def mark(self, weights: Weights, examples: Sequence[Example]) -> Job[Marks]:
        loss, right, count, predicted = 0.0, 0, 0, [list[int]() for _ in examples]
        for rows in groups_of(examples):
            batch = batch_of(examples, rows)
            scores = yield from self.forward(weights, batch)
            yield
            chosen = self.decide(weights, scores, batch)
            loss += self.error(weights, scores, batch).item() * len(chosen)
            right, count, rest = (
                right + int((chosen == batch.targets).sum()),
                count + len(chosen),
                iter(chosen.tolist()),
            )
            for row in rows:
                predicted[row] = [next(rest) for _ in examples[row].targets]
        return Marks(loss / max(count, 1), right / max(count, 1), predicted)

    def scores(self, weights: Weights) -> Job[dict[str, float]]:
        marks = yield from self.mark(weights, self.held_out)
        return {"held_out": marks.loss, "accuracy": marks.accuracy}


class Classifier(Tagger):
    """One softmax, on the state in which each direction ended."""

    def features(self, reading: Reading, real: Array) -> Tensor:
        return reading.summary


class CrfTagger(Tagger):
    """The scores are the emissions of a linear-chain CRF, which also learns which tag may follow which."""

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        tags = self.shape.outcomes
        return super().parameters(random) | {"start": zeros(tags), "A": zeros(tags, tags)}

    def error(self, weights: Weights, scores: Tensor, batch: Batch) -> Tensor:
        """ln Z less the score of the right path. The gradient of ln Z is the marginals."""
        start, transition, lengths, tags = weights["start"], weights["A"], batch.real.sum(1), batch.targets
        found = crf.marginals(start.data, transition.data, scores.data, lengths)
        log_z = operation(
            found.log_z.sum(),
            (scores, lambda g: g * found.tags),
            (start, lambda g: g * found.start),
            (transition, lambda g: g * found.transition),
        )
        first = lengths.cumsum() - lengths
        later = np.delete(np.arange(len(tags)), first)
        right = scores[np.arange(len(tags)), tags].sum() + start[tags[first]].sum()
        loss = (log_z - right - transition[tags[later - 1], tags[later]].sum()) / len(tags)
        return loss

    def decide(self, weights: Weights, scores: Tensor, batch: Batch) -> Array:
        return best_paths(weights["start"].data, weights["A"].data, scores.data, batch.real.sum(1)).states

    def probabilities(self, weights: Weights, scores: Tensor, batch: Batch) -> Array:
        return crf.marginals(weights["start"].data, weights["A"].data, scores.data, batch.real.sum(1)).tags
