"""A CRF on a test file, beside the hidden Markov model of the same training corpus."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import f1
from tui_nlp.engines.sequences import crf
from tui_nlp.engines.sequences.entities import are_entity_tags
from tui_nlp.engines.sequences.tagger import Tagger, number
from tui_nlp.engines.sequences.viterbi import Indices
from tui_nlp.formats.data import Data
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.corpus import sentences_of
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Extra, Row, Table

SHOWN = ("f1", "hmm_f1", "accuracy", "hmm_accuracy", "precision", "recall")
MOST_CONFUSIONS = 30


class Evaluation:
    def __init__(self, model: crf.Crf, hmm: Tagger | None, test: Data) -> None:
        self.model, self.hmm, self.name, self.tagged = model, hmm, test.name, sentences_of(test)
        self.lengths, self.words = [len(words) for words in self.tagged.words], number(self.tagged.words)
        self.predicted, gold = crf.decode(model, self.words, self.lengths), number(self.tagged.tags)
        self.tags = tuple(dict.fromkeys([*model.tags, *gold.names]))
        self.gold = np.array([self.tags.index(tag) for tag in gold.names], np.intp)[gold.numbers]
        self.has_entities = are_entity_tags(self.tags)

    def _pairs(self, predicted: Indices) -> f1.Pairs:
        """Entities if the tags mark any, and otherwise words."""
        places = np.arange(len(predicted))
        pairs = f1.Pairs(self.tags, self.gold, predicted, places, places)
        return f1.entity_pairs(pairs, self.lengths) if self.has_entities else pairs

    def _scores(self, predicted: Indices) -> dict[str, float]:
        scores = {"accuracy": float((predicted == self.gold).mean())}
        if self.has_entities:
            found = f1.micro(f1.count(self._pairs(predicted)))
            scores |= dict(zip(("precision", "recall", "f1"), map(float, found), strict=True))
        return scores

    def scores(self) -> dict[str, Any]:
        sizes = {"sentences": len(self.lengths), "words": len(self.predicted)}
        if not self.tagged.tags:
            return {"accuracy": None, **sizes}
        theirs = self._scores(self.hmm.decode(self.words, self.lengths)) if self.hmm else {}
        mode = {"mode": "lenient"} if self.has_entities else {}
        return self._scores(self.predicted) | {f"hmm_{name}": value for name, value in theirs.items()} | mode | sizes

    def first_error(self, sentence: int) -> int | None:
        """The first wrong word of a sentence, which counts from 1."""
        span = slice(sum(self.lengths[: sentence - 1]), sum(self.lengths[:sentence]))
        wrong = np.flatnonzero(self.predicted[span] != self.gold[span]).tolist() if self.tagged.tags else []
        return wrong[0] if wrong else None

    def labelled(self) -> Iterable[str]:
        return self.tagged.write(np.array(self.model.tags, object)[self.predicted].tolist())

    def report(self, link: Callable[[int], Link]) -> Report:
        scores, scored = self.scores(), bool(self.tagged.tags)
        shown = [(say(f"score.{name}"), Cell(f"{scores[name]:.1%}")) for name in SHOWN if scores.get(name) is not None]
        errors = self.predicted != self.gold if scored else np.zeros(len(self.predicted), bool)
        wrong = np.add.reduceat(errors, np.cumsum(self.lengths) - self.lengths, dtype=np.intp).tolist()
        items = [
            Item(n, " ".join(words), bad, say("score.wrong", n=bad, of=len(words)) if scored else "", partial(link, n))
            for n, (words, bad) in enumerate(zip(self.tagged.words, wrong, strict=True), 1)
        ]
        breakdown = Row(self._by_class(), Extra(self._confusions())) if scored else None
        return Report(say("score.title", file=self.name), shown, items, breakdown)

    def _by_class(self) -> Table:
        pairs = self._pairs(self.predicted)
        counts = f1.count(pairs)
        order, found = np.argsort(-(counts.fp + counts.fn), kind="stable").tolist(), f1.measures(counts)
        rows = [[Cell(int(counts.tp[c] + counts.fn[c])), *(Cell(f"{part[c]:.1%}") for part in found)] for c in order]
        columns = [Cell(say("row.gold")), Cell("P"), Cell("R"), Cell("F1")]
        title = say("score.by_entity" if self.has_entities else "score.by_tag")
        return Table(title, columns, [Cell(pairs.classes[c]) for c in order], rows)

    def _confusions(self) -> Table:
        errors = f1.confusion(self.gold, self.predicted, len(self.tags)) * ~np.eye(len(self.tags), dtype=bool)
        worst = np.argsort(-errors, axis=None, kind="stable")[: min(np.count_nonzero(errors), MOST_CONFUSIONS)]
        pairs = [divmod(place, len(self.tags)) for place in worst.tolist()]
        rows = [
            [Cell(self.tags[gold]), Cell(self.tags[given]), Cell(int(errors[gold, given]))] for gold, given in pairs
        ]
        columns = [Cell(say("row.gold")), Cell(say("row.crf")), Cell(say("score.times"))]
        return Table(say("score.commonest"), columns, (), rows, align="llr")
