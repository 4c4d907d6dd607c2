"""Smoothing: how much of each count an n-gram keeps, and where the rest goes.

Each method estimates one level from its counts and from `below`, the probability that each n-gram's last word has
after one word less of context. Below the unigrams lies the uniform distribution.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words.ngram_counts import Bools, Floats, Ints, Level

TRUSTED = 5  # Katz leaves counts above this as they are
USUAL_DISCOUNTS = (0.5, 1.0, 1.5)  # KenLM's, for a corpus too small to estimate them


class Estimate(NamedTuple):
    counts: Ints  # (n-grams,), as the method counts them
    totals: Floats  # (contexts,)
    weight: Floats  # (contexts,), the share of the level below in the probability of an unseen n-gram
    probability: Floats  # (n-grams,)
    discounts: Sequence[float] = ()  # for counts of 1, 2, …
    guessed: bool = False  # whether the counts were too few to give the discounts


def ratio(top: Floats | Ints | float, bottom: Floats, otherwise: float = 0.0) -> Floats:
    return np.divide(top, bottom, out=np.full(bottom.shape, otherwise), where=bottom > 0)


def added(counts: Ints, totals: Floats, k: float, size: int) -> Floats:
    """Pretend that each of the V outcomes was seen k more times. 0/0 is taken as 1/V, its limit."""
    probability = ratio(counts + k, totals + k * size, otherwise=1 / size)
    return probability


def add_k(level: Level, below: Floats, whole: Bools, k: float, size: int) -> Estimate:
    """Only `whole` n-grams, the longest there can be, are estimated. Shorter ones pass on 1/V."""
    totals = level.per_context(level.counts * whole)
    weight = ratio(k * size, totals + k * size, otherwise=1.0)
    probability = np.where(whole, added(level.counts, totals[level.context], k, size), below)
    return Estimate(level.counts, level.per_context(level.counts), weight, probability)


def interpolate(level: Level, below: Floats, whole: Bools, weights: Floats, length: int) -> Estimate:
    """A fixed mixture of every order. Where a context was never seen, the shorter ones share its weight."""
    totals = level.per_context(level.counts)
    lower, so_far = weights[:length].sum(), weights[: length + 1].sum()
    weight = np.where(level.per_context(whole) > 0, lower, lower / so_far if so_far else 0.0)
    weight[totals == 0] = 1
    share = weight[level.context]
    probability = (1 - share) * level.counts / totals[level.context] + share * below
    return Estimate(level.counts, totals, weight, probability)


def stupid_backoff(level: Level, whole: Bools, penalty: float) -> Estimate:
    """Relative frequencies, times a factor for each word of context that was dropped. They do not sum to 1."""
    totals = level.per_context(level.counts)
    probability = np.where(whole, 1.0, penalty) * level.counts / totals[level.context]
    return Estimate(level.counts, totals, np.ones(level.contexts), probability)


def counts_of_counts(counts: Ints) -> Ints:
    """N[r] is the number of n-grams that were seen r times."""
    frequency = np.bincount(np.minimum(counts, TRUSTED + 2), minlength=TRUSTED + 3)
    return frequency


def good_turing(counts: Ints) -> tuple[float, ...]:
    """The share of a count r that Katz keeps, for as many small counts as give a share between 0 and 1."""
    n = counts_of_counts(counts).tolist()
    for top in range(TRUSTED, 1, -1):
        if all(n[1 : top + 1]) and (tail := (top + 1) * n[top + 1] / n[1]) < 1:
            expected = [(r + 1) * n[r + 1] / n[r] for r in range(1, top + 1)]  # r*
            shares = tuple((star / r - tail) / (1 - tail) for r, star in enumerate(expected, 1))
            if all(0 < share <= 1 for share in shares):
                return shares
    return ()


def katz(level: Level, below: Floats, discount: float) -> Estimate:
    """A seen n-gram keeps its discounted count. Only unseen ones back off, and they share what was freed."""
    counts, shares = level.counts, good_turing(level.counts)
    kept = counts * np.array([0, *shares, 1]).take(counts, mode="clip") if shares else np.maximum(counts - discount, 0)
    unseen = 1 - level.per_context(below * (counts > 0))  # (contexts,), what the level below gives to unseen words
    has_unseen = unseen > 1e-9
    kept = np.where(has_unseen[level.context], kept, counts)
    totals = level.per_context(counts)
    totals += has_unseen & (totals > 0) & (level.per_context(kept) == totals)  # so that something is freed
    freed = 1 - ratio(level.per_context(kept), totals)
    weight = ratio(freed, unseen * has_unseen)
    probability = np.where(counts > 0, kept / totals[level.context], weight[level.context] * below)
    return Estimate(counts, totals, weight, probability, shares, guessed=not shares)


def continuation_counts(level: Level, above: Level) -> Ints:
    """How many different words came before each n-gram. Nothing comes before <s>, so there the count stays."""
    different = np.bincount(above.suffix, minlength=len(level.keys))
    return np.where(level.opens, level.counts, different)


def three_discounts(counts: Ints) -> tuple[float, ...]:
    """Chen and Goodman's estimates for counts of 1, 2, and 3 or more; none if they are not usable."""
    n = counts_of_counts(counts).tolist()
    if not all(n[1:4]):
        return ()
    y = n[1] / (n[1] + 2 * n[2])
    discounts = tuple(r - (r + 1) * y * n[r + 1] / n[r] for r in (1, 2, 3))
    return discounts if min(discounts) > 0 else ()


def kneser_ney(level: Level, below: Floats, counts: Ints, discounts: Sequence[float]) -> Estimate:
    """Take a discount from every count, and share it among all words as the level below does."""
    taken = np.array([0, *discounts]).take(counts, mode="clip")  # (n-grams,)
    totals = level.per_context(counts)
    weight = ratio(level.per_context(taken), totals, otherwise=1.0)
    probability = (counts - taken) / totals[level.context] + weight[level.context] * below
    return Estimate(counts, totals, weight, probability, discounts)
