"""Why WordPiece's numbers are what they are. Those of words and pairs are explained as in byte-pair encoding."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe_history import History
from tui_nlp.engines.words.wordpiece_training import UNMARKED, pair_score, token_counts
from tui_nlp.language import Text
from tui_nlp.lessons.bpe.chips import pair_label
from tui_nlp.lessons.bpe.facts import Facts, Share
from tui_nlp.lessons.bpe.models import Training
from tui_nlp.lessons.subwords import say
from tui_nlp.lessons.subwords.models import Model
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, Term, apply


@lru_cache(maxsize=4)
def counts_at(history: History, step: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Of the pairs, and of the tokens."""
    return history.counts(step), token_counts(history, step)


class WordFacts(Facts):
    """What both methods explain alike."""

    def __init__(self, model: Model) -> None:
        self.subwords, self.scheme = model, UNMARKED

    @property
    def training(self) -> Training:
        assert self.subwords.training
        return self.subwords.training

    def entry(self, token: str) -> Fact:
        """Why a token is in the vocabulary."""
        model = self.subwords
        note: Text = say("why.unknown" if token == model.vocabulary.unknown else "why.entry")
        if model.method == "wordpiece" and model.training and token in (history := model.training.history).tokens:
            if (rank := history.tokens.index(token) - history.base) < 0:
                note = say("why.symbol")
            else:
                score = self.score(rank, history.merged[rank])
                return score._replace(ref=("entry", token), note=say("why.merged", token=short(token), step=rank + 1))
        return Fact(("entry", token), say("name.token"), short(token, 30), note=note)

    def tally(self, what: str, value: int) -> Fact:
        return Fact(("tally", what, value), say(f"name.{what}"), value, note=say(f"why.{what}"))

    def occurrences(self, step: int, token: int, skip: int = 0) -> Fact:
        history = self.training.history
        cut = history.cut(step, 0, len(history.words))
        words, times = np.unique(history.words_at(cut.starts[cut.tokens == token]), return_counts=True)
        order = np.argsort(-history.frequencies[words] * times, kind="stable")
        name, note = f"count({short(history.tokens[token])})", say("why.occurrences", step=step)
        fact = self._sum(("occurrences", step, token), name, Share(words[order], times[order]), skip, note)
        return fact._replace(rule=say("rule.occurrences") if fact.rule else "")

    def score_terms(self, step: int, pair: int) -> tuple[Term, Term, Term]:
        """The counts of a pair and of its two tokens."""
        history = self.training.history
        pairs, tokens = counts_at(history, step)
        left, right = (
            Term(int(tokens[token]), f"count({short(history.tokens[token])})", ("occurrences", step, token, 0))
            for token in (history.left[pair], history.right[pair])
        )
        return Term(int(pairs[pair]), f"count({self.label(pair)})", ("pair", step, pair, 0)), left, right

    def label(self, pair: int, width: int = 20) -> str:
        return pair_label(self.training.history.parts(pair), UNMARKED, width)

    def score(self, step: int, pair: int) -> Fact:
        (both, left, right), total = self.score_terms(step, pair), self.training.history.totals[step]
        value = float(pair_score(both.value, left.value, right.value, total, self.subwords.score))
        fact = Fact(("score", step, pair), say("name.score", pair=self.label(pair)), value)
        if self.subwords.score == "ratio":
            return fact._replace(expression=both / (left * right), rule="c(ab) / (c(a) × c(b))")
        expression = both * apply("ln", both * Term(total, "N", ("total", step)) / (left * right))
        return fact._replace(expression=expression, rule="c(ab) × ln(c(ab) × N / (c(a) × c(b)))")
