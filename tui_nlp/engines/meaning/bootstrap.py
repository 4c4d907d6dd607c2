"""How much of a cosine is chance: train again on resampled text, and average.

Two trainings end in differently turned spaces, so their vectors cannot be averaged. Their cosines can.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.corpus import Corpus
from tui_nlp.engines.meaning.negative_sampling import Floats, Ints
from tui_nlp.engines.meaning.skipgram import Diverged, Plan, Tables


def resample(corpus: Corpus, seed: int) -> tuple[Corpus, Ints]:
    """As many sentences as there are, drawn with replacement, and how often each was drawn.

    The words and their counts stay those of the whole corpus, so that every sample has the same vocabulary.
    """
    starts = np.flatnonzero(np.diff(corpus.sentences, prepend=-1))
    drawn = np.random.default_rng((seed, 3)).integers(len(starts), size=len(starts))
    lengths = np.diff(starts, append=len(corpus.tokens))[drawn]
    sentences = np.arange(len(drawn), dtype=np.int32).repeat(lengths)
    positions = np.arange(len(sentences)) + (starts[drawn] - lengths.cumsum() + lengths)[sentences]
    times = np.bincount(drawn, minlength=len(starts))
    return corpus._replace(tokens=corpus.tokens[positions], sentences=sentences), times


class Sampled(NamedTuple):
    weights: Tables
    times: Ints  # (sentences,), how often each was drawn
    diverged: bool


def train_sample(plan: Plan, number: int) -> Generator[None, None, Sampled]:
    """Train as planned, with pauses, but on the `number`th sample of the corpus and from another random start."""
    seed = plan.settings.seed + number
    sample, times = resample(plan.corpus, seed)
    plan = type(plan)(sample, plan.settings._replace(seed=seed))
    weights = plan.start()
    try:
        for chunk in range(plan.chunks):
            for _ in plan.train(weights, chunk):
                yield
    except Diverged:
        return Sampled(weights, times, True)
    yield from plan.settle(weights)
    return Sampled(weights, times, False)


def average(similarity: Floats) -> tuple[Floats, Floats]:
    """From (samples, words) cosines, each word's mean and its standard deviation. One sample has a deviation of 0."""
    mean = similarity.mean(axis=0)
    deviation = np.sqrt(((similarity - mean) ** 2).sum(axis=0) / max(len(similarity) - 1, 1))
    return mean, deviation
