"""Reading texts with their summaries: a pair on each line, or a table whose heading names the two columns."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence

from tui_nlp.engines.neural.transformer_lm import SEPARATOR
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.attention import say

DIVIDER = re.compile(rf"\t+|{SEPARATOR}", re.IGNORECASE)
TEXTS = ("text", "article", "document", "正文", "文本")
SUMMARIES = ("summary", "highlights", "headline", "title", "摘要", "标题")
TITLE_LINES = 6  # that may stand above a heading


def read_pairs(data: Data) -> dict[int, Sequence[str]]:
    """Each text and summary by its line, counted from 1. Empty if the file is plain text."""
    lines = data.text().split("\n")
    rows = {line: cells for line, cells in _named_columns(lines, data.name) if any(cells)}
    if not rows:
        rows = {number: _divided(line.strip()) for number, line in enumerate(lines, 1) if line.strip()}
        if 2 * sum(len(cells) == 2 for cells in rows.values()) <= len(rows):
            return {}
    for line, cells in rows.items():
        if len(cells) != 2 or not all(cells):
            raise InputError(say("error.pair", file=data.name, line=line))
    return rows


def _divided(line: str) -> Sequence[str]:
    cells = [cell.strip() for cell in DIVIDER.split(line)]
    quoted = all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells)  # as a spreadsheet may write them
    return [cell[1:-1].replace('""', '"') for cell in cells] if quoted else cells


def _named_columns(lines: Sequence[str], file: str) -> Iterator[tuple[int, Sequence[str]]]:
    for top, delimiter in ((top, delimiter) for top in range(min(TITLE_LINES, len(lines))) for delimiter in "\t,;"):
        names = [name.strip(' "\r').lower() for name in lines[top].split(delimiter)]
        columns = [next((names.index(n) for n in wanted if n in names), -1) for wanted in (TEXTS, SUMMARIES)]
        if min(columns) >= 0:
            break
    else:
        return
    table, line = csv.reader((f"{line}\n" for line in lines[top + 1 :]), delimiter=delimiter, strict=True), top + 2
    try:
        for row in table:
            if any(map(str.strip, row[len(names) :])):  # a stray delimiter has moved the columns
                raise csv.Error
            yield line, [" ".join(row[column].split()) if column < len(row) else "" for column in columns]
            line = top + 2 + table.line_num
    except csv.Error:
        raise InputError(say("error.table", file=file, line=line)) from None
