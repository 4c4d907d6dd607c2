"""A trained tagger: where it comes from, how it is saved, and `tag_sentences` for the other lessons."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.sequences.counting import Counts
from tui_nlp.engines.sequences.tagger import Numbered, Tagger, alphabetical, from_numbers, number
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import Sentence, is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored, model_bytes, read_model
from tui_nlp.lessons.trellis.counts import Corpus
from tui_nlp.lessons.trellis.lattice import MAX_STATES
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.settings import LARGEST_K

KIND, VERSION = "tagger", 1
CACHE_KIND, CACHE_VERSION = "tagged-corpus", 1
MAX_COUNTS = 25_000_000  # tags × distinct words


class Trained(NamedTuple):
    tagger: Tagger
    corpus: Corpus | None  # the sentences that were counted; a saved model has none


def tag_sentences(sentences: Sequence[Sequence[str]], train: Data) -> list[tuple[str, ...]]:
    """The UPOS tags of each sentence, from a tagger trained on a CoNLL-U file."""
    return trained(train).tagger.tag(sentences)


def read_sentences(data: Data) -> list[Sentence]:
    text = data.text()
    if not is_conllu(text):
        raise InputError(say("error.not_conllu", file=data.name))
    return parse_conllu(text, data.name)


def check_tagged(sentences: Sequence[Sentence], name: str) -> None:
    for sentence in sentences:
        if "_" in sentence.tags or "" in sentence.tags:
            word = next(word for word, tag in zip(sentence.words, sentence.tags, strict=True) if tag in ("_", ""))
            raise InputError(say("error.untagged", file=name, line=sentence.line, word=word[:30]))


@lru_cache(4)
def trained(data: Data) -> Trained:
    """The cache holds the corpus as numbers: reading is the slow part of training, and "why" needs the sentences."""
    if data.is_starter or data.path is None:
        return _counted(_numbered(data))
    entry = CacheEntry(CACHE_KIND, CACHE_VERSION, data, ())
    if found := entry.load(_counted):
        return found
    stored = _numbered(data)
    entry.store(stored)
    return _counted(stored)


def _numbered(data: Data) -> Stored:
    sentences = read_sentences(data)
    check_tagged(sentences, data.name)
    words, tags = number([s.words for s in sentences]), alphabetical(number([s.tags for s in sentences]))
    limit = min(MAX_STATES, MAX_COUNTS // max(len(words.names), 1))
    if not 0 < len(tags.names) <= limit:
        raise InputError(say("error.tags", file=data.name, found=len(tags.names), limit=limit))
    arrays: dict[str, Any] = {
        "words": words.numbers.astype(np.int32),
        "tags": tags.numbers.astype(np.uint8),
        "lengths": np.array([len(sentence.words) for sentence in sentences]),
        "lines": np.array([sentence.line for sentence in sentences]),
    }
    return Stored(CACHE_KIND, CACHE_VERSION, {"words": words.names, "tags": tags.names}, arrays)


def _counted(stored: Stored) -> Trained:
    words, tags = (Numbered(tuple(stored.header[name]), stored.arrays[name]) for name in ("words", "tags"))
    lengths = stored.arrays["lengths"]
    tagger = from_numbers(words, tags, lengths.tolist())
    return Trained(tagger, Corpus(tags.numbers, words.numbers, lengths, stored.arrays["lines"]))


@lru_cache(4)
def adjusted(tagger: Tagger, k: float | None, unknown: str | None) -> Tagger:
    """The tagger with whichever of its settings were given."""
    given: dict[str, Any] = {name: value for name, value in (("k", k), ("unknown", unknown)) if value is not None}
    return dataclasses.replace(tagger, **given) if given else tagger


def saved(tagger: Tagger) -> bytes:
    header = {"tags": tagger.tags, "words": tagger.words, "k": tagger.k, "unknown": tagger.unknown}
    arrays = {name: table.astype(np.int32) for name, table in tagger.counts._asdict().items()}
    return model_bytes(Stored(KIND, VERSION, header, arrays))


@lru_cache(2)
def loaded(data: Data) -> Trained:
    return Trained(from_bytes(data.raw(), data.name), None)


def from_bytes(raw: bytes, name: str) -> Tagger:
    return read_model(raw, name, KIND, VERSION, _restore)


def _restore(stored: Stored) -> Tagger:
    header, counts = stored.header, Counts(*(stored.arrays[name] for name in Counts._fields))
    tags, words, k = tuple(header["tags"]), tuple(header["words"]), float(header["k"])
    named = all(isinstance(name, str) and name for name in (*tags, *words)) and len(set(tags)) == len(tags)
    counted = all(table.dtype == np.int32 and table.min() >= 0 for table in counts)
    if not (
        named and counted and counts.emission.any(axis=1).all() and 0 <= k <= LARGEST_K and len(tags) <= MAX_STATES
    ):
        raise ValueError("not the counts of a tagger")
    return Tagger(tags, words, Counts(*(table.astype(np.intp) for table in counts)), k, header["unknown"])
