"""A file or a typed text as sentences of tokens."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words.ngram_counts import Ints, Vocabulary
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.text import say
from tui_nlp.lessons.text.chinese import HAN_RUN, LONGEST_WORDS
from tui_nlp.lessons.text.prose import read_prose

MOST_TOKENS = 30_000_000
HEADERS = ("text", "sentence", "sentences", "句子", "文本")


class Sentences(NamedTuple):
    words: Sequence[str]  # the most frequent first
    counts: Ints  # (words,)
    tokens: Ints  # positions in `words`
    lengths: Ints  # (sentences,)
    lines: Ints  # (sentences,), where each is in the file
    cut: str  # how the text was cut into tokens
    remarks: Sequence[Text] = ()

    def stream(self, vocabulary: Vocabulary) -> Ints:
        return vocabulary.pad(vocabulary.number(self.words)[self.tokens], self.lengths)

    def one(self, start: int, length: int) -> Sentences:
        """The sentence whose tokens begin at `start`."""
        used, tokens, counts = np.unique(self.tokens[start : start + length], return_inverse=True, return_counts=True)
        words = [self.words[word] for word in used.tolist()]
        return Sentences(words, counts, tokens, np.array([len(tokens)]), np.array([1]), self.cut)

    def present(self, least: int = 1) -> list[str]:
        return [self.words[word] for word in np.flatnonzero(self.counts >= least).tolist()]


def read_sentences(data: Data, cut: str) -> Sentences:
    """`cut` is "spaces", "words", "characters", or "auto" for spaces unless the text is running Chinese."""
    corpus, lines, remarks = read_prose(data, "spaces" if cut == "auto" else cut, 1)
    if cut == "auto" and _is_running_chinese(corpus.words):
        found = read_sentences(data, "characters")
        return found._replace(remarks=(*found.remarks, say("remark.characters")))
    tokens, sentences, counts = corpus.tokens, corpus.sentences, corpus.counts.copy()
    if len(tokens) > MOST_TOKENS:
        raise InputError(say("error.tokens", file=data.name, limit=MOST_TOKENS))
    written = [number for number, word in enumerate(corpus.words) if word in ("<s>", "</s>")]
    has_header = len(lines) > 1 and sentences[1] == 1 and corpus.words[tokens[0]].lower() in HEADERS
    if written or has_header:  # markers that the text spells out end a sentence, and are put back by `pad`
        dropped = np.isin(tokens, written)
        dropped[0] |= has_header
        line_of, sentences = lines[sentences][~dropped], (sentences + dropped.cumsum())[~dropped]
        _, firsts, sentences = np.unique(sentences, return_index=True, return_inverse=True)
        tokens, lines = tokens[~dropped], line_of[firsts]
        counts = np.bincount(tokens, minlength=len(counts))
        remarks = (*remarks, say("remark.header")) if has_header else remarks
    if not len(tokens):
        raise InputError(say("error.empty", file=data.name))
    lengths = np.diff(sentences.searchsorted(np.arange(len(lines) + 1, dtype=sentences.dtype)))
    return Sentences(corpus.words, counts, tokens, lengths, lines, "spaces" if cut == "auto" else cut, remarks)


read_file = lru_cache(maxsize=3)(read_sentences)


def read_typed(text: str, cut: str, known: Sequence[str]) -> Sentences:
    """Chinese that is typed without spaces is cut into the longest of the `known` words."""
    if cut != "characters" and len(text.split()) == 1 and re.search(HAN_RUN, text):
        from tui_nlp.engines.sequences.matching import dictionary_of, segment

        text = " ".join(segment(dictionary_of(known), [text.strip()])[0])
    return read_sentences(Data.from_lines([text], "text"), cut)


def _is_running_chinese(words: Sequence[str]) -> bool:
    sample = " ".join(words[:2000])[:50_000]
    runs = [] if sample.isascii() else re.findall(HAN_RUN, sample)
    characters = sum(map(len, runs))
    return characters > LONGEST_WORDS * len(runs) and 2 * characters > len(sample)
