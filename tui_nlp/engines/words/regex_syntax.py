"""Reading a pattern, and a replacement, in the syntax of Python's `re`.

Left out: comments, conditionals, `\\N{…}`, and the flags other than i, m and s.
"""

from __future__ import annotations

import math
import re  # only to cut a pattern into its pieces

from tui_nlp.engines.words.regex_tree import (
    Backreference,
    Chain,
    Characters,
    Either,
    Group,
    Node,
    Pattern,
    Piece,
    Place,
    Repeat,
    fixed_width,
)

LONGEST_PATTERN, DEEPEST_GROUP = 2_000, 50
ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|0[0-7]{0,2}|[0-7]{3}|[1-9][0-9]?|.)"
PIECE = re.compile(
    rf"""
      (?P<class>     \[\^?+\]?+(?:\\.|[^\]\\])*+\] )
    | (?P<repeat>    (?:[*+?]|\{{(?:[0-9]+|[0-9]*,[0-9]*)\}})[?+]? )
    | (?P<flags>     \(\?[ims]+\) )
    | (?P<recall>    \(\?P=\w*\) | (?!\\[0-7]{{3}})\\[1-9][0-9]? )
    | (?P<open>      \((?:\?(?:[ims]*:|[=!>]|<[=!]|P<\w*>)?)? )
    | (?P<other>     {ESCAPE} | . )
    """,
    re.VERBOSE | re.DOTALL,
)
MEMBER = re.compile(rf"({ESCAPE}|.)(?:-({ESCAPE}|.))?", re.DOTALL)
REPLACEMENT_PIECE = re.compile(r"\\g<(\w+)>|(?!\\[0-7]{3})\\([1-9][0-9]?)|\\[0-7]{1,3}|\\.|.", re.DOTALL)
CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
PLACES = {"^": "start", "$": "end", r"\A": "start", r"\Z": "last", r"\b": "boundary", r"\B": "inside"}
OPENINGS = {"(?=": "ahead", "(?!": "not_ahead", "(?<=": "behind", "(?<!": "not_behind", "(?>": "atomic"}
QUANTIFIERS = {"*": "0,", "+": "1,", "?": "0,1"}
SHORTHAND_ESCAPES = {"\\" + letter for letter in "dDsSwW"}


class PatternError(ValueError):
    """`reason` names the fault, and `position` counts characters from 1."""

    def __init__(self, reason: str, found: str, position: int) -> None:
        super().__init__(f"{reason.replace('_', ' ')}: {found!r} at character {position}")
        self.reason, self.found, self.position = reason, found, position


def parse(pattern: str, flags: str = "") -> Pattern:
    """`flags` holds any of i (ignore case), m (`^` and `$` at every line) and s (`.` takes a line break)."""
    if set(flags) - set("ims"):
        raise ValueError(f"the flags are i, m and s, not {flags!r}")
    if len(pattern) > LONGEST_PATTERN:
        raise PatternError("too_long", pattern[-1], len(pattern))
    return _Reader(pattern).whole(flags)


