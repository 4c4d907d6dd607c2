"""Byte-pair encoding (Sennrich, Haddow and Birch 2016): merge the most frequent pair of tokens, again and again.

Words are what lies between white space. Splitting off punctuation, special tokens and dropout are left out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe_history import History
from tui_nlp.engines.words.bpe_pairs import Pairs
from tui_nlp.engines.words.bpe_ranking import Ranking
from tui_nlp.engines.words.bpe_symbols import SPACE, Scheme, alphabet_of, count_words, spell, words_in

__all__ = ["NoSuchPair", "Replay", "Scheme", "Tokenizer", "count_words", "encode", "replay", "tokenizer_of", "train"]

MOST_CHARACTERS = 20_000_000  # in the vocabulary; one endless word would otherwise make it grow quadratically
WATCH_EVERY = 256  # merges
TEXTBOOK = Scheme()


class NoSuchPair(ValueError):
    """A forced merge names two tokens that are not neighbours at its step."""

    def __init__(self, step: int) -> None:
        super().__init__(f"the pair forced at merge {step} does not occur there")
        self.step = step


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """All that training leaves behind: the starting symbols, and the merges in order."""

    scheme: Scheme
    alphabet: tuple[str, ...]
    merges: tuple[tuple[str, str], ...]
    unknown: str = ""  # by default [UNK]

    @cached_property
    def ranks(self) -> dict[tuple[str, str], int]:
        return {merge: rank for rank, merge in enumerate(self.merges)}

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """Tokens by id. The last stands for any character that training never saw."""
        tokens = dict.fromkeys([*self.alphabet, *(left + right for left, right in self.merges)])
        return (*tokens, self.unknown or next(name for n in count() if (name := f"[UNK{n or ''}]") not in tokens))


class Replay(NamedTuple):
    history: History  # of the text's distinct words; its steps are the merges that applied
    ranks: list[int]  # the place of each of those in the tokenizer's list, from 0
    order: NDArray[np.int32]  # (words,) the text, as numbers of distinct words


def train(
    word_counts: Mapping[str, int],
    merges: int,
    scheme: Scheme = TEXTBOOK,
    forced: Mapping[int, tuple[str, str]] | None = None,
    watch: Callable[[float], None] | None = None,
) -> History:
    """Learn up to `merges` merges. `forced` names the pairs to take at some steps, counted from 1.

    `watch` is told now and then what share of the work is done.
    """
    words, frequencies, scheme = checked_words(word_counts, merges, scheme)
    spelling = spell(words, alphabet_of(words, scheme), scheme)
    pairs = Pairs(spelling, frequencies)
    ranking, characters = Ranking(pairs, scheme.convention), 0
    for step in range(1, merges + 1):
        if forced and step in forced:
            best: int | None = find_pair(pairs, forced[step], step)
        else:
            best = ranking.pop()  # the most frequent pair
        if best is None or characters > MOST_CHARACTERS:
            break
        token, new_pairs = pairs.merge(best)
        ranking.add(new_pairs)
        characters += len(token)
        if watch and step % WATCH_EVERY == 0:
            watch(step / merges)
    return History(words, frequencies, scheme, spelling, pairs)


def tokenizer_of(history: History) -> Tokenizer:
    return Tokenizer(history.scheme, tuple(history.tokens[: history.base]), history.merges)


def replay(tokenizer: Tokenizer, text: str) -> Replay:
    """Cut new text: of the merges that apply, always make the one learned first. Counts play no part."""
    words, order = number_words(text)
    frequencies = np.bincount(order, minlength=len(words))
    spelling = spell(words, tokenizer.alphabet, tokenizer.scheme)
    pairs = Pairs(spelling, frequencies)
    tokens, left, right, rank_of = pairs.tokens, pairs.left, pairs.right, tokenizer.ranks.get
    waiting: list[tuple[int, int]] = []
    ranks, new_pairs = list[int](), range(1, len(left))
    while True:
        for pair in new_pairs:
            if (rank := rank_of((tokens[left[pair]], tokens[right[pair]]))) is not None:
                heappush(waiting, (rank, pair))
        while waiting and pairs.gained[waiting[0][1]] == pairs.lost[waiting[0][1]]:
            heappop(waiting)  # an earlier merge took one of its halves
        if not waiting:
            return Replay(History(words, frequencies, tokenizer.scheme, spelling, pairs), ranks, order)
        rank, earliest = heappop(waiting)
        _, new_pairs = pairs.merge(earliest)
        ranks.append(rank)


def encode(tokenizer: Tokenizer, text: str) -> NDArray[np.int32]:
    """The text as ids in `tokenizer.vocabulary`. Each distinct word is cut only once."""
    history, _, order = replay(tokenizer, text)
    ids = {token: number for number, token in enumerate(tokenizer.vocabulary)}
    id_of = np.array([ids.get(token, len(ids) - 1) for token in history.tokens], np.int32)
    cut = history.cut(len(history), 0, len(history.words))
    first = np.searchsorted(cut.starts, history.starts)  # (distinct words + 1,) where each begins in `cut`
    return in_text_order(id_of[cut.tokens], first, order)


def in_text_order(ids: NDArray[np.int32], first: NDArray[np.intp], order: NDArray[np.int32]) -> NDArray[np.int32]:
    """The ids of each distinct word, which begin at `first`, laid out as the words stand in the text."""
    sizes = np.diff(first)[order]  # (words,)
    shifts = first[order] - (sizes.cumsum() - sizes)
    return ids[np.repeat(shifts, sizes) + np.arange(sizes.sum())]


def number_words(text: str) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct words, and the text as their numbers."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    order = np.fromiter(map(numbers.__getitem__, chain.from_iterable(words_in(text))), np.int32)
    return list(numbers), order


def find_pair(pairs: Pairs, parts: tuple[str, str], step: int) -> int:
    """The number of a forced pair."""
    if parts[0] in pairs.tokens and parts[1] in pairs.tokens:
        left, right = map(pairs.tokens.index, parts)
        for pair in np.flatnonzero(np.equal(pairs.left, left)).tolist():
            if pairs.right[pair] == right and pairs.gained[pair] > pairs.lost[pair]:
                return pair
    raise NoSuchPair(step)


def checked_words(
    word_counts: Mapping[str, int], merges: int, scheme: Scheme
) -> tuple[list[str], NDArray[np.int64], Scheme]:
    words, scheme = list(word_counts), scheme.checked()
    if merges < 0:
        raise ValueError("the number of merges cannot be negative")
    if "" in word_counts or SPACE.search("".join(words)):
        raise ValueError("a word cannot be empty or hold white space")
    if scheme.marker and scheme.marker in " ".join(words):
        raise ValueError(f"the end marker {scheme.marker!r} occurs in the words: choose another")
    frequencies = np.array(list(word_counts.values()))
    if words and (frequencies.dtype.kind not in "iu" or frequencies.min() < 1):
        raise ValueError("every count must be a whole number, at least 1")
    if np.dot(frequencies.astype(float), [4 * len(word) + 1 for word in words]) > 2**62:
        raise ValueError("the counts are too large to add up")
    return words, frequencies.astype(np.int64), scheme
