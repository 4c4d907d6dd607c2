"""Why each number is what it is: from a pair's count to the words, and from a word to the corpus."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_nlp.engines.words.bpe import Replay
from tui_nlp.engines.words.bpe_history import History
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bpe import say
from tui_nlp.lessons.bpe.chips import pair_label, readable
from tui_nlp.lessons.bpe.corpus import MOST_LINES
from tui_nlp.lessons.bpe.models import Model, Training
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

MOST_TERMS = 5  # in one sum; the words past these are one more term, which opens in turn
WIDEST_RULE = 40  # characters of words, past which a sum is written with Σ


class Share(NamedTuple):
    """The words that make up a total, largest part first."""

    words: NDArray[np.intp]
    times: NDArray[np.intp]  # how often each counts


@lru_cache(maxsize=8)
def holders(history: History, step: int, pair: int) -> Share:
    """The words that hold a pair."""
    return _by_size(history, *np.unique(history.words_at(history.places(pair, step)), return_counts=True))


@lru_cache(maxsize=3)
def all_words(history: History) -> Share:
    return _by_size(history, np.arange(len(history.words)), np.diff(history.starts))


def _by_size(history: History, words: NDArray[np.intp], times: NDArray[np.intp]) -> Share:
    order = np.argsort(-history.frequencies[words] * times, kind="stable")
    return Share(words[order], times[order])


def count_knob(history: History, word: int) -> Knob:
    text = history.words[word]
    return Knob(say("knob", word=short(text)), Fork(0, "count", (text,), int(history.frequencies[word])))


class Facts:
    """A ref is the name of a method here, followed by its arguments."""

    def __init__(self, model: Model, replay: Replay) -> None:
        self.model, self.replay = model, replay
        self.tokenizer, self.scheme = model.tokenizer, model.tokenizer.scheme

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, str(ref[0]))(*ref[1:])

    @property
    def training(self) -> Training:
        assert self.model.training
        return self.model.training

    def pair(self, step: int, pair: int, skip: int = 0) -> Fact:
        history = self.training.history
        label, share = pair_label(history.parts(pair), self.scheme), holders(history, step, pair)
        note = say("fact.pair", pair=label, words=len(share.words), step=step)
        return self._sum(("pair", step, pair), say("name.count", pair=label), share, skip, note)

    def symbols(self, skip: int = 0) -> Fact:
        return self._sum(
            ("symbols",), self._tokens_name(0), all_words(self.training.history), skip, say("fact.symbols")
        )

    def _sum(self, ref: Ref, name: Text, share: Share, skip: int, note: Text) -> Fact:
        history = self.training.history
        words, times = share.words[skip:], share.times[skip:]
        parts = history.frequencies[words] * times
        shown = len(words) if len(words) <= MOST_TERMS else MOST_TERMS - 1
        terms: list[Expression] = []
        for word, multiple in zip(words[:shown].tolist(), times[:shown].tolist(), strict=True):
            frequency = Term(int(history.frequencies[word]), f"f({short(history.words[word])})", ("word", word))
            terms.append(frequency if multiple == 1 else frequency * multiple)
        if shown < len(words):
            others = say("name.others", words=len(words) - shown)
            terms.append(Term(int(parts[shown:].sum()), others, (*ref, skip + shown)))
        spelled_out = sum(len(history.words[word].encode()) + 4 for word in words[:MOST_TERMS]) <= WIDEST_RULE
        rule = "" if spelled_out and shown == len(words) else say(f"rule.{ref[0]}")
        name = say("name.others", words=len(words)) if skip else name
        return Fact((*ref, skip), name, int(parts.sum()), apply("+", *terms), rule, note)

    def word(self, number: int) -> Fact:
        corpus, history = self.training.corpus, self.training.history
        word, frequency = history.words[number], int(history.frequencies[number])
        evidence = corpus.evidence(word)
        if frequency != corpus.counts[word]:
            note = say("fact.recounted", original=corpus.counts[word])
        elif evidence:
            note = say("fact.counted" if len(evidence) < MOST_LINES else "fact.counted_more", file=corpus.name)
        else:
            note = say("fact.given")
        name, knob = f"f({short(word, 30)})", count_knob(history, number)
        return Fact(("word", number), name, frequency, note=note, evidence=evidence, knob=knob)

    def total(self, step: int) -> Fact:
        if step == 0:
            return self.symbols()._replace(ref=("total", 0))
        history = self.training.history
        before = Term(history.totals[step - 1], self._tokens_name(step - 1), ("total", step - 1))
        expression = before - self.joined(step).term()
        return Fact(("total", step), self._tokens_name(step), history.totals[step], expression, note=say("fact.total"))

    def joined(self, step: int) -> Fact:
        history = self.training.history
        count = self.pair(step - 1, history.merged[step - 1]).term()
        joined = history.totals[step - 1] - history.totals[step]
        overlaps = Term(int(count.value) - joined, say("name.overlaps"))  # type: ignore[arg-type]
        expression = count - overlaps if overlaps.value else count
        note = say("fact.overlaps" if overlaps.value else "fact.joined")
        return Fact(("joined", step), say("name.joined", step=subscript(step)), joined, expression, note=note)

    def per_word(self, step: int) -> Fact:
        history = self.training.history
        tokens = Term(history.totals[step], self._tokens_name(step), ("total", step))
        words = self.words()
        value = history.totals[step] / int(history.frequencies.sum())
        return Fact(("per_word", step), say("name.per_word"), value, tokens / words.term())

    def words(self) -> Fact:
        history = self.training.history
        return Fact(("words",), say("name.words"), int(history.frequencies.sum()), note=say("fact.words"))

    def vocabulary(self, step: int) -> Fact:
        base = self.alphabet()
        expression = base.term() + Term(step, say("name.merges"))
        size = len(self.tokenizer.alphabet) + step
        return Fact(("vocabulary", step), say("name.vocabulary"), size, expression, note=say("fact.vocabulary"))

    def alphabet(self) -> Fact:
        letters = say("fact.bytes" if self.scheme.bytes else "fact.characters")
        note = say(f"fact.alphabet.{self.scheme.convention}", letters=letters)
        return Fact(("alphabet",), say("name.alphabet"), len(self.tokenizer.alphabet), note=note)

    def token(self, number: int) -> Fact:
        token, rank = self.tokenizer.vocabulary[number], number - len(self.tokenizer.alphabet)
        text = short(readable(token[:100], self.scheme), 30)
        if rank < 0:
            return Fact(("token", number), say("name.token"), text, note=say("fact.symbol", token=text))
        origin = self.rank(rank)
        if not self.model.training:
            return origin._replace(ref=("token", number))
        count = self.pair(rank, self.training.history.merged[rank])
        return Fact(("token", number), count.name, count.value, count.expression, count.rule, origin.note)

    def rank(self, rank: int) -> Fact:
        """The number of a merge."""
        parts = self.tokenizer.merges[rank]
        label, token = pair_label(parts, self.scheme), short(readable("".join(parts)[:100], self.scheme), 30)
        note = say("fact.made" if self.model.training else "fact.loaded", token=token, pair=label, step=rank + 1)
        return Fact(("rank", rank), say("name.rank", pair=label), rank + 1, note=note)

    def unknown(self, token: str) -> Fact:
        name = self.tokenizer.vocabulary[-1]
        return Fact(("unknown", token), token, name, note=say("fact.unknown", token=token, unknown=name))

    def length(self, step: int) -> Fact:
        """The tokens of the new text after some of the merges that apply to it."""
        totals = self.replay.history.totals
        name = say("name.length", step=subscript(step))
        if step == 0:
            return Fact(("length", 0), name, totals[0], note=say("fact.length"))
        before = Term(totals[step - 1], say("name.length", step=subscript(step - 1)), ("length", step - 1))
        joined = Term(totals[step - 1] - totals[step], say("name.joined", step=subscript(step)))
        return Fact(("length", step), name, totals[step], before - joined)

    @staticmethod
    def _tokens_name(step: int) -> Text:
        return say("name.tokens", step=subscript(step))
