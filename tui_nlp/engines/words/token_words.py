"""Which byte-level tokens make up each word, so that a word's surprisal can be the sum of theirs.

As in reading-time studies, a word is what stands between spaces, with its punctuation. It owns the space before it.
Chinese that is written without spaces has a word for each character. A start token is a word by itself.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from tui_nlp.engines.words.byte_level import END_OF_TEXT

HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
SPACED_CHINESE = re.compile(f"[{HAN}] +[{HAN}]")
BETWEEN_SPACES = re.compile(r"\S+")
BY_CHARACTER = re.compile(rf"[^\s\w]*+(?:[{HAN}][^\s\w]*+|[^\s{HAN}]++)|[^\s\w]+")


class Word(NamedTuple):
    text: str
    start: int  # where it stands in the whole text, in characters
    tokens: range


def words_of(text: str, tokens: Sequence[str], spaced: bool = False) -> list[Word]:
    """`tokens` spell `text`, a letter a byte. Where a token straddles two words, they count as one."""
    lead = len(END_OF_TEXT) if END_OF_TEXT in tokens[:1] and text[len(END_OF_TEXT) :].strip() else 0
    token_at = {offset: place for place, offset in enumerate(accumulate(map(len, tokens), initial=0))}
    found = list((BETWEEN_SPACES if spaced or SPACED_CHINESE.search(text) else BY_CHARACTER).finditer(text, lead))
    ends = [0, *[lead] * bool(lead), *(match.end() for match in found[:-1])]
    offsets = accumulate(len(text[start:end].encode()) for start, end in pairwise([0, *ends]))
    edges = [(end, token_at[offset]) for end, offset in zip(ends, offsets, strict=True) if offset in token_at]
    words = []
    for (start, first), (end, after) in pairwise([*edges, (len(text), len(tokens))]):
        written = text[start:end]
        words.append(Word(written.strip(), end - len(written.lstrip()), range(first, after)))
    return words
