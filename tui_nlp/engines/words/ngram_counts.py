"""Counting n-grams. A text is one stream of word numbers, with <s> before each sentence and </s> after it.

One <s> stands for the textbook's n − 1 of them: an n-gram that opens a sentence is simply shorter.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Gram: TypeAlias = tuple[int, ...]

START, END, UNKNOWN = 0, 1, 2
MARKERS = ("<s>", "</s>", "<UNK>")
SPELLINGS = {"<s>": START, "</s>": END, "<UNK>": UNKNOWN, "<unk>": UNKNOWN}
HIGHEST_ORDER = 6


class Vocabulary:
    """The three markers, then the words. V counts the outcomes: never <s>, and </s> and <UNK> only if asked."""

    def __init__(self, words: Iterable[str], end_marker: bool = True, unknown: bool = True) -> None:
        self.words = (*MARKERS, *(word for word in dict.fromkeys(words) if word not in SPELLINGS))
        self.numbers = {word: number for number, word in enumerate(self.words)} | SPELLINGS
        self.end_marker, self.unknown = end_marker, unknown
        self.outcomes = np.ones(len(self.words), bool)
        self.outcomes[:3] = False, end_marker, unknown
        self.size = int(self.outcomes.sum())  # V

    def number(self, words: Iterable[str]) -> Ints:
        return np.fromiter(map(self.numbers.get, words, repeat(UNKNOWN)), np.int32)

    def stream(self, sentences: Iterable[Sequence[str]]) -> Ints:
        """Sentences, each a list of words, as one padded stream."""
        lengths = []

        def measured(sentence: Sequence[str]) -> Sequence[str]:
            if isinstance(sentence, str):
                raise ValueError("give each sentence as a list of words, not as a string")
            lengths.append(len(sentence))
            return sentence

        tokens = self.number(chain.from_iterable(map(measured, sentences)))  # no sentence need stay in memory
        return self.pad(tokens, np.array(lengths, np.int64))

    def pad(self, tokens: Ints, lengths: Ints) -> Ints:
        """Put the markers around sentences of these lengths."""
        ends = (lengths + 1 + self.end_marker).cumsum()
        stream = np.full(ends[-1] if len(ends) else 0, UNKNOWN, np.int32)
        stream[ends - lengths - 1 - self.end_marker] = START
        if self.end_marker:
            stream[ends - 1] = END
        stream[stream == UNKNOWN] = tokens
        return stream


class Level(NamedTuple):
    """The distinct n-grams of one length, sorted. An n-gram's position here is its node."""

    keys: Ints  # (n-grams,), context × number of words + last word
    counts: Ints
    context: Ints  # the node of the n-gram less its last word, one level down
    suffix: Ints  # the node of the n-gram less its first word; for a unigram, itself
    opens: Bools  # whether it begins with <s>
    contexts: int  # how many nodes the level below has

    def per_context(self, values: NDArray[Any]) -> Floats:
        """Sum a value of each n-gram over those that share a context."""
        return np.bincount(self.context, values, self.contexts).astype(np.float64, copy=False)


def count(stream: Ints, words: int, order: int) -> list[Level]:
    """The levels from unigrams up to `order`. Sorting brings equal n-grams together, and a run's length is a count."""
    if not 1 <= order <= HIGHEST_ORDER:
        raise ValueError(f"the order must be from 1 to {HIGHEST_ORDER}")
    every, unigrams = np.arange(words), np.bincount(stream, minlength=words)
    unigrams[START] = 0  # it is never predicted
    levels = [Level(every, unigrams, np.zeros(words, np.intp), every, every == START, 1)]
    nodes = stream  # (tokens,), the longest n-gram so far that ends at each position, or −1
    while len(levels) < order:
        level, nodes = lengthen(levels[-1], nodes, stream, words)
        levels.append(level)
    return levels


def lengthen(below: Level, nodes: Ints, stream: Ints, words: int) -> tuple[Level, Ints]:
    keys, at = _windows(nodes, stream, words)
    is_new = np.ones(len(keys), bool)
    is_new[1:] = keys[1:] != keys[:-1]
    firsts = np.flatnonzero(is_new)
    counts = np.diff(firsts, append=len(keys)).astype(np.int32)
    keys = keys[firsts]
    context, longer = (keys // words).astype(np.int32), np.full(len(stream), -1, np.int32)
    longer[at] = is_new.cumsum(dtype=np.int32) - 1
    return Level(keys, counts, context, nodes[at[firsts]], below.opens[context], len(below.keys)), longer


def _windows(nodes: Ints, stream: Ints, words: int) -> tuple[Ints, Ints]:
    """The keys of the n-grams one word longer than `nodes`, sorted, and the position at which each ends."""
    at = np.flatnonzero((nodes[:-1] >= 0) & (stream[1:] != START))
    keys = nodes[at].astype(np.int64)
    at += 1
    keys *= words
    keys += stream[at]
    bits = len(stream).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = keys.argsort()
        return keys[order], at[order]
    keys <<= bits  # with its position in the low bits, a plain sort does the work of a slower argsort
    keys |= at
    keys.sort()
    np.bitwise_and(keys, (1 << bits) - 1, out=at)
    keys >>= bits
    return keys, at


def look_up(keys: Sequence[Ints], stream: Ints) -> list[Ints]:
    """For each level, the node of the n-gram that ends at each position of a text, or −1 if it was never seen."""
    found = [stream]
    for known in keys[1:]:
        wanted, at = _windows(found[-1], stream, len(keys[0]))
        nodes = np.full(len(stream), -1, np.int32)
        if len(known):
            place = known.searchsorted(wanted)
            nodes[at] = np.where(known.take(place, mode="clip") == wanted, place, -1)
        found.append(nodes)
    return found


def node_of(keys: Sequence[Ints], gram: Gram) -> int:
    """One n-gram's node, or −1. The empty context is node 0."""
    node = gram[0] if gram else 0
    for known, word in zip(keys[1:], gram[1:], strict=False):
        key = node * len(keys[0]) + word
        node = int(known.searchsorted(key))
        if node == len(known) or known[node] != key:
            return -1
    return node


def gram_of(keys: Sequence[Ints], node: int) -> Gram:
    """The n-gram at a node of the last level."""
    words = []
    for known in reversed(keys):
        node, word = divmod(int(known[node]), len(keys[0]))
        words.append(word)
    return tuple(reversed(words))


def followers(keys: Sequence[Ints], context: Gram) -> tuple[slice, Ints]:
    """The nodes that continue a context, and the word that each adds."""
    known, first = keys[len(context)], node_of(keys, context) * len(keys[0])
    nodes = slice(*known.searchsorted([first, first + len(keys[0])]))
    return nodes, known[nodes] - first


def gather(values: NDArray[Any], nodes: Ints, missing: float = 0) -> NDArray[Any]:
    """`values[nodes]`, with `missing` for node −1."""
    return np.where(nodes >= 0, values[nodes], missing) if len(values) else np.full(len(nodes), missing)


def window(stream: Ints, position: int, order: int) -> Gram:
    """The n-gram that ends at a position. It reaches no further back than <s>."""
    gram = tuple(stream[max(position + 1 - order, 0) : position + 1].tolist())
    return gram[max((place for place, word in enumerate(gram) if word == START), default=0) :]


def occurrences(stream: Ints, gram: Gram) -> Ints:
    """The positions at which an n-gram begins."""
    at = np.flatnonzero(stream[: max(len(stream) - len(gram) + 1, 0)] == gram[0])
    for offset, word in enumerate(gram[1:], 1):
        at = at[stream[at + offset] == word]
    return at
