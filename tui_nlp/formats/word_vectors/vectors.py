"""Files of word vectors: a line with the number of words and of dimensions, then a word and its numbers a line.

word2vec's binary format has the same first line, and then each word, a space, and its numbers as little-endian float32.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_vectors import say

LARGEST = 1e15  # of one number, so that its square still fits a float32
ROWS_AT_ONCE = 1000
HEADER = re.compile(rb"(\d{1,9}) (\d{1,9}) *\r?\n")
EXTRA_NUMBER = re.compile(r"[ \t][-+.]*\d[-+.\deE]*$")  # any other space is part of the word, as in GloVe's ". . ."
NOT_WRITTEN = re.compile(rb"^[^\r\n]*[^\s -~]")


class Vectors(NamedTuple):
    words: Sequence[str]
    table: NDArray[np.floating[Any]]  # (words, d)


def write_vectors(vectors: Vectors) -> Iterator[str]:
    """Nine significant figures bring a float32 back exactly."""
    yield "{} {}\n".format(*vectors.table.shape)
    line = "%s" + " %.9g" * vectors.table.shape[1] + "\n"
    for start in range(0, len(vectors.words), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        pairs = zip(vectors.words[rows], vectors.table[rows].tolist(), strict=True)
        yield "".join(line % (word, *row) for word, row in pairs)


def read_vectors(data: Data) -> Vectors:
    """Text or binary. Of a word given twice, the first vector counts."""
    raw = data.raw()
    header = HEADER.match(raw)
    if header and data.path and _is_binary(raw[header.end() : header.end() + 2**16]):
        return _read_binary(raw, header, data.name)
    del raw, header
    return _read_text(data)


def _is_binary(start: bytes) -> bool:
    """Whether the first word is followed by bytes that no written number has."""
    return bool(NOT_WRITTEN.search(start.partition(b" ")[2][:8]) or b"\0" in start)


def _read_binary(raw: bytes, header: re.Match[bytes], name: str) -> Vectors:
    promised, dimensions, at = int(header[1]), int(header[2]), header.end()
    if not promised or not dimensions:
        raise InputError(say("no_vectors", file=name))
    rows: dict[str, bytes] = {}
    for found in range(promised):
        space = raw.find(b" ", at)
        end = space + 1 + 4 * dimensions
        if space < 0 or end > len(raw):
            raise InputError(say("binary_cut_short", file=name, promised=promised, found=found))
        # The original tool cuts a long word at a byte, which may be inside a character.
        rows.setdefault(raw[at:space].lstrip(b"\n").decode(errors="replace"), raw[space + 1 : end])
        at = end
    table = np.frombuffer(b"".join(rows.values()), "<f4").reshape(-1, dimensions)
    if raw[at:].strip() or not (abs(table) <= LARGEST).all():
        raise InputError(say("bad_binary", file=name, promised=promised, dimensions=dimensions))
    return Vectors(list(rows), table)


def _read_text(data: Data) -> Vectors:
    """The first line may be left out, as GloVe does."""
    lines = [(number, line) for number, line in enumerate(data.text().split("\n"), 1) if line.strip()]
    head = lines[0][1].split() if lines else []
    promised = None
    if len(head) == 2 and all(field.isdecimal() and len(field) < 10 for field in head):
        promised, dimensions = map(int, head)
        del lines[0]
    else:
        dimensions = len(head) - 1
    if not lines or dimensions < 1:
        raise InputError(say("no_vectors", file=data.name))
    rows: dict[str, NDArray[np.float32]] = {}
    for number, line in lines:
        # As bytes, only ASCII spaces split: published files have words that are a no-break space.
        spelled, *fields = line.encode(errors="replace").strip().rsplit(None, dimensions) or [b""]
        word = spelled.decode()
        try:
            row = np.array(fields, float)
        except ValueError:
            row = np.empty(0)
        if len(row) != dimensions or not abs(row).max() <= LARGEST or EXTRA_NUMBER.search(word):
            raise InputError(say("bad_vector", file=data.name, line=number, dimensions=dimensions))
        rows.setdefault(word, row.astype(np.float32))
    if promised not in (None, len(lines)):
        raise InputError(say("cut_short", file=data.name, promised=promised, found=len(lines)))
    return Vectors(list(rows), np.stack(list(rows.values())))
