"""Is A's lead over B more than luck? The paired bootstrap and approximate randomisation.

Each test item has a row of statistics for each system, and a score is a function of their sum. So a resample is
scored by one product, with no text in sight. Left out: correcting for many comparisons, and luck in training.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

METHODS = ("bootstrap", "randomisation")
TIE = 1e-9  # differences closer than this, relative to the scores, are equal
BLOCK_DRAWS, MOST_IN_BLOCK = 200_000, 500


def mean_score(sums: np.ndarray) -> np.ndarray:
    """Accuracy and other averages, from [..., 2]: the points, and the number of things scored."""
    return np.asarray(sums[..., 0] / sums[..., 1])


class Paired(NamedTuple):
    a: np.ndarray  # [item, statistic]
    b: np.ndarray
    score: Callable[[np.ndarray], np.ndarray] = mean_score  # from [..., statistic] to [...]


class Outcome(NamedTuple):
    scores: np.ndarray  # of A and B on the real test set
    resampled: np.ndarray  # [resample, system]
    differences: np.ndarray  # [resample]
    extreme: np.ndarray  # [resample]: whether luck alone did as well as A
    p_value: float


def item_scores(a: np.ndarray | list[float], b: np.ndarray | list[float]) -> Paired:
    """From one number for each item, such as 1 for right and 0 for wrong."""
    ours, theirs = (np.column_stack([side, np.ones(len(side))]) for side in (a, b))
    return Paired(ours, theirs)


def paired_test(
    paired: Paired, method: str = "bootstrap", resamples: int = 10_000, seed: int = 0, two_sided: bool = True
) -> Outcome:
    """A one-sided test asks only whether A is better."""
    if paired.a.shape != paired.b.shape or paired.a.ndim != 2 or not len(paired.a):
        raise ValueError("both systems need a row of statistics for each of the same items")
    if method not in METHODS or resamples < 1:
        raise ValueError(f"the method must be one of {METHODS}, with at least one resample")
    items, size = len(paired.a), block_size(len(paired.a))
    scores = observed_scores(paired)
    blocks = (
        draw_block(method, items, seed, start // size)[: resamples - start] for start in range(0, resamples, size)
    )
    resampled = np.concatenate([paired.score(resample_sums(paired, method, draws)) for draws in blocks])
    differences = resampled[:, 0] - resampled[:, 1]
    extreme = is_extreme(differences, scores, method, two_sided)
    return Outcome(scores, resampled, differences, extreme, p_value(extreme))


def observed_scores(paired: Paired) -> np.ndarray:
    scores = paired.score(np.array([paired.a.sum(axis=0), paired.b.sum(axis=0)], float))
    return scores


def block_size(items: int) -> int:
    return min(BLOCK_DRAWS // items + 1, MOST_IN_BLOCK)


def draw_block(method: str, items: int, seed: int, block: int) -> np.ndarray:
    """[resample, item]: how often each item is drawn, or whether its two outputs swap. Each block has its own seed."""
    random, resamples = np.random.default_rng([seed, block]), block_size(items)
    if method == "randomisation":
        return random.integers(2, size=(resamples, items), dtype=bool)
    picks = random.integers(items, size=(resamples, items)) + items * np.arange(resamples)[:, None]
    times = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    return times


def resample_sums(paired: Paired, method: str, draws: np.ndarray) -> np.ndarray:
    """[resample, system, statistic]. Both systems meet the same draws: that is the pairing."""
    weights, a, b = draws.astype(float), paired.a, paired.b
    if method == "bootstrap":
        sums = np.stack([weights @ a, weights @ b], axis=1)
    else:
        moved = weights @ (b - a)
        sums = np.stack([a.sum(axis=0) + moved, b.sum(axis=0) - moved], axis=1)
    return sums


def is_extreme(differences: np.ndarray, scores: np.ndarray, method: str, two_sided: bool) -> np.ndarray:
    """Whether each resample strays from its centre by as much as the real difference strays from 0.

    Swapping is centred on 0. The bootstrap is centred on the real difference, since it draws from the real test set.
    """
    observed, tie = scores[0] - scores[1], TIE * np.abs(scores).max()
    luck = differences - observed if method == "bootstrap" else differences
    extreme = np.abs(luck) >= abs(observed) - tie if two_sided else luck >= observed - tie
    return np.asarray(extreme)


def p_value(extreme: np.ndarray) -> float:
    """The real test set counts as one more resample, so a finite number of them never gives 0."""
    p = (int(extreme.sum()) + 1) / (len(extreme) + 1)
    return p


def interval(differences: np.ndarray) -> np.ndarray:
    """The middle 95% of a bootstrap's differences: a confidence interval for the real one."""
    ordered, left_out = np.sort(differences), len(differences) // 40
    ends = ordered[[left_out, -1 - left_out]]
    return ends
