"""Python source, coloured and folded, with one statement marked."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from pygments.lexers.python import PythonLexer
from pygments.token import Token

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.steps.source import Listing

INKS: dict[Any, str] = {
    Token.Keyword: "tint4", Token.Operator.Word: "tint4", Token.Name.Function: "accent", Token.Name.Builtin: "tint0",
    Token.String.Doc: "muted", Token.String: "tint5", Token.Number: "tint1", Token.Comment: "muted",
}  # fmt: skip
GUTTER = 6


def draw_code(pen: Pen, found: Listing, scroll: int = 0, marking: str = "active") -> int:
    """Draw the part around the marked statement. Returns how far it could be scrolled from there."""
    rows = _folded(found, pen.width - GUTTER, pen.look)
    marked = [index for index, (number, _, _) in enumerate(rows) if number in found.marked]
    centred = max(min(marked[0] - (pen.height - len(marked)) * 2 // 3, len(rows) - pen.height), 0)
    first = max(min(centred + scroll, len(rows) - pen.height), 0)
    for y, (number, continued, pieces) in enumerate(rows[first : first + pen.height]):
        here = number in found.marked
        if here:
            pen.fill(y, marking)
        pen.put(0, y, ("▸" if here else " ") + ("" if continued else f"{number:>4}"), marking if here else "pending")
        x = GUTTER
        for text, ink in pieces:
            x = pen.put(x, y, text, marking if here else ink)
    return first - centred


@lru_cache(maxsize=32)
def _folded(found: Listing, width: int, look: Look) -> list[tuple[int, bool, list[tuple[str, str]]]]:
    """Screen rows: a line number, whether the row continues that line, and its coloured pieces."""
    rows: list[tuple[int, bool, list[tuple[str, str]]]] = [(found.first_line, False, [])]
    indents = [len(line) - len(line.lstrip()) for line in found.code.split("\n")]
    used = 0
    for token, source in PythonLexer().get_tokens(found.code):
        ink = next((ink for kind, ink in INKS.items() if token in kind), "plain")
        for position, part in enumerate(source.split("\n")):
            if position:
                rows.append((rows[-1][0] + 1, False, []))
                used = 0
            for word in filter(None, look.say(part).replace(" ", " \n").split("\n")):
                if used + width_of(word.rstrip()) > width:
                    used = indents[rows[-1][0] - found.first_line] + 4
                    rows.append((rows[-1][0], True, [(" " * used, "plain")]))
                rows[-1][2].append((word, ink))
                used += width_of(word)
    return rows[:-1]
