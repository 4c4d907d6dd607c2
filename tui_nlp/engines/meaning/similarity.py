"""What word vectors are good for: neighbours, analogies, agreement with people, and a map."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats, Ints

MAP_ROUNDS = 12


def lengths(vectors: Floats) -> Floats:
    """The length of each row, but never zero, so that a zero vector has a cosine of 0 with everything."""
    return np.maximum(np.sqrt(np.einsum("...d,...d->...", vectors, vectors)), 1e-30)


def unit(vectors: Floats) -> Floats:
    return vectors / lengths(vectors)[..., None]


def cosines(queries: Floats, vectors: Floats) -> Floats:
    """The cosine of every query with every word."""
    similarity = unit(queries) @ vectors.T / lengths(vectors)  # (queries, words)
    return similarity


def nearest(similarity: Floats, count: int, without: list[int]) -> list[int]:
    """The words with the highest cosines, best first, other than those of `without`."""
    most = min(count + len(without), len(similarity))
    best = np.sort(np.argpartition(-similarity, most - 1)[:most])
    ranked = best[np.argsort(-similarity[best], kind="stable")].tolist()
    return [word for word in ranked if word not in without][:count]


class Answers(NamedTuple):
    """The nearest word under three rules. Leaving out the three input words is the usual test, and flatters."""

    allowed: Ints  # (questions,), nearest to b − a + c
    excluded: Ints  # the same, but never a, b or c
    no_offset: Ints  # nearest to b alone, never a, b or c: a control that does no arithmetic


def offset_query(units: Floats, questions: Ints) -> Floats:
    """b − a + c for each question "a is to b as c is to what?", a row of three word numbers."""
    a, b, c = units[questions.T]
    return b - a + c


def answer_analogies(units: Floats, questions: Ints) -> Answers:
    """Answer each question from vectors of length 1."""
    rows = np.arange(len(questions))[:, None]
    scores = offset_query(units, questions) @ units.T  # (questions, words)
    allowed = scores.argmax(axis=1)
    controls = units[questions[:, 1]] @ units.T
    scores[rows, questions] = controls[rows, questions] = -np.inf
    return Answers(allowed, scores.argmax(axis=1), controls.argmax(axis=1))


def pair_questions(pairs: Ints) -> Ints:
    """Every analogy a, b, c → d between two of the pairs: man, king, woman → queen."""
    first, second = (~np.eye(len(pairs), dtype=bool)).nonzero()
    return np.stack([pairs[second, 0], pairs[first, 0], pairs[second, 1], pairs[first, 1]], axis=1)


def ranks(values: Floats) -> Floats:
    """From 1 for the lowest. Tied values share the mean of their ranks."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[group]


def spearman(first: Floats, second: Floats) -> float:
    """The correlation of two rankings; not a number if either ranks everything the same."""
    x, y = (ranks(values) - (len(values) + 1) / 2 for values in (first, second))
    spread = math.sqrt((x @ x) * (y @ y))
    return float(x @ y) / spread if spread else math.nan


def _orthonormal(axes: Floats) -> Floats:
    """The two perpendicular unit axes that are closest to these."""
    left, _, right = np.linalg.svd(axes, full_matrices=False)
    return left @ right


def principal_axes(centred: Floats) -> Floats:
    """The plane in which the rows spread most, as (d, 2), by power iteration.

    It starts from, and is finally turned towards, the same layout every time, the rows in order round a circle. So
    the map neither flips nor spins while the vectors move, as the axes of a fresh SVD would.
    """
    angles = np.linspace(0, 2 * np.pi, len(centred), endpoint=False)
    circle = centred.T @ np.stack([-np.cos(angles), np.sin(angles)], axis=1)  # (d, 2)
    axes = circle
    for _ in range(MAP_ROUNDS):
        axes = _orthonormal(centred.T @ (centred @ axes))
    return axes @ _orthonormal(axes.T @ circle)


def analogy_axes(centred: Floats, offset: Floats, heights: Floats) -> Floats:
    """As (d, 2): an analogy's offset, and the perpendicular direction that best gives the rows these heights."""
    across = unit(offset)
    rest = centred - np.outer(centred @ across, across)
    up = rest.T @ np.linalg.solve(rest @ rest.T + 0.2 * np.eye(len(rest)), heights)  # a ridge regression
    return np.stack([across, unit(up)], axis=1)
