"""Test files: word pairs with a human score (WordSim-353, SimLex-999), or four-word analogies under `: sections`."""

from __future__ import annotations

import csv
import re
import unicodedata
from typing import NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_vectors import say

MOST_QUESTIONS = 200_000
LONGEST_LINE = 2_000
NUMBER = re.compile(r"[-+]?(\d{1,12}[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?")
SPOILED_SCORE = re.compile(r".*\d\W*|\W*(nan|inf|infinity|n/?a)|#.*", re.IGNORECASE)
HEADINGS = re.compile(r"a b c d|(\w+) ?1 \1 ?2 \1 ?3 \1 ?4", re.IGNORECASE)


class Question(NamedTuple):
    words: tuple[str, ...]  # a pair, or a, b, c, d for "a is to b as c is to d"
    score: float | None  # what people gave a pair
    section: str
    line: int


def read_questions(data: Data) -> list[Question]:
    """All of one kind, whichever most lines are. Lines above the first question are a title or headings."""
    text = unicodedata.normalize("NFKC", data.text())
    if text.count("\n", 0, len(text) - 1) > 2 * MOST_QUESTIONS:
        raise InputError(say("too_many", file=data.name, limit=MOST_QUESTIONS))
    rows, section = list[Question](), ""
    for number, line in enumerate(text.split("\n"), 1):
        fields = _fields(line[:LONGEST_LINE])
        if fields and fields[0].startswith(":"):
            section = " ".join(fields).lstrip(": ")
        elif fields and not fields[0].startswith("#"):
            rows.append(_question(fields, section, number))
    sizes = [len(row.words) for row in rows]
    size = 2 if sizes.count(2) >= sizes.count(4) else 4
    if size not in sizes:
        raise InputError(say("no_questions", file=data.name))
    questions = rows[next(at for at, found in enumerate(sizes) if found == size or found - 1 == size == 2) :]
    if stray := next((row for row in questions if len(row.words) != size), None):
        raise InputError(say("bad_pair" if size == 2 else "bad_analogy", file=data.name, line=stray.line))
    if len(questions) > MOST_QUESTIONS:
        raise InputError(say("too_many", file=data.name, limit=MOST_QUESTIONS))
    return questions


def _fields(line: str) -> list[str]:
    """Cut at tabs, semicolons, bars or commas, whichever the line has first in that order, or else at spaces."""
    for separator in "\t;|,":
        if line.count(separator) > 1:
            fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            fields = [field.strip() for field in fields if field.strip()]
            return fields[0].split() if len(fields) == 1 else fields
    return line.split()


def _question(fields: list[str], section: str, line: int) -> Question:
    """A line that is no question has no words; a pair with a spoiled score has three."""
    if len(fields) > 3 and fields[0].isdecimal() and not NUMBER.fullmatch(fields[2]):
        fields = fields[1:]  # a row number
    scores = [field for field in fields[2:] if NUMBER.fullmatch(field)]
    if scores and (scores[0] == fields[2] or not fields[1].isdecimal()):
        return Question(tuple(fields[:2]), float(scores[0].replace(",", ".")), section, line)
    if len(fields) == 3 and SPOILED_SCORE.fullmatch(fields[2]):
        return Question(tuple(fields), None, section, line)
    is_analogy = len(fields) == 4 and not HEADINGS.fullmatch(" ".join(fields))
    return Question(tuple(fields) if is_analogy else (), None, section, line)
