"""A rule-based tokenizer: at each place, the first rule that matches takes the next token.

The `treebank` rules cut English as the Universal Dependencies treebanks do. Left out: abbreviations beyond initials
and a few titles, and contractions typed with no apostrophe.
"""

import re
import sys
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

TITLES = "mrs?|ms|dr|prof|st|jr|vs"
_HAN = r"\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_HAN_PUNCTUATION = "、。《》「」『』【】！（），：；？"
_ACCENT = r"[\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff]"  # marks that belong to their letter
_CLITIC = r"(?:s|m|d|re|ve|ll)\b"
_JOINED = r"[\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]|\u200d\S"  # a skin tone, a joiner and the like
# LETTERS is a run of letters or digits. CJK is the Chinese script while the `chinese` rule is in use, or else nothing.
RULES = {
    "address": r"""(?i:https?://|www\.)[^\sCJK]*[^\sCJK.,;:!?'"’”)\]>]"""
    r"|(?=[\w.+-]{1,64}+@)(?:LETTERS|[.+-])++@(?:LETTERS|-)++(?:\.(?:LETTERS|-)++)+",
    "tag": r"[#@]LETTERS",
    "abbreviation": rf"(?:[A-Za-z]\.){{2,8}}(?![^\WCJK])|(?i:{TITLES})\.(?=\s+\w)",
    "price": r"[$£€¥￥]\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*%",
    "number": r"\d+(?:[.,:/]\d+)+",
    "clitic": rf"(?i:can(?=not\b)|n['’]t\b|['’]{_CLITIC})|(?=LETTERS['’])[^'’]+(?=(?i:n['’]t)\b)",
    "emoji": r"[\U0001f1e6-\U0001f1ff]{2}|[0-9#*]\ufe0f?\u20e3"  # a flag, a keycap
    rf"|[^\w\s](?:{_JOINED})+|[\u2600-\u27bf\U0001f300-\U0001faff]",
    "chinese": f"[{_HAN}]",
    "compound": r"LETTERS(?:['’-]LETTERS)+",
    "word": rf"LETTERS(?:['’](?!(?i:{_CLITIC}))LETTERS)*",
    "chunk": r"\S+",
    "sign": r"\.{2,}|-{2,}|[!?]+|\S",
}
STYLES = {
    "treebank": ("address", "abbreviation", "number", "clitic", "emoji", "chinese", "word", "sign"),
    "web": ("address", "tag", "abbreviation", "price", "number", "emoji", "chinese", "compound", "word", "sign"),
    "spaces": ("chunk",),
}
ESSENTIAL = ("word", "chunk", "sign")  # between them they take any character, so none is ever lost
Rules = tuple[str, ...]


class Token(NamedTuple):
    text: str
    start: int
    rule: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def rules_of(style: str = "treebank", without: Rules = ()) -> Rules:
    """The names of a style's rules, in the order in which they are tried."""
    if style not in STYLES or any(name not in RULES or name in ESSENTIAL for name in without):
        raise ValueError(
            f"the styles are {list(STYLES)}, and {[n for n in RULES if n not in ESSENTIAL]} can be left out"
        )
    return tuple(name for name in STYLES[style] if name not in without)


def _needed(rules: Rules, text: str) -> Rules:
    """Classes that span the Chinese script are slow to compile, and ASCII text has no use for them."""
    return tuple(name for name in rules if name != "chinese") if text.isascii() else rules


def _written_out(name: str, rules: Rules) -> str:
    chinese = _HAN + _HAN_PUNCTUATION if "chinese" in rules else ""
    return RULES[name].replace("LETTERS", rf"(?:[^\WCJK]++|{_ACCENT})++").replace("CJK", chinese)


@lru_cache(64)
def _one_rule(name: str, rules: Rules) -> re.Pattern[str]:
    return re.compile(_written_out(name, rules))


@lru_cache(8)
def _all_rules(rules: Rules) -> re.Pattern[str]:
    """Any spaces, then a token. Alternation tries its branches in order, just as the rules are tried."""
    return re.compile(rf"\s*+(?:{'|'.join(f'(?P<{name}>{_written_out(name, rules)})' for name in rules)})")


def offers(text: str, start: int, rules: Rules) -> dict[str, str]:
    """What each rule that matches here would take. The first wins, even if a later one would take more."""
    rules = _needed(rules, text)
    matches = {name: _one_rule(name, rules).match(text, start) for name in rules}
    taken = {name: match[0] for name, match in matches.items() if match}
    return taken


def scan(text: str, rules: Rules = STYLES["treebank"], forced: Mapping[int, str] | None = None) -> list[Token]:
    """Each token with its rule. `forced` names the rule to use at a position, if it matches there."""
    tokens, position, pattern = list[Token](), 0, _all_rules(_needed(rules, text))
    while match := pattern.match(text, position):
        rule = str(match.lastgroup)
        token = Token(match[rule], match.start(rule), rule)
        if forced and token.start in forced:
            rule, taken = forced[token.start], offers(text, token.start, rules)
            token = Token(taken[rule], token.start, rule) if rule in taken else token
        tokens.append(token)
        position = token.end
    return tokens


def spaced_tokens(text: str, rules: Rules = STYLES["treebank"]) -> list[str]:
    """Each token with the spaces before it, so that together they spell the text. Equal ones share their memory."""
    matches = _all_rules(_needed(rules, text)).finditer(text.rstrip())
    return list(map(sys.intern, map(re.Match.group, matches)))


def tokenize(text: str, style: str = "treebank", without: Rules = ()) -> list[str]:
    """`tokenize("我有2个iPhone")` is `["我", "有", "2", "个", "iPhone"]`."""
    return list(map(str.lstrip, spaced_tokens(text, rules_of(style, without))))


def split_words(text: str) -> list[str]:
    """`split_words("Janet won't pay $3.50.")` is `["Janet", "wo", "n't", "pay", "$", "3.50", "."]`.

    A run of Chinese characters stays whole.
    """
    return tokenize(text, without=("chinese",))
