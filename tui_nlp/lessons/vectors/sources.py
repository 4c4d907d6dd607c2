"""The table of counts, typed in or counted in a corpus, and the lines of the corpus behind each count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tui_nlp.engines.meaning import sparse
from tui_nlp.engines.meaning.negative_sampling import Ints
from tui_nlp.engines.meaning.sparse import Sparse
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.text.prose import Prose, read_prose
from tui_nlp.lessons.vectors import say
from tui_nlp.steps.formula import Evidence
from tui_nlp.steps.views import Lazy

MOST_GIVEN, LARGEST_COUNT = 60, 10**12  # rows or columns typed in; each count
MOST_PAIRS = 100_000_000  # of a word and a context
AROUND = 8  # words shown on each side of one in a long sentence


@dataclass(frozen=True, eq=False)
class Source:
    """Counts with a row for each vector (a document or a word) and a column for each dimension."""

    method: str
    names: Sequence[str]
    dimensions: Sequence[str]
    counts: Sparse
    prose: Prose | None = None
    document_of: Ints | None = None  # (tokens,)
    window: int = 0

    @cached_property
    def number_of(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @cached_property
    def dimension_of(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.dimensions)}

    def find(self, name: str) -> int | None:
        """A vector by its name, in any letter case."""
        if name in self.number_of:
            return self.number_of[name]
        folded = name.casefold()
        return next((number for number, other in enumerate(self.names) if other.casefold() == folded), None)

    def recount(self) -> Sparse:
        """The counting done again, for the view of the source code."""
        assert self.prose
        corpus = self.prose.corpus
        if self.document_of is not None:
            return sparse.term_document(corpus.tokens, self.document_of, len(corpus.words))
        return sparse.word_word(corpus.tokens, corpus.sentences, len(corpus.words), self.window)

    def document(self, number: int) -> Ints:
        """A document's words, as dimensions."""
        assert self.prose
        return self.prose.corpus.tokens[self._extent(number)]

    def places(self, word: int) -> Ints:
        assert self.prose
        return _places(self, word)

    def near(self, position: int, reach: int) -> range:
        """The positions within reach of one, in its sentence."""
        assert self.prose
        sentences, start = self.prose.corpus.sentences, max(position - reach, 0)
        inside = np.flatnonzero(sentences[start : position + reach + 1] == sentences[position]) + start
        return range(inside[0], inside[-1] + 1)

    def line_of(self, position: int) -> int:
        assert self.prose
        return int(self.prose.lines[self.prose.corpus.sentences[position]])

    def evidence(self, vector: int, dimension: int) -> Sequence[Evidence]:
        """One line for each time that a cell was counted."""
        if not self.prose or self.method == "one-hot":
            return ()
        tokens, sentences = self.prose.corpus.tokens, self.prose.corpus.sentences
        if self.document_of is not None:
            found = np.flatnonzero(self.document(vector) == dimension) + self._extent(vector).start
            return Lazy(len(found), lambda at: self._line(int(found[at])))
        centres = self.places(vector)[:, None]
        others = (centres + np.arange(-self.window, self.window + 1)).clip(-1, len(tokens))  # (places, offsets)
        real = (others >= 0) & (others < len(tokens)) & (others != centres)
        others *= real
        rows, offsets = (real & (tokens[others] == dimension) & (sentences[others] == sentences[centres])).nonzero()
        return Lazy(len(rows), lambda at: self._line(int(centres[rows[at], 0]), int(others[rows[at], offsets[at]])))

    def holders(self, term: int) -> Sequence[Evidence]:
        """A term's first occurrence in each document that holds it."""
        if self.document_of is None:
            return ()
        places = self.places(term)
        firsts = places[np.diff(self.document_of[places], prepend=-1) > 0]
        return Lazy(len(firsts), lambda at: self._line(int(firsts[at])))

    def _extent(self, number: int) -> slice:
        assert self.document_of is not None
        return slice(*self.document_of.searchsorted(np.array([number, number + 1], self.document_of.dtype)).tolist())

    def _line(self, *hits: int) -> Evidence:
        assert self.prose
        corpus, near = self.prose.corpus, self.near(hits[0], max(AROUND, self.window))
        words = [corpus.words[token] for token in corpus.tokens[near.start : near.stop]]
        return Evidence(self.line_of(hits[0]), words, sorted(hit - near.start for hit in hits))


@lru_cache(maxsize=16)
def _places(source: Source, word: int) -> Ints:
    assert source.prose
    return np.flatnonzero(source.prose.corpus.tokens == word)


@lru_cache(maxsize=1)
def counted(data: Data, method: str, tokens: str, split: str, window: int, names: tuple[str, ...]) -> Source:
    _places.cache_clear()  # it would keep the last corpus alive
    prose = read_prose(data, tokens, 1)
    corpus, size = prose.corpus, len(prose.corpus.words)
    if not size:
        raise InputError(say("error.no_words", file=data.name))
    if method == "one-hot":
        return Source(method, corpus.words, corpus.words, sparse.one_hot(size), prose)
    if method == "ppmi":
        if 2 * window * len(corpus.tokens) > MOST_PAIRS:
            raise InputError(say("error.pairs", file=data.name, limit=MOST_PAIRS))
        counts = sparse.word_word(corpus.tokens, corpus.sentences, size, window)
        return Source(method, corpus.words, corpus.words, counts, prose, window=window)
    opens = np.diff(prose.lines, prepend=-1) > (1 if split == "paragraphs" else 0)  # (sentences,)
    document_of = (opens.cumsum(dtype=np.int32) - 1)[corpus.sentences]
    lines = prose.lines[opens].tolist()
    titles = _named(names, len(lines), "documents", "") if names else [f"d{line}" for line in lines]
    counts = sparse.term_document(corpus.tokens, document_of, size)
    return Source(method, titles, corpus.words, counts, prose, document_of)


@lru_cache(maxsize=2)
def typed_in(
    method: str, table: tuple[tuple[float, ...], ...], rows: tuple[str, ...], columns: tuple[str, ...]
) -> Source:
    """As books print it: a row for each term or word, and a column for each document or context."""
    if not table or not table[0]:
        raise InputError(say("error.no_counts"))
    if max(len(table), len(table[0])) > MOST_GIVEN:
        raise InputError(say("error.given_size", limit=MOST_GIVEN))
    for number, row in enumerate(table, 1):
        if len(row) != len(table[0]):
            raise InputError(say("error.ragged", row=number, found=len(row), wanted=len(table[0])))
        if any(count and not 1e-6 <= count <= LARGEST_COUNT for count in row):
            raise InputError(say("error.count", row=number, limit=LARGEST_COUNT))
    by_document = method == "tf-idf"
    words = _named(rows, len(table), "terms" if by_document else "words", "w")
    others = _named(columns, len(table[0]), *(("documents", "d") if by_document else ("contexts", "c")))
    if by_document:
        return Source(method, others, words, sparse.from_dense(np.transpose(table)))
    if method == "one-hot":
        return Source(method, words, words, sparse.one_hot(len(words)))
    return Source(method, words, others, sparse.from_dense(table))


def _named(names: Sequence[str], count: int, option: str, letter: str) -> Sequence[str]:
    if names and len(names) != count:
        raise InputError(say("error.names", option=option, found=len(names), wanted=count))
    if repeated := [name for name, times in Counter(names).items() if times > 1 or not name.strip()]:
        raise InputError(say("error.repeated", option=option, name=repeated[0][:30]))
    return names or [f"{letter}{number}" for number in range(1, count + 1)]
