"""A system's output file against reference files: its scores, their origins, and the list of its lines."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import bleu, chrf, meteor, rouge
from tui_nlp.engines.evaluation.tokenizers import choose_tokenizer, plain_words
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.facts import BleuFacts, Facts, harmonic, quantity
from tui_nlp.lessons.bleu.files import parallel_lines
from tui_nlp.lessons.bleu.pair import MOST_TOKENS, Pair, Settings, check_length
from tui_nlp.lessons.bleu.run import WALKS, Scores, reported_name
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Lazy, Note, Ref

MOST_CELLS, MOST_TERMS = 2 * 10**9, 200


class Counted:
    """The lines of the files, with BLEU's statistics and each line's own score under BLEU and the other `metrics`."""

    def __init__(self, sides: list[list[str]], settings: Settings, metrics: Sequence[str]) -> None:
        self.sides, self.settings = sides, settings
        (system, *others), tokenizer = settings.for_bleu(sides)
        self.rows = bleu.statistics([system], others, tokenizer, settings.order or 4)[0]
        self.scores = {"bleu": bleu.bleu(self.rows, settings.smoothing, sentence=True).score}
        self.rouge_n: list[np.ndarray] = []
        if "chrf" in metrics:
            system, *others = map(settings.cased, sides)
            self.characters = chrf.statistics(system, others)[0]
            self.scores["chrf"] = chrf.chrf(self.characters).score
        if set(metrics) & {"rouge-n", "rouge-l", "meteor"}:
            self._score_words(metrics)

    def _score_words(self, metrics: Sequence[str]) -> None:
        ours, *theirs = (plain_words(lines, self.settings.tokenizer) for lines in self.sides)
        if sum(len(a) * len(b) for side in theirs for a, b in zip(ours, side, strict=True)) > MOST_CELLS:
            raise InputError(say("error.many_cells", limit=MOST_CELLS))
        if "rouge-n" in metrics:
            self.rouge_n = [found.f for found in rouge.rouge_n(ours, theirs, self.settings.order or 2)]
            self.scores["rouge-n"] = self.rouge_n[0]
        if "rouge-l" in metrics:
            self.scores["rouge-l"] = rouge.rouge_l(ours, theirs).f
        if "meteor" in metrics:
            rows = meteor.statistics(ours, theirs, self.settings.synonyms)
            self.scores["meteor"] = meteor.meteor(rows).score.max(axis=0)


@lru_cache(maxsize=2)
def counted(test: Data, references: tuple[Data, ...], settings: Settings, metrics: tuple[str, ...]) -> Counted:
    sides = parallel_lines([test], references)
    if settings.tokenizer == "auto":
        settings = settings._replace(tokenizer=choose_tokenizer(sides[1]))
    for data, lines in zip((test, *references), sides, strict=True):
        for number, line in enumerate(lines, 1):
            if len(line) > MOST_TOKENS:
                check_length(line, settings.tokenizer, say("place.line", file=data.name, line=number))
    return Counted(sides, settings, metrics)


class Pool(BleuFacts):
    """BLEU of the first lines together."""

    sentence = False

    def __init__(self, corpus: Corpus, stop: int) -> None:
        self.corpus, self.settings, self.prefix = corpus, corpus.counted.settings, ("corpus", stop)
        self.lines = np.flatnonzero(corpus.kept[:stop])
        self.row = corpus.counted.rows[self.lines].sum(axis=0)

    def _sum(self, name: Text, column: int, *moment: Any) -> Fact:
        terms = self.corpus.terms(self.lines, self.corpus.counted.rows[:, column], "bleu", *moment)
        note = say("note.summed", count=len(self.lines))
        return quantity(name, self.row[column], apply("+", *terms) if terms else None, note=note)

    def why_matches(self, n: int) -> Fact:
        return self._sum(say("name.matches", n=subscript(n)), n - 1, "matches", n)

    def why_total(self, n: int) -> Fact:
        return self._sum(say("name.total", n=subscript(n)), self.order + n - 1, "total", n)

    def why_length(self, side: int) -> Fact:
        return self._sum("c", -2, "length", side)

    def why_closest(self) -> Fact:
        return self._sum("r", -1, "closest")


class Corpus(Facts):
    prefix: Ref = ("corpus",)

    def __init__(self, found: Counted, metric: str, dropped: frozenset[int] = frozenset()) -> None:
        self.counted, self.metric, self.size = found, metric, len(found.rows)
        if not all(0 <= line < self.size for line in dropped):
            raise InputError(say("error.target", change="weight"))
        self.kept = ~np.isin(np.arange(self.size), list(dropped))
        self.whole = Pool(self, self.size)
        self.signature = found.settings.signature(len(found.sides) - 1, sentence=False)

    def pair(self, number: int) -> Pair:
        if number > self.size:
            raise InputError(say("error.no_line", line=number, count=self.size))
        return Pair(tuple(side[number - 1] for side in self.counted.sides), self.counted.settings, number)

    def terms(self, lines: np.ndarray, values: np.ndarray, *moment: Any) -> list[Term]:
        """One for each line, unless there are too many to list."""
        listed = lines.tolist() if len(lines) <= MOST_TERMS else []
        return [
            Term(values.item(line), say("name.line", line=line + 1), ("line", line + 1, *moment)) for line in listed
        ]

    def explain(self, ref: Any) -> Fact:
        if ref[0] == "line":
            return Scores(self.pair(ref[1]), ref[:2]).explain(ref)._replace(knob=None)
        return Pool(self, ref[1]).fact(*ref[2:]) if isinstance(ref[1], int) else self.fact(*ref[1:])

    def _mean(self, values: np.ndarray) -> float:
        return float(values[self.kept].mean()) if self.kept.any() else 0.0

    def why_average(self, metric: str) -> Fact:
        values = self.counted.scores[metric]
        terms = self.terms(self.whole.lines, values, metric, "score")
        name = say("name.average") if metric == "bleu" else reported_name(metric)
        formula = apply("+", *terms) / len(terms) if terms else None
        note = say("note.averaged", count=len(self.whole.lines))
        return quantity(name, self._mean(values), formula, rule=say("rule.average"), note=note)

    def _chrf(self) -> chrf.Chrf:
        return chrf.chrf(self.counted.characters[self.kept].sum(axis=0))

    def why_characters(self, name: str) -> Fact:
        return quantity(name, self._chrf().precision if name == "P" else self._chrf().recall, note=say("note.pooled"))

    def why_chrf(self) -> Fact:
        precision, recall = self.term("characters", "P"), self.term("characters", "R")
        return harmonic("chrF", self._chrf().score, precision, recall, Term(chrf.BETA, "β"), 100)

    def _whole(self, metric: str) -> Fact:
        """BLEU and chrF pool their counts, and the others average the lines."""
        if metric == "bleu":
            return self.whole.fact("score")
        return self.fact("chrf") if metric == "chrf" else self.fact("average", metric)

    def board(self) -> dict[str, Fact]:
        return {metric: self._whole(metric) for metric in self.counted.scores}

    def result(self) -> dict[str, Any]:
        others = [metric for metric in self.counted.scores if metric not in ("bleu", "rouge-n")]
        return self.whole.bleu_result() | {
            **{metric.replace("-", "_"): self._whole(metric).value for metric in others},
            **{f"rouge_{n}": self._mean(values) for n, values in enumerate(self.counted.rouge_n, 1)},
            "mean_sentence_bleu": self.value("average", "bleu"),
            "sentences": len(self.whole.lines),
            "signature": self.signature,
        }

    def link(self, line: int) -> Link:
        return Link(say("link.line", line=line + 1), {"sentence": line + 1})

    def item(self, line: int) -> Item:
        walk, score = WALKS[self.metric], self.counted.scores[self.metric].item(line)
        tie_break = self.counted.scores.get("chrf", self.counted.scores["bleu"]).item(line)
        errors = 1 - score / walk.scale + (100 - tie_break) / 1e6
        summary = f"{reported_name(self.metric)} {score:.{1 if walk.scale == 100 else 3}f}"
        text = f"{self.counted.sides[0][line]} ‖ {self.counted.sides[1][line]}"
        return Item(line + 1, text, errors, summary, partial(self.link, line))

    def report(self) -> Report:
        facts: list[Any] = list(self.board().values())
        scores = [(fact.name, Cell(fact.value, ref=fact.ref)) for fact in facts]
        signature = Note(say("title.settings"), [Cell(self.signature)], width=len(self.signature) + 2)
        return Report(say("title.report"), scores, Lazy(self.size, self.item), signature)
