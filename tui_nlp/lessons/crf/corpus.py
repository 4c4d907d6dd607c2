"""A tagged corpus as numbers, with the hidden Markov model that is counted from the same sentences."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.sequences.tagger import Numbered, Tagger, alphabetical, from_numbers, number
from tui_nlp.errors import InputError
from tui_nlp.formats.columns.tagged import Tagged, read_tagged
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.settings import MAX_TAGS, MAX_TOKENS, MAX_WORDS
from tui_nlp.lessons.trellis import counts

CACHE_KIND, CACHE_VERSION = "crf-corpus", 1


class Corpus:
    def __init__(self, stored: Stored) -> None:
        self.words, self.tags = (Numbered(tuple(stored.header[key]), stored.arrays[key]) for key in ("words", "tags"))
        self.lengths: list[int] = stored.arrays["lengths"].tolist()
        self.counted = counts.Corpus(
            self.tags.numbers, self.words.numbers, stored.arrays["lengths"], stored.arrays["lines"]
        )

    @cached_property
    def hmm(self) -> Tagger:
        return from_numbers(self.words, self.tags, self.lengths)

    @cached_property
    def tally(self) -> counts.Tally:
        return counts.Tally(self.tags.names, self.words.names, self.hmm.counts, self.counted)

    def sample(self) -> tuple[Sequence[str], Sequence[str]]:
        """Something to look at when no text was given: a sentence of about six words that has more than one tag."""
        ends, tags = self.counted.ends, self.tags.numbers
        plain = np.minimum.reduceat(tags, ends - self.lengths) == np.maximum.reduceat(tags, ends - self.lengths)
        at = (abs(self.counted.lengths - 6) + MAX_WORDS * plain).argmin()
        span = slice(ends[at] - self.lengths[at], ends[at])
        return [self.words.names[w] for w in self.words.numbers[span]], [self.tags.names[t] for t in tags[span]]


@lru_cache(2)
def sentences_of(data: Data) -> Tagged:
    found = read_tagged(data)
    if not 0 < sum(map(len, found.words)) <= MAX_TOKENS:
        raise InputError(say("error.tokens", file=data.name, limit=MAX_TOKENS))
    for words, line in zip(found.words, found.lines, strict=True):
        if len(words) > MAX_WORDS:
            raise InputError(say("error.long_sentence", file=data.name, line=line, limit=MAX_WORDS))
    if (tags := len({tag for sentence in found.tags for tag in sentence})) > MAX_TAGS:
        raise InputError(say("error.many_tags", file=data.name, found=tags, limit=MAX_TAGS))
    return found


def is_cached(data: Data) -> bool:
    return data.path is not None and not data.is_starter


@lru_cache(4)
def corpus_of(data: Data) -> Corpus:
    entry = CacheEntry(CACHE_KIND, CACHE_VERSION, data, ()) if is_cached(data) else None
    if entry and (found := entry.load(Corpus)):
        return found
    tagged = sentences_of.__wrapped__(data)
    if not tagged.tags:
        raise InputError(say("error.no_tags", file=data.name))
    words, tags = number(tagged.words), alphabetical(number(tagged.tags))
    arrays: dict[str, Any] = {"words": words.numbers, "tags": tags.numbers, "lines": np.array(tagged.lines)}
    arrays["lengths"] = np.array([len(sentence) for sentence in tagged.words])
    stored = Stored(CACHE_KIND, CACHE_VERSION, {"words": words.names, "tags": tags.names}, arrays)
    if entry:
        entry.store(stored)
    return Corpus(stored)
