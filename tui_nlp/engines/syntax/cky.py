"""The CKY algorithm. One recurrence counts the trees, sums their probabilities, or finds the best."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from tui_nlp.engines.syntax.grammar import Right, Word
from tui_nlp.engines.syntax.normal_form import COMBINE, COUNT, NormalForm, TooLargeError

Entries = dict[str, Any]  # symbol → its count or probability
Chart = list[list[Entries]]  # [start][end], for the phrase words[start:end]
Entry = tuple[int, int, str]


class Way(NamedTuple):
    """One rule, at one split, that builds `symbol`."""

    symbol: str
    split: int
    right: Right
    value: Any


def spans(length: int) -> Iterator[tuple[int, int]]:
    """Column by column, each from the bottom up, so that both halves of a phrase come before it."""
    return ((start, end) for end in range(1, length + 1) for start in reversed(range(end)))


def join(normal: NormalForm, left: Entries, right: Entries, measure: int) -> Iterator[tuple[str, str, str, Any]]:
    """Every rule A → B C with B in the left cell and C in the right one, and what it brings to A."""
    for b, first in left.items():
        partners = normal.by_pair.get(b, {})
        for c in partners if len(partners) < len(right) else right:
            if c in right and c in partners:
                for a, weights in partners[c]:
                    value = weights[measure] * first * right[c]
                    yield a, b, c, value


def fill(
    normal: NormalForm,
    words: Sequence[str],
    measure: int = COUNT,
    struck: Collection[Entry] = (),
    budget: float = math.inf,
) -> Chart:
    """The chart, without the entries that are `struck`. `budget` bounds the rules and symbols tried."""
    combine = COMBINE[measure]
    chart: Chart = [[{} for _ in range(len(words) + 1)] for _ in words]
    for start, end in spans(len(words)):
        cell = chart[start][end]
        if end - start == 1:
            cell |= {a: weights[measure] for a, weights in normal.by_word.get(words[start], {}).items()}
        for split in range(start + 1, end):
            left, right = chart[start][split], chart[split][end]
            if not (left and right):
                continue
            for a, _, _, value in join(normal, left, right, measure):
                cell[a] = combine(cell[a], value) if a in cell else value
                budget -= 1
            if (budget := budget - len(left)) < 0:
                raise TooLargeError("the chart takes more work than the budget allows")
        if struck:
            chart[start][end] = {a: value for a, value in cell.items() if (start, end, a) not in struck}
    return chart


def ways(normal: NormalForm, words: Sequence[str], chart: Chart, start: int, end: int, measure: int) -> list[Way]:
    """All that `fill` combined in one cell, by split."""
    if end - start == 1:
        found = normal.by_word.get(words[start], {})
        return [Way(a, end, (Word(words[start]),), weights[measure]) for a, weights in found.items()]
    return [
        Way(a, split, (b, c), value)
        for split in range(start + 1, end)
        if chart[start][split] and chart[split][end]
        for a, b, c, value in join(normal, chart[start][split], chart[split][end], measure)
    ]
