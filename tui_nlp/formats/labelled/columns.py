"""Finding the header, the labels and the text among the rows of a file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.labelled import say
from tui_nlp.formats.labelled.rows import SAMPLE, Rows, could_be_labels, repeats, size_of

LABEL_NAMES = re.compile(
    r"(gold|true)?[ _]?(labels?|class|category|sentiment|polarity|target|tag|y|topic|lang(uage)?|type|v1)"
    r"|(情感)?(标签|类别|分类|情感|极性)"
)
TEXT_NAMES = re.compile(
    r"((review|message|sms|tweet)[ _]?)?(texts?|sentence|review|message|sms|content|tweet|document|body|comment|v2)"
    r"|(评论)?(文本|句子|评论|内容|正文)"
)
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
BOOKKEEPING = re.compile(r"([A-Za-z_#]{0,8}\d[\d\W_TZ]*)?")  # a row number, an id or a date
TITLE_ROWS = 10  # how far down a header may be
LONGEST_HEADING = 18  # bytes
FASTTEXT = "__label__"


class Hints(NamedTuple):
    """What the user says about a file, where it does not speak for itself."""

    label_column: str | None = None  # first, last, a number from 1, or a heading
    text_column: str | None = None
    header: bool | None = None


class Columns(NamedTuple):
    first: int  # the first row of data
    header: Sequence[str]  # in lower case; empty if there is none
    label: int | None  # -1 is the last cell of each row; None if there are no labels
    skipped: Collection[int] = ()  # columns that are neither label nor text; negative ones count from the end


def columns_of(rows: Rows, name: str, hints: Hints, known: Collection[str]) -> Columns:
    """`known` holds a trained model's labels, in lower case. They settle what a short test file would leave open."""
    top = [[cell.strip().casefold() for cell in row] for row in rows.cells[:SAMPLE]]
    start = next((index for index, row in enumerate(top[:TITLE_ROWS]) if len(row) > 1), 0)
    named = next((index for index in range(min(len(top), TITLE_ROWS)) if _is_header(top, index, hints)), None)
    if hints.header is not False and (named is not None or hints.header):
        start = start if named is None else named
        header, body = top[start], top[start + 1 :]
        return _under(header, body, start + 1, name, hints, known, rows.separator)
    columns = _under([], top[start:], start, name, hints, known, rows.separator)
    if hints.header is None and columns.label is not None and rows.separator != " ":
        first, *rest = _column(top[start:], columns.label)
        if first not in (*rest, *known) and len(set(rest)) > 1 and repeats(rest):
            if all(map(NUMBER.fullmatch, rest)) and not NUMBER.fullmatch(first):
                return _under(top[start], top[start + 1 :], start + 1, name, hints, known, rows.separator)
            if min(Counter(rest).values()) > 1 and all(map(_could_be_heading, top[start])):
                raise InputError(say("header", file=name, line=rows.lines[start], label=first))
    return columns


def _could_be_heading(cell: str) -> bool:
    return len(cell.encode()) <= LONGEST_HEADING and bool(re.fullmatch(r"([^\W\d]\w*( \w+)?)?", cell))


def _is_header(top: list[list[str]], index: int, hints: Hints) -> bool:
    row = top[index]
    asked = {hint.casefold() for hint in hints[:2] if isinstance(hint, str) and not hint.isdecimal()}
    found = [
        column
        for column, cell in enumerate(row)
        if LABEL_NAMES.fullmatch(cell) or TEXT_NAMES.fullmatch(cell) or cell in asked - {"first", "last"}
    ]
    others = [other for other in top if other != row and len(other) > 1]
    if not found or len(row) < 2 or any(row[column] in _column(others, column) for column in found):
        return False
    if len(row) > min(map(len, others), default=0) and len(found) < 2:
        return False
    below = top[index + 1 :]
    if len(found) > 1:
        return all(len(cell) <= 2 * LONGEST_HEADING for cell in row)
    return (
        all(len(above) < 2 for above in top[:index])
        and all(map(_could_be_heading, row))
        and not any(cell in _column(below, column) for column, cell in enumerate(row) if cell)
    )


