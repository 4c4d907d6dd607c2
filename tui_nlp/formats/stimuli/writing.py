"""CSV that a spreadsheet opens as it was meant: no cell runs as a formula, and Chinese is not garbled."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?")
GUARD, BYTE_ORDER_MARK = "'", "\ufeff"


def guarded(cell: object) -> object:
    return GUARD + cell if isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if guarded(cell[1:]) == cell else cell


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """None is an empty cell. Text beyond ASCII gets the mark by which Excel knows UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(guarded, row) for row in rows)
    return BYTE_ORDER_MARK * (not buffer.getvalue().isascii()) + buffer.getvalue()
