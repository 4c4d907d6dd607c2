"""Learning a unigram model: start with too many pieces, fit their probabilities by EM, prune, and go round again."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe import checked_words
from tui_nlp.engines.words.bpe_symbols import Scheme
from tui_nlp.engines.words.unigram import (
    Floats,
    Ints,
    Lattice,
    Unigram,
    code_points,
    extended,
    lattice_of,
    sweep,
    viterbi,
)

LONGEST_PIECE = 16
SEEDS_PER_PIECE = 6  # candidates to start with, for each piece that is wanted
ITERATIONS, KEPT_SHARE = 2, 0.75  # of EM between prunings; of the pieces, at each pruning
LEAST_COUNT = 1e-6  # so that no piece reaches probability 0, from which EM could not bring it back


class Stage(NamedTuple):
    """One turn of training: "seed", "em" or "prune"."""

    kind: str
    model: Unigram  # after it; every stage has the same list of pieces
    counts: Floats  # (pieces,) its probabilities are these over their sum; 0 for a piece that is gone
    log_likelihood: float = math.nan  # for "em": of the corpus, under the model before
    losses: Floats | None = None  # for "prune": (pieces,) infinite for a piece that must stay


def train(
    word_counts: Mapping[str, int], size: int, kept: Collection[str] = (), watch: Callable[[float], None] | None = None
) -> list[Stage]:
    """Shrink the vocabulary to `size` pieces. Single characters are never pruned, nor are those of `kept`."""
    words, frequencies, _ = checked_words(word_counts, size, Scheme("huggingface"))
    if not words:
        raise ValueError("there must be at least one word")
    pieces, counts = seed(words, frequencies, SEEDS_PER_PIECE * size)
    stages = [Stage("seed", normalised(pieces, counts), counts)]
    forwards = lattice_of(words, stages[0].model)
    backwards, staying = forwards.reversed(), np.array([len(piece) == 1 or piece in kept for piece in pieces])
    inside = lattice_of(pieces, stages[0].model)  # the pieces themselves, as words
    while True:
        for _ in range(ITERATIONS):
            counts, log_likelihood = expected_counts(forwards, backwards, frequencies, stages[-1].model)
            stages.append(Stage("em", normalised(pieces, counts), counts, log_likelihood))
        alive, least = int(np.count_nonzero(counts)), max(size, int(staying.sum()))
        if alive <= least:
            return stages
        losses = np.where(staying, np.inf, removal_losses(stages[-1].model, counts, inside))
        if watch:
            watch(math.log(len(pieces) / (alive * KEPT_SHARE)) / math.log(len(pieces) / (least * KEPT_SHARE)))
        counts = prune(counts, losses, alive - max(least, int(alive * KEPT_SHARE)))
        stages.append(Stage("prune", normalised(pieces, counts), counts, losses=losses))
        forwards, backwards = (
            Lattice(way.starts, way.edges.only(counts[way.edges.piece] > 0)) for way in (forwards, backwards)
        )


def final_model(stages: Sequence[Stage]) -> Unigram:
    """The pieces that are left, the likeliest first."""
    model = stages[-1].model
    order = np.argsort(-model.scores, kind="stable")[: np.count_nonzero(stages[-1].counts)]
    return Unigram(tuple(model.pieces[piece] for piece in order), model.scores[order])


def seed(words: Sequence[str], frequencies: NDArray[np.int64], most: int) -> tuple[tuple[str, ...], Floats]:
    """Every character and, of the substrings that occur twice or more, those that cover the most text."""
    text = " ".join([*words, ""])
    codes = code_points(text)
    weights = frequencies.repeat([len(word) + 1 for word in words])
    at, names, found = np.arange(len(text)), np.zeros(len(text), np.int64), []
    for length in range(1, LONGEST_PIECE + 1):
        inside = codes[at + length - 1] != ord(" ")
        at = at[inside]
        distinct, names = np.unique(extended(names[inside], codes[at + length - 1]), return_inverse=True)
        counts, example = np.bincount(names, weights[at], len(distinct)), np.zeros(len(distinct), np.intp)
        example[names] = at
        frequent = counts >= min(length, 2)
        found.append((example[frequent], np.full(frequent.sum(), length), counts[frequent]))
        at, names = at[frequent[names]], names[frequent[names]]
    start, size, counts = (np.concatenate(field) for field in zip(*found, strict=True))
    best = np.sort(np.argsort(np.where(size == 1, -np.inf, -counts * size), kind="stable")[: most + (size == 1).sum()])
    pieces = tuple(text[i : i + n] for i, n in zip(start[best].tolist(), size[best].tolist(), strict=True))
    return pieces, counts[best].astype(float)


def posteriors(lattice: Lattice, forward: Floats, backward: Floats, model: Unigram) -> Floats:
    """For each edge, the share of its word's probability that belongs to cuts which use it."""
    source, target, piece, _ = lattice.edges
    whole = forward[lattice.starts[1:] - 1].repeat(np.diff(lattice.starts))  # (places,) ln P(word)
    return np.exp((forward - whole).take(source) + model.edge_scores(piece) + backward.take(target))