class _Reader:
    """Recursive descent: branches are chains of atoms, and an atom may be a group of branches."""

    def __init__(self, pattern: str) -> None:
        self.ahead = list(PIECE.finditer(pattern))[::-1]
        self.last: re.Match[str]
        self.pieces: list[Piece] = []
        self.groups = 0
        self.names: dict[str, int] = {}
        self.closed: set[int] = set()

    def whole(self, flags: str) -> Pattern:
        while self.ahead and self.ahead[-1]["flags"]:
            flags += self.take()[2:-1]
            self.note("flags")
        tree = self.branches(flags, 0)
        if self.ahead:
            self.take()
            raise self.fault("unopened_group")
        return Pattern(tree, tuple(self.pieces), self.groups, self.names)

    def take(self) -> str:
        self.last = self.ahead.pop()
        return self.last[0]

    def note(self, kind: str, number: int = 0) -> int:
        self.pieces.append(Piece(self.last[0], kind, number))
        return len(self.pieces) - 1

    def fault(self, reason: str, where: re.Match[str] | None = None) -> PatternError:
        where = where or self.last
        return PatternError(reason, where[0], where.start() + 1)

    def branches(self, flags: str, depth: int) -> Node:
        branches, bars = [self.chain(flags, depth)], []
        while self.ahead and self.ahead[-1][0] == "|":
            self.take()
            bars.append(self.note("or"))
            branches.append(self.chain(flags, depth))
        return Either(bars[0], tuple(branches), tuple(bars)) if bars else branches[0]

    def chain(self, flags: str, depth: int) -> Node:
        parts = []
        while self.ahead and self.ahead[-1][0] not in ("|", ")"):
            atom = self.atom(flags, depth)
            parts.append(self.repeat(atom) if self.ahead and self.ahead[-1]["repeat"] else atom)
        if not parts:
            return Place(max(len(self.pieces) - 1, 0), "anywhere")
        return Chain(tuple(parts)) if len(parts) > 1 else parts[0]

    def repeat(self, body: Node) -> Node:
        after_anchor, text = self.last[0] in PLACES, self.take()
        if after_anchor:
            raise self.fault("nothing_to_repeat")
        low, comma, high = QUANTIFIERS.get(text[0], text.strip("{}?+")).partition(",")
        least = int(low or 0)
        most = (int(high) if high else math.inf) if comma else least
        if least > most or len(low) > 9 or len(high) > 9:
            raise self.fault("bad_count")
        manner = text[1:][-1:]
        piece = len(self.pieces) - 1
        if isinstance(body, Characters) and body.piece == piece:  # `.*` is shown as one piece
            self.pieces[piece] = self.pieces[piece]._replace(text=self.pieces[piece].text + text)
        else:
            piece = self.note("repeat")
        node = Repeat(piece, body, least, most, manner != "?")
        self.pieces[piece] = self.pieces[piece]._replace(repeat=node)
        return Group(piece, piece, node, "atomic") if manner == "+" else node

    def atom(self, flags: str, depth: int) -> Node:
        text, kind, ignore_case = self.take(), self.last.lastgroup, "i" in flags
        if kind in ("repeat", "flags") or text == "[":
            raise self.fault({"repeat": "nothing_to_repeat", "flags": "late_flags"}.get(kind or "", "unclosed_class"))
        if kind == "open":
            return self.group(flags, depth + 1)
        if kind == "class":
            return self.character_class(ignore_case)
        if kind == "recall":
            number = int(text[1:]) if text[0] == "\\" else self.names.get(text[4:-1], 0)
            if number not in self.closed:
                raise self.fault("no_such_group")
            return Backreference(self.note("backreference", number), number, ignore_case)
        if text in PLACES:
            name = f"line_{PLACES[text]}" if "m" in flags and text in "^$" else PLACES[text]
            return Place(self.note(name), name)
        if text == ".":
            return Characters(self.note("any"), () if "s" in flags else (("\n", "\n"),), negated=True)
        if text in SHORTHAND_ESCAPES:
            return Characters(self.note("shorthand"), shorthands=text[1])
        character = _unescape(text, self.last.start())
        return Characters(self.note("literal"), ((character, character),), ignore_case=ignore_case)

    def character_class(self, ignore_case: bool) -> Characters:
        text, ranges, shorthands = self.last[0], [], ""
        negated = text[1] == "^"
        for member in MEMBER.finditer(text, 1 + negated, len(text) - 1):
            place = self.last.start() + member.start()
            if member[0] in SHORTHAND_ESCAPES:
                shorthands += member[0][1]
                continue
            if SHORTHAND_ESCAPES.intersection(member.groups()):
                raise PatternError("bad_range", member[0], place + 1)
            low, high = _unescape(member[1], place), _unescape(member[2] or member[1], place)
            if low > high:
                raise PatternError("bad_range", member[0], place + 1)
            ranges.append((low, high))
        return Characters(self.note("class"), tuple(ranges), shorthands, negated, ignore_case)

    def group(self, flags: str, depth: int) -> Node:
        opening, text, number = self.last, self.last[0], 0
        if text == "(?" or depth > DEEPEST_GROUP:
            raise self.fault("unknown_group" if text == "(?" else "too_deep")
        kind = "plain" if text[-1] == ":" else OPENINGS.get(text, "capture")
        if kind == "capture":
            number = self.groups = self.groups + 1
            name = text[4:-1]
            if text != "(" and (not name.isidentifier() or self.names.setdefault(name, number) != number):
                raise self.fault("bad_name")
        piece = self.note(kind, number)
        body = self.branches(flags + text[2:-1] if kind == "plain" else flags, depth)
        if not self.ahead:
            raise self.fault("unclosed_group", opening)
        self.take()
        closing = self.note("close", number)
        if number:
            self.closed.add(number)
        width = fixed_width(body) if kind.endswith("behind") else 0
        if width is None:
            raise self.fault("varying_lookbehind", opening)
        return body if kind == "plain" else Group(piece, closing, body, kind, number, width)


def _unescape(text: str, start: int) -> str:
    """The character that `a`, `\\.`, `\\n`, `\\x41` or `\\101` stands for."""
    letter = text[1:2]
    if letter in CONTROLS:
        return CONTROLS[letter]
    if letter in ("x", "u", "U") and text[2:] and int(text[2:], 16) <= 0x10FFFF:
        return chr(int(text[2:], 16))
    if letter and not text[1:].strip("01234567") and int(text[1:], 8) <= 0xFF:
        return chr(int(text[1:], 8))
    if text == "\\" or (letter.isascii() and letter.isalnum()):
        raise PatternError("bad_escape", text, start + 1)
    return text[-1]


def parse_replacement(replacement: str, pattern: Pattern) -> list[str | int]:
    """Characters, and the numbers of the groups that `\\1` and `\\g<name>` recall."""
    parts: list[str | int] = []
    for piece in REPLACEMENT_PIECE.finditer(replacement):
        text, name = piece[0], piece[1] or piece[2]
        if name:
            number = int(name) if name.isdecimal() and len(name) < 9 else pattern.names.get(name, -1)
            if not 0 <= number <= pattern.groups:
                raise PatternError("no_such_group", text, piece.start() + 1)
            parts.append(number)
        else:
            character = _unescape(text, piece.start())
            parts.append(text if character == text[-1] != "\\" else character)  # `\.` keeps its backslash
    return parts
