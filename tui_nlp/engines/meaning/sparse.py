"""Tables of counts that store only the cells that are not zero, row after row."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tui_nlp.engines.meaning.negative_sampling import Floats, Ints


class Sparse(NamedTuple):
    """Each row is one vector: a document or a word."""

    starts: Ints  # (rows + 1,) where each row's cells begin
    columns: Ints  # (cells,) rising within a row
    values: Floats  # (cells,)
    width: int

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    def span(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row + 1])

    def row(self, row: int) -> Floats:
        """One row, with its zeros."""
        dense = np.zeros(self.width)
        dense[self.columns[self.span(row)]] = self.values[self.span(row)]
        return dense

    def column(self, column: int) -> Floats:
        """One column, with its zeros: in a table of documents, a term's own vector."""
        dense, cells = np.zeros(self.height), np.flatnonzero(self.columns == column)
        dense[self.starts.searchsorted(cells, "right") - 1] = self.values[cells]
        return dense

    def spread(self, by_row: Floats) -> Floats:
        """A number for each row, repeated for each of its cells."""
        return by_row.repeat(np.diff(self.starts))

    def row_sums(self, by_cell: Floats | None = None) -> Floats:
        sums, filled = np.zeros(self.height), np.diff(self.starts) > 0
        sums[filled] = np.add.reduceat(self.values if by_cell is None else by_cell, self.starts[:-1][filled])
        return sums

    def column_sums(self) -> Floats:
        return np.bincount(self.columns, self.values, self.width).astype(float)

    def with_cell(self, row: int, column: int, value: float) -> Sparse:
        """A copy with one cell changed."""
        span, dense = self.span(row), self.row(row)
        dense[column] = value
        new, starts = from_dense([dense]), self.starts.copy()
        starts[row + 1 :] += len(new.values) - (span.stop - span.start)
        columns = np.concatenate([self.columns[: span.start], new.columns, self.columns[span.stop :]])
        values = np.concatenate([self.values[: span.start], new.values, self.values[span.stop :]])
        return Sparse(starts, columns, values, self.width)


def from_dense(table: ArrayLike) -> Sparse:
    counts = np.asarray(table, float)
    if counts.ndim != 2 or not np.isfinite(counts).all() or (counts < 0).any():
        raise ValueError("counts must be a table of finite numbers, none of them negative")
    rows, columns = counts.nonzero()
    starts = np.searchsorted(rows, np.arange(len(counts) + 1))
    return Sparse(starts, columns.astype(np.int32), counts[rows, columns], counts.shape[1])


def one_hot(size: int) -> Sparse:
    """Each word gets a dimension of its own: a single 1, and zeros everywhere else."""
    vectors = Sparse(np.arange(size + 1), np.arange(size, dtype=np.int32), np.ones(size), size)
    return vectors


def term_document(tokens: Ints, documents: Ints, terms: int) -> Sparse:
    """How often each term occurs in each document. `documents` gives the document of every token."""
    height = int(documents.max(initial=-1)) + 1
    key = _key_type(height, terms)
    counts = _tally(documents.astype(key) * terms + tokens.astype(key), height, terms)
    return counts


def word_word(tokens: Ints, sentences: Ints, words: int, window: int = 2) -> Sparse:
    """How often each word has each other word at most `window` places away, in the same sentence."""
    if window < 1:
        raise ValueError("the window must reach at least one word")
    key = _key_type(words, words)
    text, keys, filled = tokens.astype(key), np.empty(2 * window * len(tokens), key), 0
    for distance in range(1, window + 1):
        together = sentences[distance:] == sentences[:-distance]
        left, right = text[:-distance][together], text[distance:][together]
        for word, context in ((left, right), (right, left)):
            keys[filled : filled + len(word)] = word * words + context
            filled += len(word)
    counts = _tally(keys[:filled], words, words)
    return counts


def _key_type(height: int, width: int) -> str:
    """A cell is named by row × width + column. Narrow keys sort twice as fast."""
    return "uint32" if height * width < 2**32 else "uint64"


def _tally(keys: NDArray[np.unsignedinteger], height: int, width: int) -> Sparse:
    """Sorting brings equal keys together, and the length of each run is a count."""
    keys.sort()
    edges = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=edges[1:-1])
    cells = keys[edges[:-1]]
    starts = np.searchsorted(cells, np.arange(height + 1, dtype=keys.dtype) * width)
    return Sparse(starts, (cells % max(width, 1)).astype(np.int32), np.diff(edges.nonzero()[0]).astype(float), width)
