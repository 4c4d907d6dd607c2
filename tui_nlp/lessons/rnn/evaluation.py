"""A trained network on a test file, marked a little at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

from tui_nlp.engines.evaluation import f1
from tui_nlp.engines.neural.recurrent_networks import Tagger
from tui_nlp.engines.neural.training import Job, Weights
from tui_nlp.engines.sequences.entities import are_entity_tags
from tui_nlp.lessons.live.trainer import quietly
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.corpus import Lexicon, Sentences
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Lazy


class Evaluation:
    def __init__(self, *identity: Hashable) -> None:
        """`identity` only tells one from another in a cache."""
        self.scores: dict[str, float] = {}
        self.finished = False
        self._job: Job[None] | None = None

    def of(self, lexicon: Lexicon, network: Tagger, test: Sentences, weights: Callable[[], Weights]) -> Evaluation:
        if self._job is None:
            self.sentences, self._write = test.sentences, test.write
            self.answered = lexicon.task == "generate" or bool(test.sentences[0].answers)
            self._job = quietly(self._mark(lexicon, network, weights))
        return self

    def work(self) -> None:
        assert self._job is not None
        next(self._job, None)

    def _mark(self, lexicon: Lexicon, network: Tagger, weights: Callable[[], Weights]) -> Job[None]:
        examples = []
        for sentence in self.sentences:
            examples.append(lexicon.example(sentence))
            yield
        marks = yield from network.mark(weights(), examples)
        self.gold = [
            sentence.answers or [lexicon.outcomes[target] for target in example.targets]
            for sentence, example in zip(self.sentences, examples, strict=True)
        ]
        self.predicted = [[lexicon.outcomes[outcome] for outcome in row] for row in marks.predicted]
        yield
        gold, predicted = ([name for row in rows for name in row] for rows in (self.gold, self.predicted))
        scores = {"test_accuracy": sum(map(str.__eq__, gold, predicted)) / len(gold)}
        if lexicon.task == "generate":
            scores = {"test_perplexity": math.exp(min(marks.loss, 700))} | scores
        elif lexicon.task == "tag" and are_entity_tags({*gold, *predicted}):
            pairs = f1.entity_pairs(f1.label_pairs(gold, predicted), [*map(len, self.gold)], False)
            scores["test_f1"] = float(f1.micro(f1.count(pairs), 1.0)[2])
        self.scores, self.finished = scores if self.answered else {}, True

    def labelled(self) -> Iterable[str]:
        """The test file with the network's answers. Of plain text: each token, and the guess that was made for it."""
        if self._write:
            return self._write([name for row in self.predicted for name in row])
        rows = (zip(*pair, strict=True) for pair in zip(self.gold, self.predicted, strict=True))
        return ("".join(f"{word}\t{guess}\n" for word, guess in row) + "\n" for row in rows)

    def result(self) -> dict[str, Any]:
        return self.scores | {"test_predicted": self.predicted}

    def fact(self, name: str) -> Fact:
        return Fact(
            ("tested", name), say(f"name.{name}"), self.scores[name], note=say(f"why.{name}", count=len(self.gold))
        )

    def report(self, step: int) -> Report:
        def item(row: int) -> Item:
            wrong = sum(map(str.__ne__, self.gold[row], self.predicted[row])) * self.answered
            link = partial(Link, say("link"), {"sentence": row + 1}, step)
            return Item(
                row + 1,
                " ".join(self.sentences[row].words),
                wrong,
                say("wrong", wrong=wrong, count=len(self.gold[row])) if self.answered else "",
                link,
            )

        scores = [(say(f"name.{name}"), Cell(value, ref=("tested", name))) for name, value in self.scores.items()]
        return Report(say("title.tested"), scores, Lazy(len(self.gold), item))
