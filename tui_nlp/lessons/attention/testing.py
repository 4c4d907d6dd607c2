"""`--test`: how well a trained model predicts the sentences, or the summaries, of another file."""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.neural.transformer_lm import SEPARATOR, Model
from tui_nlp.engines.neural.transformer_scoring import Scored, score_words
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.attention import corpus, say
from tui_nlp.lessons.live.given import Explained
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Lazy, Ref

SCORES = ("loss", "perplexity", "accuracy", "exact", "unknown", "coverage")

_read = lru_cache(maxsize=1)(corpus.read_whole)


class TestFile:
    """A pair that is longer than the model's positions cannot be read whole, and is left out."""

    def __init__(self, data: Data, cut: str, summarises: bool, positions: int) -> None:
        found = _read(data, "auto" if cut == "spaces" else cut)
        if found.cut != cut:
            raise InputError(say("test.needs_spaces", file=data.name))
        if not found.sentences or found.summarises != summarises:
            raise InputError(say("test.needs_pairs" if summarises else "test.needs_text", file=data.name))
        self.name, self.sentences, self.summarises, self.positions = data.name, found.sentences, summarises, positions
        fitting = [at for at, words in enumerate(self.sentences) if not summarises or len(words) < positions]
        if not fitting:
            raise InputError(say("test.too_long", file=data.name, limit=positions))
        self.places, self.scored = (
            {at: place for place, at in enumerate(fitting)},
            [self.sentences[at] for at in fitting],
        )
        self.skipped = [words.index(SEPARATOR) + 1 if summarises else 0 for words in self.scored]
        counts = [len(words) + 1 - skipped for words, skipped in zip(self.scored, self.skipped, strict=True)]
        self.starts = np.cumsum([0, *counts])  # of each sentence's predictions

    def opening(self, number: int) -> list[str]:
        """Of a sentence, counted from 1."""
        if number > len(self.sentences):
            raise InputError(say("test.no_sentence", number=number, count=len(self.sentences)))
        if number - 1 not in self.places:
            raise InputError(say("error.long_pair", found=len(self.sentences[number - 1]) + 1, limit=self.positions))
        return corpus.opening_of(self.sentences[number - 1])[: self.positions - 1]


class Tested(Explained):
    """A run whose model can be tested. The scores are worked out when they are first asked for."""

    test: TestFile | None = None
    worst_word_step = -1  # where a sentence of the test opens

    @abstractmethod
    def tested_model(self) -> Model: ...

    def take_test(self, data: Data | None, sentence: int | None, *reading: Any) -> list[str] | None:
        """Read the file as `TestFile` does, and give the opening of the sentence that was asked for."""
        if sentence and not data:
            raise InputError(say("test.needs_file", number=sentence))
        self.test = TestFile(data, *reading) if data else None
        return self.test.opening(sentence) if self.test and sentence else None

    @cached_property
    def _scored(self) -> Scored:
        assert self.test
        with np.errstate(all="ignore"):  # the weights may have diverged
            return score_words(self.tested_model(), self.test.scored)

    def why_test(self, ref: Ref, name: str) -> Fact:
        assert self.test
        test, (surprisal, right), words = self.test, self._scored, Term(len(self._scored.right), say("test.words"))
        sentences = Term(len(test.scored), say("test.sentences"))
        if name == "perplexity":
            loss = self.term("test", "loss")
            assert isinstance(loss.value, float)
            value = math.exp(loss.value) if loss.value < 700 else math.inf
            return Fact(ref, say("test.perplexity"), value, apply("exp", loss), note=say("test.why.perplexity"))
        part: float
        if name == "unknown":
            known, tokens = self.tested_model().vocabulary.numbers, sum(map(len, test.scored))
            part, whole = sum(word not in known for each in test.scored for word in each), Term(tokens)
        else:
            part, whole = {
                "loss": (float(surprisal.sum()), words),
                "accuracy": (int(right.sum()), words),
                "exact": (int(np.logical_and.reduceat(right, test.starts[:-1]).sum()), sentences),
                "coverage": (len(test.scored), Term(len(test.sentences))),
            }[name]
        assert isinstance(whole.value, int)
        share: Expression = Term(part) / whole
        return Fact(ref, say(f"test.{name}"), part / whole.value, share, note=say(f"test.why.{name}"))

    def _test_facts(self) -> list[Fact]:
        assert self.test
        names = [name for name in SCORES if self.test.summarises or name not in ("exact", "coverage")]
        return [self.explain(("test", name)) for name in names]

    def test_result(self) -> dict[str, Any]:
        return {"test": {fact.ref[1]: fact.value for fact in self._test_facts()}} if self.test else {}

    def report(self) -> Report | None:
        if not self.test or not self.finished:
            return None
        scores = [(fact.name, Cell(fact.value, ref=fact.ref)) for fact in self._test_facts()]  # type: ignore[arg-type]
        return Report(self.test.name, scores, Lazy(len(self.test.sentences), self._item))

    def _item(self, at: int) -> Item:
        """It opens just before its most surprising word."""
        assert self.test
        test, words = self.test, self.test.sentences[at]
        if (place := test.places.get(at)) is None:
            return Item(at + 1, " ".join(words), 0, say("test.left_out"), None)
        surprisal, right = (values[test.starts[place] : test.starts[place + 1]] for values in self._scored)
        skipped = test.skipped[place]
        first = max(skipped, 1)  # a text to go on from needs a word
        worst = first + int(surprisal[first - skipped :][: max(test.positions - first, 1)].argmax())
        options = {"sentence": at + 1, "text": " ".join(words[: min(worst, test.positions - 1)])}
        summary = say("test.item", wrong=int((~right).sum()), count=len(right), loss=float(surprisal.mean()))
        link = Link(" ".join(words), options, self.worst_word_step)
        return Item(at + 1, " ".join(words), 0 if right.all() else float(surprisal.mean()), summary, lambda: link)
