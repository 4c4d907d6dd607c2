"""Reading a corpus as people have it: prose, a sentence a line, one endless line, Chinese, or a treebank."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.corpus import Corpus, by_frequency
from tui_nlp.engines.meaning.negative_sampling import Ints
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import is_conllu, parse_conllu
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.text import say
from tui_nlp.lessons.text.chinese import HAN, HAN_RUN, LONGEST_WORDS

MOST_TOKENS = 60_000_000
SEGMENTED = say("remark.segmented")
PIECE = 2**20  # characters split at a time, so that memory follows the tokens and not the longest line
NEW_LINE, FULL_STOP = "\0", "\1"  # stand among the words until sentences are numbered
LETTERS = r"[\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0eff]+"  # with combining marks
WORD = rf"</?\w+>|\[[A-Z]+\]|{LETTERS}(?:(?:['-]|(?<=\d)[.,](?=\d)|\.(?=[a-z]\.)){LETTERS})*|[.!?。]"


class Prose(NamedTuple):
    corpus: Corpus
    lines: Ints  # (sentences,), where each is in the file
    remarks: tuple[Text, ...]


@lru_cache(maxsize=2)
def read_prose(data: Data, tokens: str, repeat: int) -> Prose:
    """`tokens` is "words", "spaces" or "characters". The corpus is the text `repeat` times over."""
    text = data.text()
    remarks, treebank = list(data.remarks), is_conllu(text)
    if treebank:
        text = _as_lines(text, data.name)
    cut: Callable[[list[str]], list[list[str]]] = _as_typed if tokens == "spaces" else _into_words
    if tokens == "characters":
        cut = _into_characters
    elif tokens == "words" and not treebank and _is_unsegmented(text):
        cut = _into_chinese_words
        remarks.append(SEGMENTED)
    words, stream = _number(text, cut)
    del text
    marks = np.flatnonzero(stream < 2)  # each ends a sentence
    lengths = np.diff(marks, prepend=-1, append=len(stream)) - 1
    lines = np.concatenate([[1], 1 + (stream[marks] == 0).cumsum()])[lengths > 0]
    stream = stream[stream > 1] - 2
    if len(stream) * repeat > MOST_TOKENS:
        raise InputError(say("error.tokens", file=data.name, limit=MOST_TOKENS))
    sentences = np.arange(len(lines) * repeat, dtype=np.int32).repeat(np.tile(lengths[lengths > 0], repeat))
    return Prose(by_frequency(words, np.tile(stream, repeat), sentences), np.tile(lines, repeat), tuple(remarks))


def normal_form(word: str) -> str:
    """A word as the corpus would hold it."""
    return unicodedata.normalize("NFKC", word).replace("’", "'").lower()


def _as_lines(text: str, name: str) -> str:
    """A treebank's sentences, each on the line where it starts."""
    parts, line = [], 1
    for sentence in parse_conllu(text, name):
        parts.append("\n" * (sentence.line - line) + " ".join(sentence.words))
        line = sentence.line
    return "".join(parts)


def _is_unsegmented(text: str) -> bool:
    runs = [] if text.isascii() else [len(run[0]) for run in islice(re.finditer(HAN_RUN, text), 5000)]
    return sum(runs) > LONGEST_WORDS * len(runs)


def _pieces(text: str) -> Iterator[list[str]]:
    start, space = 0, re.compile(r"\s")
    while start < len(text):
        end = found.end() if (found := space.search(text, start + PIECE)) else len(text)
        yield text[start:end].replace(NEW_LINE, " ").replace(FULL_STOP, " ").replace("\n", f" {NEW_LINE} ").split()
        start = end


def _number(text: str, cut: Callable[[list[str]], list[list[str]]]) -> tuple[list[str], Ints]:
    """The words, and the text as their numbers plus 2, with 0 for a new line and 1 for a full stop.

    Only the distinct strings between spaces are cut into words, which is most of the speed.
    """
    strings: dict[str, int] = defaultdict(count(1).__next__, {NEW_LINE: 0})
    pieces = [np.fromiter(map(strings.__getitem__, piece), np.int32, len(piece)) for piece in _pieces(text)]
    parts = [[NEW_LINE], *cut(list(strings)[1:])]
    numbers: dict[str, int] = defaultdict(count(2).__next__, {NEW_LINE: 0, FULL_STOP: 1})
    flat = np.fromiter(map(numbers.__getitem__, chain.from_iterable(parts)), np.int32)
    sizes = np.fromiter(map(len, parts), np.int64)
    ends = sizes.cumsum()
    for index, piece in enumerate(pieces):
        size = sizes[piece]
        pieces[index] = flat[(ends[piece] - size.cumsum()).repeat(size) + np.arange(size.sum())]
    return list(numbers)[2:], np.concatenate([flat[:0], *pieces])


def _as_typed(strings: list[str]) -> list[list[str]]:
    return [[string] for string in strings]


def _into_words(strings: list[str]) -> list[list[str]]:
    """Lower case, and no punctuation. A marker such as <unk> or [MASK] stays as it is."""
    word = re.compile(WORD)

    def cut(string: str) -> list[str]:
        if string.isascii() and string.isalnum():
            return [string.lower()]
        found = word.findall(unicodedata.normalize("NFKC", string).replace("’", "'"))
        parts = (
            FULL_STOP if part in ".!?。" else part if part[0] in "<[" else part.lower().strip("_") for part in found
        )
        return [part for part in parts if part]

    return [cut(string) for string in strings]


def _into_characters(strings: list[str]) -> list[list[str]]:
    piece = re.compile(f"[{HAN}]|[^{HAN}]+")
    return [[part for word in words for part in piece.findall(word)] for words in _into_words(strings)]


def _into_chinese_words(strings: list[str]) -> list[list[str]]:
    from tui_nlp.lessons.segment.models import segment_text

    run = re.compile(HAN_RUN)
    parts = [[part for word in words for part in run.split(word) if part] for words in _into_words(strings)]
    runs = list(dict.fromkeys(part for part in chain.from_iterable(parts) if run.match(part)))
    found, words_of = iter(segment_text("\n".join(runs))), defaultdict[str, list[str]](list)
    for characters in runs:
        left = len(characters)
        while left > 0:
            words_of[characters].append(word := next(found))
            left -= len(word)
    return [[word for part in string for word in words_of.get(part, [part])] for string in parts]