def expected_counts(
    forwards: Lattice, backwards: Lattice, frequencies: NDArray[np.int64], model: Unigram
) -> tuple[Floats, float]:
    """The E step: how often each piece is used, with every cut counted by its share. Also the log-likelihood."""
    forward, backward = sweep(forwards, model, np.logaddexp), sweep(backwards, model, np.logaddexp)
    shares = posteriors(forwards, forward, backward, model)  # (edges,)
    weights = frequencies.repeat(np.diff(forwards.starts))[forwards.edges.source]
    counts = np.bincount(forwards.edges.piece, shares * weights, len(model.pieces))
    log_likelihood = float(frequencies @ forward[forwards.starts[1:] - 1])
    return np.maximum(counts, LEAST_COUNT) * (model.scores > -np.inf), log_likelihood


def normalised(pieces: tuple[str, ...], counts: Floats) -> Unigram:
    """The M step: a piece's probability is its share of the counts."""
    probabilities = counts / counts.sum()
    return Unigram(pieces, np.log(probabilities, out=np.full(len(counts), -np.inf), where=counts > 0))


def substitutes(model: Unigram, pieces: Ints, inside: Lattice | None = None) -> tuple[Ints, Ints]:
    """The best cut of each of these pieces without itself: for every part, whose it is (from 0) and which piece.

    `inside` is the lattice of all the model's pieces, for a caller that has it.
    """
    starts, edges = inside or lattice_of([model.pieces[piece] for piece in pieces.tolist()], model)
    spelled = np.arange(len(model.pieces)) if inside else pieces
    place = np.full(len(model.pieces), -1)
    place[pieces] = np.arange(len(pieces))
    whole = spelled.repeat(np.diff(starts))  # (places,) the piece that is being cut
    usable = (place[whole] >= 0)[edges.source] & (edges.piece != whole[edges.source])
    path = viterbi(Lattice(starts, edges.only(usable & (model.edge_scores(edges.piece) > -np.inf))), model).path
    return place[whole[path.source]], path.piece


def removal_losses(model: Unigram, counts: Floats, inside: Lattice | None = None) -> Floats:
    """About how much log-likelihood is lost without each piece, if its substitutes take over its count."""
    pieces = np.flatnonzero((counts > 0) & (np.fromiter(map(len, model.pieces), np.intp) > 1))
    owner, part = substitutes(model, pieces, inside)
    count, losses = counts[pieces], np.full(len(counts), np.inf)
    total = counts.sum() + count * (np.bincount(owner) - 1)  # every use becomes several tokens
    instead = np.bincount(owner, np.log((counts[part] + count[owner]) / total[owner]))
    losses[pieces] = count * (model.scores[pieces] - instead)
    return losses


def prune(counts: Floats, losses: Floats, how_many: int) -> Floats:
    """Drop the pieces that would be missed least. Of equal ones, the shorter goes first, then the earlier letters."""
    dropped = np.argsort(losses, kind="stable")[:how_many]
    left = counts.copy()
    left[dropped] = 0
    return left
