"""The word2vec text format: a line with the number of words and of dimensions, then a word and its numbers a line."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.word_vectors import say

LARGEST = 1e15  # of one number, so that its square still fits a float32
ROWS_AT_ONCE = 1000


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
    """The first line may be left out, as GloVe does. Of a word given twice, the first vector counts."""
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
        word, *fields = line.strip(" \t").rsplit(None, dimensions)
        try:
            row = np.array(fields, float)
        except ValueError:
            row = np.empty(0)
        if len(row) != dimensions or not abs(row).max() <= LARGEST or " " in word:
            raise InputError(say("bad_vector", file=data.name, line=number, dimensions=dimensions))
        rows.setdefault(word, row.astype(np.float32))
    if promised not in (None, len(lines)):
        raise InputError(say("cut_short", file=data.name, promised=promised, found=len(lines)))
    return Vectors(list(rows), np.stack(list(rows.values())))
