"""A test file scored by the network, and by the n-gram where there is one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.neural.language_model import Model
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.training import Job, finish
from tui_nlp.engines.words import ngram_model
from tui_nlp.lessons.live.trainer import quietly
from tui_nlp.lessons.neural_lm import say
from tui_nlp.lessons.text.sentences import Sentences
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.training import work_slice
from tui_nlp.steps.views import Cell, Lazy

LONGEST_SENTENCE = 200  # words of a sentence that are shown


class Evaluation:
    def __init__(self, test: Sentences, model: Callable[[], Model], rival: ngram_model.Model | None) -> None:
        """`model` is called once training has ended."""
        self.test, self.finished = test, False
        self.bits: Array = np.zeros(0)
        self.perplexities: dict[str, float] = {}
        self._job = quietly(self._score(model, rival))

    def _score(self, trained: Callable[[], Model], rival: ngram_model.Model | None) -> Job[None]:
        model = trained()
        stream = self.test.stream(model.vocabulary)
        self.bits = yield from model.scoring(stream)
        self.perplexities["perplexity"] = ngram_model.perplexity(self.bits)
        if rival:
            counted = ngram_model.surprisal(ngram_model.probabilities(rival, stream))
            self.perplexities["ngram_perplexity"] = ngram_model.perplexity(counted)
        self.finished = True

    def work(self) -> None:
        work_slice(self._job)

    def result(self) -> dict[str, Any]:
        finish(self._job)
        return dict(self.perplexities)

    def report(self, last_step: int) -> Report:
        scores = [(say(f"report.{name}"), Cell(value)) for name, value in self.result().items()]
        test = self.test
        events, firsts = test.lengths + 1, test.lengths.cumsum() - test.lengths
        starts = events.cumsum() - events
        means = np.add.reduceat(self.bits, starts) / events

        def link(index: int) -> Link:
            worst = int(self.bits[starts[index] :][: min(events[index], LONGEST_SENTENCE)].argmax())
            return Link(say("report.open"), {"sentence": index + 1, "position": worst + 1}, last_step)

        def item(index: int) -> Item:
            tokens = test.tokens[firsts[index] :][: min(test.lengths[index], LONGEST_SENTENCE)].tolist()
            text, mean = " ".join(test.words[token] for token in tokens), float(means[index])
            return Item(index + 1, text, mean, say("report.item", bits=mean), partial(link, index))

        return Report(say("report.title"), scores, Lazy(len(means), item))
