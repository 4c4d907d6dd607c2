"""From counts to vectors: tf-idf, positive pointwise mutual information, and the cosine between them.

Left out: BM25, shifted PPMI, and making the vectors short with an SVD.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats, Ints
from tui_nlp.engines.meaning.sparse import Sparse

TF_VARIANTS = ("log", "raw", "relative", "binary", "sublinear")
IDF_VARIANTS = ("log", "smooth", "plus-one", "none")


class Unseen(NamedTuple):
    """Add-k gives a weight to every cell, also those never counted: max(0, by_row + by_column). None is stored."""

    by_row: Floats
    by_column: Floats

    def stored(self, cells: Sparse) -> Floats:
        """What the stored cells would weigh, had they never been counted."""
        return np.maximum(cells.spread(self.by_row) + self.by_column[cells.columns], 0)

    def where_positive(self, by_column: Floats) -> Floats:
        """For each row, the sum of these numbers over the columns where an uncounted cell is above zero."""
        order = np.argsort(-self.by_column)
        return np.append(0, by_column[order].cumsum())[np.searchsorted(-self.by_column[order], self.by_row)]


@dataclass(frozen=True, eq=False)
class Vectors:
    cells: Sparse
    unseen: Unseen | None = None

    def row(self, row: int) -> Floats:
        cells, unseen = self.cells, self.unseen
        dense = np.maximum(unseen.by_row[row] + unseen.by_column, 0) if unseen else np.zeros(cells.width)
        dense[cells.columns[cells.span(row)]] = cells.values[cells.span(row)]
        return dense

    def dots(self, query: Floats) -> Floats:
        """The dot product of every row with one vector."""
        cells, unseen = self.cells, self.unseen
        if not unseen:
            return cells.row_sums(cells.values * query[cells.columns])
        everywhere = unseen.by_row * unseen.where_positive(query) + unseen.where_positive(query * unseen.by_column)
        return everywhere + cells.row_sums((cells.values - unseen.stored(cells)) * query[cells.columns])

    @cached_property
    def lengths(self) -> Floats:
        cells, unseen = self.cells, self.unseen
        if not unseen:
            return np.sqrt(cells.row_sums(cells.values**2))
        a, b, total = unseen.by_row, unseen.by_column, unseen.where_positive
        everywhere = a**2 * total(np.ones(len(b))) + 2 * a * total(b) + total(b**2)  # Σ (a + b)²
        return np.sqrt(np.maximum(everywhere + cells.row_sums(cells.values**2 - unseen.stored(cells) ** 2), 0))


def cosines(vectors: Vectors, query: Floats) -> Floats:
    """The cosine of every row with one vector. A vector of zeros has no direction, and gets 0."""
    lengths = vectors.lengths * np.sqrt(query @ query)  # (rows,)
    similarity = np.divide(vectors.dots(query), lengths, out=np.zeros(len(lengths)), where=lengths > 0)
    return similarity


def centroid(vectors: Iterable[Floats]) -> Floats:
    """A text as the mean of its words' vectors. Their order is lost."""
    words = list(vectors)
    if not words:
        raise ValueError("a centroid needs at least one vector")
    mean = reduce(np.add, words) / len(words)
    return mean


def summed_weights(documents: Vectors, terms: Sequence[int]) -> Floats:
    """The plainest search: in each document, add up the weights of the query's terms."""
    asked = np.zeros(documents.cells.width)
    asked[list(terms)] = 1
    scores = documents.dots(asked)
    return scores


def highest(scores: Floats, count: int) -> list[int]:
    """Where the highest scores are, best first. Of equal ones, the earlier comes first."""
    level = scores.round(12)
    among = np.flatnonzero(level >= np.sort(level)[-count:].min(initial=np.inf))
    best = among[np.argsort(-level[among], kind="stable")][:count]
    return best.tolist()


def document_frequency(counts: Sparse) -> Ints:
    """How many documents hold each term, however often."""
    return np.bincount(counts.columns, minlength=counts.width)


def term_frequency(counts: Sparse, variant: str = "log") -> Floats:
    """The tf of each stored count. A count of 0 has a tf of 0 in every variant."""
    count = counts.values  # (cells,)
    if variant == "log":
        return np.log10(count + 1)
    if variant == "raw":
        return count
    if variant == "relative":
        return count / counts.spread(counts.row_sums())
    if variant == "binary":
        return np.ones(len(count))
    if variant == "sublinear":
        return 1 + np.log(count)
    raise ValueError(f"tf must be one of {', '.join(TF_VARIANTS)}")


def inverse_document_frequency(df: Floats | Ints, documents: int, variant: str = "log") -> Floats:
    """The idf of each term. Under "log", a term that is in no document gets 0."""
    if documents < 1 or (df < 0).any() or (df > documents).any():
        raise ValueError("a document frequency must lie between 0 and the number of documents, which is at least 1")
    if variant == "log":
        idf = np.log10(documents / np.where(df > 0, df, documents))
    elif variant == "smooth":  # scikit-learn's
        idf = np.log((1 + documents) / (1 + df)) + 1
    elif variant == "plus-one":  # negative for a term that is in every document
        idf = np.log10(documents / (df + 1))
    elif variant == "none":
        idf = np.ones(len(df))
    else:
        raise ValueError(f"idf must be one of {', '.join(IDF_VARIANTS)}")
    return idf


def tf_idf(counts: Sparse, idf: Floats, tf: str = "log") -> Vectors:
    """A term weighs much in a document if it is frequent there and rare elsewhere."""
    weights = term_frequency(counts, tf) * idf[counts.columns]  # (cells,)
    return Vectors(counts._replace(values=weights))


class Margins(NamedTuple):
    words: Floats  # (rows,) totals, with k added to every cell
    contexts: Floats  # (columns,) likewise
    context_probability: Floats  # (columns,)


def margins(counts: Sparse, add_k: float = 0, context_power: float = 1) -> Margins:
    """A power below 1 makes rare contexts likelier, and so less impressive to be seen with."""
    if not 0 <= add_k < np.inf or not 0 < context_power <= 1:
        raise ValueError("k cannot be negative, and the power must be above 0 and at most 1")
    words, contexts = counts.row_sums() + add_k * counts.width, counts.column_sums() + add_k * counts.height
    flattened = contexts**context_power
    context_probability = flattened / (flattened.sum() or 1)
    return Margins(words, contexts, context_probability)


def ppmi(counts: Sparse, add_k: float = 0, context_power: float = 1) -> Vectors:
    """How many times likelier than chance a word and a context meet, in bits. Less than chance counts as 0."""
    words, _, context_probability = margins(counts, add_k, context_power)
    expected = counts.spread(words) * context_probability[counts.columns]  # (cells,) N × P(w) × P(c)
    weights = np.maximum(np.log2((counts.values + add_k) / expected), 0)
    weights[weights < 1e-12] = 0  # exactly chance, but for rounding
    unseen = Unseen(np.log2(add_k) - np.log2(words), -np.log2(context_probability)) if add_k else None
    return Vectors(counts._replace(values=weights), unseen)
