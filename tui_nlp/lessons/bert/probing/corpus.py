"""The sentences that a probe learns from and is tested on, and their vectors at every layer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.contextual import batches, cut_words, pool, streams
from tui_nlp.errors import InputError
from tui_nlp.formats.columns.tagged import parse_tagged
from tui_nlp.formats.conllu import is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.lessons.bert.probing import say

HELD_OUT = 5  # one sentence in so many, where there is no test file
LONGEST = 100  # words; longer sentences are left out


class Labelled(NamedTuple):
    words: Sequence[str]
    tags: Sequence[str] = ()
    heads: Sequence[int] = ()
    line: int = 1
    number: int = 0  # among the test sentences, from 1


class Sample(NamedTuple):
    train: tuple[Labelled, ...]
    test: tuple[Labelled, ...]


@lru_cache(maxsize=4)
def read_labelled(data: Data) -> list[Labelled]:
    """A treebank, or any file of tagged words."""
    text = data.text()
    if is_conllu(text):
        found = parse_conllu(text, data.name)
        rows = [(s.words, s.tags if set(s.tags) != {"_"} else (), s.heads or (), s.line) for s in found]
    else:
        tagged = parse_tagged(text, data.name)
        tags = tagged.tags or [()] * len(tagged.words)
        rows = [(tuple(w), tuple(t), (), line) for w, t, line in zip(tagged.words, tags, tagged.lines, strict=True)]
    return [Labelled(*row, number) for number, row in enumerate(rows, 1)]


def split(train: Data, test: Data | None) -> tuple[list[Labelled], list[Labelled]]:
    sentences = read_labelled(train)
    if test:
        return sentences, read_labelled(test)
    if len(sentences) < HELD_OUT:
        raise InputError(say("error.few", file=train.name, least=HELD_OUT))
    held = [s._replace(number=number) for number, s in enumerate(sentences[HELD_OUT - 1 :: HELD_OUT], 1)]
    return [s for s in sentences if s.number % HELD_OUT], held


def thinned(sentences: Sequence[Labelled], words: int) -> list[Labelled]:
    """Sentences spread evenly through the file, with at most this many words, or else a single one."""
    count = len(sentences)
    while True:
        kept = [sentences[number * len(sentences) // count] for number in range(count)]
        size = sum(len(sentence.words) for sentence in kept)
        if size <= words or count == 1:
            return kept
        count = max(count * words // size, 1)


@lru_cache(maxsize=2)
def sample_of(model: Bert, train: Data, test: Data | None, words: int) -> Sample:
    """A quarter of the words are for testing, unless the test sentences have fewer."""

    def readable(sentences: Sequence[Labelled], words: int, file: Data) -> tuple[Labelled, ...]:
        kept = thinned([sentence for sentence in sentences if len(sentence.words) <= LONGEST], words)
        cuts = cut_words(model.tokenizer, [sentence.words for sentence in kept])
        if fitting := tuple(s for s, (ids, _) in zip(kept, cuts, strict=True) if len(ids) <= model.config.positions):
            return fitting
        raise InputError(say("error.no_sentences", file=file.name, longest=LONGEST))

    learning, held = split(train, test)
    tested = readable(held, words // 4, test or train)
    return Sample(readable(learning, max(words - sum(len(s.words) for s in tested), 1), train), tested)


class Features:
    """`vectors[layer]` has a row for each word, the training words first. The first `ready` layers are filled in.

    Each layer is centred and scaled on the training words, so that one learning rate suits all.
    """

    def __init__(self, model: Bert, sample: Sample) -> None:
        self.model, self.sample, self.depth = model, sample, model.config.layers + 1
        sentences = [*sample.train, *sample.test]
        self.words = list(chain.from_iterable(sentence.words for sentence in sentences))
        self.starts = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
        self.first_test = int(self.starts[len(sample.train)])
        self.vectors = np.empty((self.depth, len(self.words), model.config.width), np.float16)
        self.centres, self.scales = np.zeros((self.depth, model.config.width), np.float32), [1.0] * self.depth
        self.ready, self.done = 0, 0.0
        self._job = self._read(cut_words(model.tokenizer, [sentence.words for sentence in sentences]))

    def standardised(self, layer: int, vectors: np.ndarray) -> np.ndarray:
        return ((vectors - self.centres[layer]) / self.scales[layer]).astype(np.float16)

    def reach(self, layer: int) -> Iterator[None]:
        """A job that ends when this layer is ready. Several may share the work."""
        while self.ready <= layer:
            yield next(self._job)

    def _read(self, cuts: Sequence[tuple[np.ndarray, np.ndarray]]) -> Iterator[None]:
        groups = list(batches([ids for ids, _ in cuts], self.model.config.width))
        passes = [streams(self.model, np.stack([cuts[number][0] for number in group])) for group in groups]
        raw = np.empty(self.vectors.shape[1:], np.float32)
        for layer in range(self.depth):
            for group, layers in zip(groups, passes, strict=True):
                for number, stream in zip(group, next(layers), strict=True):
                    raw[self.starts[number] : self.starts[number + 1]] = pool(stream, cuts[number][1])
                self.done += bool(layer) / (len(groups) * (self.depth - 1))
                yield
            self.centres[layer] = raw[: self.first_test].mean(axis=0)
            self.scales[layer] = float(np.sqrt(raw[: self.first_test].var(axis=0).mean())) or 1.0
            yield
            self.vectors[layer] = self.standardised(layer, raw)
            self.ready += 1
            if self.ready == self.depth:
                del passes[:], raw  # this job is never resumed, so it would hold them for good
            yield


features_of = lru_cache(maxsize=2)(Features)
