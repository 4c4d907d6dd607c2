"""The parser's network: embeddings side by side, one hidden layer, and a softmax over the legal actions.

The hidden layer is a ReLU where Chen and Manning (2014) cube, and the embeddings start at random.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.syntax.features import MARKS, WITH_WORD, Actions, Features, Vocabulary
from tui_nlp.engines.syntax.transitions import Ints, Mask

Floats: TypeAlias = NDArray[np.float32]

WORD_SIZE, MARK_SIZE, HIDDEN = 32, 12, 200
WORD_INPUTS = WITH_WORD * WORD_SIZE
INPUTS = WORD_INPUTS + MARKS * MARK_SIZE


class Weights(NamedTuple):
    words: Floats
    marks: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats


class Parser:
    def __init__(self, system: str, vocabulary: Vocabulary, weights: Weights | np.random.Generator) -> None:
        """Given a generator in place of weights, the parser is an untrained one."""
        self.system, self.vocabulary, self.actions = system, vocabulary, Actions(system, len(vocabulary.labels))
        (words, marks), actions = vocabulary.sizes, len(self.actions.kinds)
        shapes = [(words, WORD_SIZE), (marks, MARK_SIZE), (INPUTS, HIDDEN), (HIDDEN,), (HIDDEN, actions), (actions,)]
        if not isinstance(weights, Weights):
            spreads = zip(shapes, (0.05, 0.3, (2 / INPUTS) ** 0.5, 0, (1 / HIDDEN) ** 0.5, 0), strict=True)
            weights = Weights(*(weights.standard_normal(shape, np.float32) * spread for shape, spread in spreads))
        if [table.shape for table in weights] != shapes:
            raise ValueError("the weights do not fit the vocabulary")
        self.weights = weights


class Layers(NamedTuple):
    inputs: Floats  # (configurations, INPUTS)
    hidden: Floats  # (configurations, HIDDEN)
    scores: Floats  # (configurations, actions)


def forward(weights: Weights, features: Features, dropout: Floats | None = None) -> Layers:
    count = len(features.words)
    words, marks = weights.words.take(features.words, axis=0), weights.marks.take(features.marks, axis=0)
    inputs = np.hstack([words.reshape(count, -1), marks.reshape(count, -1)])
    hidden = np.maximum(inputs @ weights.hidden + weights.hidden_bias, 0)
    if dropout is not None:
        hidden *= dropout
    scores = hidden @ weights.output + weights.output_bias
    return Layers(inputs, hidden, scores)


def log_softmax(scores: Floats, legal: Mask) -> Floats:
    """Log probabilities, shared among the legal actions alone."""
    scores = np.where(legal, scores, np.float32(-np.inf))
    scores -= scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def gradients(
    weights: Weights, features: Features, legal: Mask, gold: Ints, dropout: Floats
) -> tuple[float, Weights, Ints]:
    """The mean loss, -ln P(oracle's action), and its gradients. Those of words are for the returned rows alone."""
    inputs, hidden, scores = forward(weights, features, dropout)
    log_probabilities, each = log_softmax(scores, legal), np.arange(len(gold))
    loss = -float(log_probabilities[each, gold].mean())
    d_scores = np.exp(log_probabilities)
    d_scores[each, gold] -= 1
    d_scores /= len(gold)
    d_scores[np.abs(d_scores) < 1e-12] = 0  # subnormal floats would slow every product below
    d_hidden = (d_scores @ weights.output.T) * dropout * (hidden > 0)
    d_inputs = d_hidden @ weights.hidden.T
    rows, uses = np.unique(features.words, return_inverse=True)
    d_words = _sum_by_row(uses, d_inputs[:, :WORD_INPUTS], len(rows), WORD_SIZE)
    d_marks = _sum_by_row(features.marks, d_inputs[:, WORD_INPUTS:], len(weights.marks), MARK_SIZE)
    layers = inputs.T @ d_hidden, d_hidden.sum(axis=0), hidden.T @ d_scores, d_scores.sum(axis=0)
    return loss, Weights(d_words, d_marks, *layers), rows


def _sum_by_row(rows: Ints, values: Floats, count: int, size: int) -> Floats:
    """Add up the gradients of an embedding that was read many times. Pairs of floats go as one complex number."""
    total = np.zeros(count * size // 2, np.complex64)
    cells = np.arange(len(total)).reshape(count, -1).take(rows, axis=0)
    np.add.at(total, cells.ravel(), values.ravel().view(np.complex64))
    return total.view(np.float32).reshape(count, size)
