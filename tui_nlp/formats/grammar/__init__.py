"""Grammars in NLTK's notation: `VP -> V NP [0.7] | 'sleeps' [0.3]`."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tui_nlp.engines.syntax.grammar import Grammar, Right, Rule, Word
from tui_nlp.errors import InputError
from tui_nlp.language import Catalog, Text

say = Catalog(__name__)

MOST_RULES, LONGEST_RULE, LONGEST_SYMBOL = 100_000, 100, 200
SUM_TOLERANCE = 0.01
ARROW = r"-{1,2}>|→|⟶|::=|=>|－＞"
TOKEN = re.compile(
    rf"""(?P<arrow>{ARROW})|(?P<bar>[|｜])|(?P<end>[;；])|(?P<comment>\#.*)"""
    r"""|(?P<word>'[^']*'|"[^"]*"|[‘’][^‘’]*’|[“”][^“”]*”)|(?P<probability>[\[［【][^\]］】]*[\]］】])"""
    rf"""|(?P<unclosed>['"‘“\[［【].*)|(?P<symbol>(?:(?!{ARROW})[^\s|｜;；\[［【])+)"""
)
EMPTY = ((), (Word(""),), ("ε",), ("ϵ",))
Token = tuple[str, str]  # its kind and its text


class Written(NamedTuple):
    """One alternative of a rule, and where it was written."""

    place: Text
    left: str
    right: Right
    probability: float | None


class Listing(NamedTuple):
    rules: Sequence[Written]
    start: str = ""  # from a `%start` line


def read_rules(text: str, name: str) -> Listing:
    rules, start = list[Written](), ""
    for number, tokens in _statements(text):
        place, kinds = say("place", file=name, line=number), [kind for kind, _ in tokens]
        if "unclosed" in kinds:
            raise InputError(say("unclosed", place=place, found=tokens[-1][1][:30]))
        if "".join(text for _, text in tokens[:-1]).lower() == "%start":
            start = tokens[-1][1]
        elif kinds[:2] == ["symbol", "arrow"] and kinds.count("arrow") == 1:
            rules += _alternatives(place, tokens[0][1], tokens[2:])
        elif kinds[0] == "bar" and rules and "arrow" not in kinds:
            rules += _alternatives(place, rules[-1].left, tokens[1:])
        else:
            raise InputError(say("no_rule", place=place, found=" ".join(text for _, text in tokens)[:40]))
        if len(rules) > MOST_RULES:
            raise InputError(say("too_many", limit=MOST_RULES))
    return Listing(rules, start)


def _statements(text: str) -> Iterator[tuple[int, list[Token]]]:
    """Each rule's tokens, with its line. A backslash continues a line, and a semicolon ends a rule."""
    tokens: list[Token] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        line = line.strip()
        for match in TOKEN.finditer(line.removesuffix("\\")):
            if match.lastgroup == "end" and tokens:
                yield number, tokens
                tokens = []
            elif match.lastgroup not in ("end", "comment"):
                tokens.append((str(match.lastgroup), match[0]))
        if tokens and not line.endswith("\\"):
            yield number, tokens
            tokens = []


def _alternatives(place: Text, left: str, tokens: Sequence[Token]) -> Iterator[Written]:
    right, probability = list[str | Word](), None
    for kind, text in (*tokens, ("bar", "")):
        if kind == "bar":
            yield Written(place, left, tuple(right), probability)
            right, probability = [], None
        elif probability is not None:
            raise InputError(say("after_probability", place=place, found=text[:30]))
        elif kind == "probability":
            probability = read_probability(text[1:-1], place)
        else:
            right.append(Word(text[1:-1]) if kind == "word" else text)


def read_probability(text: str, place: Text) -> float:
    top, _, bottom = text.replace(",", ".").partition("/")
    try:
        value = float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not 0 <= value <= 1:
        raise InputError(say("probability", place=place, found=text[:30]))
    return value


def grammar_of(written: Sequence[Written], start: str = "") -> tuple[Grammar, list[Text]]:
    """The grammar, and remarks. A bare symbol that no rule expands is a word, as textbooks write them."""
    if not written:
        raise InputError(say("nothing"))
    if len(written) > MOST_RULES:
        raise InputError(say("too_many", limit=MOST_RULES))
    lefts, weighted = dict.fromkeys(rule.left for rule in written), any(r.probability is not None for r in written)
    rules, bare = dict[tuple[str, Right], Rule](), dict[str, None]()
    for place, left, right, probability in written:
        if right in EMPTY:
            raise InputError(say("empty", place=place, left=left[:30]))
        if len(right) > LONGEST_RULE or any(len(str(symbol)) > LONGEST_SYMBOL for symbol in (left, *right)):
            raise InputError(say("too_long", place=place, symbols=LONGEST_RULE, characters=LONGEST_SYMBOL))
        bare.update((symbol, None) for symbol in right if isinstance(symbol, str) and symbol not in lefts)
        right = tuple(Word(symbol) if isinstance(symbol, str) and symbol in bare else symbol for symbol in right)
        rule = Rule(left, right, 1.0 if probability is None else probability)
        if weighted and probability is None:
            raise InputError(say("unweighted", place=place, rule=str(rule)[:60]))
        if rules.setdefault((left, right), rule) != rule:
            raise InputError(say("twice", place=place, rule=str(rule)[:60]))
    if start and start not in lefts:
        raise InputError(say("no_start", start=start[:30], symbols=tuple(lefts)[:8]))
    remarks: list[Text] = [say("bare", symbols=(*list(bare)[:5], *["…"] * (len(bare) > 5)))] * bool(bare)
    return Grammar(start or written[0].left, tuple(rules.values()), weighted), remarks


def sum_remarks(grammar: Grammar) -> list[Text]:
    """Exercises often print only part of a grammar, so probabilities that miss 1 are used as they stand."""
    sums = defaultdict[str, float](float)
    for rule in grammar.rules if grammar.weighted else ():
        sums[rule.left] += rule.probability
    off = [(left, total) for left, total in sums.items() if abs(total - 1) > SUM_TOLERANCE]
    return [say("sum", left=left, total=total) for left, total in off[:1]]
