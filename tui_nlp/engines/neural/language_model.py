"""The feed-forward language model: look up the last few words, mix them in a hidden layer, and score every word.

It has the n-gram model's vocabulary and methods, so the two can be compared or swapped.
Left out: direct connections from the embeddings to the output, and any way round the full softmax.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural import training
from tui_nlp.engines.neural.functions import ACTIVATIONS, cross_entropy, logsumexp, softmax
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import Job, Network, Schedule, Weights, batch_rows, finish, random_weights, zeros
from tui_nlp.engines.words.ngram_counts import START, Vocabulary
from tui_nlp.engines.words.ngram_model import perplexity

FIRST_OUTCOME = START + 1  # <s> is read but never predicted, so word n has score n − 1
PRODUCTS_AT_ONCE = 10**7  # multiplications between two pauses while a text is scored


def look_up(embedding: Array, word: int) -> tuple[Array, Array]:
    """A word's one-hot vector, and its product with E. That is row `word` of E, so networks just read the row."""
    if not 0 <= word < len(embedding):
        raise ValueError(f"the word must be a row of the embedding, from 0 to {len(embedding) - 1}")
    one_hot = (np.arange(len(embedding)) == word).astype(float)
    product = one_hot @ embedding
    return one_hot, product


def forward(weights: Weights, contexts: Array, activation: str) -> tuple[Tensor, Tensor, Tensor]:
    """The joined embeddings, the hidden layer and the scores, for each row of word numbers."""
    e = weights["E"][contexts].reshape(len(contexts), -1)  # (rows, context × dimensions)
    h = ACTIVATIONS[activation](e @ weights["W"].transpose() + weights["b"])  # (rows, hidden)
    z = h @ weights["U"].transpose() + weights["c"]  # (rows, outcomes)
    return e, h, z


class Prediction(NamedTuple):
    e: Array
    h: Array
    z: Array
    p: Array
    loss: float
    errors: Array  # ∂loss/∂z, which is p − y


def predict(weights: Weights, context: Sequence[int], target: int, activation: str) -> Prediction:
    """One prediction in full, forwards and backwards."""
    e, h, z = forward({**weights, "c": Tensor(weights["c"].data)}, np.array([context]), activation)
    p = softmax(z.data).data
    loss = cross_entropy(z, np.array([target]))
    loss.backward()
    errors = z.grad[0]
    return Prediction(e.data[0], h.data[0], z.data[0], p[0], loss.data.item(), errors)


def denominator(z: Array, shift: float = 0.0) -> float:
    """Σ exp(z − shift), by which the softmax divides. It has a term for every word, which is what makes it slow."""
    total = float(np.exp(z - shift).sum())
    return total


def contexts_at(stream: Array, positions: Array, size: int) -> Array:
    """The `size` words before each position. Before its sentence's first word there is only <s>."""
    words = stream[np.maximum(positions[:, None] - np.arange(1, size + 1), 0)]  # the nearest first
    words[np.logical_or.accumulate(words == START, axis=1)] = START
    return words[:, ::-1]


class Model(NamedTuple):
    vocabulary: Vocabulary
    weights: Weights
    activation: str = "tanh"

    @property
    def context(self) -> int:
        return self.weights["W"].shape[1] // self.weights["E"].shape[1]

    def next_word(self, history: Sequence[str] = ()) -> Array:
        """The probability of each of `vocabulary.words` after the words of a sentence so far."""
        if isinstance(history, str):
            raise ValueError("give the history as a list of words, not as a string")
        stream = np.array([START, *self.vocabulary.number(history[-self.context :])])
        _, _, z = forward(self.weights, contexts_at(stream, np.array([len(stream)]), self.context), self.activation)
        return np.concatenate([[0.0], softmax(z.data[0].astype(float)).data])

    def scoring(self, stream: Array) -> Job[Array]:
        """Bits for each position of a stream but those of <s>."""
        positions, parts = np.flatnonzero(stream != START), [np.zeros(0)]
        rows = min(PRODUCTS_AT_ONCE // (self.weights["U"].data.size + self.weights["W"].data.size) + 1, 1024)
        for start in range(0, len(positions), rows):
            at = positions[start : start + rows]
            z = forward(self.weights, contexts_at(stream, at, self.context), self.activation)[2].data
            parts.append((logsumexp(z).data - z[np.arange(len(at)), stream[at] - FIRST_OUTCOME]) / math.log(2))
            yield
        return np.concatenate(parts)

    def surprisal(self, sentences: Iterable[Sequence[str]]) -> Array:
        """Bits for each word and each </s>, sentence after sentence."""
        return finish(self.scoring(self.vocabulary.stream(sentences)))

    def perplexity(self, sentences: Iterable[Sequence[str]]) -> float:
        return perplexity(self.surprisal(sentences))


class Shape(NamedTuple):
    context: int = 2
    dimensions: int = 32
    hidden: int = 64
    activation: str = "tanh"
    batch: int = 128


USUAL_SHAPE = Shape()


class FeedForward(Network):
    """The model with the stream that it learns from, and perhaps one that it is only tested on."""

    def __init__(self, vocabulary: Vocabulary, stream: Array, shape: Shape, held_out: Array | None = None) -> None:
        self.vocabulary, self.stream, self.shape, self.held_out = vocabulary, stream, shape, held_out
        self.positions = np.flatnonzero(stream != START)
        if not len(self.positions) or min(*shape[:3], shape.batch) < 1 or shape.activation not in ACTIVATIONS:
            raise ValueError(f"training needs some text, sizes of 1 or more, and one of {', '.join(ACTIVATIONS)}")
        self.batches = math.ceil(len(self.positions) / shape.batch)  # in an epoch

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        """The output bias starts as the log of each word's share of the text, so the network starts as a unigram."""
        words, (context, dimensions, hidden, _, _) = len(self.vocabulary.words), self.shape
        counts = np.bincount(self.stream, minlength=words)[FIRST_OUTCOME:] + 1
        return {
            "E": random_weights(random, words, dimensions, scale=0.1),
            "W": random_weights(random, hidden, context * dimensions, scale=(context * dimensions) ** -0.5),
            "b": zeros(hidden),
            "U": random_weights(random, words - FIRST_OUTCOME, hidden, scale=0.3 * hidden**-0.5),
            "c": np.log(counts / counts.mean(), dtype=np.float32),
        }

    def loss(self, weights: Weights, update: int, random: object = None) -> Tensor:
        at = self.positions[batch_rows(len(self.positions), self.shape.batch, update)]
        _, _, z = forward(weights, contexts_at(self.stream, at, self.shape.context), self.shape.activation)
        loss = cross_entropy(z, self.stream[at] - FIRST_OUTCOME)
        return loss

    def model(self, weights: Weights) -> Model:
        return Model(self.vocabulary, weights, self.shape.activation)

    def scores(self, weights: Weights) -> Job[dict[str, float]]:
        if self.held_out is None:
            return {}
        bits = yield from self.model(weights).scoring(self.held_out)
        return {"held_out": float(bits.mean()) * math.log(2)}


def train(
    sentences: Iterable[Sequence[str]],
    schedule: Schedule,
    shape: Shape = USUAL_SHAPE,
    vocabulary: Iterable[str] | None = None,
) -> Model:
    """Words outside `vocabulary` become <UNK>."""
    sentences = list(sentences)
    known = Vocabulary(chain.from_iterable(sentences) if vocabulary is None else vocabulary)
    network = FeedForward(known, known.stream(sentences), shape)
    return network.model(training.train(network, schedule)[0])
