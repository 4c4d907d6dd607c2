"""A corpus as arrays of word numbers, and the two distributions that skip-gram draws from it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats, Ints

NOISE_POWER = 0.75


class Corpus(NamedTuple):
    words: Sequence[str]  # the most frequent first; ties in order of appearance
    counts: Ints  # (words,)
    tokens: Ints  # (tokens,), positions in `words`
    sentences: Ints  # (tokens,), the sentence that each token is in; no window reaches across two

    def vocabulary_size(self, min_count: int) -> int:
        """How many words get a vector. They are the first so many."""
        return int((self.counts >= min_count).sum())


def number_words(sentences: Iterable[Sequence[str]]) -> Corpus:
    """The corpus of these sentences, each a list of words."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    tokens: list[int] = []
    lengths = []
    for sentence in sentences:
        if isinstance(sentence, str):
            raise ValueError("give each sentence as a list of words, not as a string")
        tokens += map(numbers.__getitem__, sentence)
        lengths.append(len(sentence))
    sentence_of = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    return by_frequency(list(numbers), np.array(tokens, np.int32), sentence_of)


def by_frequency(words: Sequence[str], tokens: Ints, sentences: Ints) -> Corpus:
    """Renumber the words from the most frequent down."""
    counts = np.zeros(len(words), np.int64)
    np.add.at(counts, tokens, 1)
    order = np.argsort(-counts, kind="stable")
    rank = np.argsort(order).astype(np.int32)
    return Corpus([words[word] for word in order.tolist()], counts[order], rank[tokens], sentences)


def noise_probability(counts: Ints) -> Floats:
    """How often each word is drawn as a negative. The power gives rare words more than their share."""
    flattened = counts**NOISE_POWER
    return flattened / flattened.sum()


def keep_probability(counts: Ints, threshold: float) -> Floats:
    """Subsampling: the chance that a token stays in an epoch. A threshold of 0 keeps them all."""
    if not threshold:
        return np.ones(len(counts))
    frequency = counts / counts.sum()
    keep = np.minimum(1, (np.sqrt(frequency / threshold) + 1) * threshold / frequency)
    return keep
