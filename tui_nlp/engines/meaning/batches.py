"""Turning text into batches of training pairs: the textbook way, or in blocks that share their negatives."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats, Ints

USUAL_REPEATS = 1.8  # how often a token's word is in its block, on average, before the block counts for less


class Batch(NamedTuple):
    """Groups of m centre words against n context words. All of their updates are computed, and then all are added."""

    centres: Ints  # (groups, m)
    contexts: Ints  # (groups, n)
    positive: Floats  # (groups, m, n), how often each pair counts as a real one
    weight: Floats  # (groups, m, n), how often it counts at all
    pairs: float  # the sum of `positive`


class Pairs(NamedTuple):
    """Each pair with negatives of its own. Places count along the tokens that subsampling kept."""

    centre_places: Ints  # (pairs,)
    context_places: Ints  # (pairs,)
    centres: Ints  # (pairs,)
    draws: Ints  # (pairs, 1 + k), the real context word and then the negatives


class Blocks(NamedTuple):
    """Runs of b tokens. Each token is a centre word, scored against its own block and the block's negatives."""

    places: Ints  # (blocks, b), of the tokens; -1 pads the last block
    sentences: Ints  # (blocks, b)
    draws: Ints  # (blocks, b + shared), the block's words and then its negatives


def draw_pairs(
    words: Ints, sentences: Ints, window: int, negatives: int, noise: Ints, rng: np.random.Generator
) -> Pairs:
    """Every word with every word up to `window` away in its sentence, shuffled, each pair with its negatives."""
    lefts = [(sentences[gap:] == sentences[:-gap]).nonzero()[0] for gap in range(1, window + 1)]
    rights = [left + gap for gap, left in enumerate(lefts, 1)]
    centre_places, context_places = np.concatenate(lefts + rights), np.concatenate(rights + lefts)
    order = rng.permutation(len(centre_places))
    centre_places, context_places = centre_places[order], context_places[order]
    draws = noise[rng.integers(len(noise), size=(1 + negatives, len(order)))].T  # (pairs, 1 + k)
    draws[:, 0] = words[context_places]
    return Pairs(centre_places, context_places, words[centre_places], draws)


def pair_batches(pairs: Pairs, size: int) -> Iterator[Batch]:
    """A group for each pair: one centre word against 1 + k context words."""
    weight = np.ones((size, 1, pairs.draws.shape[1]), np.float32)
    positive = weight * (np.arange(weight.shape[2]) == 0)
    for start in range(0, len(pairs.centres), size):
        draws = pairs.draws[start : start + size]
        yield Batch(
            pairs.centres[start : start + size, None], draws, positive[: len(draws)], weight[: len(draws)], len(draws)
        )


def tallied_batches(pairs: Pairs, size: int, vocabulary: int) -> Iterator[Batch]:
    """The batches of `pair_batches`, as counts in a table of all words against all. Faster when there are few."""
    everyone, shape = np.arange(vocabulary)[None], (1, vocabulary, vocabulary)
    cells = pairs.centres[:, None] * vocabulary + pairs.draws
    for start in range(0, len(cells), size):
        drawn = cells[start : start + size]
        positive, weight = np.zeros((2, vocabulary**2), np.float32)
        np.add.at(positive, drawn[:, 0], np.float32(1))
        np.add.at(weight, drawn.ravel(), np.float32(1))
        yield Batch(everyone, everyone, positive.reshape(shape), weight.reshape(shape), len(drawn))


def draw_blocks(
    words: Ints, sentences: Ints, length: int, shared: int, noise: Ints, rng: np.random.Generator
) -> Blocks:
    """The tokens cut into blocks of `length`, shuffled, each with `shared` negatives."""
    places = np.concatenate([np.arange(len(words)), np.full(-len(words) % length, -1)]).reshape(-1, length)
    places = places[rng.permutation(len(places))]
    alone = -1 - np.arange(length, dtype=np.int32)  # each pad is a sentence of its own, so it makes no pair
    negatives = noise[rng.integers(len(noise), size=(shared, len(places)))].T
    return Blocks(places, np.where(places < 0, alone, sentences[places]), np.hstack([words[places], negatives]))


def pair_weights(blocks: Blocks, window: int) -> Floats:
    """How much each pair of a block counts, as (blocks, b, b): the chance that a window of 1 to `window` holds it."""
    length = blocks.places.shape[1]
    distance = abs(np.arange(length)[:, None] - np.arange(length))
    nearness = (np.maximum(window - distance + 1, 0) * (distance > 0) / window).astype(np.float32)
    weights = nearness * (blocks.sentences[:, :, None] == blocks.sentences[:, None, :])
    # A block such as "ha ha ha ha…" would add the same gradient many times over and overshoot, so it counts for less.
    words = np.where(blocks.places < 0, blocks.sentences, blocks.draws[:, :length]).T.astype(np.int32, order="C")
    repeats = (words[:, None] == words).sum(axis=(0, 1), dtype=np.int16) / length  # about 1.2 in prose
    dull = repeats > USUAL_REPEATS
    weights[dull] *= (USUAL_REPEATS / repeats[dull, None, None]) ** 3
    return weights


def block_batches(blocks: Blocks, size: int, window: int, negatives: int) -> Iterator[Batch]:
    """A group for each block. A centre word's shared negatives together weigh k for each of its real pairs."""
    length, width = blocks.places.shape[1], blocks.draws.shape[1]
    weights = pair_weights(blocks, window)
    pairs = np.einsum("kij->k", weights).tolist()
    share = (np.arange(width) >= length) * np.float32(negatives / (width - length))
    spread = (
        np.eye(length, width, dtype=np.float32) + share
    )  # keeps each real pair, and adds its share to each negative
    for start in range(0, len(weights), size):
        draws, real = blocks.draws[start : start + size], weights[start : start + size]
        positive = np.zeros((len(real), length, width), np.float32)  # (blocks, b, b + shared)
        positive[:, :, :length] = real
        weight = (real.reshape(-1, length) @ spread).reshape(positive.shape)
        yield Batch(draws[:, :length], draws, positive, weight, sum(pairs[start : start + size]))
