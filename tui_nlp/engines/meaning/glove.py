"""GloVe: count first, then fit vectors so that  v·u + b + c ≈ ln X  for every pair of words that met.

The loss of a cell is ½ f(X) (v·u + b + c − ln X)², and AdaGrad descends it. A word's vector is v + u.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.corpus import Corpus
from tui_nlp.engines.meaning.negative_sampling import Floats, Ints, add_rows
from tui_nlp.engines.meaning.skipgram import Plan, Tables, check_loss, random_vectors

POWER = 0.75
FULL_COUNT = 10  # a cell with this count or more has the full weight of 1
FIRST_SQUARES = 0.01  # what AdaGrad's sums of squared gradients start from
CELLS_AT_ONCE = 256


class Cells(NamedTuple):
    words: Ints  # (cells,)
    contexts: Ints  # (cells,)
    counts: Floats  # (cells,), X


def count_cells(corpus: Corpus, vocabulary: int, window: int) -> Cells:
    """Two words n places apart in a sentence add 1/n to their cell, and to its mirror image. Rare words are dropped."""
    known = corpus.tokens < vocabulary
    tokens, sentences, found = corpus.tokens[known].astype(np.int64), corpus.sentences[known], []
    for gap in range(1, window + 1):
        together = sentences[gap:] == sentences[:-gap]
        left, right = tokens[:-gap][together], tokens[gap:][together]
        found.append((np.minimum(left, right) * vocabulary + np.maximum(left, right)) * window + gap - 1)
    keys, gaps = np.divmod(np.sort(np.concatenate(found)), window)
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    counts = np.add.reduceat(1 / (gaps + 1), starts).astype(np.float32)
    first, second = (half.astype(np.int32) for half in np.divmod(keys[starts], vocabulary))
    apart = first != second
    counts[~apart] *= 2
    return Cells(np.r_[first, second[apart]], np.r_[second, first[apart]], np.r_[counts, counts[apart]])


def meetings(corpus: Corpus, vocabulary: int, window: int, word: int, context: int) -> list[Ints]:
    """For each distance from 1, where the two words stand that far apart, as (meetings, 2) positions."""
    known = np.flatnonzero(corpus.tokens < vocabulary)
    places, found = np.flatnonzero(corpus.tokens[known] == word), []
    for gap in range(1, window + 1):
        ends = (places[:, None, None] + np.array([[0, -gap], [0, gap]])).reshape(-1, 2)
        ends = known[ends[(ends[:, 1] >= 0) & (ends[:, 1] < len(known))]]
        together = corpus.sentences[ends[:, 0]] == corpus.sentences[ends[:, 1]]
        found.append(ends[together & (corpus.tokens[ends[:, 1]] == context)])
    return found


def cell_weight(counts: Floats) -> Floats:
    """f(X): a rare cell is noisy and counts for less, and a frequent one for no more than 1."""
    weight = np.minimum(counts / FULL_COUNT, 1) ** POWER
    return weight


class Fit(NamedTuple):
    predicted: Floats  # (cells,)
    errors: Floats  # (cells,), the derivative of the loss by each prediction
    loss: float
    gradients: Floats  # (2, cells, d + 1)


def fit_cells(rows: Floats, counts: Floats) -> Fit:
    """`rows` is (2, cells, d + 1): each cell's word and its context, as a vector with the bias after it."""
    predicted = np.einsum("cd,cd->c", rows[0, :, :-1], rows[1, :, :-1]) + rows[0, :, -1] + rows[1, :, -1]
    gaps = predicted - np.log(counts)
    errors = cell_weight(counts) * gaps
    loss = float(errors @ gaps) / 2
    gradients = errors[:, None] * rows[::-1]  # each vector's gradient is the error times the other vector
    gradients[:, :, -1] = errors
    return Fit(predicted, errors, loss, gradients)


def adagrad(gradients: Floats, squares: Floats, rate: float) -> tuple[Floats, Floats]:
    """The changes, and what each row adds to its sum of squares. A row that has moved much takes shorter steps."""
    added = np.einsum("...d,...d->...", gradients, gradients) / gradients.shape[-1]
    changes = gradients * (-rate / np.sqrt(squares + added))[..., None]
    return changes, added


def descend_cells(table: Floats, squares: Floats, places: Ints, counts: Floats, rate: float) -> float:
    """One step on a batch of cells, in place. `places` is (2, cells), rows of the table."""
    rows = table.take(places, axis=0)
    found = fit_cells(rows, counts)
    check_loss(found.loss, len(counts), rate)
    changes, added = adagrad(found.gradients, squares[places], rate)
    add_rows(table, places.ravel(), rows.reshape(places.size, -1), changes.reshape(places.size, -1))
    np.add.at(squares, places.ravel(), added.ravel())
    return found.loss


class GlovePlan(Plan):
    """The tables are the word vectors, every v and then every u with their biases, and AdaGrad's sum for each row."""

    name = "glove"
    samples_negatives = False
    descent = staticmethod(descend_cells)
    slowness = 4.0

    @cached_property
    def cells(self) -> Cells:
        """Shuffled once."""
        cells = count_cells(self.corpus, self.vocabulary, self.settings.window)
        order = np.random.default_rng((self.settings.seed, 3)).permutation(len(cells.counts))
        return Cells(cells.words[order], cells.contexts[order], cells.counts[order])

    @property
    def rows(self) -> int:
        return 3 * self.vocabulary

    @cached_property
    def _first_loss(self) -> float:
        counts = self.cells.counts
        return fit_cells(np.zeros((2, len(counts), 1), np.float32), counts).loss / max(len(counts), 1)

    def first_loss(self) -> float:
        """Every prediction starts at about zero."""
        loss = self._first_loss
        return loss

    def rate(self, chunk: int) -> float:
        return self.settings.learning_rate  # AdaGrad shortens the steps by itself

    def start(self) -> Tables:
        table = random_vectors(2 * self.vocabulary, self.settings.dimensions + 1, self.settings.seed)
        state = table[: self.vocabulary, :-1].copy(), table, np.full(len(table), FIRST_SQUARES, np.float32)
        list(self.settle(state))
        return state

    def settle(self, state: Tables) -> Iterator[None]:
        np.add(state[1][: self.vocabulary, :-1], state[1][self.vocabulary :, :-1], out=state[0])
        yield

    def share(self, chunk: int) -> Cells:
        """The cells that a chunk trains on."""
        part, total = chunk % self.per_epoch, len(self.cells.counts)
        span = slice(part * total // self.per_epoch, (part + 1) * total // self.per_epoch)
        return Cells(self.cells.words[span], self.cells.contexts[span], self.cells.counts[span])

    def train(self, state: Tables, chunk: int) -> Iterator[tuple[float, float]]:
        words, contexts, counts = self.share(chunk)
        places = np.stack([words, contexts + self.vocabulary]).astype(np.intp)
        size = min(CELLS_AT_ONCE, self.vocabulary)
        for start in range(0, len(counts), size):
            part = slice(start, start + size)
            yield descend_cells(state[1], state[2], places[:, part], counts[part], self.rate(chunk)), len(counts[part])
