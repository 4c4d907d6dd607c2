"""The model behind a run: counted and smoothed here, or read from an ARPA file."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words import ngram
from tui_nlp.engines.words.ngram import Smoothing
from tui_nlp.engines.words.ngram_counts import START, Ints, Level, Vocabulary, count
from tui_nlp.engines.words.ngram_model import Model
from tui_nlp.engines.words.ngram_smoothing import Estimate
from tui_nlp.formats.data import Data
from tui_nlp.lessons.text.sentences import Sentences, read_file


class Recipe(NamedTuple):
    """All that the counts depend on."""

    data: Data
    cut: str
    order: int
    min_count: int
    end_marker: bool
    unknown: bool


class Counted(NamedTuple):
    sentences: Sentences
    vocabulary: Vocabulary
    stream: Ints
    starts: Ints  # the position of each <s>
    levels: Sequence[Level]


class Learned(NamedTuple):
    model: Model
    how: Smoothing  # its method is "loaded" for a model from a file, which has no counts
    counted: Counted | None = None
    estimates: Sequence[Estimate] = ()

    @property
    def is_distribution(self) -> bool:
        if self.counted:
            return self.how.method != "stupid-backoff"
        return bool(abs(self.model.probability[0].sum() - 1) < 0.01)


@lru_cache(maxsize=2)
def _counted(recipe: Recipe) -> Counted:
    sentences = read_file(recipe.data, recipe.cut)
    vocabulary = Vocabulary(sentences.present(recipe.min_count), recipe.end_marker, recipe.unknown)
    stream = sentences.stream(vocabulary)
    levels = count(stream, len(vocabulary.words), recipe.order)
    return Counted(sentences, vocabulary, stream, np.flatnonzero(stream == START), levels)


@lru_cache(maxsize=2)
def learn(recipe: Recipe, how: Smoothing) -> Learned:
    counted = _counted(recipe)
    how = ngram.with_weights(how, counted.vocabulary, counted.levels, counted.stream)
    estimates = ngram.smooth(counted.vocabulary, counted.levels, how)
    return Learned(ngram.model_of(counted.vocabulary, counted.levels, estimates), how, counted, estimates)


@lru_cache(maxsize=1)
def load(data: Data) -> Learned:
    from tui_nlp.formats.arpa.cached import read_arpa_once

    return Learned(read_arpa_once(data), Smoothing("loaded"))
