"""N-gram language models: `train(sentences).perplexity(other_sentences)`.

Left out: caches, word classes and skipping models.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words import ngram_smoothing as methods
from tui_nlp.engines.words.ngram_counts import START, UNKNOWN, Floats, Ints, Level, Vocabulary, count
from tui_nlp.engines.words.ngram_model import Model
from tui_nlp.engines.words.ngram_smoothing import Estimate
from tui_nlp.engines.words.ngram_tuning import learn_weights

METHODS = ("mle", "add-k", "interpolated", "katz", "kneser-ney", "modified-kneser-ney", "stupid-backoff")


class Smoothing(NamedTuple):
    method: str = "modified-kneser-ney"
    k: float = 1.0  # for add-k
    discount: float = 0.75  # for Kneser-Ney, and for Katz where Good-Turing has too few counts
    factor: float = 0.4  # for stupid backoff
    weights: tuple[float, ...] = ()  # for interpolation: uniform, unigram, bigram…; `train` learns them if not given


def train(
    sentences: Iterable[Sequence[str]],
    order: int = 3,
    smoothing: Smoothing | str = "modified-kneser-ney",
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    min_count: int = 1,
) -> Model:
    """Words outside `vocabulary` or, without one, rarer than `min_count` become <UNK>."""
    sentences = list(sentences)
    if vocabulary is None and min_count > 1:
        vocabulary = [word for word, seen in Counter(chain.from_iterable(sentences)).items() if seen >= min_count]
    if not isinstance(vocabulary, Vocabulary):
        vocabulary = Vocabulary(chain.from_iterable(sentences) if vocabulary is None else vocabulary)
    smoothing = Smoothing(smoothing) if isinstance(smoothing, str) else smoothing
    stream = vocabulary.stream(sentences)
    levels = count(stream, len(vocabulary.words), order)
    _check(vocabulary, levels, smoothing)
    return model_of(vocabulary, levels, smooth(vocabulary, levels, with_weights(smoothing, vocabulary, levels, stream)))


def with_weights(smoothing: Smoothing, vocabulary: Vocabulary, levels: Sequence[Level], stream: Ints) -> Smoothing:
    """The smoothing, with interpolation weights from EM if it needs some and has none."""
    if smoothing.method != "interpolated" or smoothing.weights:
        return smoothing
    return smoothing._replace(weights=tuple(learn_weights(levels, stream, vocabulary.size)[-1].weights.tolist()))


def smooth(vocabulary: Vocabulary, levels: Sequence[Level], smoothing: Smoothing) -> list[Estimate]:
    """Estimate each level from the one below it, starting from the uniform distribution."""
    _check(vocabulary, levels, smoothing)
    estimates = []
    lower: Floats = vocabulary.outcomes / vocabulary.size
    for length, level in enumerate(levels, 1):
        estimate = _estimate(vocabulary, levels, length, lower[level.suffix], smoothing)
        if length == 1:
            estimate.probability[~vocabulary.outcomes] = 0
        estimates.append(estimate)
        lower = estimate.probability
    return estimates


def _estimate(vocabulary: Vocabulary, levels: Sequence[Level], length: int, below: Floats, how: Smoothing) -> Estimate:
    level, dropped = levels[length - 1], len(levels) - length
    whole = (level.opens & (length > 1)) | (dropped == 0)  # no longer n-gram can end in this one
    if how.method in ("mle", "add-k"):
        return methods.add_k(level, below, whole, how.k if how.method == "add-k" else 0.0, vocabulary.size)
    if how.method == "interpolated":
        return methods.interpolate(level, below, whole, np.array(how.weights) / sum(how.weights), length)
    if how.method == "stupid-backoff":
        return methods.stupid_backoff(level, whole, how.factor**dropped)
    if how.method == "katz":
        return methods.katz(level, below, how.discount)
    counts = methods.continuation_counts(level, levels[length]) if dropped else level.counts
    if how.method == "kneser-ney":
        is_plain = length == 1 and counts[vocabulary.outcomes].all()  # no word is left that needs a share
        return methods.kneser_ney(level, below, counts, (0.0 if is_plain else how.discount,))
    discounts = methods.three_discounts(counts)
    estimate = methods.kneser_ney(level, below, counts, discounts or methods.USUAL_DISCOUNTS)
    return estimate._replace(guessed=not discounts)


def model_of(vocabulary: Vocabulary, levels: Sequence[Level], estimates: Sequence[Estimate]) -> Model:
    probability, backoff = [level.probability for level in estimates], [level.weight for level in estimates[1:]]
    return Model(vocabulary, [level.keys for level in levels], probability, backoff)


def _check(vocabulary: Vocabulary, levels: Sequence[Level], how: Smoothing) -> None:
    if how.method not in METHODS:
        raise ValueError(f"the smoothing must be one of {', '.join(METHODS)}")
    if not (0 <= how.k < math.inf and 0 <= how.discount <= 1 and 0 <= how.factor <= 1):
        raise ValueError("k must not be negative, and the discount and the factor must be from 0 to 1")
    fits = len(how.weights) == len(levels) + 1 and min(how.weights) >= 0 and 0 < sum(how.weights) < math.inf
    if how.method == "interpolated" and how.weights and not fits:
        raise ValueError("give a weight for the uniform distribution and for each order, none of them negative")
    if not levels[0].counts[START + 1 :].any():
        raise ValueError("there are no words to count")
    if levels[0].counts[UNKNOWN] and not vocabulary.unknown:
        raise ValueError("the text has words outside a closed vocabulary")
