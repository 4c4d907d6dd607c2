"""GPT-2's tokenizer: cut the text into words, spell each word in bytes, and replay the merges of byte-pair encoding.

A space belongs to the word after it, and every byte is a token, so any text can be cut and put together again exactly.
Tokens are written with one letter for each byte, as in GPT-2's own files: a space is Ġ.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words import bpe
from tui_nlp.engines.words.bpe_symbols import BYTE_LETTERS, BYTE_VALUES, SPACE, Scheme

END_OF_TEXT = "<|endoftext|>"
PLAIN = Scheme("huggingface", "")  # the bytes are letters already, and no marker ends a word
# Matched against `outline`, where every letter is one of a-z and every digit is 0.
WORD = re.compile(r"'(?:[stmd]|re|ve|ll)| ?[a-z]+| ?0+| ?['!]+|[ \n]+(?![^ \n])|[ \n]+")


def outline(text: str) -> str:
    """The text with one stand-in for each kind of character, since Python's `re` has no class for Unicode letters."""

    def stand_in(letter: str) -> str:
        if letter in "' " or "a" <= letter <= "z":
            return letter
        return "\n" if SPACE.match(letter) else {"L": "x", "N": "0"}.get(unicodedata.category(letter)[0], "!")

    return text.translate({ord(letter): stand_in(letter) for letter in set(text)})


def split(text: str) -> list[str]:
    """Runs of letters, of digits and of other signs, each with the space before it. Merges never cross these."""
    words = [text[found.start() : found.end()] for found in WORD.finditer(outline(text))]
    return words


def in_bytes(word: str) -> str:
    """A letter for each of the word's bytes in UTF-8."""
    return word.encode().decode("latin-1").translate(BYTE_LETTERS)


def bytes_of(token: str) -> bytes:
    return bytes(map(BYTE_VALUES.__getitem__, token))


@dataclass(frozen=True, eq=False)
class ByteLevel:
    tokens: Sequence[str]  # by id
    merges: tuple[tuple[str, str], ...]

    @cached_property
    def ids(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def merger(self) -> bpe.Tokenizer:
        return bpe.Tokenizer(PLAIN, tuple(sorted(BYTE_VALUES)), self.merges)

    def replay(self, words: Iterable[str]) -> bpe.Replay:
        """The merges that apply to these words, one by one."""
        replayed = bpe.replay(self.merger, " ".join(map(in_bytes, words)))
        return replayed

    def encode(self, text: str) -> NDArray[np.int32]:
        """The text as ids. `END_OF_TEXT` stays whole where the vocabulary has it."""
        parts = [split(part) for part in (text.split(END_OF_TEXT) if END_OF_TEXT in self.ids else [text])]
        distinct = list(dict.fromkeys(word for words in parts for word in words))
        history = self.replay(distinct).history
        cut = history.cut(len(history), 0, len(distinct))
        cut_ids = np.array([self.ids[token] for token in history.tokens], np.int32)[cut.tokens]
        first = np.searchsorted(cut.starts, history.starts)  # (distinct words + 1,) where each begins in `cut`
        # The end of a text is one more word, of one token.
        cut_ids = np.append(cut_ids, np.int32(self.ids.get(END_OF_TEXT, 0)))
        first = np.append(first, len(cut_ids))
        numbers = {word: number for number, word in enumerate(distinct)}
        order = [number for words in parts for number in (*map(numbers.__getitem__, words), len(distinct))]
        ids = bpe.in_text_order(cut_ids, first, np.array(order[:-1], np.int32))
        return ids

    def encode_each(self, texts: Sequence[str]) -> list[NDArray[np.int32]]:
        """Many texts, for little more than the cost of their distinct words."""
        if END_OF_TEXT not in self.ids or not texts:
            return [self.encode(text) for text in texts]
        ids = self.encode(END_OF_TEXT.join([*texts, ""]))
        joints = np.cumsum([text.count(END_OF_TEXT) + 1 for text in texts]) - 1
        ends = np.flatnonzero(ids == self.ids[END_OF_TEXT])[joints]
        return [part[:-1] for part in np.split(ids, ends[:-1] + 1)]

    def decode(self, ids: Iterable[int]) -> str:
        """The text of these ids. Bytes that make no whole character become U+FFFD."""
        return b"".join(bytes_of(self.tokens[number]) for number in ids).decode(errors="replace")
