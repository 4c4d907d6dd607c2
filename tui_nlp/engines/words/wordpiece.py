"""Cutting text with a WordPiece vocabulary: always take the longest token that fits. `##` continues a word."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe import in_text_order, number_words

CONTINUES, UNKNOWN = "##", "[UNK]"
LONGEST_WORD = 100  # characters; BERT gives up on a longer one
IDEOGRAPH = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
)
SPECIAL = re.compile(r"(\[(?:CLS|SEP|MASK|PAD|UNK)\])")


@dataclass(frozen=True, eq=False)
class WordPiece:
    """The whole model is its vocabulary, as in the lines of a `vocab.txt`. The merges that made it play no part."""

    tokens: Sequence[str]  # by id
    unknown: str = UNKNOWN
    longest_word: int = LONGEST_WORD

    def __post_init__(self) -> None:
        if self.unknown not in self.ids:
            raise ValueError(f"the vocabulary must hold the unknown token {self.unknown}")

    @cached_property
    def ids(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}


def longest_matches(model: WordPiece, word: str) -> Iterator[tuple[int, int]]:
    """Where each token starts and ends. If nothing fits, the last one is empty; there is no going back."""
    known, start = model.ids, 0
    while start < len(word):
        prefix, end = CONTINUES if start else "", len(word)
        while end > start and prefix + word[start:end] not in known:
            end -= 1
        match = start, end
        yield match
        start = end if end > start else len(word)


def cut(model: WordPiece, word: str) -> list[str]:
    """A word that cannot be finished is unknown as a whole."""
    matches = list(longest_matches(model, word)) if len(word) <= model.longest_word else [(0, 0)]
    if matches and matches[-1][1] < len(word):
        return [model.unknown]
    return [CONTINUES * (start > 0) + word[start:end] for start, end in matches]


def encode(model: WordPiece, text: str) -> NDArray[np.int32]:
    """The words between white space, as ids. Each distinct word is cut only once."""
    words, order = number_words(text)
    cuts = [cut(model, word) for word in words]
    ids = np.fromiter(map(model.ids.__getitem__, chain.from_iterable(cuts)), np.int32)
    return in_text_order(ids, np.cumsum([0, *map(len, cuts)]), order)


def as_bert_reads(text: str, lower_case: bool = True) -> str:
    """Text for BERT's vocabularies: spaces round every punctuation mark and Chinese character. [MASK] stays whole."""

    def prepared(letter: str) -> str:
        if unicodedata.category(letter) in ("Cc", "Cf", "Co") or letter == "\ufffd":
            return " " * (letter in "\t\n\r")
        letters = letter
        if lower_case:  # which drops accents too
            parts = unicodedata.normalize("NFD", letter)
            letters = "".join(part for part in parts if unicodedata.category(part) != "Mn").lower()
        return "".join(f" {part} " if _stands_alone(part) else part for part in letters)

    table = {ord(letter): prepared(letter) for letter in set(text)}
    return " ".join(part if at % 2 else part.translate(table) for at, part in enumerate(SPECIAL.split(text)))


def _stands_alone(letter: str) -> bool:
    kind = unicodedata.category(letter)[0]
    return kind == "P" or (kind == "S" and letter.isascii()) or bool(IDEOGRAPH.match(letter))
