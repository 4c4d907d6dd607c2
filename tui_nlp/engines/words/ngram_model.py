"""A finished n-gram model: its next word, its surprise at a text, and sampling.

Every smoothing ends in the same two tables, those of an ARPA file: a probability for each n-gram that was seen, and
for each context a weight by which the next shorter context is multiplied when the n-gram was not.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words.ngram_counts import (
    START,
    Floats,
    Gram,
    Ints,
    Vocabulary,
    followers,
    gather,
    look_up,
    node_of,
)


class Model(NamedTuple):
    vocabulary: Vocabulary
    keys: Sequence[Ints]  # by level, from unigrams up
    probability: Sequence[Floats]  # by level, of each n-gram's last word given the others
    backoff: Sequence[Floats]  # by level but the last, of each n-gram as a context

    @property
    def order(self) -> int:
        return len(self.keys)

    def next_word(self, history: Sequence[str] = ()) -> Floats:
        """The probability of each of `vocabulary.words` after the words of a sentence so far."""
        if isinstance(history, str):
            raise ValueError("give the history as a list of words, not as a string")
        return distribution(self, (START, *self.vocabulary.number(history).tolist()))

    def surprisal(self, sentences: Iterable[Sequence[str]]) -> Floats:
        """Bits for each word and each </s>, sentence after sentence."""
        return surprisal(probabilities(self, self.vocabulary.stream(sentences)))

    def perplexity(self, sentences: Iterable[Sequence[str]]) -> float:
        return perplexity(self.surprisal(sentences))


def probabilities(model: Model, stream: Ints) -> Floats:
    """P(word | the words before it) at each position of a stream but those of <s>."""
    nodes = look_up(model.keys, stream)
    p = model.probability[0][stream]  # (tokens,)
    for level in range(1, model.order):
        p[1:] *= gather(model.backoff[level - 1], nodes[level - 1][:-1], missing=1)
        seen = np.flatnonzero(nodes[level] >= 0)
        p[seen] = model.probability[level][nodes[level][seen]]
    return p[stream != START]


def distribution(model: Model, context: Gram) -> Floats:
    """The same rule for one context and every word."""
    p = model.probability[0].copy()  # (words,)
    for level in range(1, min(model.order, len(context) + 1)):
        node = node_of(model.keys, context[-level:])
        if node >= 0:
            nodes, words = followers(model.keys, context[-level:])
            p *= model.backoff[level - 1][node]
            p[words] = model.probability[level][nodes]
    return p


def surprisal(p: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        bits = 0 - np.log2(p)
    return bits


def entropy(p: Floats) -> float:
    """The surprisal to expect from a distribution."""
    return cross_entropy(p, p)


def cross_entropy(p: Floats, m: Floats) -> float:
    """The surprisal to expect of a model `m` when the words come from `p`. It is least when m is p."""
    possible = p > 0
    bits = float(p[possible] @ surprisal(m[possible]))
    return bits


def sampled_surprisal(p: Floats, m: Floats, length: int, seed: int = 1) -> Floats:
    """The model's mean surprisal after each word of a sample from `p`. It tends to their cross-entropy."""
    random, edges = Random(seed), p.cumsum()
    words = edges.searchsorted([random.random() * edges[-1] for _ in range(length)], side="right")
    means = surprisal(m[words]).cumsum() / np.arange(1, length + 1)
    return means


def perplexity(bits: Floats) -> float:
    if not len(bits):
        raise ValueError("there are no words to score")
    mean_bits = bits.mean()
    with np.errstate(over="ignore"):
        choices = float(np.exp2(mean_bits))
    return choices


def likeliest(p: Floats, most: int) -> Ints:
    """The most probable words, best first; ties go to the earlier word."""
    head = np.sort(p[:1000])  # frequent words come first, so few others beat the best of these
    floor = head[-most] if most <= len(head) else 0
    words = np.concatenate([np.flatnonzero(p > floor), np.flatnonzero(p == floor)[: most * (floor > 0)]])
    return words[np.argsort(-p[words], kind="stable")][:most]


def draw(p: Floats, dart: float, leading: int = 0) -> int:
    """Lay the words along a line from 0 to 1, the `leading` likeliest first. Returns the word that is hit."""
    first = likeliest(p, leading) if leading else np.zeros(0, int)
    line = np.concatenate([first, np.delete(np.arange(len(p)), first)])
    edges = p[line].cumsum()
    hit = edges.searchsorted(dart * edges[-1], side="right")
    return int(line[hit])
