"""Eisner's algorithm: the best projective tree with a single root, in cubic time."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Scores: TypeAlias = NDArray[np.float64]


class Chart(NamedTuple):
    """The best score of each span [first word, last word]."""

    right: Scores  # headed by its first word, which has all of its right dependents
    left: Scores  # headed by its last word, which has all of its left dependents
    right_arc: Scores  # under the arc first → last
    left_arc: Scores  # under the arc first ← last


def fill_chart(scores: Scores, top: int) -> Chart:
    """`scores[head, dependent]` is an arc's worth. The words before `top` lie buried in an arc-standard stack.

    A buried word either becomes a left dependent as it is, a leaf, or has a subtree that reaches the top.
    """
    right, left, right_arc, left_arc = np.full((4, *scores.shape), -np.inf)
    np.fill_diagonal(right, 0)
    np.fill_diagonal(left, 0)
    for width in range(1, len(scores)):
        i = np.arange(len(scores) - width)  # (spans,)
        j, first = i + width, i[:, None]
        last, k = first + width, first + np.arange(width)  # k: (spans, places to split)
        halves = right[first, k] + left[k + 1, last]
        right_arc[i, j] = halves.max(axis=1) + scores[i, j]
        leaf = halves[:, 0] + scores[j, i]
        halves[:top, 0] = -np.inf
        left_arc[i, j] = halves.max(axis=1) + scores[j, i]
        left[i, j] = np.maximum(leaf, (left[first, k] + left_arc[k, last]).max(axis=1))
        right[i, j] = np.where(j < top, -np.inf, (right_arc[first, k + 1] + right[k + 1, last]).max(axis=1))
    return Chart(right, left, right_arc, left_arc)


def best_tree(scores: Scores, root_scores: Scores, top: int = 0) -> list[int]:
    """Each word's head, as a position from 0, or -1 for the root. Scores are whole numbers or -inf."""
    heads = [-1] * len(scores)
    right, left, right_arc, left_arc = fill_chart(scores, top)
    root = int((left[0] + right[:, -1] + root_scores).argmax())
    agenda = [(left, 0, root), (right, root, len(scores) - 1)]
    while agenda:
        table, i, j = agenda.pop()
        if i == j:
            continue
        if table is right:
            k = i + 1 + int((right_arc[i, i + 1 : j + 1] + right[i + 1 : j + 1, j]).argmax())
            heads[k] = i
            agenda += [(right_arc, i, k), (right, k, j)]
        elif table is left and left[i, j] == scores[j, i] + left[i + 1, j]:  # a leaf
            heads[i] = j
            agenda.append((left, i + 1, j))
        elif table is left:
            k = i + int((left[i, i:j] + left_arc[i:j, j]).argmax())
            heads[k] = j
            agenda += [(left, i, k), (left_arc, k, j)]
        else:
            start = i + (table is left_arc and i < top)
            k = start + int((right[i, start:j] + left[start + 1 : j + 1, j]).argmax())
            agenda += [(right, i, k), (left, k + 1, j)]
    return heads
