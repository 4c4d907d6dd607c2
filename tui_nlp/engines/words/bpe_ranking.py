"""Finding the most frequent pair without looking at them all."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from heapq import heappop, heappush
from typing import Any

from tui_nlp.engines.words.bpe_pairs import Pairs

INVERTED = bytes(max(254 - byte, 0) for byte in range(256))


def tie_rule(pairs: Pairs, convention: str) -> Callable[[int], Any]:
    """A key for pairs of equal count: the smallest wins."""
    tokens, left, right = pairs.tokens, pairs.left, pairs.right
    if convention == "textbook":
        return pairs.first_position
    if convention == "huggingface":
        return lambda pair: (left[pair], right[pair])

    @cache
    def backwards(token: int) -> bytes:  # sorts in the opposite order to the token's text
        return tokens[token].encode().translate(INVERTED) + b"\xff"

    return lambda pair: (backwards(left[pair]), backwards(right[pair]))


class Ranking:
    """Pairs wait in buckets by count. A count can only fall, so a pair is re-filed only when its bucket comes up."""

    def __init__(self, pairs: Pairs, convention: str) -> None:
        self.pairs = pairs
        self.key = tie_rule(pairs, convention)
        self.buckets: dict[int, list[int]] = {}
        self.counts: list[int] = []  # a heap of the buckets' counts, negated
        self.top = -1  # the highest count
        self.tied: list[tuple[Any, int]] = []  # a heap of the pairs that have it
        self.add(range(len(pairs.left)))

    def add(self, numbers: Iterable[int]) -> None:
        gained, lost, buckets, top = self.pairs.gained, self.pairs.lost, self.buckets, self.top
        for pair in numbers:
            count = gained[pair] - lost[pair]
            if count in buckets:
                buckets[count].append(pair)
            elif count == top:
                heappush(self.tied, (self.key(pair), pair))
            elif count:
                buckets[count] = [pair]
                heappush(self.counts, -count)

    def pop(self) -> int | None:
        """Take out the most frequent pair, or None when no pairs are left."""
        while self.tied or self.counts:
            if not self.tied:
                self.top = -heappop(self.counts)
                self.add(self.buckets.pop(self.top))
                continue
            pair = heappop(self.tied)[1]
            if self.pairs.gained[pair] - self.pairs.lost[pair] == self.top:
                return pair
            self.add([pair])
        return None
