"""Pairing the sentences of a text and its translation by their lengths alone, after Gale and Church (1993).

Left out: paragraphs, and any use of the words.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.tensor import Array

# How often so many source sentences go with so many target sentences. A tie goes to the earlier.
PRIORS = {(1, 1): 0.89, (2, 1): 0.089, (1, 2): 0.089, (2, 2): 0.011, (1, 0): 0.0099, (0, 1): 0.0099}
MOVES = tuple(PRIORS)
VARIANCE = 6.8  # of a translation's length, for each character of the source
LEAST_TAIL = 1e-300


class Bead(NamedTuple):
    """Sentences that translate each other."""

    source: range
    target: range


class Aligned(NamedTuple):
    table: Array  # (sources + 1, targets + 1): the least cost of aligning so many of each
    costs: Array  # (moves, sources + 1, targets + 1): of the bead that ends there
    beads: list[Bead]


def deviation(source: Array | float, target: Array | float, ratio: float) -> Array:
    """How many standard deviations apart two lengths are, once the target's is in characters of the source."""
    return (target / ratio - source) / np.sqrt(VARIANCE * (source + target / ratio) / 2)


def tail_probability(delta: Array) -> Array:
    """The chance that a normal variable is at least this far from 0."""
    far = (np.abs(delta) / math.sqrt(2)).ravel().tolist()
    return np.maximum(np.fromiter(map(math.erfc, far), float).reshape(np.shape(delta)), LEAST_TAIL)


def bead_costs(source: Sequence[int], target: Sequence[int], ratio: float) -> Array:
    """−ln P(kind of bead) − ln P(such a difference in length). Each pair of lengths is worked out once."""
    costs = np.full((len(MOVES), len(source) + 1, len(target) + 1), math.inf)
    ends = np.cumsum([0, *source]), np.cumsum([0, *target])
    for cost, move in zip(costs, MOVES, strict=True):
        spans = (end[count:] - end[: len(end) - count] for end, count in zip(ends, move, strict=True))
        (rows, row_of), (columns, column_of) = (np.unique(span, return_inverse=True) for span in spans)
        distinct = -np.log(PRIORS[move] * tail_probability(deviation(rows[:, None], columns, ratio)))
        cost[move[0] :, move[1] :] = distinct[row_of][:, column_of]
    return costs


def align(
    source: Sequence[int], target: Sequence[int], ratio: float = 1.0, forbidden: Collection[tuple[int, int]] = ()
) -> Aligned:
    """The cheapest beads for sentences of these lengths. No bead ends at a `forbidden` cell."""
    if min(source, default=0) < 1 or min(target, default=0) < 1 or not 0 < ratio < math.inf:
        raise ValueError("both texts need sentences of one character or more, and the ratio must be above 0")
    costs, (down, across) = bead_costs(source, target, ratio), np.array(MOVES).T[..., None]
    for i, j in forbidden:
        costs[:, i, j] = math.inf
    table, moves = np.full(costs.shape[1:], math.inf), np.zeros(costs.shape[1:], int)
    table[0, 0] = 0
    for total in range(1, len(source) + len(target) + 1):  # the cells of a diagonal do not depend on each other
        rows = np.arange(max(total - len(target), 0), min(total, len(source)) + 1)
        columns = total - rows
        candidates = table[rows - down, columns - across] + costs[:, rows, columns]  # (moves, cells)
        table[rows, columns], moves[rows, columns] = candidates.min(axis=0), candidates.argmin(axis=0)
    if table[-1, -1] == math.inf:
        raise ValueError("every alignment passes through a forbidden cell")
    return Aligned(table, costs, backtrace(moves))


def backtrace(moves: Array) -> list[Bead]:
    beads, i, j = [], len(moves) - 1, moves.shape[1] - 1
    while i or j:
        down, across = MOVES[moves[i, j]]
        beads.append(Bead(range(i - down, i), range(j - across, j)))
        i, j = i - down, j - across
    return beads[::-1]
