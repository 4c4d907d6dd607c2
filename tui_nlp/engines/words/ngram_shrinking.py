"""Three ways to make a model smaller: drop rare n-grams, drop the keys, or keep only whether an n-gram was seen."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words.ngram_counts import START, Bools, Ints, Level
from tui_nlp.engines.words.ngram_model import Model
from tui_nlp.engines.words.ngram_smoothing import ratio

KEY_BYTES, COUNT_BYTES = 8, 4


def prune(model: Model, levels: Sequence[Level], least: int) -> Model:
    """Drop n-grams seen fewer than `least` times, words aside, and hand their probability to the backoff weights."""
    words = len(levels[0].keys)
    keys, probability, backoff = [model.keys[0]], [model.probability[0]], []
    survives = np.ones(words, bool)
    for length, level in enumerate(levels[1:], 1):
        keep = level.counts >= least
        freed = 1 - level.per_context(model.probability[length] * keep)
        unseen = 1 - level.per_context(model.probability[length - 1][level.suffix] * keep)
        backoff.append(ratio(np.maximum(freed, 0), unseen, otherwise=1.0)[survives])
        keys.append((survives.cumsum() - 1)[level.context[keep]] * words + level.keys[keep] % words)
        probability.append(model.probability[length][keep])
        survives = keep
    return Model(model.vocabulary, keys, probability, backoff)


def scramble(values: Ints) -> Ints:
    """SplitMix64's mixing: numbers that are close become unrelated."""
    x = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return ((x ^ x >> np.uint64(31)) >> np.uint64(1)).astype(np.int64)


def level_hashes(levels: Sequence[Level]) -> Ints:
    """A hash of each of the longest n-grams, made from its words alone."""
    hashes: Ints = np.zeros(1, np.int64)
    for level in levels:
        hashes = scramble(hashes[level.context] + level.keys % len(levels[0].keys))
    return hashes


def window_hashes(stream: Ints, order: int) -> tuple[Ints, Ints]:
    """The position at which each whole n-gram of a text ends, and its hash."""
    at = np.arange(order - 1, len(stream))
    for back in range(max(order - 1, 1)):
        at = at[stream[at - back] != START]
    hashes: Ints = np.zeros(len(at), np.int64)
    for back in reversed(range(order)):
        hashes = scramble(hashes + stream[at - back])
    return at, hashes


def hashed_counts(hashes: Ints, counts: Ints, buckets: int) -> Ints:
    """A table with no keys: n-grams that fall in one bucket share one count."""
    table = np.bincount(hashes % buckets, counts, buckets).astype(np.int64)
    return table


class Bloom(NamedTuple):
    bits: Bools
    probes: int

    def places(self, hashes: Ints, probe: int) -> Ints:
        return scramble(hashes + probe) % len(self.bits)

    def holds(self, hashes: Ints) -> Bools:
        """True for all that was stored, and for a few others whose bits happen to be set."""
        found = np.all([self.bits[self.places(hashes, probe)] for probe in range(self.probes)], axis=0)
        return found


def bloom_filter(hashes: Ints, bits_each: float) -> Bloom:
    """Each n-gram sets a few bits. The number of probes is the one that gives the fewest false alarms."""
    bloom = Bloom(np.zeros(max(round(len(hashes) * bits_each), 1), bool), max(round(bits_each * math.log(2)), 1))
    for probe in range(bloom.probes):
        bloom.bits[bloom.places(hashes, probe)] = True
    return bloom
