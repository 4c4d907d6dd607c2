"""Where byte-pair encoding starts: text as words, and words as rows of single symbols."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CONVENTIONS = ("textbook", "subword-nmt", "huggingface")
WORD = re.compile(r"[\S\x1c-\x1f]+")  # Python calls these four controls white space; Unicode does not
SPACE = re.compile(r"[^\S\x1c-\x1f]")
CHUNK = 2**16  # characters split at a time, so that a corpus on one line is never one huge list

# Each byte is written as one printable character, as GPT-2 and tokenizer.json files write it.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]
BYTE_LETTERS = {byte: chr(byte) for byte in _PRINTABLE} | {byte: chr(256 + n) for n, byte in enumerate(_OTHERS)}
BYTE_VALUES = {letter: byte for byte, letter in BYTE_LETTERS.items()}


class Scheme(NamedTuple):
    """How words become symbols, and how ties are broken.

    textbook:     the end marker is a symbol of its own; of tied pairs, the first one met wins.
    subword-nmt:  the marker is fused to the last character; the pair that sorts last wins.
    huggingface:  no marker; the pair of the oldest tokens wins.
    """

    convention: str = "textbook"
    marker: str = "_"
    bytes: bool = False

    def checked(self) -> Scheme:
        if self.convention not in CONVENTIONS:
            raise ValueError(f"the convention must be one of {', '.join(CONVENTIONS)}")
        if self.convention == "huggingface":
            return self._replace(marker="")
        if not WORD.fullmatch(self.marker):
            raise ValueError("the end marker must be one or more characters, without spaces")
        if self.bytes and not (self.marker.isascii() and self.marker.isprintable()):
            raise ValueError("with bytes, the end marker must be printable ASCII")
        return self


class Spelling(NamedTuple):
    """Distinct words, laid end to end."""

    tokens: list[str]  # by id
    symbols: NDArray[np.int32]  # (positions,) ids
    starts: NDArray[np.intp]  # (words + 1,) where each word begins


def words_in(text: str) -> Iterator[list[str]]:
    """The words between white space, some thousands at a time."""
    split = WORD.findall if any(control in text for control in "\x1c\x1d\x1e\x1f") else str.split
    start = 0
    while start < len(text):
        space = SPACE.search(text, start + CHUNK)
        end = space.end() if space else len(text)
        yield split(text[start:end])
        start = end


def count_words(text: str) -> Counter[str]:
    """How often each word occurs, in order of first appearance. Merges never cross words, so this is all BPE needs."""
    counts = Counter[str]()
    for words in words_in(text):
        counts.update(words)
    return counts


def alphabet_of(words: Sequence[str], scheme: Scheme) -> list[str]:
    """The tokens that exist before any merge. With bytes that is all 256, so nothing is ever unknown."""
    letters = sorted(BYTE_VALUES if scheme.bytes else set("".join(words)))
    if scheme.convention == "subword-nmt":
        return letters + [letter + scheme.marker for letter in letters]
    return letters + [scheme.marker] * (scheme.marker not in ("", *letters))


def spell(words: Sequence[str], alphabet: Sequence[str], scheme: Scheme) -> Spelling:
    """Cut every word into single symbols. One that is not in the alphabet gets a new id after it."""
    text = " ".join([*words, ""])
    codes = np.frombuffer(text.encode("utf-8" if scheme.bytes else "utf-32-le"), "u1" if scheme.bytes else "<u4")
    ids = {token: number for number, token in enumerate(alphabet)}

    def look_up(codes: NDArray[np.unsignedinteger], suffix: str = "") -> NDArray[np.int32]:
        table = np.zeros(int(codes.max(initial=0)) + 1, np.int32)
        table[codes] = 1
        for code in np.flatnonzero(table).tolist():
            table[code] = ids.setdefault((BYTE_LETTERS[code] if scheme.bytes else chr(code)) + suffix, len(ids))
        return table[codes]

    letters = codes[codes != ord(" ")]
    ends = np.flatnonzero(codes == ord(" ")) - np.arange(len(words))  # (words,)
    symbols = look_up(letters)
    if scheme.convention == "textbook":
        symbols = np.insert(symbols, ends, ids.setdefault(scheme.marker, len(ids)))
        ends = ends + np.arange(1, len(words) + 1)
    elif scheme.convention == "subword-nmt":
        symbols[ends - 1] = look_up(letters[ends - 1], scheme.marker)
    return Spelling(list(ids), symbols, np.concatenate([[0], ends]))


def count_symbols(spelling: Spelling, frequencies: NDArray[np.int64]) -> NDArray[np.int64]:
    """How often each starting symbol occurs in the corpus."""
    counts = np.zeros(len(spelling.tokens), np.int64)
    np.add.at(counts, spelling.symbols, frequencies.repeat(np.diff(spelling.starts)))
    return counts
