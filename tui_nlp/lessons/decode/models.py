"""The models that can be decoded: a typed table, or one of our language models."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from tui_nlp.engines.neural.decoding import LanguageModel, Table, Words
from tui_nlp.engines.words.ngram_counts import START, Vocabulary
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.decode import say
from tui_nlp.lessons.decode.table import ROUNDING, Entries, Rows
from tui_nlp.steps.formula import Evidence, Fact, Term
from tui_nlp.steps.run import Progress
from tui_nlp.steps.views import Lazy

NETWORKS = ("neural", "rnn", "transformer")
MOST_WORDS, MOST_SENTENCES = 1_000, 20_000  # that a network learns here
LONGEST_READ = 200  # words of one sentence, by the LSTM
FEWEST_UPDATES, MOST_UPDATES, TOKENS_AN_UPDATE = 80, 2_000, 8


class Source(ABC):
    """A model, once it has been trained, and what can be said of its numbers."""

    name: Text
    remarks: Sequence[Text] = ()
    cut = "spaces"
    trained = True

    @property
    @abstractmethod
    def model(self) -> LanguageModel: ...

    @property
    def vocabulary(self) -> Vocabulary:
        return self.model.vocabulary

    def work(self) -> None:  # noqa: B027
        """Train a little."""

    def progress(self) -> Progress:
        return Progress(1, "")

    def origin(self, fact: Fact, history: Words, word: str) -> Fact:
        """The fact of P(word | history), with where it comes from."""
        return fact._replace(note=say("why.model", model=self.name))


class Typed(Source):
    name = say("model.table")

    def __init__(self, rows: Rows, otherwise: Entries, changes: Mapping[tuple[Words, str], float]) -> None:
        self.table = Table({prefix: dict(entries) for prefix, entries in rows}, dict(otherwise))
        self.changed = {history for history, _ in changes}
        short = [" ".join(key) or "<s>" for key, row in self.table.rows.items() if sum(row.values()) < 1 - ROUNDING]
        self.remarks = [say("remark.short", prefix=short[0][:20])] if short else []
        for (history, word), p in changes.items():
            row = self.table.rows[self.table.row_for(history)]
            if word in row and p != row[word]:  # the others share what is left, as they did before
                rest = math.fsum(row.values()) - row[word]
                scale = max(rest + row[word] - p, 0) / rest if rest > 0 else 0
                if p or scale:
                    self.table.rows[history] = {other: p if other == word else q * scale for other, q in row.items()}
        self.prefixes = sorted(self.table.rows, key=lambda prefix: prefix == ("*",))
        self.next_words = list(dict.fromkeys(word for prefix in self.prefixes for word in self.table.rows[prefix]))
        self.longest_row = max(map(len, self.table.rows.values()))

    @property
    def model(self) -> Table:
        return self.table

    def entry(self, row: int, word: str) -> Fact:
        """One number of the table, whether or not the search reads it."""
        prefix = self.prefixes[row]
        fact = Fact(("entry", row, word), f"P({word} | {' '.join(prefix) or '<s>'})", self.table.rows[prefix][word])
        return self._given(fact, prefix)

    def origin(self, fact: Fact, history: Words, word: str) -> Fact:
        return self._given(fact, self.table.row_for(history))

    def _given(self, fact: Fact, prefix: Words) -> Fact:
        row = " ".join(prefix) or "<s>"
        key = "changed" if prefix in self.changed else "otherwise" if row == "*" else "given"
        return fact._replace(note=say(f"why.{key}", row=row))


class Ngram(Source):
    def __init__(self, data: Data, order: int, smoothing: str, load: Data | None) -> None:
        from tui_nlp.engines.words.ngram import Smoothing
        from tui_nlp.lessons.ngram import models

        recipe = models.Recipe(data, "auto", order, 1, True, False)
        self.learned = models.load(load) if load else models.learn(recipe, Smoothing(smoothing))
        self.name = say("model.ngram", order=self.learned.model.order)
        if counted := self.learned.counted:
            self.cut, self.remarks = counted.sentences.cut, [*counted.sentences.remarks, *_weak(data)]

    @property
    def model(self) -> LanguageModel:
        return self.learned.model

    def origin(self, fact: Fact, history: Words, word: str) -> Fact:
        counted, method = self.learned.counted, self.learned.how.method
        if counted is None:
            return fact._replace(note=say("why.loaded"))
        stream, starts = counted.stream, counted.starts
        context = [START, *self.vocabulary.number(history)][::-1][: self.learned.model.order - 1]  # nearest first
        after = np.flatnonzero(stream != START)
        for back, earlier in enumerate(context, 1):
            after = after[stream[np.maximum(after - back, 0)] == earlier]
        hits = after[stream[after] == self.vocabulary.numbers[word]]

        def line(place: int) -> Evidence:
            sentence = int(starts.searchsorted(hits[place])) - 1
            first = max(int(starts[sentence]), int(hits[place]) - 30)
            last = min(int(starts[sentence]) + int(counted.sentences.lengths[sentence]) + 2, first + 60)
            at, words = int(hits[place]) - first, [self.vocabulary.words[n] for n in stream[first:last]]
            return Evidence(int(counted.sentences.lines[sentence]), words, range(at - len(context), at + 1))

        fact = fact._replace(evidence=Lazy(len(hits), line))
        if method == "mle" and len(after):
            return fact._replace(expression=Term(len(hits)) / Term(len(after)), rule=say("rule.counts"))
        return fact._replace(note=say("why.smoothed", hits=len(hits), total=len(after), method=method))


class SavedNetwork(Source):
    name = say("model.neural")

    def __init__(self, data: Data) -> None:
        from tui_nlp.lessons.neural_lm.models import load

        self.saved, self.cut = load(data)

    @property
    def model(self) -> LanguageModel:
        return self.saved


class Neural(Source):
    def __init__(self, kind: str, data: Data) -> None:
        from tui_nlp.engines.neural.training import Schedule
        from tui_nlp.lessons.live.trainer import trainer_for
        from tui_nlp.lessons.text.sentences import read_file

        text = read_file(data, "auto")
        ends = text.lengths[:MOST_SENTENCES].cumsum()
        sentences = [[text.words[n] for n in part.tolist()] for part in np.split(text.tokens[: ends[-1]], ends[:-1])]
        self.known, self.name, self.cut = Vocabulary(text.present()[:MOST_WORDS]), say(f"model.{kind}"), text.cut
        self.remarks = [*text.remarks, *_weak(data)]
        if len(text.present()) > MOST_WORDS or len(text.lengths) > MOST_SENTENCES:
            self.remarks.append(say("remark.part", words=MOST_WORDS, sentences=MOST_SENTENCES))
        updates = min(max(int(ends[-1]) // TOKENS_AN_UPDATE, FEWEST_UPDATES), MOST_UPDATES)
        self.network, self.model_of = _network(kind, self.known, sentences)
        self.trainer = trainer_for(self.network, Schedule(updates, 0.02, clip=5, decay=True), 20)

    @property
    def trained(self) -> bool:  # type: ignore[override]
        return self.trainer.timeline.ready > self.trainer.steps

    @property
    def vocabulary(self) -> Vocabulary:
        return self.known

    @cached_property
    def model(self) -> LanguageModel:
        return self.model_of(self.trainer.weights(self.trainer.steps))

    def work(self) -> None:
        self.trainer.timeline.work()

    def progress(self) -> Progress:
        return Progress(self.trainer.timeline.trained / self.trainer.steps, say("training"))


def _network(kind: str, known: Vocabulary, sentences: list[list[str]]) -> tuple[Any, Callable[[Any], LanguageModel]]:
    """What is trained, and what makes a model of its weights."""
    from tui_nlp.engines.neural import language_model, recurrent_lm, recurrent_networks, transformer_lm

    if kind == "rnn":
        shape = recurrent_networks.Shape(
            recurrent_lm.SMALL, len(known.words), len(known.words), recurrent_lm.SMALL.width
        )
        examples = [recurrent_lm.shifted(known.number(words[:LONGEST_READ]).tolist()) for words in sentences]
        tagger = recurrent_networks.Tagger(shape, examples)
        return tagger, partial(recurrent_lm.Model, known, tagger)
    if kind == "transformer":
        transformer = transformer_lm.TransformerLm(known, sentences)
        return transformer, transformer.model
    feed_forward = language_model.FeedForward(known, known.stream(sentences), language_model.USUAL_SHAPE)
    return feed_forward, feed_forward.model


def _weak(data: Data) -> list[Text]:
    return [say("remark.starter")] if data.is_starter else []


neural = lru_cache(maxsize=3)(Neural)
