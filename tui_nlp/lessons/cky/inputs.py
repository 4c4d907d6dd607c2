"""What the reader writes: rules, a lexicon, head rules and a sentence."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from tui_nlp.engines.syntax.grammar import Word
from tui_nlp.errors import InputError
from tui_nlp.formats.grammar import ARROW, Written, read_probability
from tui_nlp.lessons.cky import say
from tui_nlp.steps.kinds import Kind, Line, Origin, Words

Lists = tuple[tuple[str, str], ...]  # each symbol, with its items as typed
SYMBOL, COLON = r"[^\s:：=;；]+?", rf"\s*+(?:{ARROW}|[:：=])"
HEADING, BEFORE_HEADING = rf"\s*+({SYMBOL}){COLON}", rf"\n|[;；](?=\s*+{SYMBOL}{COLON})"
WEIGHT = re.compile(r"(.*)\[([^\[\]]*\d[^\[\]]*)\]")
LONGEST_CHINESE_WORD = 12
MOST_DIGITS = 3000


class Rules(Kind):
    """Lines in NLTK's notation."""

    metavar, multiline = "RULES", True

    def read(self, raw: object, origin: Origin) -> tuple[str, ...]:
        parts = raw if isinstance(raw, list | tuple) else [raw]
        return tuple(line for part in parts for line in Line().read(part, origin).splitlines())

    def show(self, value: Sequence[str]) -> str:
        return "\n".join(value)


class BySymbol(Kind):
    """A list for each symbol: a TOML table, or typed as `Det: the a; N: fish`."""

    metavar, multiline = "SYMBOL:ITEMS", True

    def read(self, raw: object, origin: Origin) -> Lists:
        if isinstance(raw, dict):
            pairs = [(symbol.strip(), self._items(items, origin)) for symbol, items in raw.items()]
        else:
            text, pairs = "\n".join(Rules().read(raw, origin)), []
            for line in filter(str.strip, re.split(BEFORE_HEADING, text)):
                if not (heading := re.match(HEADING, line)):
                    raise InputError(say("error.list", found=line.strip()[:30]))
                pairs.append((heading[1], line[heading.end() :]))
        merged: dict[str, list[str]] = {}
        for symbol, items in pairs:
            if len(symbol.split()) != 1:
                raise InputError(say("error.list", found=symbol[:30]))
            merged.setdefault(symbol, []).extend(items.split())
        return tuple((symbol, " ".join(items)) for symbol, items in merged.items())

    def _items(self, raw: object, origin: Origin) -> str:
        if isinstance(raw, dict):
            return " ".join(f"{Words().show([word])} [{weight}]" for word, weight in raw.items())
        items = Words().read(raw, origin)
        return " ".join(item if WEIGHT.fullmatch(item) else Words().show([item]) for item in items)

    def write(self, value: Lists, folder: Path) -> object:
        return dict(value)

    def show(self, value: Lists) -> str:
        return "\n".join(f"{symbol}: {items}" for symbol, items in value)


class Ordinal(Kind):
    """A whole number from 1, exact however large."""

    metavar = "N"

    def read(self, raw: object, origin: Origin) -> int:
        digits = re.sub(r"[\s,_]", "", str(raw))
        if not digits.isdecimal() or len(digits) > MOST_DIGITS or int(digits) < 1:
            raise InputError(say("error.ordinal", found=str(raw)[:30]))
        return int(digits)

    def write(self, value: int, folder: Path) -> object:
        return value if value < 2**63 else str(value)  # the most that TOML holds


def items_of(typed: str) -> list[str]:
    """Spaces divide items; bars, commas after a word and quotes around one are only punctuation."""
    items = Words().read(re.sub(r"(?<=[\w\]'])(?:,(?=\s)|[，、|](?=[\w\s']))", " ", typed), Origin())
    return [re.sub(r"""^(['"])(.+)\1""", r"\2", item) for item in items if item != "|" or len(items) == 1]


def lexical_rules(lexicon: Lists) -> Iterator[Written]:
    for symbol, typed in lexicon:
        place, rules = say("lexicon_entry", symbol=symbol[:30]), list[Written]()
        for item in items_of(typed):
            weighted = WEIGHT.fullmatch(item)
            if word := weighted[1] if weighted else item:
                rules.append(Written(place, symbol, (Word(word),), None))
            if weighted and rules:
                rules[-1] = rules[-1]._replace(probability=read_probability(weighted[2], place))
        yield from rules


def words_of(text: str, known: Collection[str]) -> tuple[str, ...]:
    """The sentence in the grammar's own words. Only what the grammar lacks is respelled or cut further."""
    words: list[str] = []
    for typed in Words().read(text, Origin()):
        if (word := _spelled(typed, known)) in known:
            words.append(word)
        else:
            from tui_nlp.engines.words.split import split_words

            words += [part for piece in split_words(typed) for part in _cut(_spelled(piece, known), known)]
    return tuple(words)


def _spelled(word: str, known: Collection[str]) -> str:
    plain = unicodedata.normalize("NFKC", word)
    return next((form for form in (word, plain, plain.lower(), plain.capitalize()) if form in known), word)


def _cut(piece: str, known: Collection[str]) -> list[str]:
    """Chinese typed without spaces, as known words, longest first. It stays whole if they cannot spell it."""
    if piece in known or unicodedata.east_asian_width(piece[0]) != "W":
        return [piece]
    next_cut = {len(piece): len(piece)}
    for start in reversed(range(len(piece))):
        ends = range(start + LONGEST_CHINESE_WORD, start, -1)
        if end := next((end for end in ends if end in next_cut and piece[start:end] in known), 0):
            next_cut[start] = end
    words, start = [], 0
    while start < len(piece) and start in next_cut:
        words.append(piece[start : next_cut[start]])
        start = next_cut[start]
    return words or [piece]
