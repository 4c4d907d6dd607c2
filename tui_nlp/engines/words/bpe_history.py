"""A finished run of merges, from which the words and the pair counts after any number of them can be read."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe_pairs import Pairs
from tui_nlp.engines.words.bpe_symbols import Scheme, Spelling, count_symbols

NEVER = 2**31 - 1


class Cut(NamedTuple):
    tokens: NDArray[np.int32]  # (tokens,) ids
    starts: NDArray[np.intp]  # (tokens,) positions, from the start of the first word


class History:
    """`step` is always a number of merges made: 0 is the start, and step k made token `base + k - 1`."""

    def __init__(
        self, words: list[str], frequencies: NDArray[np.int64], scheme: Scheme, spelling: Spelling, pairs: Pairs
    ) -> None:
        self.words, self.frequencies, self.scheme = words, frequencies, scheme
        self.symbols, self.starts, self.base = spelling.symbols, spelling.starts, len(spelling.tokens)
        self.tokens = pairs.tokens
        self.left, self.right = tuple(pairs.left), tuple(pairs.right)  # the garbage collector skips tuples of numbers
        self.merged, self._known = pairs.merged, pairs.known
        self._gained, self._parent = np.array(pairs.gained, np.int64), np.array(pairs.parent, np.int32)
        self._last_pair, self._position = pairs.pair[:-1], pairs.position
        self._ancestor, self._stretch = np.array(pairs.ancestor, np.int32), np.array(pairs.stretch)
        self._merged_at = np.full(len(pairs.left), NEVER, np.int32)
        self._merged_at[pairs.merged] = np.arange(1, len(pairs.merged) + 1)
        self.closed = np.full(len(self.symbols), NEVER, np.int32)  # the step that joined each symbol to its left
        self.closed[pairs.position] = self._merged_at[self._last_pair]

    def __len__(self) -> int:
        return len(self.merged)

    def parts(self, pair: int) -> tuple[str, str]:
        return self.tokens[self.left[pair]], self.tokens[self.right[pair]]

    @cached_property
    def merges(self) -> tuple[tuple[str, str], ...]:
        return tuple(map(self.parts, self.merged))

    @cached_property
    def merge_counts(self) -> list[int]:
        """Each merged pair's count when it was chosen."""
        children = np.arange(self._known[0], self._known[-1])
        born_at = np.searchsorted(self._known, children, "right")
        earlier = children[born_at < self._merged_at[self._parent[children]]]
        counts = self._gained.copy()
        np.subtract.at(counts, self._parent[earlier], self._gained[earlier])
        return counts[self._merged].tolist()

    @cached_property
    def totals(self) -> list[int]:
        """The length of the corpus in tokens at each step. Every gap that closes saves one."""
        weights, closes = np.repeat(self.frequencies, np.diff(self.starts)), self.closed != NEVER
        saved = np.zeros(len(self) + 1, np.int64)
        np.add.at(saved, self.closed[closes], weights[closes])
        return (weights.sum() - saved.cumsum()).tolist()

    @cached_property
    def sides(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The left and the right token of every pair."""
        return np.array(self.left), np.array(self.right)

    @cached_property
    def symbol_counts(self) -> NDArray[np.int64]:
        return count_symbols(Spelling(self.tokens[: self.base], self.symbols, self.starts), self.frequencies)

    def cut(self, step: int, first: int, last: int | None = None) -> Cut:
        """The tokens of word `first`, or of the words from `first` up to `last`."""
        span = slice(self.starts[first], self.starts[first + 1 if last is None else last])
        closed = self.closed[span]
        starts = (closed > step).nonzero()[0]
        made_at = np.maximum.reduceat(closed * (closed <= step), starts)  # the last merge inside each token
        return Cut(np.where(made_at, self.base + made_at - 1, self.symbols[span][starts]), starts)

    def counts(self, step: int) -> NDArray[np.int64]:
        """Every pair's count: what it began with, less what the pairs descended from it have taken so far."""
        known, first = self._known[step], self._known[0]
        counts = self._gained[:known].copy()
        np.subtract.at(counts, self._parent[first:known], self._gained[first:known])
        counts[self._merged[:step]] = 0
        return counts

    def top(self, step: int, most: int) -> list[int]:
        """The most frequent pairs, in the order in which the convention would take them."""
        counts = self.counts(step)
        present = counts.nonzero()[0]
        if len(present) > most:
            present = present[counts[present] >= np.sort(counts[present])[-most]]
        tie = self.tie_keys(present, step)
        if len(present) > 2 * most:  # thousands may be tied for the last places
            last = counts[present] == counts[present].min()
            keep = ~last | (tie <= np.partition(tie[last], most)[most])
            present, tie = present[keep], tie[keep]
        return present[np.lexsort((tie, -counts[present]))[:most]].tolist()

    def places(self, pair: int, step: int) -> NDArray[np.int32]:
        """Where a pair that has not been merged stands: the position of its right half, each time it is met."""
        gaps = slice(*self._stretch[self._ancestor[pair] : self._ancestor[pair] + 2])
        return self._position[gaps][self._held(self._last_pair[gaps], step) == pair]

    def words_at(self, positions: NDArray[np.integer]) -> NDArray[np.intp]:
        return np.searchsorted(self.starts, positions, "right") - 1

    @cached_property
    def _merged(self) -> NDArray[np.intp]:
        return np.array(self.merged, np.intp)

    def _held(self, last: NDArray[np.int32], step: int) -> NDArray[np.int32]:
        """What gaps held at a step, found by going back from the pairs they held last to their parents."""
        held = last.copy()
        later = (held >= self._known[step]).nonzero()[0]
        while len(later):
            held[later] = parents = self._parent[held[later]]
            later = later[parents >= self._known[step]]
        return held

    def tie_keys(self, pairs: NDArray[np.intp], step: int) -> NDArray[np.integer]:
        """`tie_rule`, for many pairs at once and at any step."""
        if self.scheme.convention != "textbook":
            return self._fixed_tie_keys[pairs]
        wanted = np.zeros(self._known[0], bool)
        wanted[self._ancestor[pairs]] = True
        gaps = np.repeat(wanted, np.diff(self._stretch))
        first = np.full(self._known[step], NEVER, np.int32)
        np.minimum.at(first, self._held(self._last_pair[gaps], step), self._position[gaps])
        return first[pairs]

    @cached_property
    def _fixed_tie_keys(self) -> NDArray[np.int64]:
        place = np.arange(len(self.tokens))
        if self.scheme.convention == "subword-nmt":
            place = np.argsort(sorted(place.tolist(), key=self.tokens.__getitem__, reverse=True))
        return place[self.sides[0]] * len(place) + place[self.sides[1]]
