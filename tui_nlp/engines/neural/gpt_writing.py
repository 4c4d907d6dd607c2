"""GPT as a model for `decoding`: `best(search(Writer(model, prompt), width=4))`.

With the key-value cache, each new token is read alone. Hypotheses that begin alike share that part of the cache.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.decoding import STOP, Words
from tui_nlp.engines.neural.functions import softmax
from tui_nlp.engines.neural.gpt import Gpt, cached, next_scores, read, read_long
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.transformer import Block
from tui_nlp.engines.words.byte_level import END_OF_TEXT
from tui_nlp.engines.words.ngram_counts import END, MARKERS, Vocabulary


class Entry(NamedTuple):
    """What reading the prompt, or one more token, leaves behind."""

    cache: Array  # (layers, keys and values, heads, new tokens, size)
    vector: Array  # (width,): the newest token's, after the last layer
    attention: Array  # (layers, all tokens): the newest token's weights, as a mean over the heads


class Writer:
    """Its words are `names`, one for each token; the end of a text is </s>. A history goes on from `prompt`."""

    def __init__(
        self, model: Gpt, prompt: Array, names: Vocabulary | None = None, heads_on: Array | None = None
    ) -> None:
        self.model, self.prompt, self.heads_on = model, prompt, heads_on
        self.vocabulary = names or Vocabulary(model.tokenizer.tokens)
        if len(self.vocabulary.words) != len(MARKERS) + len(model.tokenizer.tokens):
            raise ValueError("every token needs a name of its own")
        self.end = model.tokenizer.ids.get(END_OF_TEXT)
        self.entries: dict[Words, Entry] = {}
        self.scores = lru_cache(maxsize=256)(self._scores)

    def ids(self, words: Sequence[str]) -> list[int]:
        numbers = self.vocabulary.numbers
        if unknown := [word for word in words if word not in numbers]:
            raise ValueError(f"{unknown[0]!r} is not a token")
        return [self.end or 0 if word == STOP else numbers[word] - len(MARKERS) for word in words]

    def entry(self, words: Words) -> Entry:
        for length in range(len(words) + 1) if words not in self.entries else ():
            if words[:length] not in self.entries:
                self.entries[words[:length]] = self.read_next(words[:length]) if length else self.read_prompt()
        return self.entries[words]

    def read_prompt(self) -> Entry:
        """All of the prompt is read at once, which fills the cache."""
        layers = {layer: _kept(block, 0) for layer, block in read_long(self.model, self.prompt, self.heads_on)}
        entry = _entry(list(layers.values()))
        return entry

    def read_next(self, words: Words) -> Entry:
        """Only the newest token goes through the layers. It looks at the others' keys and values in the cache."""
        cache = np.concatenate([self.entries[words[:length]].cache for length in range(len(words))], axis=3)
        past = [cached(constant(keys), constant(values)) for keys, values in cache]
        blocks = read(self.model, np.array(self.ids(words[-1:])), past, self.heads_on)
        entry = _entry([_kept(block, cache.shape[3]) for block in blocks])
        return entry

    def _scores(self, words: Words) -> Array:
        return next_scores(self.model, constant(self.entry(words).vector)).data[: len(self.model.tokenizer.tokens)]

    def next_word(self, history: Sequence[str] = ()) -> Array:
        p = np.concatenate([np.zeros(len(MARKERS)), softmax(self.scores(tuple(history)).astype(float)).data])
        if self.end is not None:
            p[[END, len(MARKERS) + self.end]] = p[len(MARKERS) + self.end], 0
        return p


def _kept(block: Block, start: int) -> tuple[Array, Array, Array]:
    found = block.attention
    new = np.stack([found.keys.data[:, start:], found.values.data[:, start:]])
    return new, block.output.data[-1].copy(), found.weights.data[:, -1].mean(axis=0)


def _entry(layers: Sequence[tuple[Array, Array, Array]]) -> Entry:
    caches, vectors, weights = zip(*layers, strict=True)
    return Entry(np.stack(caches), vectors[-1], np.stack(weights))


def tokens_read(prompt: int, predictions: int, cache: bool = True) -> int:
    """How many tokens go through the layers to make these predictions, one after another."""
    count = prompt + predictions - 1 if cache else sum(range(prompt, prompt + predictions))
    return count
