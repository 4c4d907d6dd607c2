"""The loss of skip-gram with negative sampling, its gradients, and one step of descent.

Every word has a centre vector v and a context vector u. A pair seen in the text should score high, and a pair made
with a random word low:  L = −ln σ(u·v) − Σ ln σ(−u'·v).  All gradients are taken before any vector moves.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]


class Gradients(NamedTuple):
    scores: Floats  # (groups, m, n)
    sigmoids: Floats  # (groups, m, n)
    errors: Floats  # (groups, m, n), the derivative of the loss by each score
    loss: float
    centres: Floats  # (groups, m, d)
    contexts: Floats  # (groups, n, d)


def gradients(centres: Floats, contexts: Floats, positive: Floats, weight: Floats, scale: float = 1) -> Gradients:
    """Score m centre vectors against n context vectors, in each of several groups.

    Each of the m × n pairs counts `weight` times: `positive` times as a real pair, and the rest as a negative one.
    The gradients come multiplied by `scale`: with minus the learning rate, they are the changes to make.
    """
    scores = centres @ contexts.mT  # (groups, m, n)
    odds = np.exp(scores.clip(-80, 80))  # σ is 0 or 1 long before exp overflows
    total = 1 + odds
    sigmoids = odds / total
    loss = np.vdot(weight, np.maximum(np.log(total), scores)) - np.vdot(positive, scores)  # −ln σ(−s) = ln(1 + eˢ)
    errors = scale * (weight * sigmoids - positive)  # σ − 1 for a real pair, σ for a negative
    grad_centres = errors @ contexts  # (groups, m, d)
    grad_contexts = errors.mT @ centres  # (groups, n, d)
    return Gradients(scores, sigmoids, errors, float(loss), grad_centres, grad_contexts)


@lru_cache(maxsize=1)
def _cell_numbers(shape: tuple[int, int]) -> Ints:
    return np.arange(shape[0] * shape[1]).reshape(shape)


def add_rows(table: Floats, rows: Ints, before: Floats, change: Floats) -> None:
    """`table[rows] += change`, but a row listed twice gets both changes. It overwrites `before`, the old rows."""
    before += change
    table[rows] = before  # of a repeated row, only the last stays
    order, last = np.arange(len(rows)), np.empty(len(table), np.intp)
    last[rows] = order
    lost = (last[rows] != order).nonzero()[0]
    kind = np.complex64 if table.dtype == np.float32 and table.shape[1] % 2 == 0 else table.dtype  # two numbers an add
    target, rest = table.view(kind), change.take(lost, axis=0).view(kind)
    cells = _cell_numbers(target.shape).take(rows[lost], axis=0)
    np.add.at(target.reshape(-1), cells.ravel(), rest.ravel())  # five times faster flat than by rows


class Update(NamedTuple):
    """One pair's update in full. Its n draws are the real context word and then the negatives."""

    centre: Floats  # (d,)
    contexts: Floats  # (words, d)
    draws: Ints  # (n,), rows of `contexts`
    weights: Floats  # (n,), how much each draw counts
    rate: float
    scores: Floats  # (n,)
    sigmoids: Floats  # (n,)
    errors: Floats  # (n,)
    loss: float
    grad_centre: Floats  # (d,)
    grad_context: Floats  # (words, d)
    centre_after: Floats
    context_after: Floats


def score_pair(centre: Floats, drawn: Floats, weights: Floats) -> Gradients:
    """The gradients of one centre word against its real context word, `drawn[0]`, and its negatives."""
    positive = weights * (np.arange(len(weights)) == 0)
    return gradients(centre[None, None], drawn[None], positive[None, None], weights[None, None])


def window_probability(centre: Floats, contexts: Floats) -> tuple[Gradients, float]:
    """Skip-gram as a classifier: how likely all these words are to be real context, taking each as independent."""
    found = score_pair(centre, contexts, np.ones(len(contexts)))
    probability = float(found.sigmoids.prod())
    return found, probability


def update_pair(
    centre: ArrayLike, contexts: ArrayLike, draws: Sequence[int], rate: float, weights: ArrayLike | None = None
) -> Update:
    """One step of descent on one pair. `draws` lists the row of the real context word, then those of the negatives."""
    centre, contexts, rows = np.array(centre, float), np.array(contexts, float), np.array(draws, int)
    weights = np.ones(len(rows)) if weights is None else np.array(weights, float)
    if centre.ndim != 1 or contexts.shape[1:] != centre.shape or weights.shape != rows.shape:
        raise ValueError("give one centre vector, context vectors of its length, and a weight for each draw")
    if not len(rows) or rows.min() < 0 or rows.max() >= len(contexts):
        raise ValueError("draws must be rows of the context vectors, the real context word first")
    found = score_pair(centre, contexts[rows], weights)
    grad_centre = found.centres[0, 0]
    grad_context = np.zeros_like(contexts)
    np.add.at(grad_context, rows, found.contexts[0])  # a word drawn twice is updated twice
    centre_after = centre - rate * grad_centre
    context_after = contexts - rate * grad_context
    tables = found.scores[0, 0], found.sigmoids[0, 0], found.errors[0, 0], found.loss
    return Update(
        centre, contexts, rows, weights, rate, *tables, grad_centre, grad_context, centre_after, context_after
    )


def nudged_loss(update: Update, vector: int, dimension: int, nudge: float) -> float:
    """The loss with one number moved a little. Vector 0 is the centre vector, and the context vectors follow."""
    vectors = np.vstack([update.centre, update.contexts])
    vectors[vector, dimension] += nudge
    loss = score_pair(vectors[0], vectors[1:][update.draws], update.weights).loss
    return loss
