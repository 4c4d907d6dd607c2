"""CoNLL-U as editors and spreadsheets leave it, put back into plain tab-separated lines."""

from __future__ import annotations

import csv
import re

OPENING = 20_000  # characters in which the first word must stand
FIRST_WORD = re.compile(
    r'^[ \xa0]*"?1"?[ \xa0]*(?:'
    r"(?P<tab>\t)(?:[^\t\n]*\t){6}"
    r'|(?P<other>[,;|])(?:(?:"[^\n"]*(?:""[^\n"]*)*"|(?:(?!(?P=other))[^\n"])*)(?P=other)){5}'
    r' *"?(?:\d+|_)"? *(?P=other) *"?[a-z_]'
    r"|(?<= )(?:\S+ +){5}(?:\d+|_) +[A-Za-z_][\w:]*(?: +\S+ +\S+)? *$)",
    re.MULTILINE,
)
QUOTED = re.compile(r'"(?:[^"]|"")*"')
SIGN_OF_QUOTING = re.compile(r'\t"(?:""|[,;])"\t')
LOOKS_LIKE_A_WORD = re.compile(r'\s*"?\d\S*[\t,;| ](?:.*[\t,;|]){5}|\s*\d\S*(?:\s+\S+){9}')
MOST_TITLE_LINES = 5


def first_word(text: str) -> re.Match[str] | None:
    return FIRST_WORD.search(text, 0, OPENING)


def tidy(text: str) -> str:
    """The same lines, with titles blanked, cells unquoted and unpadded, and tabs between them."""
    first = first_word(text)
    if first is None:
        return text
    text = _without_titles(text, first.start())
    separator = first["other"] or "\t"
    if first["other"] or first[0].startswith('"') or _is_quoted(text):
        text = "\n".join(_unquoted(line, separator) for line in text.split("\n"))
    if any(padding in text for padding in (" \t", "\t ", "\n ", "\xa0\t")) or text[0] == " ":
        text = "\n".join("\t".join(map(_unpadded, line.split("\t"))) for line in text.split("\n"))
    return text


def _without_titles(text: str, start: int) -> str:
    """A title or a row of column names may stand above the first word, but never a broken row of words."""
    above = text[:start].split("\n")
    titles = [
        number
        for number, line in enumerate(above)
        if line.strip(' \t,;|"') and not line.lstrip(' "').startswith("#") and not LOOKS_LIKE_A_WORD.match(line)
    ]
    if not 0 < len(titles) <= MOST_TITLE_LINES:
        return text
    return "\n".join("" if number in titles else line for number, line in enumerate(above)) + text[start:]


def _is_quoted(text: str) -> bool:
    """A spreadsheet quotes every cell that holds a quote; CoNLL-U itself quotes none."""
    if '\t"\t' in text or not (SIGN_OF_QUOTING.search(text) or '\n"#' in text or text.startswith('"#')):
        return False
    return all(QUOTED.fullmatch(cell) for cell in re.split("[\t\n]", text) if '"' in cell)


def _unquoted(line: str, separator: str) -> str:
    if line.startswith("#"):
        return line.rstrip(separator)
    try:
        return "\t".join(next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])).rstrip("\t")
    except csv.Error:  # a cell too long for the csv module; the reader will name the line
        return line


def _unpadded(cell: str) -> str:
    return cell.strip(" \xa0") or cell
