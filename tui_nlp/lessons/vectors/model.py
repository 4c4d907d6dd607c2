"""The counts once weighted, a query against them, and the part of a large table that is stepped through."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning import weighting
from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.sparse import from_dense
from tui_nlp.engines.meaning.weighting import Vectors, highest
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.text.prose import normal_form, read_prose
from tui_nlp.lessons.vectors import say
from tui_nlp.lessons.vectors.sources import LARGEST_COUNT, Source
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, Kind, Number, Origin

SEARCH = -1  # the number of a typed query, among the vectors
PARAMETERS: dict[str, Kind] = {
    "tf": Choice(*weighting.TF_VARIANTS),
    "idf": Choice(*weighting.IDF_VARIANTS),
    "add_k": Number(0, 1000),
    "context_power": Number(0.01, 1),
}
SHOWN_VECTORS, MOST_NAMED = 5, 8
SHOWN_TERMS, SHOWN_CONTEXTS = 12, 8


class Recipe(NamedTuple):
    tf: str
    idf: str
    add_k: float
    context_power: float
    collection_size: int | None
    document_frequency: tuple[float, ...]
    recounted: tuple[tuple[int, int, float], ...] = ()  # a vector, a dimension and the count that a fork gave it


def forked(source: Source, recipe: Recipe, forks: Sequence[Fork]) -> Recipe:
    recounted = {}
    for fork in forks:
        if fork.change in PARAMETERS and not fork.target:
            recipe = recipe._replace(**{fork.change: PARAMETERS[fork.change].read(fork.value, Origin())})
        elif fork.change == "count" and len(fork.target) == 2:
            name, dimension = map(str, fork.target[:: -1 if source.method == "tf-idf" else 1])
            if name not in source.number_of or dimension not in source.dimension_of:
                raise InputError(say("error.fork_cell", target=tuple(str(part)[:30] for part in fork.target)))
            count = Number(0, LARGEST_COUNT).read(fork.value, Origin())
            recounted[source.number_of[name], source.dimension_of[dimension]] = round(count, 6)
        else:
            raise InputError(say("error.fork", step=fork.step, changes=("count", *PARAMETERS)))
    return recipe._replace(recounted=tuple((*cell, count) for cell, count in recounted.items()))


class Space:
    """Every vector, as counts and as weights."""

    def __init__(self, source: Source, recipe: Recipe) -> None:
        self.source, self.recipe, self.method = source, recipe, source.method
        counts = source.counts
        for change in recipe.recounted:
            counts = counts.with_cell(*change)
        self.counts = counts
        raw = weights = Vectors(counts)
        if self.method == "tf-idf":
            self.size = recipe.collection_size or counts.height
            self.df = np.array(recipe.document_frequency or weighting.document_frequency(counts), float)
            self._check_collection()
            self.idf = weighting.inverse_document_frequency(self.df, self.size, recipe.idf)
            weights = weighting.tf_idf(counts, self.idf, recipe.tf)
        elif self.method == "ppmi":
            self.margins = weighting.margins(counts, recipe.add_k, recipe.context_power)
            self.total = float(self.margins.words.sum())
            weights = weighting.ppmi(counts, recipe.add_k, recipe.context_power)
        self.vectors = {"counts": raw, "weights": weights}

    def _check_collection(self) -> None:
        if len(self.df) != self.counts.width:
            raise InputError(
                say("error.names", option="document_frequency", found=len(self.df), wanted=self.counts.width)
            )
        if self.df.max() > self.size:
            term = int(self.df.argmax())
            raise InputError(say("error.df", term=self.source.dimensions[term][:30], df=self.df[term], size=self.size))


space_of = lru_cache(maxsize=2)(Space)


class Query(NamedTuple):
    vector: int  # or SEARCH
    named: Sequence[int] = ()  # other vectors that were asked for
    terms: Sequence[int] = ()  # of a search, repeats included
    unknown: Sequence[str] = ()


def read_query(source: Source, text: str, tokens: str) -> Query:
    """The name of a vector; or else words to search the documents for, or words to compare."""
    text = " ".join(text.split())
    if not text:
        common = source.prose and source.method != "tf-idf"  # the most frequent words of all say little
        return Query(min(len(source.names) // 20, 100) if common else 0)
    if source.method != "tf-idf":
        found = _number(source, text)
        words = [text] if found is not None else _words(source, text, tokens)[:MOST_NAMED]
        numbers = [_number(source, word) for word in words]
        if not numbers or numbers[0] is None:
            word = (words or [text])[0][:30]
            raise InputError(say("error.unknown_word", word=word, known=tuple(w[:20] for w in source.names[:4])))
        unknown = [word for word, number in zip(words, numbers, strict=True) if number is None]
        return Query(numbers[0], [number for number in numbers[1:] if number is not None], unknown=unknown)
    if (found := source.find(text)) is not None and normal_form(text) not in source.dimension_of:
        return Query(found)
    terms, unknown = known_words(source, text, tokens)
    return Query(SEARCH, terms=terms, unknown=unknown)


def known_words(source: Source, text: str, tokens: str) -> tuple[list[int], list[str]]:
    """The numbers of a text's words, repeats included, and the words that the table lacks."""
    known = source.dimension_of if source.method == "tf-idf" else source.number_of
    if not source.prose:
        known = {name.lower(): number for name, number in known.items()} | known
    words = [word if word in known or source.prose else word.lower() for word in _words(source, text, tokens)]
    unknown = list(dict.fromkeys(word for word in words if word not in known))
    return [known[word] for word in words if word in known], unknown


