"""Cutting a file into rows of cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from tui_nlp.formats.data import MAX_BYTES

SAMPLE = 300  # rows that decide a file's layout
SEPARATORS = ",;|，；:："  # after the tab, and before the space
LONGEST_LABEL = 60


class Rows(NamedTuple):
    cells: list[list[str]]  # no row is empty, or ends in an empty cell
    lines: list[int]  # where each starts in the file, from 1
    separator: str
    quoted: bool  # whether quotes wrap cells, as in CSV, or are part of the text


def rows_of(text: str, separator: str) -> Rows:
    records = _quoted(text, separator) if separator != " " and '"' in text else None
    rows = Rows([], [], separator, records is not None or separator not in "\t ")
    for line, cells in records or enumerate((_split(line, separator) for line in text.split("\n")), 1):
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            rows.cells.append(cells)
            rows.lines.append(line)
    return rows


def _quoted(text: str, separator: str) -> list[tuple[int, list[str]]] | None:
    """The records, if the whole file keeps CSV's rules for quotes."""
    csv.field_size_limit(MAX_BYTES)
    padded = f'{separator} "' in text and f'{separator}"' not in text  # as in: label, "text"
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=padded)
    records, line = [], 1
    try:
        for cells in reader:
            if separator == "\t" and reader.line_num > line and any("\t" in cell for cell in cells):
                return None  # a stray quote has swallowed the lines after it
            records.append((line, cells))
            line = reader.line_num + 1
    except csv.Error:
        return None
    return records


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    records = _quoted(line, separator) if separator != "\t" and '"' in line else None
    return records[0][1] if records else line.split(separator)


def separator_of(text: str) -> str:
    """The tab if most lines have one; else the sign that sets off the neatest labels; else the space."""
    lines = [match[0] for match in islice(re.finditer(r"(?m)^.*\S.*", text), SAMPLE)]
    if 2 * sum("\t" in line.strip() for line in lines) >= len(lines):
        return "\t"
    sizes = {}
    for separator in "\t" + SEPARATORS:
        rows = rows_of("\n".join(lines), separator).cells
        split = [row for row in rows if len(row) > 1]
        if 2 * len(split) > len(rows):
            columns = [[row[column].strip() for row in split] for column in (0, 1, -1)]
            sizes[separator] = min((size_of(column) for column in columns if could_be_labels(column)), default=0)
    return min((separator for separator in sizes if sizes[separator]), key=sizes.__getitem__, default=" ")


def size_of(column: Sequence[str]) -> int:
    """The characters in a column's distinct values: few for labels, many for texts."""
    return sum(map(len, set(column)))


def repeats(column: Sequence[str]) -> bool:
    return 4 * len({value.casefold() for value in column}) <= 3 * len(column)


def could_be_labels(column: Sequence[str]) -> bool:
    short = 2 * sum(len(value) <= LONGEST_LABEL for value in column) > len(column)
    return short and any(column) and (repeats(column) or all(len(value.split()) == 1 for value in column[1:] or column))
