"""Sentence pairs, one a line, with a tab or `|||` between the sides, or as CSV."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.rows import SAMPLE, Rows, rows_of
from tui_nlp.language import Catalog, Text

say = Catalog(__name__)

MOST_PAIRS, MOST_TITLE_ROWS = 100_000, 3
HEADING = re.compile(
    r"(source|src|target|tgt|trg|reference|translation|text|sentence|english|eng?|chinese|mandarin|zho?|cmn|cn|french"
    r"|fra?|german|deu?|spanish|es|spa|japanese|ja|jpn"
    r"|原文|译文|源语言|目标语言|[英中法德日汉][文语])([ _](text|sentence))?",
    re.IGNORECASE,
)


class Parallel(NamedTuple):
    pairs: list[tuple[str, str]]
    remarks: list[Text]


def read_pairs(data: Data) -> Parallel:
    """Titles and a header are passed over, as are columns of ids and any after the two texts."""
    text = re.sub(r"(?m)^```\w*$", "", normalize("NFC", data.text()))  # as when it was copied out of Markdown
    if text.count("\n") > 3 * MOST_PAIRS:
        raise InputError(say("too_many", file=data.name, limit=MOST_PAIRS))
    rows = _rows(text)
    first = next((at for at, cells in enumerate(rows.cells[: MOST_TITLE_ROWS + 1]) if len(cells) > 1), None)
    if first is None:
        raise InputError(say("no_pairs", file=data.name))
    for at in range(first, min(len(rows.cells) - 1, MOST_TITLE_ROWS + 1)):
        if sum(bool(HEADING.fullmatch(cell.strip())) for cell in rows.cells[at]) > 1:
            first = at + 1
    body, width = rows.cells[first:], _usual_width(rows.cells[first:])
    if len(body) > MOST_PAIRS:
        raise InputError(say("too_many", file=data.name, limit=MOST_PAIRS))
    worded = [n for n in range(width) if not all(re.fullmatch(r"\s*\d*\s*", "".join(row[n : n + 1])) for row in body)]
    columns, pairs = worded[:2] if len(worded) > 1 else [0, 1], []
    for line, cells in zip(rows.lines[first:], body, strict=True):
        if len(cells) > width and rows.separator != "\t":
            raise InputError(say("ragged", file=data.name, line=line, separator=rows.separator))
        source, target = (" ".join("".join(cells[n : n + 1]).split()) for n in columns)
        if not (source and target):
            raise InputError(say("one_sided", file=data.name, line=line))
        pairs.append((source, target))
    remarks: list[Text] = [say("skipped", file=data.name, line=rows.lines[first])] if first else []
    return Parallel(pairs, remarks + [say("columns", first=columns[0] + 1, second=columns[1] + 1)] * (width > 2))


def _rows(text: str) -> Rows:
    """Cut at tabs if there are any; else at the sign that cuts most lines alike."""
    if "|||" in text and "\t" not in text:
        text = text.replace("|||", "\t")
    if re.search(r"\S[^\S\n]*\t[^\S\n]*\S", text[:100_000]):
        return rows_of(text, "\t")
    sample = "\n".join(text.split("\n", SAMPLE)[:SAMPLE])

    def alike(separator: str) -> int:
        widths = Counter(len(cells) for cells in rows_of(sample, separator).cells if len(cells) > 1)
        return max(widths.values(), default=0)

    return rows_of(text, max("|;,", key=alike))


def _usual_width(rows: list[list[str]]) -> int:
    return max(Counter(map(len, rows[:SAMPLE])).most_common(1)[0][0], 2)
