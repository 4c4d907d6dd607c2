"""A recurrent language model. It has the n-gram model's vocabulary and its `next_word`, so the two can be swapped."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural import training
from tui_nlp.engines.neural.functions import softmax
from tui_nlp.engines.neural.recurrent import Stack, State
from tui_nlp.engines.neural.recurrent_networks import Example, Shape, Tagger
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.training import Schedule, Weights, finish
from tui_nlp.engines.words.ngram_counts import END, START, Vocabulary

SMALL = Stack("lstm", 32)


def shifted(numbers: Sequence[int]) -> Example:
    """Each word is the target of the one before."""
    return Example([START, *numbers], [*numbers, END])


class Model(NamedTuple):
    vocabulary: Vocabulary
    network: Tagger
    weights: Weights

    def advance(self, tokens: Array, states: Sequence[State | None]) -> tuple[Array, list[State]]:
        """Read (batch, time) on from each layer's state. Gives the scores of the next word, and the new states."""
        x, after = self.weights["E"][tokens], []
        for layer, state in enumerate(states):
            unrolled = finish(self.network.shape.stack.cells(layer)[0].run(self.weights, x, state=state))
            x = unrolled.outputs
            after.append(unrolled.last)
        scores = self.network.output(self.weights, x[:, -1]).data.astype(float)
        scores[:, START] = -math.inf  # it is read, but never predicted
        return scores, after

    def read(self, history: Sequence[str], copies: int = 1) -> tuple[Array, list[State]]:
        if isinstance(history, str):
            raise ValueError("give the history as a list of words, not as a string")
        tokens = np.tile([START, *self.vocabulary.number(history)], (copies, 1))
        return self.advance(tokens, [None] * self.network.shape.stack.layers)

    def next_word(self, history: Sequence[str] = ()) -> Array:
        """The probability of each of `vocabulary.words` after the words of a sentence so far."""
        probabilities = softmax(self.read(history)[0][0]).data
        return probabilities

    def generate(
        self, history: Sequence[str], random: np.random.Generator, count: int = 1, most: int = 20
    ) -> list[list[str]]:
        """Draw a word, read it back in, and so on to the end of the sentence; `count` times."""
        (scores, states), drawn = self.read(history, count), np.empty((count, 0), np.intp)
        while drawn.shape[1] < most and not (drawn == END).any(1).all():
            below = softmax(scores).data.cumsum(1)[:, :-1] <= random.random((count, 1))
            drawn = np.column_stack([drawn, below.sum(1)])
            scores, states = self.advance(drawn[:, -1:], states)
        return [[self.vocabulary.words[word] for word in takewhile(END.__ne__, row)] for row in drawn.tolist()]


def train(
    sentences: Iterable[Sequence[str]],
    schedule: Schedule,
    stack: Stack = SMALL,
    vocabulary: Iterable[str] | None = None,
) -> Model:
    """Words outside `vocabulary` become <UNK>."""
    sentences = list(sentences)
    if stack.directions != 1 or any(isinstance(sentence, str) for sentence in sentences):
        raise ValueError("a language model reads lists of words, and only forwards")
    known = Vocabulary(chain.from_iterable(sentences) if vocabulary is None else vocabulary)
    examples = [shifted(known.number(sentence).tolist()) for sentence in sentences]
    network = Tagger(Shape(stack._replace(prefix=""), len(known.words), len(known.words), stack.width), examples)
    return Model(known, network, training.train(network, schedule)[0])
