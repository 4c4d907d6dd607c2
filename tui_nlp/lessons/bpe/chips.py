"""Tokens as a reader sees them: as text, and as rows of chips."""

from __future__ import annotations

import re

import numpy as np
from rich.cells import cell_len, set_cell_size

from tui_nlp.engines.words.bpe_history import History
from tui_nlp.engines.words.bpe_symbols import BYTE_VALUES, Scheme
from tui_nlp.lessons.text.width import MORE, short
from tui_nlp.steps.views import Cell, Lazy, Ref, Role, TokenLine

STRAY_BYTE = re.compile("([\udc80-\udcff])")  # how `surrogateescape` holds a byte that is only part of a character
LONG_WORD = 28  # tokens; a longer word shows only this many, around the one that matters
BEFORE_FOCUS = 2


def readable(token: str, scheme: Scheme) -> str:
    """A token as text. Bytes that make whole characters show as those, and the others in hexadecimal."""
    if not scheme.bytes:
        return token
    if len(token) == 1 and not 0x20 < BYTE_VALUES[token] < 0x7F:
        return f"{BYTE_VALUES[token]:02X}"
    text = bytes(map(BYTE_VALUES.__getitem__, token)).decode("utf-8", "surrogateescape")
    pieces = filter(None, STRAY_BYTE.split(text))
    return "·".join(f"{ord(piece) - 0xDC00:02X}" if STRAY_BYTE.match(piece) else piece for piece in pieces)


def pair_label(parts: tuple[str, str], scheme: Scheme, width: int = 25) -> str:
    left, right = (readable(part[:100], scheme) for part in parts)
    left = short(left, max(width - 3 - cell_len(right), (width - 3) // 2))
    return f"{left} + {short(right, width - 3 - cell_len(left))}"


class Chips:
    """Makes chips of one tokenizer's tokens. A merged token keeps its colour and its origin wherever it shows."""

    def __init__(self, scheme: Scheme, vocabulary: tuple[str, ...], base: int) -> None:
        self.scheme, self.base = scheme, base
        self.ids = {token: number for number, token in enumerate(vocabulary[:-1])}

    def chip(self, token: str, new: str = "") -> Cell:
        text, number = readable(token[:100], self.scheme), self.ids.get(token)
        if number is None:
            return Cell(text, Role.WRONG, ("unknown", token))
        role = Role.ACTIVE if token == new else Role.PLAIN
        return Cell(text, role, ("token", number), number - self.base if number >= self.base else None)

    def line(
        self, history: History, step: int, word: int, label: Cell, new: str = "", whole: bool = False
    ) -> TokenLine:
        """A word as it is cut at a step, with the token `new` marked and in view."""
        cut = history.cut(step, word)
        focus = int((cut.tokens == history.base + step - 1).argmax()) if new else 0
        size = len(cut.tokens)
        start = 0 if whole or size <= LONG_WORD else max(focus - BEFORE_FOCUS, 0)
        shown = range(start, size if whole else min(start + LONG_WORD, size))
        padded = range(max(shown.start - 1, 0), min(shown.stop + 1, size))

        def chip(offset: int) -> Cell:
            at = padded[offset]
            return self.chip(history.tokens[cut.tokens[at]], new) if at in shown else MORE

        under: Lazy[Cell] | tuple[()] = ()
        if self.scheme.bytes and not (text := history.words[word]).isascii():
            starts = np.append(cut.starts, history.starts[word + 1] - history.starts[word])
            raw = text.encode()
            under = Lazy(len(padded), lambda offset: _parts_of(raw, *starts[padded[offset] :][:2].tolist()))
        return TokenLine(label, Lazy(len(padded), chip), focus - padded.start, under)


def _parts_of(raw: bytes, start: int, end: int) -> Cell:
    """The characters of which the bytes from `start` to `end` hold only a part."""
    split = {}
    for edge in (start, end):
        first = edge
        while first < len(raw) and raw[first] & 0xC0 == 0x80:  # a continuation byte
            first -= 1
        if first != edge:
            split[first] = raw[first : first + 4].decode("utf-8", "ignore")[0]
    return Cell("".join(split.values()), Role.MUTED)


def word_label(word: str, frequency: int, width: int, ref: Ref) -> Cell:
    """The word on the left and its frequency on the right, in `width` cells."""
    times = f" ×{frequency:,}"
    return Cell(set_cell_size(short(word, width - len(times)), width - len(times)) + times, ref=ref)
