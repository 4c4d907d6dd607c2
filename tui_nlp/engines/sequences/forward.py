"""The forward and backward algorithms: Viterbi's recurrence with a sum over paths in place of the best one.

Scores are logarithms, as in `viterbi`, so probabilities add with `logaddexp` and never underflow.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_nlp.engines.sequences.viterbi import Scores, by_column, checked

log_sum = np.logaddexp.reduce


class Sums(NamedTuple):
    alpha: Scores  # (time, states): all paths from the start into this cell, with its emission
    beta: Scores  # (time, states): all paths from this cell to the end, without its emission
    total: float  # all paths: the log-likelihood of the observations


def forward(start: Scores, transition: Scores, emission: Scores) -> Scores:
    alpha = np.empty(emission.shape)  # (time, states)
    moves = by_column(transition, len(emission))
    alpha[0] = start + emission[0]
    for t in range(1, len(emission)):
        candidates = alpha[t - 1][:, None] + moves[t - 1]  # (from, to)
        alpha[t] = log_sum(candidates, axis=0) + emission[t]
    return alpha


def backward(transition: Scores, emission: Scores, end: Scores) -> Scores:
    beta = np.empty(emission.shape)  # (time, states)
    moves = by_column(transition, len(emission))
    beta[-1] = end
    for t in range(len(emission) - 2, -1, -1):
        candidates = moves[t] + (emission[t + 1] + beta[t + 1])  # (from, to)
        beta[t] = log_sum(candidates, axis=1)
    return beta


def forward_backward(
    start: ArrayLike, transition: ArrayLike, emission: ArrayLike, end: ArrayLike | None = None
) -> Sums:
    """One sentence, with the arguments of `viterbi`."""
    start, transition, emission, end = checked(start, transition, emission, end)
    if not len(emission):
        raise ValueError("there are no observations")
    alpha = forward(start, transition, emission)
    total = float(log_sum(alpha[-1] + end))
    return Sums(alpha, backward(transition, emission, end), total)


def posteriors(sums: Sums) -> Scores:
    """(time, states): the probability of each state given all the observations; zeros if no path explains them."""
    if sums.total == -np.inf:
        return np.zeros(sums.alpha.shape)
    gamma = np.exp(sums.alpha + sums.beta - sums.total)
    return gamma


def move_posteriors(sums: Sums, transition: Scores, emission: Scores, source: int) -> Scores:
    """(time - 1, to): the probability of moving from `source` into each state, given all the observations."""
    onward = by_column(transition, len(emission))[:-1, source] + emission[1:] + sums.beta[1:]
    xi = np.exp(sums.alpha[:-1, source, None] + onward - sums.total)
    return xi
