"""fastText: skip-gram in which a word's vector is the mean of a row of its own and the rows of its character n-grams.

Each row takes the mean's whole change, as in the original. A word that was never seen still has n-grams, and so a
vector. N-grams are listed, not hashed, so no two share a row and one that was never seen adds no noise.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats, Ints, add_rows
from tui_nlp.engines.meaning.skipgram import Plan, Tables, Weights, descend, random_vectors

SHORTEST, LONGEST = 3, 6
LONGEST_WORD = 40  # characters that give n-grams
WORDS_AT_ONCE = 400
MOST_SHARERS = 4  # an n-gram changed by more words than this at once takes their mean change this many times


class Subwords(NamedTuple):
    """The table of pieces has a row for each word and then one for each n-gram."""

    rows_of_ngrams: dict[str, int]
    rows: Ints  # (words, most pieces): each word's own row, then those of its n-grams, then -1
    sizes: Ints  # (words,), how many pieces each has


def character_ngrams(word: str) -> list[str]:
    """The different runs of 3 to 6 characters in `<word>`. The brackets tell a prefix or suffix from a middle."""
    marked = f"<{word[:LONGEST_WORD]}>"
    runs = [marked[at : at + n] for n in range(SHORTEST, LONGEST + 1) for at in range(len(marked) - n + 1)]
    return list(dict.fromkeys(runs))


def list_subwords(words: list[str], least_words: int = 1) -> Subwords:
    """Give a row to each n-gram that at least so many of the words have."""
    spelled = [character_ngrams(word) for word in words]
    kept = (ngram for ngram, count in Counter(chain.from_iterable(spelled)).items() if count >= least_words)
    numbers = {ngram: row for row, ngram in enumerate(kept, len(words))}
    pieces = [[word, *filter(None, map(numbers.get, ngrams))] for word, ngrams in enumerate(spelled)]
    sizes = np.array([len(rows) for rows in pieces])
    rows = np.full((len(words), sizes.max()), -1, np.int32)
    rows[np.arange(sizes.max()) < sizes[:, None]] = list(chain.from_iterable(pieces))
    return Subwords(numbers, rows, sizes)


def _alike(subwords: Subwords, words: Ints) -> Iterator[tuple[Ints, Ints]]:
    """A few words at a time that have about as many pieces, and those pieces' rows."""
    words = words[np.argsort(subwords.sizes[words], kind="stable")]
    for start in range(0, len(words), WORDS_AT_ONCE):
        some = words[start : start + WORDS_AT_ONCE]
        yield some, subwords.rows[some, : subwords.sizes[some[-1]]]


def compose(vectors: Floats, pieces: Floats, subwords: Subwords, words: Ints) -> Iterator[None]:
    """Set these words' vectors to the means of their pieces, with pauses."""
    for some, rows in _alike(subwords, words):
        shares = ((rows >= 0) / subwords.sizes[some, None]).astype(pieces.dtype)  # (words, p)
        vectors[some] = (shares[:, None] @ pieces.take(rows, axis=0))[:, 0]
        yield


def hand_out(changes: Floats, pieces: Floats, subwords: Subwords, words: Ints) -> Iterator[None]:
    """Add the change of each of these words, which are in rising order, to all of its pieces, with pauses."""
    sharers = np.bincount(subwords.rows[words].ravel() + 1)[1:]
    for some, padded in _alike(subwords, words):
        rows = padded[padded >= 0].astype(np.intp)
        moves = changes[np.searchsorted(words, some)].repeat(subwords.sizes[some], axis=0)
        moves *= np.minimum(MOST_SHARERS / sharers[rows], 1).astype(moves.dtype)[:, None]  # or the sum overshoots
        add_rows(pieces, rows, pieces.take(rows, axis=0), moves)
        yield


def unseen_vector(word: str, pieces: Floats, subwords: Subwords) -> tuple[list[str], Floats]:
    """The n-grams of a word that training knows, and their mean: zero if there are none."""
    known = [ngram for ngram in character_ngrams(word) if ngram in subwords.rows_of_ngrams]
    vector = pieces[[subwords.rows_of_ngrams[ngram] for ngram in known]].sum(axis=0) / max(len(known), 1)
    return known, vector


class FastTextPlan(Plan):
    """The tables are the word vectors, the context vectors and the pieces.

    The words of a chunk are composed once and trained as in skip-gram, and then hand their changes to their pieces.
    """

    name = "fasttext"
    slowness = 3.0

    @cached_property
    def subwords(self) -> Subwords:
        """In a large corpus, an n-gram that only one word has is left to that word's own row."""
        return list_subwords(list(self.corpus.words[: self.vocabulary]), 2 if self.shares_negatives else 1)

    @property
    def rows(self) -> int:
        return 3 * self.vocabulary + len(self.subwords.rows_of_ngrams)

    def start(self) -> Tables:
        pieces = random_vectors(self.rows - 2 * self.vocabulary, self.settings.dimensions, self.settings.seed)
        state = np.zeros_like(pieces[: self.vocabulary]), np.zeros_like(pieces[: self.vocabulary]), pieces
        list(self.settle(state))
        return state

    def settle(self, state: Tables) -> Iterator[None]:
        return compose(state[0], state[2], self.subwords, np.arange(self.vocabulary))

    def train(self, state: Tables, chunk: int) -> Iterator[tuple[float, float]]:
        (vectors, context, pieces), (kept, drawn) = state, self.draw(chunk)
        words = np.flatnonzero(np.bincount(self.corpus.tokens[kept]))
        yield from ((0, 0) for _ in compose(vectors, pieces, self.subwords, words))
        before = vectors[words]
        for batch in self.batches(drawn):
            yield descend(Weights(vectors, context), batch, self.rate(chunk)), batch.pairs
        yield from ((0, 0) for _ in hand_out(vectors[words] - before, pieces, self.subwords, words))
