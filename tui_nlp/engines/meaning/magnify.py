"""Picking one pair out of a stretch of training, and catching its update as it is made."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.batches import Blocks, Pairs, pair_weights
from tui_nlp.engines.meaning.negative_sampling import Floats, Ints, Update, update_pair
from tui_nlp.engines.meaning.skipgram import Diverged, Plan, Weights, descend, train_chunk


class Sample(NamedTuple):
    """A pair as training drew it."""

    chunk: int
    batch: int  # within the chunk
    kept: Ints  # positions in the corpus of the tokens that subsampling kept
    centre_position: int
    context_position: int
    draws: Ints  # the real context word, then the negatives
    weights: Floats  # how much each draw counts


def find_sample(plan: Plan, chunks: range, word: int | None = None) -> Sample | None:
    """The first pair in these chunks with `word` at its centre; failing that, the first of any word."""
    for chunk in chunks:
        kept, drawn = plan.draw(chunk)
        sample = (_in_pairs if isinstance(drawn, Pairs) else _in_blocks)(plan, chunk, kept, drawn, word)  # type: ignore[arg-type]
        if sample:
            return sample
    return None if word is None else find_sample(plan, chunks)


def _in_pairs(plan: Plan, chunk: int, kept: Ints, pairs: Pairs, word: int | None) -> Sample | None:
    found = np.flatnonzero((pairs.centres == word) | (word is None))
    if not len(found):
        return None
    pair = int(found[0])
    centre, context = kept[[pairs.centre_places[pair], pairs.context_places[pair]]].tolist()
    draws = pairs.draws[pair]
    return Sample(chunk, pair // plan.batch_size, kept, centre, context, draws, np.ones(len(draws)))


def _in_blocks(plan: Plan, chunk: int, kept: Ints, blocks: Blocks, word: int | None) -> Sample | None:
    nearness = pair_weights(blocks, plan.settings.window)
    for block, place in np.argwhere((blocks.draws[:, : plan.block] == word) | (word is None)).tolist():
        real = nearness[block, place]
        if real.any():
            other = int(real.argmax())
            centre, context = kept[blocks.places[block, [place, other]]].tolist()
            draws = blocks.draws[block, [other, *range(plan.block, plan.block + plan.shared)]]
            weights = float(real[other]) * np.array([1, *[plan.settings.negatives / plan.shared] * plan.shared])
            return Sample(chunk, block // plan.batch_size, kept, centre, context, draws, weights)
    return None


class Caught(NamedTuple):
    update: Update  # this pair's own part of its batch
    words: Ints  # whose vectors are the rows of `update.contexts`
    batch_pairs: float  # 0 if training had diverged and the batch was refused
    after_batch: Weights  # the centre vector and those rows, once the whole batch was added


def catch_update(weights: Weights, plan: Plan, first_chunk: int, sample: Sample) -> Caught:
    """Train on, in place, from the start of `first_chunk` to the end of the sample's batch."""
    centre = plan.corpus.tokens[sample.centre_position]
    words = np.array(list(dict.fromkeys(sample.draws.tolist())))
    rows = [words.tolist().index(word) for word in sample.draws]
    rate, update = plan.rate(sample.chunk), None
    try:
        for chunk in range(first_chunk, sample.chunk):
            list(train_chunk(weights, plan, chunk))
        batches = plan.batches(plan.draw(sample.chunk)[1])
        for earlier in islice(batches, sample.batch):
            descend(weights, earlier, rate)
        update = update_pair(weights.centre[centre], weights.context[words], rows, rate, sample.weights)
        descend(weights, batch := next(batches), rate)
        pairs = batch.pairs
    except Diverged:
        update = update or update_pair(weights.centre[centre], weights.context[words], rows, rate, sample.weights)
        pairs = 0
    return Caught(update, words, pairs, Weights(weights.centre[centre].copy(), weights.context[words]))
