"""TOML as people type it. Only slips with one possible meaning are mended, and no line moves."""

from __future__ import annotations

import json
import re

LONGEST = 1_000_000  # characters; nobody types a larger file
TITLE = re.compile(r"\A(?:(?!\w+ *[:：])[^\n=＝]*\n){1,8}(?=\s*lesson\s*[=＝])", re.IGNORECASE)
FENCE = re.compile(r"\A\s*```\w*(?=\n)|(?<=\n)```\s*\Z")  # pasted from Markdown
# The blanks that a sheet leaves, where the student has written a table of their own beneath them.
UNUSED_BLANKS = re.compile(r'^\[answer\]\n(?:#.*\n|\n|\w+ = (?:""|"""\n+""")\n)*+(?=\[[Aa]nswer)', re.MULTILINE)
PUNCTUATION = str.maketrans("，、＝［］【】\u3000\xa0", ",,=[][]  ")
SPACE = r"[ \t\u3000\xa0]"
BARE = r"""[^\s"'“”‘’\[\]{},=\#，、＝［］【】]"""
OPENING = r"""["'“”„‘’\[［【{]"""
HEADER = r"[\[［【]{1,2}[ ]*+[A-Za-z][\w.-]*+[ ]*+[\]］】]{1,2}"
KEY = r"\w[\w.-]*+(?:[ ]++\w[\w.-]*+)*+"
# A line that carries on an unquoted value is no key, table or comment. It may be a row of numbers in brackets.
MORE = rf"{SPACE}*+(?!{KEY}{SPACE}*+[=＝:：]|\#(?!\#\S)|(?!\[+[ ]*[-.\d]){OPENING})\S.*"
PIECE = re.compile(
    rf"""
    (?P<entry> ^{SPACE}*+(?P<key>{KEY}){SPACE}*+[=＝]{SPACE}*+
               (?: (?={OPENING}) | (?P<unquoted> (?:.+|\n*+{MORE})? (?:\n{MORE})*+ ) ) )
    | (?P<header> ^{SPACE}*+{HEADER}(?={SPACE}*+(?:\#|$)) )
    | (?P<kept> \"\"\"(?s:.*?)(?:\"\"\"|\Z) | '''(?s:.*?)(?:'''|\Z) | '[^'\n]*' | \#.* )
    | (?P<inner_key> (?<!{BARE}){BARE}++(?=\s*[=＝]) )
    | (?P<string> (?<!\\)"(?:[^"\\\n]|\\.)*+" )
    | [“”„](?P<double>[^“”"\n]*)[“”"] | [‘’](?P<single>[^‘’\n]*)[‘’]
    | (?P<bare>{BARE}+)
    | (?P<row_end> \](?=\s*+\[[ ]*[-.\d]) )
    | (?P<punctuation>[，、＝［］【】\u3000\xa0])
    """,
    re.VERBOSE | re.MULTILINE,
)
COMMENT = re.compile(r"(?<![^\s\d])#(?!#\S).*")  # not the marker of a word piece: play ##ing
PLAIN_KEY = re.compile(r"[\w.-]+", re.ASCII)
NEEDS_NO_QUOTES = re.compile(r"true|false|[+-]?(?:inf|nan|(?:0|[1-9][0-9_]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)")
VALID_ESCAPE = re.compile(r'\\(?:[btnfr"\\]|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})')


def mend(text: str) -> str:
    """Mends a title line, curly quotes, full-width punctuation, Windows paths, and keys and values without quotes.

    An unquoted value becomes text, which every option and answer reads as it does when typed into a form.
    """
    if len(text) > LONGEST:
        return text
    for surplus in (FENCE, TITLE, UNUSED_BLANKS):
        text = surplus.sub(lambda match: "\n" * match[0].count("\n"), text)
    return PIECE.sub(_mended, text)


def _mended(match: re.Match[str]) -> str:
    kind = match.lastgroup
    assert kind
    piece = match[kind]
    match kind:
        case "entry" if match["unquoted"] is None:
            return f"{_key(match['key'])} = "
        case "entry":
            value = _value(COMMENT.sub("", match["unquoted"]).strip())
            return f"{_key(match['key'])} = {value}" + "\n" * piece.count("\n")
        case "header" | "punctuation":
            return piece.translate(PUNCTUATION)
        case "inner_key":
            return _key(piece)
        case "string":
            return _quoted(piece[1:-1]) if "\\" in VALID_ESCAPE.sub("", piece) else piece
        case "double" | "single":
            return _quoted(piece)
        case "bare":
            return _value(piece)
        case "row_end":
            return "],"
    return piece


def _key(text: str) -> str:
    return text if PLAIN_KEY.fullmatch(text) else _quoted(text)


def _value(text: str) -> str:
    return text if NEEDS_NO_QUOTES.fullmatch(text) else _quoted(text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
