"""Counting the n-grams that candidates share with their references: the common ground of BLEU, ROUGE-N and chrF."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from tui_nlp.engines.evaluation.f1 import ratio
from tui_nlp.engines.evaluation.tokenizers import Numbered


def clip(in_candidate: np.ndarray, in_references: np.ndarray) -> np.ndarray:
    """An n-gram counts no more often than one reference has it. Counts are [n-gram] and [reference, n-gram]."""
    allowed = in_references.max(axis=0)
    clipped = np.minimum(in_candidate, allowed)
    return clipped


def ngram_totals(lengths: np.ndarray, order: int) -> np.ndarray:
    """[..., n - 1]: a line of L tokens has L - n + 1 n-grams."""
    return np.maximum(lengths[..., None] - np.arange(order), 0)


def shared_ngrams(texts: Numbered, order: int, systems: int = 1) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For n = 1, 2, …: the line of each n-gram, and its counts as [side, n-gram]. The systems are the first sides.

    An n-gram can match only if its first n - 1 tokens did, so only those that matched are extended.
    """
    if order < 1:
        raise ValueError("the order must be at least 1")
    (sides, lines), lengths = texts.lengths.shape, texts.lengths.ravel()
    vocabulary = int(texts.tokens.max(initial=0)) + 1
    side = np.repeat(np.arange(sides), texts.lengths.sum(axis=1))  # of each token
    is_last = np.zeros(len(side), bool)
    is_last[np.cumsum(lengths)[lengths > 0] - 1] = True
    line_of = np.arange(lines)
    ends, prefix = np.arange(len(side)), np.repeat(np.tile(line_of, sides), lengths)  # a unigram's prefix is its line
    for _ in range(order):
        keys, ends = _sorted(prefix * vocabulary + texts.tokens[ends], ends, len(side))
        first = np.diff(keys, prepend=-1) > 0
        gram, line_of = np.cumsum(first) - 1, line_of[keys[first] // vocabulary]
        counts = np.bincount(side[ends] * len(line_of) + gram, minlength=sides * len(line_of)).reshape(sides, -1)
        yield line_of, counts
        matched = counts[:systems].max(axis=0) * counts[systems:].max(axis=0) > 0
        going_on = np.flatnonzero(matched[gram] & ~is_last[ends])
        ends, prefix = ends[going_on] + 1, gram[going_on]


def _sorted(keys: np.ndarray, positions: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Both, in the order of the keys. Sorting them as one number is several times faster than `argsort`."""
    bits = size.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys)
        return keys[order], positions[order]
    packed = np.sort(keys << bits | positions)
    return packed >> bits, packed & ((1 << bits) - 1)


def overlaps(texts: Numbered, order: int) -> np.ndarray:
    """Against each reference alone, [reference, line, n - 1, 3]: matches, the candidate's n-grams, the reference's."""
    sides, lines = texts.lengths.shape
    found, totals = np.zeros((sides - 1, lines, order, 3), int), ngram_totals(texts.lengths, order)
    found[..., 1], found[..., 2] = totals[0], totals[1:]
    for n, (line_of, counts) in enumerate(shared_ngrams(texts, order)):
        for side in range(1, sides):
            found[side - 1, :, n, 0] = np.bincount(line_of, clip(counts[0], counts[side : side + 1]), lines)
    return found


def precision_and_recall(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From [..., 3]: the matches, the candidate's size and the reference's."""
    precision = ratio(counts[..., 0], counts[..., 1])
    recall = ratio(counts[..., 0], counts[..., 2])
    return precision, recall


def ngram_places(tokens: Sequence[str], n: int) -> dict[tuple[str, ...], list[int]]:
    """Where each n-gram of one line starts, to show what was counted."""
    places: dict[tuple[str, ...], list[int]] = {}
    for start in range(len(tokens) - n + 1):
        places.setdefault(tuple(tokens[start : start + n]), []).append(start)
    return places
