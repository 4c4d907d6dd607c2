"""A tagger on a test file: its scores beside the baseline's, its confusions, and the file as it tags it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from tui_nlp.engines.sequences.counting import count_pairs
from tui_nlp.engines.sequences.tagger import Tagger, number
from tui_nlp.engines.sequences.viterbi import Indices
from tui_nlp.errors import InputError
from tui_nlp.formats.conllu import Sentence, write_conllu
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.trellis.lattice import MAX_STATES
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.models import check_tagged, read_sentences
from tui_nlp.lessons.viterbi.parameters import matrix
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Extra, Role, Row, Table

MOST_CONFUSIONS = 30


@lru_cache(2)
def sentences_of(test: Data) -> list[Sentence]:
    """A file with no tags at all can be tagged, though not scored."""
    sentences = read_sentences(test)
    if not sentences:
        raise InputError(say("error.not_conllu", file=test.name))
    if any(has_tags(sentence) for sentence in sentences):
        check_tagged(sentences, test.name)
    if (found := len({tag for sentence in sentences for tag in sentence.tags})) > MAX_STATES:
        raise InputError(say("error.tags", file=test.name, found=found, limit=MAX_STATES))
    return sentences


def has_tags(sentence: Sentence) -> bool:
    return not set(sentence.tags) <= {"_", ""}


class Evaluation:
    def __init__(self, tagger: Tagger, test: Data) -> None:
        self.tagger, self.name, self.sentences = tagger, test.name, sentences_of(test)
        self.scored = has_tags(self.sentences[0])
        self.lengths = [len(sentence.words) for sentence in self.sentences]
        words, gold = number([s.words for s in self.sentences]), number([s.tags for s in self.sentences])
        self.tags = list(dict.fromkeys([*tagger.tags, *gold.names]))
        self.gold = np.array([self.tags.index(tag) for tag in gold.names])[gold.numbers]
        self.predicted, self.baseline = tagger.decode(words, self.lengths), tagger.most_frequent(words)
        self.unseen = np.array([word not in tagger.index for word in words.names])[words.numbers]
        self.right = self.predicted == self.gold
        self.firsts = np.cumsum(self.lengths) - self.lengths

    def scores(self) -> dict[str, Any]:
        """A sentence with no path counts as wrong throughout."""
        groups = {
            "accuracy": self.right,
            "baseline_accuracy": self.baseline == self.gold,
            "known_accuracy": self.right[~self.unseen],
            "unknown_accuracy": self.right[self.unseen],
        }
        return {name: float(right.mean()) if self.scored and len(right) else None for name, right in groups.items()} | {
            "sentences": len(self.sentences),
            "words": len(self.gold),
            "unknown_words": int(self.unseen.sum()),
            "no_path": int((self.predicted[self.firsts] < 0).sum()),
        }

    def labelled(self) -> Iterator[str]:
        return write_conllu(
            self.sentences, ({"upos": tags} for tags in self.tagger.named(self.predicted, self.lengths))
        )

    def report(self, link: Callable[[int], Link]) -> Report:
        """`link` opens the sentence of that number."""
        scores = [
            (say(f"score.{name}"), Cell(f"{value:.1%}" if isinstance(value, float) else value))
            for name, value in self.scores().items()
            if value is not None and (value or name != "no_path")
        ]
        wrong = np.add.reduceat(~self.right & self.scored, self.firsts, dtype=np.intp).tolist()
        items = [
            Item(n, " ".join(sentence.words), errors, self._summary(errors, sentence), partial(link, n))
            for n, (sentence, errors) in enumerate(zip(self.sentences, wrong, strict=True), 1)
        ]
        breakdown = Row(self._matrix(), Extra(self._commonest())) if self.scored else None
        return Report(say("score.title", file=self.name), scores, items, breakdown)

    def _summary(self, errors: int, sentence: Sentence) -> Text:
        return say("score.wrong", wrong=errors, words=len(sentence.words)) if self.scored else ""

    @cached_property
    def confusions(self) -> Indices:
        """(gold, predicted)"""
        tagged = self.predicted >= 0
        return count_pairs(self.gold[tagged], self.predicted[tagged], len(self.tags), len(self.tags))

    def _worst(self) -> list[tuple[int, int]]:
        errors = self.confusions * ~np.eye(len(self.tags), dtype=bool)
        order = np.argsort(-errors, axis=None, kind="stable")[: min(np.count_nonzero(errors), MOST_CONFUSIONS)]
        return [divmod(place, len(self.tags)) for place in order.tolist()]

    def _matrix(self) -> Table:
        """The tags that are most often confused come first, so that a small screen shows what matters."""
        counts, worst = self.confusions, self._worst()[:5]
        order = np.argsort(2 * counts.diagonal() - counts.sum(axis=0) - counts.sum(axis=1), kind="stable").tolist()

        def cell(row: int, column: int) -> Cell:
            place = order[row], order[column]
            if not counts[place]:
                return Cell("", Role.PENDING)
            return Cell(
                int(counts[place]), Role.MUTED if row == column else Role.WRONG if place in worst else Role.PLAIN
            )

        names = [self.tags[tag] for tag in order]
        return matrix(say("score.matrix"), names, names, cell, (0, 0), len(f"{counts.max():,}"))

    def _commonest(self) -> Table:
        rows = [
            [Cell(self.tags[gold]), Cell(self.tags[given]), Cell(int(self.confusions[gold, given]))]
            for gold, given in self._worst()
        ]
        columns = [Cell(say(f"score.{name}")) for name in ("gold", "given", "times")]
        return Table(say("score.commonest"), columns, (), rows, align="llr")


evaluated = lru_cache(2)(Evaluation)