def _number(source: Source, word: str) -> int | None:
    return source.find(word if word in source.number_of or not source.prose else normal_form(word))


def _words(source: Source, text: str, tokens: str) -> list[str]:
    """Typed text, cut as the corpus was. Unspaced Chinese is cut into the longest words that the corpus has."""
    if not source.prose or tokens == "spaces":
        return text.split()
    corpus = read_prose.__wrapped__(Data.from_lines([text.replace(" ", " . ")]), "characters", 1).corpus
    pieces, ends = [corpus.words[token] for token in corpus.tokens], corpus.sentences.tolist()
    words, start = [], 0
    while start < len(pieces):
        stops = [stop for stop in range(min(start + 8, len(pieces)), start, -1) if ends[stop - 1] == ends[start]]
        joins = (stop for stop in stops if not "".join(pieces[start:stop]).isascii())
        stop = next((stop for stop in joins if "".join(pieces[start:stop]) in source.dimension_of), start + 1)
        words.append("".join(pieces[start:stop]))
        start = stop
    return words


class Model:
    """A space, seen from one query. `kind` is "counts" or "weights"."""

    def __init__(self, space: Space, query: Query) -> None:
        self.space, self.query, self.source, self.method = space, query, space.source, space.method
        self.row = lru_cache(maxsize=256)(self._row)
        self.cosines = lru_cache(maxsize=2)(self._cosines)

    def _row(self, kind: str, vector: int) -> Floats:
        space = self.space
        if vector != SEARCH:
            return space.vectors[kind].row(vector)
        counts = from_dense([np.bincount(np.array(self.query.terms, int), minlength=space.counts.width)])
        return (counts if kind == "counts" else weighting.tf_idf(counts, space.idf, space.recipe.tf)).row(0)

    def _cosines(self, kind: str) -> Floats:
        return weighting.cosines(self.space.vectors[kind], self.row(kind, self.query.vector))

    @cached_property
    def summed(self) -> Floats:
        return weighting.summed_weights(self.space.vectors["weights"], self.query.terms)

    def ranking(self, count: int, kind: str = "weights") -> list[int]:
        return [other for other in highest(self.cosines(kind), count + 1) if other != self.query.vector][:count]

    def keywords(self, vector: int, count: int, kind: str = "weights") -> list[int]:
        """The dimensions that weigh most in a vector."""
        row = self.row(kind, vector)
        present = np.flatnonzero(row > 0)
        return present[highest(row[present], count)].tolist()

    @cached_property
    def excerpt(self) -> tuple[list[int], list[int]]:
        """The vectors and dimensions to step through: all of a small table, or those that matter to the query."""
        source, query = self.source, self.query
        height, width, search = len(source.names), len(source.dimensions), query.vector == SEARCH
        if not source.prose or height + search <= SHOWN_VECTORS:
            vectors = [*range(height), *[SEARCH] * search]
        else:
            wanted = list(dict.fromkeys([query.vector, *query.named, *self.ranking(SHOWN_VECTORS)]))
            vectors = wanted[: 1 + len(query.named) if len(query.named) > 1 else SHOWN_VECTORS]
        room = SHOWN_TERMS if self.method == "tf-idf" else SHOWN_CONTEXTS
        if self.method == "one-hot":
            return vectors, vectors
        if not source.prose or width <= room:
            return vectors, list(range(width))
        asked = self.row("weights", query.vector)
        shared = asked * sum(self.row("weights", vector) for vector in vectors if vector != query.vector)
        common = highest(np.sum([self.row("counts", vector) for vector in vectors], axis=0), room)
        own = [self.keywords(vector, room) for vector in vectors]
        telling = [words[rank] for rank in range(room) for words in own if rank < len(words)]
        matching = [dimension for dimension in highest(shared, room // 4) if shared[dimension] > 0]
        wanted = [*common[:2], *list(dict.fromkeys(query.terms))[: room // 2], *matching, *telling, *common]
        return vectors, sorted(list(dict.fromkeys(wanted))[:room])
