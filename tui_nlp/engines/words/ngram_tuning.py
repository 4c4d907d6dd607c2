"""Choosing parameters on text that was not counted: interpolation weights by EM, and a held-out split."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words.ngram_counts import START, Bools, Floats, Ints, Level, gather, look_up
from tui_nlp.engines.words.ngram_smoothing import ratio

ROUNDS = 12
MOST_HELD_OUT = 30_000  # tokens that EM looks at


class Round(NamedTuple):
    weights: Floats  # (order + 1,), from the uniform distribution up
    credit: Floats  # how many of the held-out words each order explains, under these weights
    chances: Floats  # how many it could have: all of them, but for unseen contexts
    perplexity: float


def evidence(levels: Sequence[Level], stream: Ints) -> tuple[Ints, Floats]:
    """For each order and each word of a text, the count of its n-gram and of its context: two (order, words)."""
    nodes = look_up([level.keys for level in levels], stream)
    counts = np.array([gather(level.counts, found) for level, found in zip(levels, nodes, strict=True)])
    totals = np.full(counts.shape, float(levels[0].counts.sum()))
    at_start = stream == START  # the n-grams here would reach back past <s>
    for length in range(1, len(levels)):
        totals[length, 1:] = gather(levels[length].per_context(levels[length].counts), nodes[length - 1][:-1])
        counts[length, at_start], totals[length, at_start] = counts[length - 1, at_start], totals[length - 1, at_start]
        at_start[1:] |= at_start[:-1].copy()
    return counts[:, stream != START], totals[:, stream != START]


def learn_weights(levels: Sequence[Level], stream: Ints, size: int) -> list[Round]:
    """EM from equal weights. Each word of the corpus is held out in turn, by taking 1 from its counts."""
    sentence = (stream == START).cumsum() - 1
    sample = stream[sentence % (len(stream) // MOST_HELD_OUT + 1) == 0][: 2 * MOST_HELD_OUT]
    counts, totals = evidence(levels, sample)
    p = np.vstack([np.full(counts.shape[1], 1 / size), ratio(counts - 1, totals - 1)])  # (order + 1, words)
    usable = np.vstack([np.ones(counts.shape[1], bool), totals > 1])
    rounds = [expect(np.full(len(p), 1 / len(p)), p, usable)]
    for _ in range(ROUNDS):
        rounds.append(expect(maximise(rounds[-1]), p, usable))
    return rounds


def expect(weights: Floats, p: Floats, usable: Bools) -> Round:
    """Share the credit for each word among the orders, as they shared in its probability."""
    mixed, present = weights @ p, weights @ usable  # (words,)
    credit = weights * (p @ (1 / mixed))
    return Round(weights, credit, usable @ (1 / present), float(np.exp(-np.log(mixed / present).mean())))


def maximise(last: Round) -> Floats:
    rates = ratio(last.credit, last.chances)
    weights = rates / rates.sum()
    return weights


def hold_out(stream: Ints) -> tuple[Ints, Ints]:
    """Every tenth sentence is held out, or every third of fewer than 30. A single sentence gives up its end."""
    sentence = (stream == START).cumsum(dtype=np.int32)
    if sentence[-1] == 1:
        cut = max(len(stream) * 9 // 10, 2)
        return stream[:cut], np.concatenate([stream[:1], stream[min(cut, len(stream) - 1) :]])
    held = sentence % (10 if sentence[-1] >= 30 else min(sentence[-1], 3)) == 0
    return stream[~held], stream[held]
