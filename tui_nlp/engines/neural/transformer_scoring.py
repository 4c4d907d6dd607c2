"""A trained transformer language model on sentences that it has not seen, word by word."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import finish
from tui_nlp.engines.neural.transformer import logits
from tui_nlp.engines.neural.transformer_lm import Model, forward, rows_of
from tui_nlp.engines.words.ngram_counts import START

TOKENS_AT_ONCE = 1024


class Scored(NamedTuple):
    """Every prediction that counts, in the order of the text: each word, or each of a summary, and then </s>."""

    surprisal: Array  # (predictions,), −ln P of the word that came
    right: Array  # (predictions,), whether that was the likeliest word


def score_words(model: Model, sentences: Sequence[Sequence[str]]) -> Scored:
    """Each word is predicted from the true words before it. Rows of like length go together, to spare the padding."""
    vocabulary, config = model.vocabulary, model.config
    weights = {name: constant(weight.data) for name, weight in model.weights.items()}
    tokens, scored = rows_of(vocabulary, sentences, config.positions)
    lengths = config.positions - scored[:, ::-1].argmax(axis=1)
    order, size = np.argsort(lengths), max(TOKENS_AT_ONCE // config.positions, 1)
    surprisal, right = np.zeros(scored.shape), np.zeros(scored.shape, bool)
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        at, places = scored[rows].nonzero()
        stream = finish(forward(weights, tokens[rows, : lengths[rows].max()], config))[-1].output
        scores, came = logits(weights, stream[at, places], config).data, tokens[rows[at], places + 1]
        scores[:, START] = -np.inf  # it is read, but never predicted
        scores -= scores.max(axis=1, keepdims=True)
        surprisal[rows[at], places] = np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(at)), came]
        right[rows[at], places] = scores.argmax(axis=1) == came
    return Scored(surprisal[scored], right[scored])
