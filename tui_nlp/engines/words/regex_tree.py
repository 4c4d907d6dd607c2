"""What a regular expression is made of. Each node knows the `piece` of the pattern that it was written as."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

SHORTHANDS: dict[str, Callable[[str], bool]] = {
    "d": str.isdecimal,
    "s": str.isspace,
    "w": lambda character: character.isalnum() or character == "_",
}


class Characters(NamedTuple):
    """One character out of a set: `a`, `.`, `\\d`, `[^a-z]`."""

    piece: int
    ranges: tuple[tuple[str, str], ...] = ()
    shorthands: str = ""  # "dW" for [\d\W]
    negated: bool = False
    ignore_case: bool = False

    def accepts(self, character: str) -> bool:
        forms = case_forms(character) if self.ignore_case else character
        for low, high in self.ranges:
            for form in forms:
                if low <= form <= high:
                    return not self.negated
        for letter in self.shorthands:
            if SHORTHANDS[letter.lower()](character) == letter.islower():
                return not self.negated
        return self.negated


def case_forms(character: str) -> str:
    """The character in each letter case that spells it as one character."""
    lower = character.lower()[0]
    return "".join(form for form in (character, lower, lower.upper(), lower.upper().lower()) if len(form) == 1)


class Place(NamedTuple):
    """An anchor, which tests a position and takes no character."""

    piece: int
    name: str  # start, end, last, line_start, line_end, boundary, inside; or "anywhere", for an empty branch

    def holds(self, text: str, position: int) -> bool:
        before, after = text[max(position - 1, 0) : position], text[position : position + 1]
        match self.name:
            case "start":
                return not before
            case "end":  # `$` also holds before a final line break
                return not after or (after == "\n" and position == len(text) - 1)
            case "last":
                return not after
            case "line_start":
                return before in "\n"
            case "line_end":
                return after in "\n"
            case "boundary" | "inside":
                return (SHORTHANDS["w"](before) != SHORTHANDS["w"](after)) == (self.name == "boundary")
        return True


class Backreference(NamedTuple):
    piece: int
    number: int
    ignore_case: bool


class Chain(NamedTuple):
    parts: tuple[Node, ...]
    done: int = 0  # while matching: the parts that are behind


class Either(NamedTuple):
    """`a|b|c` is `a`, or else `b|c`."""

    piece: int
    branches: tuple[Node, ...]
    bars: tuple[int, ...]  # the piece of each bar
    done: int = 0  # while matching: the branches that are behind


class Repeat(NamedTuple):
    piece: int
    body: Node
    least: int
    most: float
    greedy: bool
    done: int = 0  # while matching: the rounds so far,
    began: int = -1  # and where the last optional one began


class Group(NamedTuple):
    piece: int  # its opening bracket
    closing: int
    body: Node
    kind: str  # capture, atomic, ahead, not_ahead, behind, not_behind
    number: int = 0  # of a capture
    width: int = 0  # of a lookbehind


Node: TypeAlias = Characters | Place | Backreference | Chain | Either | Repeat | Group


class Piece(NamedTuple):
    """A stretch of the pattern that does one thing."""

    text: str
    kind: str  # literal, any, class, shorthand, backreference, or, repeat, close, plain, flags, a place's or a group's
    number: int = 0  # of a group
    repeat: Repeat | None = None  # on a quantifier, and on a single character with its quantifier


class Pattern(NamedTuple):
    tree: Node
    pieces: tuple[Piece, ...]
    groups: int
    names: Mapping[str, int]


def fixed_width(node: Node) -> int | None:
    """How many characters the node takes, if that is always the same."""
    match node:
        case Characters():
            return 1
        case Chain(parts):
            widths = [width for part in parts if (width := fixed_width(part)) is not None]
            return sum(widths) if len(widths) == len(parts) else None
        case Either():
            different = {fixed_width(branch) for branch in node.branches}
            return different.pop() if len(different) == 1 else None
        case Repeat():
            width = fixed_width(node.body)
            return width and (width * node.least if node.least == node.most else None)
        case Group(kind="capture" | "atomic"):
            return fixed_width(node.body)
        case Backreference():
            return None
    return 0
