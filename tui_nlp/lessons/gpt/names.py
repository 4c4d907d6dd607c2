"""Tokens as a reader sees them. A space is ␣, and bytes that make no whole character are written ⟨E4·BA⟩."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from tui_nlp.engines.words.byte_level import ByteLevel, bytes_of
from tui_nlp.engines.words.ngram_counts import SPELLINGS, Vocabulary
from tui_nlp.language import subscript

SPACE = "␣"
SIGNS = str.maketrans({" ": SPACE, "\n": "\\n", "\t": "\\t"})
STRAY = "surrogateescape"  # holds a byte that is no character, so that it can be had back


def _shows(letter: str) -> bool:
    return letter in " \n\t" or (letter.isprintable() and unicodedata.category(letter)[0] not in "MZ")


def _in_hex(letters: str) -> str:
    return f"⟨{letters.encode('utf-8', STRAY).hex('.').upper().replace('.', '·')}⟩"


def _written(text: str) -> str:
    runs = ((shows, "".join(run)) for shows, run in groupby(text, _shows))
    return "".join(run.translate(SIGNS) if shows else _in_hex(run) for shows, run in runs)


def name_of(token: str) -> str:
    """A token by itself."""
    if token.removeprefix("Ġ").isascii():
        return token.replace("Ġ", SPACE)
    return _written(bytes_of(token).decode("utf-8", STRAY))


def names_in_text(tokens: Sequence[str]) -> list[str]:
    """Tokens where they stand. The pieces of a character are named after it: 京₁ 京₂."""
    letters = bytes_of("".join(tokens)).decode("utf-8", STRAY)
    owner = [place for place, letter in enumerate(letters) for _ in letter.encode("utf-8", STRAY)]  # of each byte
    names, start, piece = [], 0, 0
    for token in tokens:
        end = start + len(token)
        continues, breaks = (0 < edge < len(owner) and owner[edge - 1] == owner[edge] for edge in (start, end))
        piece = piece + 1 if continues else 1
        names.append(_written(letters[owner[start] : owner[end - 1] + 1]) + subscript(piece) * (continues or breaks))
        piece, start = 1 if owner[start] != owner[end - 1] else piece, end
    return names


def text_of(tokens: Sequence[str]) -> str:
    """Tokens as running text."""
    runs = groupby(bytes_of("".join(tokens)).decode("utf-8", STRAY), lambda letter: "\udc80" <= letter <= "\udcff")
    return "".join(_in_hex("".join(run)) if stray else "".join(run) for stray, run in runs)


@lru_cache(maxsize=2)
def vocabulary_of(tokenizer: ByteLevel) -> Vocabulary:
    """A name for every token, no two alike."""
    names: dict[str, None] = {}
    for number, token in enumerate(tokenizer.tokens):
        name = name_of(token)
        names[f"⟨#{number}⟩" if name in names or name in SPELLINGS else name] = None
    return Vocabulary(names)
