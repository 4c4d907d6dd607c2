"""The unigram model (Kudo 2018): each piece has a probability, and a cut is as likely as the product of its pieces.

All the ways to cut a word form a lattice. Many words are laid end to end and swept together, a character at a time.
Left out: SentencePiece's mark for the start of a word, its normalisation, and sampling cuts.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe import in_text_order, number_words
from tui_nlp.engines.words.wordpiece import UNKNOWN

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]

UNKNOWN_PENALTY = 10.0  # an unseen character scores this far below the least likely piece


@dataclass(frozen=True, eq=False)
class Unigram:
    pieces: tuple[str, ...]  # by id; one more id stands for what is unknown
    scores: Floats  # (pieces,) ln of each probability; -inf for a piece that is out of use
    unknown: str = UNKNOWN

    def __post_init__(self) -> None:
        if len(self.pieces) != len(self.scores) or not (self.scores < np.inf).all():
            raise ValueError("every piece must have one score, the logarithm of its probability")

    def edge_scores(self, pieces: Ints) -> Floats:
        return self._with_unknown.take(pieces)

    @cached_property
    def _with_unknown(self) -> Floats:
        lowest = self.scores[self.scores > -np.inf].min(initial=0)
        return np.append(self.scores, lowest - UNKNOWN_PENALTY)


class Edges(NamedTuple):
    """Each leads from one place between characters to another. They are sorted by `depth`, then by target."""

    source: Ints
    target: Ints
    piece: Ints
    depth: Ints  # of the target: the edges of one depth need only those of smaller depths

    def only(self, kept: NDArray[np.bool_] | Ints) -> Edges:
        places = np.flatnonzero(kept) if kept.dtype == bool else kept
        return Edges(*(field.take(places) for field in self))


class Lattice(NamedTuple):
    """Word `w` runs from place `starts[w]` to place `starts[w + 1] - 1`."""

    starts: Ints
    edges: Edges

    def reversed(self) -> Lattice:
        source, target, piece, depth = self.edges
        depth = depth.max(initial=0) - depth + target - source
        return Lattice(
            self.starts, Edges(target, source, piece, depth).only(np.argsort(depth * self.starts[-1] + source))
        )


def code_points(text: str) -> NDArray[np.int64]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.int64)


def extended(names: NDArray[np.int64], characters: NDArray[np.int64]) -> NDArray[np.int64]:
    """A string's key, from the number of all but its last character, and that character."""
    return names << 21 | characters


@lru_cache(maxsize=4)
def _trie(pieces: tuple[str, ...]) -> list[tuple[NDArray[np.int64], Ints]]:
    """For each length, the sorted keys of the strings that begin a piece, and the piece that each is, or -1."""
    codes, sizes = code_points("".join(pieces)), np.array([len(piece) for piece in pieces], np.intp)
    numbers, starts, levels = np.flatnonzero(sizes), sizes.cumsum() - sizes, []
    names = np.zeros(len(numbers), np.int64)
    for length in range(1, sizes.max(initial=1) + 1):
        keys, names = np.unique(extended(names, codes[starts[numbers] + length - 1]), return_inverse=True)
        piece, whole = np.full(len(keys) + 1, -1), sizes[numbers] == length
        piece[names[whole]] = numbers[whole]
        levels.append((np.append(keys, 2**62), piece))  # the last key is above any that is looked up
        numbers, names = numbers[~whole], names[~whole]
    return levels


def lattice_of(words: Sequence[str], model: Unigram) -> Lattice:
    """An edge wherever a piece fits, and one over each character that is no piece."""
    text, unknown = code_points(" ".join([*words, ""])), len(model.pieces)
    starts = np.cumsum([0, *(len(word) + 1 for word in words)])
    offset = np.arange(len(text) + 1) - np.append(starts[:-1].repeat(np.diff(starts)), len(text))  # within its word
    in_use, at, found = np.append(model.scores > -np.inf, False), np.flatnonzero(offset > 0) - 1, []
    names = np.zeros(len(at), np.int64)
    for length, (keys, pieces) in enumerate(_trie(model.pieces), 1):
        wanted = extended(names, text[at + length - 1])
        order = wanted.argsort()  # a search is several times faster for sorted keys
        at, wanted = at[order], wanted[order]
        names = keys.searchsorted(wanted)
        begins = keys[names] == wanted
        known = begins & in_use[pieces[names]]
        fits = known | (length == 1)
        found.append((at[fits], at[fits] + length, np.where(known, pieces[names], unknown)[fits]))
        goes_on = begins & (offset[at + length + 1] > 0)
        at, names = at[goes_on], names[goes_on]
        if not len(at):
            break
    source, target, piece = (np.concatenate(field) for field in zip(*found[::-1], strict=True))  # the longest first
    order = np.argsort((offset[target] * len(text) + target) * (len(found) + 1) + source - target)
    return Lattice(starts, Edges(source, target, piece, offset[target]).only(order))


def sweep(lattice: Lattice, model: Unigram, combine: np.ufunc) -> Floats:
    """For each place, ln P of reaching it: by the best path (`np.maximum`) or by all of them (`np.logaddexp`)."""
    source, target, piece, depth = lattice.edges
    scores, reached = model.edge_scores(piece), np.zeros(lattice.starts[-1])
    groups = np.flatnonzero(np.diff(target, prepend=-1))  # where the edges into each place begin
    layers = np.flatnonzero(np.diff(depth[groups], prepend=-1, append=-1)).tolist()
    bounds = np.append(groups, len(target))
    for first, last in pairwise(layers):
        edges, heads = slice(bounds[first], bounds[last]), groups[first:last]
        reached[target[heads]] = combine.reduceat(reached.take(source[edges]) + scores[edges], heads - edges.start)
    return reached


class Best(NamedTuple):
    scores: Floats  # (places,) ln P of the best path to each
    last_edge: Ints  # (places,) the edge that it ends with; -1 at the start of a word
    path: Edges  # the best cut of every word, in reading order


def viterbi(lattice: Lattice, model: Unigram) -> Best:
    """The likeliest cut of each word. Of tied paths into a place, the one with the longest last piece wins."""
    edges, scores = lattice.edges, sweep(lattice, model, np.maximum)
    winners = np.flatnonzero(scores[edges.source] + model.edge_scores(edges.piece) == scores[edges.target])
    winners = winners[np.diff(edges.target[winners], prepend=-1) != 0]
    last_edge, on_path = np.full(len(scores), -1), np.zeros(len(scores), bool)
    last_edge[edges.target[winners]] = winners
    places = lattice.starts[1:] - 1
    while len(places := places[last_edge[places] >= 0]):  # back from the ends of all words at once
        on_path[places] = True
        places = edges.source[last_edge[places]]
    path = edges.only(last_edge[on_path])
    return Best(scores, last_edge, path)


def without_repeated_unknowns(path: Edges, model: Unigram) -> Edges:
    """Unseen characters in a row make one unknown token."""
    unseen, repeated = path.piece == len(model.pieces), np.zeros(len(path.piece), bool)
    repeated[1:] = unseen[1:] & unseen[:-1] & (path.source[1:] == path.target[:-1])
    return path.only(~repeated)


def encode(model: Unigram, text: str) -> NDArray[np.int32]:
    """The words between white space, as ids. Each distinct word is cut only once."""
    words, order = number_words(text)
    lattice = lattice_of(words, model)
    path = without_repeated_unknowns(viterbi(lattice, model).path, model)
    return in_text_order(path.piece.astype(np.int32), np.searchsorted(path.source, lattice.starts), order)
