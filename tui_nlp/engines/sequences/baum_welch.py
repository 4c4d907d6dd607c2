"""Baum-Welch: learning a hidden Markov model from one sequence with no labels, by expectation-maximisation.

Left out: several sequences, priors and random restarts.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_nlp.engines.sequences.counting import add_k
from tui_nlp.engines.sequences.forward import forward_backward, move_posteriors, posteriors
from tui_nlp.engines.sequences.viterbi import Indices, Scores, log


class Tables(NamedTuple):
    """Probabilities, or the expected counts that they are made from."""

    start: Scores  # (states,)
    transition: Scores  # (from, to)
    emission: Scores  # (states, symbols)


class Round(NamedTuple):
    model: Tables
    log_likelihood: float
    expected: Tables


class Shares(NamedTuple):
    """What all the paths come to, each weighted by its probability given the observations."""

    gamma: Scores  # (time, states): the probability of each cell
    moves: Scores  # (from, to): how often each move is expected, Σ ξ
    total: float  # the log-likelihood of the observations


def log_scores(model: Tables, observations: Indices, allowed: ArrayLike = True) -> tuple[Scores, Scores, Scores]:
    """The arguments of `viterbi` and `forward_backward`. `allowed` is (time, states), where some labels are known."""
    return log(model.start), log(model.transition), log(model.emission.T[observations] * np.asarray(allowed))


def scaled_shares(start: Scores, transition: Scores, emission: Scores) -> Shares | None:
    """Forward-backward on probabilities, which is quick: each column of α is scaled to sum to 1, and β alike.

    None where even that underflows, as when a state that is all but ruled out comes back much later.
    """
    alpha, scale = emission.copy(), np.empty(len(emission))
    with np.errstate(all="ignore"):
        inflow = start
        for t, column in enumerate(alpha):
            scale[t] = total = inflow.dot(column)
            column *= inflow / total
            inflow = column.dot(transition)
        onward = emission / scale[:, None]  # (time, states): it becomes β with its cell's own emission
        for after, column in pairwise(onward[::-1]):
            column *= transition.dot(after)
        gamma = alpha.copy()
        gamma[:-1] *= onward[1:] @ transition.T
        moves = transition * (alpha[:-1].T @ onward[1:])
        is_sound = len(emission) and np.allclose(gamma.sum(axis=1), 1) and np.isfinite(moves).all()
    return Shares(gamma, moves, float(np.log(scale).sum())) if is_sound else None


def logged_shares(start: Scores, transition: Scores, emission: Scores) -> Shares:
    """The same in logarithms, which never underflow."""
    start, transition, emission = log(start), log(transition), log(emission)
    sums = forward_backward(start, transition, emission)
    if sums.total == -np.inf:
        raise ValueError("no path explains the observations")
    moves = np.array([move_posteriors(sums, transition, emission, i).sum(axis=0) for i in range(len(start))])
    return Shares(posteriors(sums), moves, sums.total)


def expect(model: Tables, observations: Indices, allowed: ArrayLike = True) -> Round:
    """The E-step: count along every path at once, each weighted by its probability."""
    tables = model.start, model.transition, model.emission.T[observations] * np.asarray(allowed, np.float64)
    sums = scaled_shares(*tables) or logged_shares(*tables)
    emitted = np.zeros(model.emission.shape)  # (states, symbols)
    for row, weights in zip(emitted, sums.gamma.T, strict=True):
        np.add.at(row, observations, weights)
    return Round(model, sums.total, Tables(sums.gamma[0].copy(), sums.moves, emitted))


def maximise(expected: Tables) -> Tables:
    """The M-step: divide each row of counts by its total, just as if they were real counts."""
    model = Tables(add_k(expected.start), add_k(expected.transition), add_k(expected.emission))
    return model


def baum_welch(model: Tables, observations: ArrayLike, allowed: ArrayLike = True) -> Iterator[Round]:
    """Round after round, without end, beginning with `model` itself. The likelihood never falls."""
    observations = np.asarray(observations, np.intp)
    if ((observations < 0) | (observations >= model.emission.shape[1])).any():
        raise ValueError("an observation is not a column of the emission table")
    while True:
        latest = expect(model, observations, allowed)
        yield latest
        model = maximise(latest.expected)
