"""Baum-Welch: learning a hidden Markov model from one sequence with no labels, by expectation-maximisation.

Left out: several sequences, priors and random restarts.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_nlp.engines.sequences.counting import add_k
from tui_nlp.engines.sequences.forward import Sums, forward_backward, move_posteriors, posteriors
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


def log_scores(model: Tables, observations: Indices, allowed: ArrayLike = True) -> tuple[Scores, Scores, Scores]:
    """The arguments of `viterbi` and `forward_backward`. `allowed` is (time, states), where some labels are known."""
    return log(model.start), log(model.transition), log(model.emission.T[observations] * np.asarray(allowed))


def scaled_sums(start: Scores, transition: Scores, emission: Scores) -> Sums | None:
    """`forward_backward` on probabilities, which is quicker: each column of α is scaled to sum to 1, and β alike.

    None where even that underflows, as when a state that is all but ruled out comes back much later.
    """
    alpha, beta, scale = emission.copy(), np.ones(emission.shape), np.empty(len(emission))
    with np.errstate(all="ignore"):
        inflow = start
        for t, column in enumerate(alpha):
            scale[t] = total = inflow.dot(column)
            column *= inflow / total
            inflow = column.dot(transition)
        emitted = emission / scale[:, None]
        for t in range(len(emission) - 1, 0, -1):
            beta[t - 1] = transition.dot(emitted[t] * beta[t])
        if not len(emission) or not np.allclose((alpha * beta).sum(axis=1), 1):
            return None
        so_far = np.log(scale).cumsum()[:, None]
        return Sums(np.log(alpha) + so_far, np.log(beta) + so_far[-1] - so_far, float(so_far[-1, 0]))


def expect(model: Tables, observations: Indices, allowed: ArrayLike = True) -> Round:
    """The E-step: count along every path at once, each weighted by its probability."""
    start, transition, emission = log_scores(model, observations, allowed)
    sums = scaled_sums(*map(np.exp, (start, transition, emission))) or forward_backward(start, transition, emission)
    if sums.total == -np.inf:
        raise ValueError("no path explains the observations")
    gamma = posteriors(sums)  # (time, states)
    moves = np.array([move_posteriors(sums, transition, emission, i).sum(axis=0) for i in range(len(start))])
    emitted = np.array([np.bincount(observations, weights, model.emission.shape[1]) for weights in gamma.T], float)
    return Round(model, sums.total, Tables(gamma[0].copy(), moves, emitted))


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
