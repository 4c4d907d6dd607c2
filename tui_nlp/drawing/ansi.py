"""A canvas as escape codes. SSH pays for every byte, so only changed cells and changed attributes are sent."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from operator import ne, or_
from typing import NamedTuple, TypeAlias

from rich.color import Color, ColorSystem
from rich.style import Style

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.palette import palette

SYSTEMS = {"truecolor": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT, "16": ColorSystem.STANDARD}
WORTH_A_JUMP = 6  # unchanged cells that cost more to repeat than to move over
CHANGED = re.compile(b"\1(?:\0{0,%d}\1)*" % (WORTH_A_JUMP - 1))  # in a row of flags, one for each cell

Stretch: TypeAlias = tuple[int, int, str]  # a column, a row, and the text and colour codes that start there


class Codes(NamedTuple):
    """An ink as the parameters of a "select graphic rendition" code."""

    attributes: str
    ink: str
    paper: str


@cache
def _codes(dark: bool, depth: str) -> dict[str, Codes]:
    def colour(value: Color | None, foreground: bool) -> str:
        return ";".join(
            (value or Color.default()).downgrade(SYSTEMS.get(depth, SYSTEMS["16"])).get_ansi_codes(foreground)
        )

    found = {}
    for name, definition in palette(dark, depth).items():
        style = Style.parse(definition or "none")
        flags = {"1": style.bold, "2": style.dim, "4": style.underline, "7": style.reverse}
        attributes = ";".join(code for code, on in flags.items() if on)
        found[name] = Codes(attributes, colour(style.color, True), colour(style.bgcolor, False))
    return found


def paint(canvas: Canvas, before: Canvas | None, dark: bool, depth: str) -> str:
    """What turns a terminal that shows `before` (the same size, in the same colours) into `canvas`.

    `depth` is "truecolor", "256", "16" or "none".
    """
    return placed(changes(canvas, before, dark, depth))


def placed(stretches: Sequence[Stretch], left: int = 0, top: int = 0) -> str:
    """The codes that draw these changes with the canvas's corner at a given cell."""
    return "".join(f"\x1b[{top + y + 1};{left + x + 1}H{text}" for x, y, text in stretches) + "\x1b[m" * bool(stretches)


def blank(rows: int, dark: bool, depth: str) -> str:
    """The codes that fill a terminal of so many rows with the colour of the paper."""
    return _switch(None, _codes(dark, depth)["plain"]) + "\x1b[H" + "\x1b[K\x1b[B" * rows + "\x1b[m"


def changes(canvas: Canvas, before: Canvas | None, dark: bool, depth: str) -> list[Stretch]:
    """What `paint` sends, before it is placed, so that terminals of several sizes can share it."""
    codes, stretches = _codes(dark, depth), list[Stretch]()
    state: Codes | None = None
    for y, (characters, inks) in enumerate(zip(canvas.characters, canvas.inks, strict=True)):
        for start, end in _changed(canvas, before, y):
            x, out = start, list[str]()
            for ink, group in groupby(inks[start:end]):
                stop = start + len(list(group))
                text, wanted, start = "".join(characters[start:stop]), codes[ink], stop
                if state and text.isspace() and state.paper == wanted.paper and {state[0], wanted[0]} <= {"", "1"}:
                    wanted = state  # a blank looks the same in any ink
                out += (_switch(state, wanted), text)
                state = wanted
            stretches.append((x, y, "".join(out)))
    return stretches


@cache
def _switch(state: Codes | None, wanted: Codes) -> str:
    if state == wanted:
        return ""
    if state is None or state.attributes not in ("", "1", wanted.attributes):
        state, parts = Codes("", "39", "49"), ["0"]
    else:
        parts = ["22"] if state.attributes == "1" != wanted.attributes else []
    parts += [new for old, new in zip(state, wanted, strict=True) if new and new != old]
    return f"\x1b[{';'.join(parts)}m"


def _changed(canvas: Canvas, before: Canvas | None, y: int) -> list[tuple[int, int]]:
    """Stretches of a row to send again. None splits a wide character, old or new, since that would erase it."""
    if before is None:
        return [(0, canvas.width)]
    characters, inks, old_characters, old_inks = (
        canvas.characters[y],
        canvas.inks[y],
        before.characters[y],
        before.inks[y],
    )
    if characters == old_characters and inks == old_inks:
        return []
    if any(len("".join(row)) + row.count("") > canvas.width for row in (characters, old_characters)):
        return [(0, canvas.width)]  # terminals disagree on the width of joined emoji, so columns cannot be trusted
    differs = map(or_, map(ne, characters, old_characters), map(ne, inks, old_inks))
    spans: list[tuple[int, int]] = []
    for found in CHANGED.finditer(bytes(differs)):
        start, end = found.span()
        while start and not (characters[start] and old_characters[start]):
            start -= 1
        while end < canvas.width and not (characters[end] and old_characters[end]):
            end += 1
        spans.append((start, end))
    return spans
