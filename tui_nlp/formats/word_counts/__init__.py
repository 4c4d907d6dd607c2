"""A table of words and their counts, as a spreadsheet or `uniq -c` saves it."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeAlias

from tui_nlp.errors import InputError
from tui_nlp.language import Catalog

say = Catalog(__name__)

Row: TypeAlias = tuple[str, int]

WORD_NAMES = {"word", "words", "token", "type", "term", "词", "单词", "词语"}
COUNT_NAMES = {"count", "counts", "frequency", "freq", "n", "词频", "频次", "次数"}
TOTALS = {"total", "totals", "sum", "all", "合计", "总计", "总数"}
WORD, COUNT, BETWEEN = r'"?(?P<word>\S+?)"?', r'"?(?P<count>\d[\d.,]*?)"?', r"(?:\s*+[,;:，|]\s*+|\s++)"
LAYOUTS = (re.compile(rf"{WORD}{BETWEEN}{COUNT}[\s,;]*+"), re.compile(rf"{COUNT}{BETWEEN}{WORD}[\s,;]*+"))
GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,'\s]\d{3})+")  # a count is whole, so 1.200 is twelve hundred
BLANK = re.compile(r'[\s,;|"]*+|```\w*')
HEAD, LONGEST_ROW = 4, 300  # lines in which the rows must begin; characters


def read_word_counts(text: str, name: str) -> Counter[str] | None:
    """None unless the text is such a table: it has a header that says so, or nearly every line is a row."""
    if not re.search(r"[\r\n]", text[:LONGEST_ROW]):  # which spares reading a whole corpus on one line
        return None
    rows = _under_header(text, name) or _bare(text, name, LAYOUTS[0]) or _bare(text, name, LAYOUTS[1])
    counts = Counter[str]()
    for word, count in without_total(rows):
        counts[word] += count
    return +counts if rows else None


def opens_as_word_counts(text: str) -> bool:
    """Whether the first lines are such a table, sound or not. Columns of numbers alone are not."""
    try:
        return any(map(str.isalpha, read_word_counts(text[: 30 * LONGEST_ROW], "") or ()))
    except InputError:
        return True


def without_total(rows: Sequence[Row]) -> Sequence[Row]:
    """A last row that is called a total, and is the sum of the others, is no word."""
    is_total = len(rows) > 2 and rows[-1][0].lower().rstrip(":：") in TOTALS
    return rows[:-1] if is_total and rows[-1][1] == sum(count for _, count in rows[:-1]) else rows


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that hold something, with their numbers. A long one is cut short, and so is no row."""
    for number, line in enumerate(re.finditer(r"([^\r\n]*)(?:\r\n?|\n|$)", text), 1):
        if not BLANK.fullmatch(start := text[line.start() : min(line.end(1), line.start() + LONGEST_ROW)]):
            yield number, start.strip() if len(start) < LONGEST_ROW else "…"


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _under_header(text: str, name: str) -> list[Row]:
    lines = _lines(text)
    for _, line in islice(lines, HEAD):
        for delimiter in ",;\t|":
            names = _cells(line.lower(), delimiter)
            words, counts = (
                [at for at, cell in enumerate(names) if cell in known] for known in (WORD_NAMES, COUNT_NAMES)
            )
            if words and counts:
                return _all_rows(lines, partial(_in_columns, delimiter, words[0], counts[0]), name)
    return []


def _in_columns(delimiter: str, word: int, count: int, line: str) -> Row | None:
    cells = _cells(line, delimiter)
    return _row(cells[word], cells[count]) if max(word, count) < len(cells) else None


def _bare(text: str, name: str, layout: re.Pattern[str]) -> list[Row]:
    def read(line: str) -> Row | None:
        return _row(found["word"], found["count"]) if (found := layout.fullmatch(line)) else None

    are_rows = [read(line) is not None for _, line in islice(_lines(text), 100)]
    first = are_rows.index(True) if True in are_rows[:HEAD] else len(are_rows)
    if sum(are_rows[first:]) < max(2, first, 0.75 * len(are_rows[first:])):
        return []
    return _all_rows(islice(_lines(text), first, None), read, name)


def _row(word: str, count: str) -> Row | None:
    try:
        value = float(re.sub(r"\D", "", count) if GROUPED.fullmatch(count) else count)
    except ValueError:
        return None
    return (word, int(value)) if word.split() == [word] and 0 <= value <= 1e12 and value.is_integer() else None


def _all_rows(lines: Iterator[tuple[int, str]], read: Callable[[str], Row | None], name: str) -> list[Row]:
    rows = []
    for number, line in lines:
        if (row := read(line)) is None:
            raise InputError(say("row", file=name, line=number, found=line[:40]))
        rows.append(row)
    return rows
