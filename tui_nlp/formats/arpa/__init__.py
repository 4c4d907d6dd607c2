"""ARPA, the text format in which KenLM, SRILM and speech recognisers exchange n-gram models."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from tui_nlp.engines.words.ngram_counts import END, HIGHEST_ORDER, START, UNKNOWN, Floats, Ints, Vocabulary
from tui_nlp.engines.words.ngram_model import Model
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Catalog

say = Catalog(__name__)

ZERO = -99  # the logarithm that stands for a probability of 0
LARGEST_LOG_WEIGHT = 30
ROWS, PIECE = 20_000, 2**13  # lines written, and characters read, at a time
BREAK = "\0"  # stands for the end of a line among the fields
SECTION = re.compile(r"\n[ \t]*\\(?:(\d{1,3})-grams:|end\\)[ \t]*$", re.IGNORECASE | re.MULTILINE)
DECLARED = re.compile(r"ngram\s+(\d{1,3})\s*=\s*(\d{1,12})", re.IGNORECASE)


def write_arpa(model: Model) -> Iterator[str]:
    if model.order == 1:  # KenLM reads no model without bigrams, so this one repeats a unigram
        word = np.array([model.probability[0].argmax()])
        probability = [model.probability[0], model.probability[0][word]]
        model = Model(model.vocabulary, [model.keys[0], word], probability, [np.ones(len(model.keys[0]))])
    words = np.array(model.vocabulary.words, object)
    words[UNKNOWN] = "<unk>"
    yield "\\data\\\n" + "".join(f"ngram {length}={len(keys)}\n" for length, keys in enumerate(model.keys, 1))
    for level, keys in enumerate(model.keys):
        yield f"\n\\{level + 1}-grams:\n"
        has_backoff = level + 1 < model.order
        line = "%.7g\t%s" + " %s" * level + "\t%.7g" * has_backoff + "\n"
        for start in range(0, len(keys), ROWS):
            rows = nodes = np.arange(start, min(start + ROWS, len(keys)))
            columns: list[list[object]] = []
            for lower in reversed(model.keys[: level + 1]):
                nodes, last = np.divmod(lower[nodes], len(words))
                columns.insert(0, words[last].tolist())
            backoff = [_logs(model.backoff[level][rows])] if has_backoff else []
            yield "".join(
                map(line.__mod__, zip(_logs(model.probability[level][rows]), *columns, *backoff, strict=True))
            )
    yield "\n\\end\\\n"


def _logs(values: Floats) -> list[float]:
    return np.log10(np.maximum(values, 10.0**ZERO)).tolist()


def read_arpa(data: Data) -> Model:
    text = data.text()
    marks = list(SECTION.finditer(text))
    declared = [int(size) for _, size in DECLARED.findall(text, 0, marks[0].start())] if marks else []
    if not declared or not declared[0]:
        raise InputError(say("not_arpa", file=data.name))
    if len(declared) > HIGHEST_ORDER:
        raise InputError(say("order", file=data.name, order=len(declared), limit=HIGHEST_ORDER))
    if [int(mark[1] or 0) for mark in marks] != [*range(1, len(declared) + 1), 0]:
        raise InputError(say("sections", file=data.name, order=len(declared)))
    rows = map(str.split, text[marks[0].end() : marks[1].start()].split("\n"))
    first = [row[1] for row in rows if len(row) > 1]
    vocabulary = Vocabulary(first)
    keys: list[Ints] = []
    probability, backoff = list[Floats](), list[Floats]()
    for length, size in enumerate(declared, 1):
        pieces = _pieces(text, marks[length - 1].end(), marks[length].start() + 1)
        parts = [_entries(lines, length, vocabulary, keys, data.name, line) for line, lines in pieces]
        found, values = np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        if len(found) != size:
            raise InputError(say("size", file=data.name, order=length, declared=size, found=len(found)))
        found, order = np.unique(found, return_index=True)
        values = np.where(values[order] <= ZERO, 0, 10.0 ** values[order])
        if length == 1:  # a marker that the file lacks is never predicted
            filled = np.tile([0.0, 1.0], (len(vocabulary.words), 1))
            filled[found] = values
            filled[START, 0] = 0
            found, values = np.arange(len(filled)), filled
        keys.append(found)
        probability.append(values[:, 0].copy())
        backoff.append(values[:, 1].copy())
    return Model(Vocabulary(first, *(probability[0][[END, UNKNOWN]] > 0).tolist()), keys, probability, backoff[:-1])


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """Some hundreds of lines at a time, with the number of the first."""
    line = text.count("\n", 0, start) + 1
    while start < end:
        stop = text.find("\n", start + PIECE, end) + 1 or end
        yield line, text[start:stop]
        line, start = line + text.count("\n", start, stop), stop


def _entries(
    lines: str, length: int, vocabulary: Vocabulary, keys: Sequence[Ints], file: str, first: int
) -> tuple[Ints, Floats]:
    """Each line's key, and its two logarithms."""
    try:
        return _parsed(lines, length, vocabulary, keys)
    except (ValueError, LookupError) as error:
        if len(rows := lines.split("\n")) > 1:  # halve the lines until the faulty one is alone
            half = len(rows) // 2
            _entries("\n".join(rows[:half]), length, vocabulary, keys, file, first)
            _entries("\n".join(rows[half:]), length, vocabulary, keys, file, first + half)
        key = "orphan" if isinstance(error, LookupError) else "row"
        raise InputError(say(key, file=file, line=first, order=length, found=" ".join(lines.split())[:40])) from None


def _columns(lines: str, length: int) -> list[Sequence[str]]:
    """The probabilities, each place's words and, if any line has one, the backoff weights."""
    lines = lines.strip()
    fields, count = (lines.replace("\n", f" {BREAK} ") + f" {BREAK}").split(), lines.count("\n") + 1
    width = len(fields) // count  # lines of one width, as is usual, are cut into columns with no list for each
    if width - length in (2, 3) and fields[width - 1 :: width].count(BREAK) == count == len(fields) / width:
        return [fields[place::width] for place in range(width - 1)]
    rows = [row if len(row) > length + 1 else [*row, "0"] for row in map(str.split, lines.split("\n")) if row]
    if not set(map(len, rows)) <= {length + 2}:
        raise ValueError
    return list(zip(*rows, strict=True)) or [()] * (length + 1)


def _parsed(lines: str, length: int, vocabulary: Vocabulary, keys: Sequence[Ints]) -> tuple[Ints, Floats]:
    probabilities, *columns = _columns(lines, length)
    count, logs = len(probabilities), np.zeros((len(probabilities), 2))
    for side, column in enumerate([probabilities, *columns[length:]]):
        logs[:, side] = np.fromiter(map(float, column), float, count)
    if not (logs <= (0, LARGEST_LOG_WEIGHT)).all():
        raise ValueError
    words = [np.fromiter(map(vocabulary.numbers.__getitem__, column), np.int64, count) for column in columns[:length]]
    found = words[0]
    for known, word in zip(keys, words[1:], strict=True):
        nodes = known.searchsorted(found)
        if (known[nodes] != found).any():
            raise LookupError
        found = nodes * len(vocabulary.words) + word
    return found, logs
