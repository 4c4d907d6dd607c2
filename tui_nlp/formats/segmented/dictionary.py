"""Word lists: a word a line, with or without a frequency and a tag after it (as in jieba), or several words a line."""

import re

from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import is_conllu
from tui_nlp.formats.data import Data
from tui_nlp.formats.segmented import say
from tui_nlp.formats.segmented.corpus import HAN, SAMPLE, read_segmented, rows_of

FIELD = re.compile(r'[^\s,，、;；/|"]+')
FREQUENCY = re.compile(r"[\d.]+(?:[Ee][+-]?\d+)?")
TAG = re.compile(r"[A-Za-z]{1,5}\d?")


def read_dictionary(data: Data) -> dict[str, int]:
    """Each word with the first line that lists it."""
    text = data.text()
    if is_conllu(text):
        corpus = read_segmented(data)
        entries = [(number, line.split()) for number, line in zip(corpus.numbers, corpus.lines, strict=True)]
    else:
        entries = _entries([(number, FIELD.findall(line)) for number, line in rows_of(text, data.name)])
    lines = {word: number for number, words in reversed(entries) for word in words}
    if all(map(FREQUENCY.fullmatch, lines)):
        raise InputError(say("empty", file=data.name))
    return lines


def _entries(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """In a table of frequencies, each row has one word, and rows with neither Chinese nor a number above it head it."""
    counted = [any(map(FREQUENCY.fullmatch, fields)) and len(fields) > 1 for _, fields in rows[:SAMPLE]]
    if 2 * sum(counted) <= len(counted):
        return [(number, _words(fields)) for number, fields in rows]
    top = counted.index(True)
    rows = [row for row in rows[:top] if HAN.search("".join(row[1])) or len(row[1]) == 1] + rows[top:]
    return [(number, _words(fields)[:1]) for number, fields in rows]


def _words(fields: list[str]) -> list[str]:
    if len(fields) < 2:
        return fields
    if FREQUENCY.fullmatch(fields[0]) and not FREQUENCY.fullmatch(fields[1]):  # a rank or a count comes first
        return fields[1:2]
    is_tagged = len(fields) <= 3 and not fields[0].isascii() and TAG.fullmatch(fields[1])
    return fields[:1] if is_tagged or FREQUENCY.fullmatch(fields[1]) else fields
