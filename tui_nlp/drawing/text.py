"""Text on a grid of cells: making it safe, measuring it, cutting it and wrapping it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len as width_of
from rich.cells import split_graphemes

from tui_nlp.language import render

__all__ = ["GLYPHS", "Look", "crop", "graphemes", "visible", "width_of", "wrap"]

# Control characters, line separators, bidirectional overrides and lone surrogates: each would act, not show.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
# Stand-ins of one cell each, for what drawings are made of.
GLYPHS = str.maketrans(
    "─━│┃╭╮╰╯├┤┬┴┼▸◂▾▴●•·…‹›✓✗█▉▊▋▌▍▎▏░◆▶‖↑↓←→",
    "-=||..''+++++><v^o*.~<>*!#####|||.*>|^v<>",
)
SPELLINGS = {
    "→": "->", "←": "<-", "↔": "<->", "⇒": "=>", "×": "x", "÷": "/", "−": "-", "–": "-", "—": "--", "…": "...",
    "“": '"', "”": '"', "‘": "'", "’": "'", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "inf", "√": "sqrt",
    "∇": "grad ", "∂": "d", "∑": "sum", "∏": "prod", "·": "*", "²": "^2", "′": "'", "±": "+/-", "␣": "_", "‖": "|",
    "↖": "\\", "↑": "Up", "↓": "Down", "⟨": "<", "⟩": ">", "∈": "in", "∝": "~", "¾": "3/4", "½": "1/2",
    "ŷ": "y^",
}  # fmt: skip
POINTERS = {"↖": "\\", "↑": "^", "←": "<"}
POINTER = re.compile(r"[↖↑←](?=\d)")  # an arrow before a number, as in a table of backpointers, stays one cell
NO_BREAK_BEFORE = set("，。、；：？！）》」』”’…,.;:?!)%")
NO_BREAK_AFTER = set("（《「『“‘(")
PIECE = re.compile(r" +|[!-~]+|.", re.DOTALL)


class _Spelling(dict[int, str]):
    """How `--ascii` writes a symbol. Letters of the reader's own text, Chinese or accented, stay as they are."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        name = unicodedata.name(character, "")
        if character in SPELLINGS:
            spelled = SPELLINGS[character]
        elif code in GLYPHS:
            spelled = chr(GLYPHS[code])
        elif name.startswith(("GREEK SMALL LETTER", "GREEK CAPITAL LETTER")) and len(name.split()) == 4:
            spelled = name.split()[-1].title() if character.isupper() else name.split()[-1].lower()
        elif "SUBSCRIPT" in name or "SUPERSCRIPT" in name:
            spelled = unicodedata.normalize("NFKC", character).replace("−", "-")
        elif 0x2400 <= code <= 0x2421:
            spelled = "^?" if code == 0x2421 else "^" + chr(code - 0x2400 + 64)
        else:
            spelled = character
        return self.setdefault(code, spelled)


_SPELLING = _Spelling()


def visible(text: str) -> str:
    """The text with every control character shown as a symbol, so that data can never drive the terminal."""
    return text if text.isprintable() else UNSAFE.sub(_symbol, text)


def _symbol(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 32 else "␡" if code == 127 else f"<U+{code:04X}>"


class Look(NamedTuple):
    """How one reader wants text."""

    language: str = "en"
    ascii: bool = False

    def say(self, value: object) -> str:
        """Text or a number as one safe line."""
        text = visible(render(value, self.language))
        if self.ascii and not text.isascii():
            return POINTER.sub(lambda arrow: POINTERS[arrow[0]], text).translate(_SPELLING)
        return text

    def lines(self, value: object) -> list[str]:
        """Prose of our own, whose line breaks separate paragraphs."""
        return [line for line in render(value, self.language).split("\n") if line.strip()] or [""]

    def paragraphs(self, value: object, width: int) -> list[str]:
        """Those paragraphs as wrapped lines."""
        return [line for part in self.lines(value) for line in wrap(self.say(part), width)]


def graphemes(text: str) -> Iterator[tuple[str, int]]:
    """What a reader sees as single characters, each with its width in cells."""
    return ((text[start:end], size) for start, end, size in split_graphemes(text)[0])


def crop(text: str, width: int, ellipsis: str = "…") -> str:
    """At most `width` cells of the text, cut between graphemes."""
    if len(text) <= 4 * width + 64 and width_of(text) <= width:
        return text
    room, kept = width - len(ellipsis), []
    for grapheme, size in graphemes(text[: 4 * width + 64]):
        room -= size
        if room < 0:
            break
        kept.append(grapheme)
    return "".join(kept) + ellipsis if width > 0 else ""


def wrap(text: str, width: int) -> list[str]:
    """Break at spaces and between Chinese characters, never stranding `，` at the start of a line."""
    lines, line, used = [], "", 0
    for piece in _unbreakable(text):
        size = width_of(piece)
        if used + size > width and line:
            lines.append(line.rstrip())
            line, used = "", 0
        if piece[0] == " " and lines and not line:
            continue
        while size > width > 1:
            lines.append(crop(piece, width, "") or piece[0])
            piece = piece[len(lines[-1]) :]
            size = width_of(piece)
        line, used = line + piece, used + size
    return [*lines, line.rstrip()] if line or not lines else lines


def _unbreakable(text: str) -> list[str]:
    pieces: list[str] = []
    for piece in PIECE.findall(text):
        joins = pieces and pieces[-1][0] != " " and piece[0] != " "
        if joins and _holds_together(pieces[-1][-1], piece[0]):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces


def _holds_together(before: str, after: str) -> bool:
    """Without a space, a line breaks only beside a wide character, and not inside a joined emoji."""
    if after in NO_BREAK_BEFORE or before in NO_BREAK_AFTER:
        return True
    widths = width_of(before), width_of(after)
    return 2 not in widths or 0 in widths
