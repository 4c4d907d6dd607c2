"""A small transformer language model. Trained on "text, separator, summary", it is also a summariser.

It has the n-gram model's vocabulary and its `next_word`, so the two can be swapped.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural import training
from tui_nlp.engines.neural.attention import causal_mask
from tui_nlp.engines.neural.functions import cross_entropy, softmax
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import Job, Network, Schedule, Weights, batch_rows, finish
from tui_nlp.engines.neural.transformer import Block, Config, Context, blocks, embed, logits
from tui_nlp.engines.neural.transformer_shapes import check, initial_weights
from tui_nlp.engines.words.ngram_counts import END, START, Vocabulary

SEPARATOR = "<sep>"
SMALL = Config(layers=2, width=32, heads=2, feed_forward=64)
MOST_TOKENS = 32  # read at once
TOKENS_A_BATCH = 256


def forward(weights: Weights, tokens: Array, config: Config) -> Job[list[Block]]:
    """Every block's tables. The mask lets one pass predict each token from only those before it."""
    done = []
    for each in blocks(weights, embed(weights, tokens, config), config, Context(causal_mask(tokens.shape[-1]))):
        done.append(each)
        yield
    return done


class Model(NamedTuple):
    vocabulary: Vocabulary
    weights: Weights
    config: Config

    def read(self, history: Sequence[str]) -> tuple[list[Block], Array]:
        """The blocks' tables for <s> and these words, or the last that fit; and the scores of the next word."""
        if isinstance(history, str):
            raise ValueError("give the history as a list of words, not as a string")
        tokens = np.array([START, *self.vocabulary.number(history)])[-self.config.positions :]
        done = finish(forward(self.weights, tokens, self.config))
        scores = logits(self.weights, done[-1].output[-1:], self.config).data[0].astype(float)
        scores[START] = -math.inf  # it is read, but never predicted
        return done, scores

    def next_word(self, history: Sequence[str] = ()) -> Array:
        """The probability of each of `vocabulary.words` after the words of a sentence so far."""
        probabilities = softmax(self.read(history)[1]).data
        return probabilities

    def complete(self, history: Sequence[str], most: int = MOST_TOKENS) -> list[str]:
        """The likeliest word, again and again, until the sentence ends."""
        words = list(history)
        while len(words) < len(history) + most and (best := int(self.read(words)[1].argmax())) != END:
            words.append(self.vocabulary.words[best])
        return words[len(history) :]


class Rows(NamedTuple):
    tokens: Array  # (rows, length + 1), padded with <s>
    scored: Array  # (rows, length): which predictions count


def rows_of(vocabulary: Vocabulary, sentences: Iterable[Sequence[str]], length: int) -> Rows:
    """A row for each sentence, or several for a long one. Where there is a separator, only what follows is scored."""
    tokens, scored = [], []
    for sentence in sentences:
        numbers = [START, *vocabulary.number(sentence), END]
        first = sentence.index(SEPARATOR) + 1 if SEPARATOR in sentence else 0
        for start in range(0, len(numbers) - 1, length):
            piece = numbers[start : start + length + 1]
            if first < start + len(piece) - 1:
                tokens.append(piece + [START] * (length + 1 - len(piece)))
                scored.append((first - start, len(piece) - 1))
    spans, places = np.array(scored).reshape(-1, 2), np.arange(length)
    return Rows(np.array(tokens, np.int32).reshape(-1, length + 1), (spans[:, :1] <= places) & (places < spans[:, 1:]))


class TransformerLm(Network):
    """The model with the sentences that it learns from, and perhaps some that it is only tested on."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        sentences: Sequence[Sequence[str]],
        config: Config = SMALL,
        held_out: Sequence[Sequence[str]] = (),
    ) -> None:
        if not sentences or any(isinstance(sentence, str) for sentence in sentences):
            raise ValueError("training needs sentences, each a list of words")
        length = config.positions or min(max(map(len, chain(sentences, held_out))) + 1, MOST_TOKENS)
        self.vocabulary, self.config = vocabulary, config._replace(vocabulary=len(vocabulary.words), positions=length)
        check(self.config)
        self.rows, self.held_out = rows_of(vocabulary, sentences, length), rows_of(vocabulary, held_out, length)
        self.batch = max(TOKENS_A_BATCH // length, 1)

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        return initial_weights(self.config, random)

    def predict(self, weights: Weights, rows: Rows, chosen: Array | slice) -> Job[tuple[Tensor, Array]]:
        """The scores of each prediction that counts, and the right words."""
        length = np.flatnonzero(rows.scored[chosen].any(0))[-1] + 1
        tokens, scored = rows.tokens[chosen, : length + 1], rows.scored[chosen, :length]
        done = yield from forward(weights, tokens[:, :-1], self.config)
        stream = done[-1].output.reshape(-1, self.config.width)[np.flatnonzero(scored)]
        return logits(weights, stream, self.config), tokens[:, 1:][scored]

    def loss(self, weights: Weights, update: int, random: object = None) -> Job[Tensor]:
        chosen = batch_rows(len(self.rows.tokens), self.batch, update)
        scores, targets = yield from self.predict(weights, self.rows, chosen)
        loss = cross_entropy(scores, targets)
        return loss

    def scores(self, weights: Weights) -> Job[dict[str, float]]:
        """The held-out loss, and how often the likeliest word is the right one."""
        loss, right, count = 0.0, 0, int(self.held_out.scored.sum())
        for start in range(0, len(self.held_out.tokens), self.batch):
            scores, targets = yield from self.predict(weights, self.held_out, slice(start, start + self.batch))
            loss += cross_entropy(scores, targets).data.item() * len(targets)
            right += int((scores.data.argmax(-1) == targets).sum())
        return {"held_out": loss / count, "accuracy": right / count} if count else {}

    def model(self, weights: Weights) -> Model:
        return Model(self.vocabulary, weights, self.config)


def train(
    sentences: Iterable[Sequence[str]],
    schedule: Schedule,
    config: Config = SMALL,
    vocabulary: Iterable[str] | None = None,
) -> Model:
    """Words outside `vocabulary` become <UNK>."""
    sentences = list(sentences)
    known = Vocabulary(chain.from_iterable(sentences) if vocabulary is None else vocabulary)
    network = TransformerLm(known, sentences, config)
    return network.model(training.train(network, schedule)[0])
