"""The vectors of one sentence, checked and kept."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.contextual import cut_words, word_vectors
from tui_nlp.lessons.pretrained.choosing import Chosen


def read_words(chosen: Chosen, model: Bert, words: Sequence[str]) -> np.ndarray:
    """(layers + 1, words, width)."""
    [(ids, _)] = cut_words(model.tokenizer, [words])
    chosen.check_length(len(ids), model.config.positions)
    layers = _vectors(model, tuple(words))
    chosen.check_finite(layers)
    return layers


_vectors = lru_cache(maxsize=6)(word_vectors)
