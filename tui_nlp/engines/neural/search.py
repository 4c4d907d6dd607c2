"""Beam search, for anything that is built one choice at a time: a sentence, a translation or a parse.

Greedy search is a beam of one, and exhaustive search a beam without limit. Many searches advance in lockstep.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

TIE_DECIMALS = 10  # ln 0.2 + ln 0.3 and ln 0.6 + ln 0.1 are a tie, though their last digits differ


class Hypotheses(Protocol):
    """Partial answers, a row each. The rows of one search lie together."""

    def growing(self) -> Ints:
        """The rows that have not ended."""

    def next_scores(self) -> Floats:
        """ln P of each choice, for each growing row."""

    def extend(self, rows: Ints, choices: Ints) -> None:
        """Become copies of `rows`, each of which makes its choice unless it has ended."""


class Beam(NamedTuple):
    """The hypotheses after one more choice, best first. The tables are (searches, width)."""

    parents: Ints  # each one's place in the beam before
    choices: Ints
    scores: Floats  # ln P of all its choices; -inf for a place that is empty


def beam_search(
    hypotheses: Hypotheses,
    scores: Floats,
    width: int | None,
    narrowing: bool = False,
    force: Callable[[Mask], None] | None = None,
) -> Iterator[Beam]:
    """Extend every hypothesis in every way and keep the best `width`, until all have ended.

    One that has ended goes on competing or, with `narrowing`, holds its place for good.
    `force` may mark more candidates to be kept whatever their scores.
    """
    if width is not None and width < 1:
        raise ValueError("the beam holds at least one hypothesis")
    searches = np.arange(len(scores))[:, None]
    while len(growing := hypotheses.growing()):
        steps = hypotheses.next_scores()  # (growing rows, choices)
        extended = np.full((scores.size, steps.shape[1]), -np.inf, scores.dtype)
        extended[:, 0] = 0  # a hypothesis that has ended stays as it is
        extended[growing] = steps
        candidates = (scores.reshape(-1, 1) + extended).reshape(len(scores), -1)  # (searches, places × choices)
        best = prune(candidates, width, _certain(extended.shape, growing, force) if narrowing else None)
        places, scores = scores.shape[1], candidates[searches, best]
        parents, choices = np.divmod(np.where(scores > -np.inf, best, best[:, :1]), steps.shape[1])
        hypotheses.extend((searches * places + parents).ravel(), choices.ravel())
        yield Beam(parents, choices, scores)


def _certain(shape: tuple[int, ...], growing: Ints, force: Callable[[Mask], None] | None) -> Mask:
    certain = np.zeros(shape, bool)  # (rows, choices)
    certain[:, 0] = True
    certain[growing, 0] = False
    if force:
        force(certain)
    return certain


def prune(candidates: Floats, width: int | None, certain: Mask | None = None) -> Ints:
    """The places of the `certain` candidates and of the best others, best first."""
    count = min(width or max(int((candidates > -np.inf).sum(axis=1).max()), 1), candidates.shape[1])
    ranks = candidates.round(TIE_DECIMALS) if candidates.dtype == np.float64 else candidates
    if certain is None:
        return _in_order(ranks, _highest(ranks, count))
    favoured = np.where(certain.reshape(ranks.shape) & (ranks > -np.inf), np.inf, ranks)
    return _in_order(ranks, _highest(favoured, count))


def _highest(values: Floats, count: int) -> Ints:
    """Where the `count` highest of each row are, without sorting the row. A tie goes to the earlier."""
    if count == 1:
        return values.argmax(axis=1)[:, None]
    floor = np.partition(values, -count, axis=1)[:, [-count]]
    taken = values >= floor
    if len(crowded := np.flatnonzero(np.count_nonzero(taken, axis=1) > count)):
        tied, above = values[crowded] == floor[crowded], values[crowded] > floor[crowded]
        taken[crowded] = above | (tied & (tied.cumsum(axis=1) <= count - above.sum(axis=1, keepdims=True)))
    return np.flatnonzero(taken).reshape(-1, count) % values.shape[1]


def _in_order(values: Floats, found: Ints) -> Ints:
    if found.shape[1] == 1:
        return found
    return np.take_along_axis(found, np.argsort(-np.take_along_axis(values, found, 1), axis=1, stable=True), 1)


def per_token(score: Any, length: Any) -> Any:
    """Length normalisation. Every token lowers ln P, so without it the shortest answer tends to win."""
    normalised = score / length
    return normalised
