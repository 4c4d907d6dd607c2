"""The pairs of neighbouring tokens in a corpus, kept up to date as tokens merge.

Between every two symbols of a word lies a gap, and each open gap holds one pair. Merging a + b closes the gaps
that hold it, and changes only their neighbours: x + a becomes x + ab, and b + y becomes ab + y. So nothing is
ever counted twice, and every new pair takes its gaps from one parent.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe_symbols import Spelling

EDGE = 0  # the "pair" beyond either end of a word
MANY = 80  # from this many gaps, numpy closes them faster than a loop


class Pairs:
    """Pairs are numbered as they appear. The count of one is `gained[pair] - lost[pair]`."""

    def __init__(self, spelling: Spelling, frequencies: NDArray[np.int64]) -> None:
        symbols, starts = spelling.symbols, spelling.starts
        self.tokens, size = list(spelling.tokens), len(spelling.tokens)
        inside = np.ones(len(symbols) + 1, bool)
        inside[starts] = False
        position = np.flatnonzero(inside)  # (gaps,) of the symbol after each gap
        keys = symbols[position - 1].astype(np.int64) * size + symbols[position]
        # Gaps are stored sorted by the pair they start with, so all gaps of any later pair lie in one short stretch.
        order = np.argsort(keys.astype(np.min_scalar_type(size * size)), kind="stable")
        position, keys = position[order], keys[order]
        opens = np.diff(keys, prepend=-1) != 0
        first = np.flatnonzero(opens)  # (pairs,)
        gap_at = np.full(len(symbols) + 1, len(position), np.int32)  # one last gap stands for every edge
        gap_at[position] = np.arange(len(position))

        self.position = position.astype(np.int32)
        self.pair = np.append(np.cumsum(opens), EDGE).astype(np.int32)  # (gaps + 1,) what each holds, or held last
        self.before, self.after = np.append(gap_at[position - 1], gap_at[0]), np.append(gap_at[position + 1], gap_at[0])
        self.weight = np.repeat(frequencies, np.diff(starts))[position]  # (gaps,) the frequency of its word
        self._cells = self.pair.data, self.before.data, self.after.data, self.weight.data  # faster one at a time

        self.left: list[int] = [0, *(keys[first] // size).tolist()]
        self.right: list[int] = [0, *(keys[first] % size).tolist()]
        self.gained: list[int] = [0, *np.add.reduceat(self.weight, first).tolist()]
        self.lost = [0] * len(self.left)
        self.parent = [EDGE] * len(self.left)
        self.ancestor = list(range(len(self.left)))  # the starting pair that each descends from
        self.stretch: list[int] = [0, *first.tolist(), len(position)]  # where each starting pair's gaps begin
        self.merged: list[int] = []
        self.known = [len(self.left)]  # how many pairs had appeared after each merge

    def gaps(self, pair: int) -> NDArray[np.intp]:
        """The gaps that hold a pair, in reading order."""
        start, end = self.stretch[self.ancestor[pair]], self.stretch[self.ancestor[pair] + 1]
        return (self.pair[start:end] == pair).nonzero()[0] + start

    def first_position(self, pair: int) -> int:
        start, end = self.stretch[self.ancestor[pair]], self.stretch[self.ancestor[pair] + 1]
        return self.position.item(start + (self.pair[start:end] == pair).argmax())

    def merge(self, pair: int) -> tuple[str, range]:
        """Join the two tokens of a pair wherever they meet, from left to right. Returns the new token and pairs."""
        left, right = self.left[pair], self.right[pair]
        token = len(self.tokens)
        self.tokens.append(self.tokens[left] + self.tokens[right])
        gaps = self.gaps(pair)
        if len(gaps) < MANY or left == right:  # in a a a, closing the first gap takes the second's pair away
            self._close_each(gaps.tolist(), pair, token)
        else:
            self._close_all(gaps, token)
        self.lost[pair] = self.gained[pair]
        self.merged.append(pair)
        self.known.append(len(self.left))
        return self.tokens[token], range(self.known[-2], self.known[-1])

    def _new_pair(self, parent: int, left: int, right: int) -> int:
        self.left.append(left)
        self.right.append(right)
        self.parent.append(parent)
        self.ancestor.append(self.ancestor[parent])
        self.gained.append(0)
        self.lost.append(0)
        return len(self.left) - 1

    def _close_each(self, gaps: list[int], pair: int, token: int) -> None:
        holds, before, after, weight = self._cells
        gained, lost = self.gained, self.lost
        on_left: dict[int, int] = {}  # x + a → x + ab
        on_right: dict[int, int] = {}  # b + y → ab + y
        for gap in gaps:
            if holds[gap] != pair:
                continue
            previous, following, frequency = before[gap], after[gap], weight[gap]
            after[previous], before[following] = following, previous
            if old := holds[previous]:
                new = on_left.get(old) or on_left.setdefault(old, self._new_pair(old, self.left[old], token))
                holds[previous] = new
                lost[old] += frequency
                gained[new] += frequency
            if old := holds[following]:
                new = on_right.get(old) or on_right.setdefault(old, self._new_pair(old, token, self.right[old]))
                holds[following] = new
                lost[old] += frequency
                gained[new] += frequency

    def _close_all(self, gaps: NDArray[np.intp], token: int) -> None:
        previous, following, frequencies = self.before[gaps], self.after[gaps], self.weight[gaps]
        self.after[previous], self.before[following] = following, previous
        for neighbours in (previous, following):
            held = self.pair[neighbours]
            order = held.argsort()[np.count_nonzero(held == EDGE) :]
            held = held[order]
            opens = np.ones(len(held), bool)
            opens[1:] = held[1:] != held[:-1]
            self.pair[neighbours[order]] = opens.cumsum() + (len(self.left) - 1)
            olds, moved = held[opens].tolist(), np.add.reduceat(frequencies[order], opens.nonzero()[0]).tolist()
            lefts = [self.left[old] for old in olds] if neighbours is previous else [token] * len(olds)
            self.right += [token] * len(olds) if neighbours is previous else [self.right[old] for old in olds]
            self.left += lefts
            self.parent += olds
            self.ancestor += [self.ancestor[old] for old in olds]
            self.gained += moved
            self.lost += [0] * len(olds)
            for old, frequency in zip(olds, moved, strict=True):
                self.lost[old] += frequency
