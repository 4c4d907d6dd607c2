"""A table of words and their counts, as a spreadsheet or `uniq -c` saves it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

WORD, COUNT = r'"?(?P<word>\S+?)"?', r'"?(?P<count>\d{1,3}(?:,\d{3}){1,3}(?=")|\d{1,12})"?'
BETWEEN, BLANK = r"(?:\s*+[,;:，|]\s*+|\s++)", re.compile(r'[\s,;|"]*+')
LAYOUTS = (re.compile(rf"{WORD}{BETWEEN}{COUNT}[\s,;]*+"), re.compile(rf"{COUNT}{BETWEEN}{WORD}[\s,;]*+"))
TOTALS = {"total", "totals", "sum", "all", "合计", "总计", "总数"}
MOST_HEADINGS = 3  # lines above the first row: a title and the names of the columns
LONGEST_ROW = 200


def read_word_counts(text: str) -> Counter[str] | None:
    """None unless the text is such a table: two rows or more, and nothing else but a few lines above them."""
    for layout in LAYOUTS:
        if rows := _rows(text, layout):
            counts = Counter[str]()
            for word, count in without_total(rows):
                counts[word] += count
            return +counts
    return None


def _rows(text: str, layout: re.Pattern[str]) -> list[tuple[str, int]]:
    rows, headings = list[tuple[str, int]](), 0
    for line in re.finditer(r"[^\r\n]+", text):
        if BLANK.fullmatch(line[0]):
            continue
        if len(line[0]) <= LONGEST_ROW and (row := layout.fullmatch(line[0].strip())):
            rows.append((row["word"], int(row["count"].replace(",", ""))))
        elif rows or (headings := headings + 1) > MOST_HEADINGS or len(line[0]) > LONGEST_ROW:
            return []
    return rows if len(rows) >= max(2, headings) else []


def without_total(rows: Sequence[tuple[str, int]]) -> Sequence[tuple[str, int]]:
    """A last row that is called a total, and is the sum of the others, is no word."""
    is_total = len(rows) > 2 and rows[-1][0].lower().rstrip(":：") in TOTALS
    return rows[:-1] if is_total and rows[-1][1] == sum(count for _, count in rows[:-1]) else rows
