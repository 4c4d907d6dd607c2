"""TOML as people type it. Only slips with one possible meaning are mended, and no line moves."""

from __future__ import annotations

import json
import re

LONGEST = 1_000_000  # characters; nobody types a larger file
TITLE = re.compile(r"\A(?:(?!\w+ *[:：])[^\n=＝]*\n){1,8}(?=\s*lesson\s*[=＝])", re.IGNORECASE)
FENCE = re.compile(r"\A\s*```\w*(?=\n)|(?<=\n)```\s*\Z")  # pasted from Markdown
PUNCTUATION = str.maketrans("，、＝［］【】\u3000\xa0", ",,=[][]  ")
BARE = r"""[^\s"'“”‘’\[\]{},=\#，、＝［］【】]"""
PIECE = re.compile(
    rf"""
    (?P<kept> \"\"\"(?s:.*?)(?:\"\"\"|\Z) | '''(?s:.*?)(?:'''|\Z) | '[^'\n]*' | \#.*
            | ^[ \t]*\[\[?[ ]*[A-Za-z][\w.-]*[ ]*\]\]?[ \t]*(?=\#|$) | (?<!{BARE}){BARE}++(?=\s*[=＝]) )
    | (?P<string> (?<!\\)"(?:[^"\\\n]|\\.)*+" )
    | [“”„](?P<double>[^“”"\n]*)[“”"] | [‘’](?P<single>[^‘’\n]*)[‘’]
    | (?<=[=＝])[ \t]*+(?P<phrase>{BARE}++(?:[ ]++{BARE}++)+)[ \t]*$
    | (?P<bare>{BARE}+)
    | (?P<punctuation>[，、＝［］【】\u3000\xa0])
    """,
    re.VERBOSE | re.MULTILINE,
)
NEEDS_NO_QUOTES = re.compile(r"true|false|[+-]?(?:inf|nan|(?:0|[1-9][0-9_]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)")
VALID_ESCAPE = re.compile(r'\\(?:[btnfr"\\]|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})')


def mend(text: str) -> str:
    """Mends a title line, curly quotes, full-width punctuation, unquoted words and fractions, and Windows paths."""
    if len(text) > LONGEST:
        return text
    for wrapping in (FENCE, TITLE):
        text = wrapping.sub(lambda match: "\n" * match[0].count("\n"), text)
    return PIECE.sub(_mended, text)


def _mended(match: re.Match[str]) -> str:
    kind = match.lastgroup
    assert kind
    piece = match[kind]
    if kind == "punctuation":
        return piece.translate(PUNCTUATION)
    if kind == "string":
        return _quoted(piece[1:-1]) if "\\" in VALID_ESCAPE.sub("", piece) else piece
    return piece if kind == "kept" or (kind == "bare" and NEEDS_NO_QUOTES.fullmatch(piece)) else _quoted(piece)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