def _column(rows: Sequence[Sequence[str]], column: int) -> list[str]:
    return [row[column] if -len(row) <= column < len(row) else "" for row in rows]


def _asked(hint: str, header: Sequence[str], width: int, name: str) -> int:
    places = {"first": 0, "last": width - 1} | {str(column + 1): column for column in range(width)}
    found = (places | {heading: column for column, heading in enumerate(header)}).get(hint.strip().casefold())
    if found is None:
        raise InputError(say("no_column", file=name, column=hint[:30], width=width))
    return found


def _under(
    header: list[str], body: list[list[str]], first: int, name: str, hints: Hints, known: Collection[str], sign: str
) -> Columns:
    body = [row for row in body if len(row) > 1 and row != header]
    if not body:
        return Columns(first, header, None)
    width = len(header) or min(map(len, body))
    places = [*range(width - 1), -1] if sign != " " else [0, -1]
    values = {place: _column(body, place) for place in places}
    label: int | None
    if hints.label_column:
        label = _asked(hints.label_column, header, width, name)
        label = -1 if label == width - 1 else label
    else:
        label = _label_column(values, header, name, known, sign)
    others = [place for place in places if place != label]
    if hints.text_column:
        text = [_asked(hints.text_column, header, width, name)]
    elif header:
        headed = [place for place in others if TEXT_NAMES.fullmatch(header[place])]
        text = [max(headed or others, key=lambda place: size_of(values[place])) % width]
    else:
        worded = [place for place in others if not all(map(BOOKKEEPING.fullmatch, values[place]))]
        if sign == " " or worded == others or not worded:
            return Columns(first, header, label)
        text = [place % width for place in worded]
    if label is not None and label % width in text:
        raise InputError(say("same_column", file=name))
    # A separator inside an unquoted text makes its row longer, so columns after the text count from the end.
    counted = {column: column if column < text[-1] else column - width for column in range(width)}
    skipped = {place for column, place in counted.items() if column not in text}
    return Columns(first, header, None if label is None else counted[label % width], skipped)


def _label_column(
    values: dict[int, list[str]], header: list[str], name: str, known: Collection[str], sign: str
) -> int | None:
    headed = [place for place in values if header and LABEL_NAMES.fullmatch(header[place])]
    familiar = [
        place
        for place, column in values.items()
        if 2 * sum(value in known or value.startswith(FASTTEXT) for value in column) >= len(column)
    ]
    possible = [
        place
        for place, column in values.items()
        if could_be_labels(column) and not (header and TEXT_NAMES.fullmatch(header[place]))
    ]
    if sign == " ":  # the first words of plain prose repeat too, but are many
        possible = [place for place in possible if len(set(values[place])) <= len(values[place]) ** 0.5 + 1]
    repeating = [place for place in possible if repeats(values[place])]
    varied = [place for place in repeating if len(set(values[place])) > 1]
    if known:
        possible = []
        varied, repeating = ([], []) if sign not in "\t,;|" else (varied, repeating)
    found = [place for place in headed if place in familiar] or familiar or headed or varied or repeating or possible
    if len(found) > 1:  # of labels and texts that look alike, signs and much shorter values are the labels
        plain = [place for place in found if header and header[place] in ("label", "标签")]
        signs = [place for place in found if set(values[place]) <= {"+", "-", "−"}]
        smallest, second = sorted(size_of(values[place]) for place in found)[:2]
        short = [place for place in found if size_of(values[place]) == smallest and 2 * smallest <= second]
        found = plain or signs or (short if len(values) == 2 else []) or found
    if len(found) > 1:
        options = tuple(header[place] if header else "last" if place < 0 else str(place + 1) for place in found)
        raise InputError(say("label_column", file=name, columns=options, example=options[0]))
    return found[0] if found else None
