"""A test file: its sentences as each method cuts them, and the report that the error browser shows."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from itertools import chain

import numpy as np

from tui_nlp.engines.sequences import spans
from tui_nlp.engines.sequences.units import Flags, unspaced
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.segmented.corpus import read_segmented, write_segmented
from tui_nlp.lessons.segment import say
from tui_nlp.lessons.segment.models import METHODS, Segmenter
from tui_nlp.lessons.segment.scores import SYMBOLS, score_fact, score_table
from tui_nlp.lessons.trellis.lattice import MAX_OBSERVATIONS
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Ref, Table

GROUPS = ("listed", "unlisted")  # gold words that are in the dictionary, and those that are not


class Evaluation:
    """A file of running text has no gold: it is cut, and not scored."""

    def __init__(self, segmenter: Segmenter, test: Data) -> None:
        self.segmenter, self.name, self.corpus = segmenter, test.name, read_segmented(test)
        self.has_gold, lines = self.corpus.is_cut, self.corpus.lines
        self.texts = [unspaced(line, segmenter.model.runs) for line in lines] if self.has_gold else lines
        for number, text in zip(self.corpus.numbers, self.texts, strict=True):
            if len(text) > MAX_OBSERVATIONS:
                raise InputError(say("error.long_line", file=test.name, line=number, limit=MAX_OBSERVATIONS))
        self.sentences = lru_cache(None)(partial(segmenter.segment, self.texts))  # by method
        self.score, self.recalled = lru_cache(None)(self._score), lru_cache(None)(self._recalled)

    def sentence(self, number: int) -> tuple[str, list[str] | None]:
        """Its text and its gold words."""
        if number > len(self.texts):
            raise InputError(say("error.sentence", number=number, file=self.name, count=len(self.texts)))
        return self.texts[number - 1], self.corpus.lines[number - 1].split() if self.has_gold else None

    @cached_property
    def gold(self) -> list[str]:
        return " ".join(self.corpus.lines).split()

    @cached_property
    def listed(self) -> Flags:
        return np.array([word in self.segmenter.dictionary.words for word in self.gold])

    def _score(self, method: str) -> spans.Score:
        return spans.score(list(chain(*self.sentences(method))), self.gold)

    def _recalled(self, method: str) -> Flags:
        return spans.found_in(self.gold, list(chain(*self.sentences(method))))

    def labelled(self, method: str) -> Iterable[str]:
        return write_segmented(self.corpus, self.sentences(method))

    def explain(self, ref: Ref) -> Fact:
        method, measure = str(ref[1]), str(ref[2])
        if measure not in GROUPS:
            return score_fact(ref, self.score(method))
        among, name = self.recalled(method)[self.listed == (measure == "listed")], say(f"name.recall_{measure}")
        if not len(among):
            return Fact(ref, name, "–", note=say("fact.no_such_words"))
        share = Term(int(among.sum()), say("name.correct")) / Term(len(among), say("name.gold"))
        return Fact(ref, name, float(among.mean()), share, note=say(f"fact.recall_{measure}"))

    def _cell(self, method: str, measure: str) -> Cell:
        fact = self.explain(("test", method, measure))
        return Cell(f"{fact.value:.3f}" if isinstance(fact.value, float) else "–", ref=fact.ref)

    def _breakdown(self) -> Table:
        table = score_table("test", {method: self.score(method) for method in METHODS})
        shown = slice(-len(SYMBOLS), None)
        columns = [*table.columns[shown], *(Cell(say(f"name.recall_{group}")) for group in GROUPS)]
        rows = [
            [*row[shown], *(self._cell(method, group) for group in GROUPS)]
            for method, row in zip(METHODS, table.rows, strict=True)
        ]
        return table._replace(columns=columns, rows=rows)

    def report(self, method: str, link: Callable[[int], Link]) -> Report:
        sentences = self.sentences(method)
        sizes = np.array([len(line.split()) for line in self.corpus.lines])
        missed = np.add.reduceat(~self.recalled(method), np.cumsum(sizes) - sizes) if self.has_gold else sizes * 0
        items = [
            Item(
                number,
                " ".join(words),
                errors,
                say("report.item", missed=errors, total=size) if self.has_gold else say("report.words", n=len(words)),
                partial(link, number),
            )
            for number, (words, errors, size) in enumerate(
                zip(sentences, missed.tolist(), sizes.tolist(), strict=True), 1
            )
        ]
        title = say("report.title", file=self.name, method=say(f"method.{method}"))
        if not self.has_gold:
            return Report(title, [], items)
        scores = [(say(f"name.{measure}"), self._cell(method, measure)) for measure in SYMBOLS]
        return Report(title, scores, items, self._breakdown())


evaluation_of = lru_cache(2)(Evaluation)
