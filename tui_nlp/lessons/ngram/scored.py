"""A text under the model: each word's probability and surprisal, and the totals."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np

from tui_nlp.engines.words import ngram_model as engine
from tui_nlp.engines.words.ngram_counts import END, START, UNKNOWN, Floats, Gram, Ints, window
from tui_nlp.errors import InputError
from tui_nlp.language import subscript
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.facts import Facts
from tui_nlp.lessons.text.sentences import Sentences
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, Term, apply

MOST_FRACTIONS = 12  # factors; a longer product is given as a decimal
MOST_TERMS = 60  # a longer sum is given as its total


class Scored:
    """An event is a word or a </s>, numbered from 0. `label` opens the refs of its facts: "text" or "test"."""

    def __init__(self, label: str, facts: Facts, sentences: Sentences, words: Mapping[int, str] = {}) -> None:
        self.label, self.facts, self.sentences = label, facts, sentences
        self.stream = sentences.stream(facts.vocabulary)
        self.forced = set[int]()
        for place, word in words.items():
            number = outcome(facts, word)
            if number != self.stream[self.positions[place - 1]]:
                self.stream[self.positions[place - 1]] = number
                self.forced.add(place - 1)
        self.p = engine.probabilities(facts.model, self.stream)
        self.bits = engine.surprisal(self.p)

    def __len__(self) -> int:
        return len(self.p)

    @cached_property
    def positions(self) -> Ints:
        return np.flatnonzero(self.stream != START)

    @cached_property
    def ends(self) -> Ints:
        """The number of events up to the end of each sentence."""
        return (self.sentences.lengths + self.facts.vocabulary.end_marker).cumsum()

    def gram(self, event: int) -> Gram:
        return window(self.stream, int(self.positions[event]), self.facts.order)

    def word(self, event: int) -> str:
        """As it was written, also where the model sees <UNK>."""
        number = int(self.stream[self.positions[event]])
        if number != UNKNOWN or event in self.forced:
            return short(self.facts.vocabulary.words[number])
        markers = int(self.ends.searchsorted(event, side="right")) * self.facts.vocabulary.end_marker
        return short(self.sentences.words[self.sentences.tokens[event - markers]])

    def probability(self, event: int) -> Fact:
        return self.facts.p(*self.gram(event))._replace(ref=(self.label, "probability", event))

    def term(self, event: int) -> Term:
        name = self.facts.name("P", self.gram(event))
        return Term(float(self.p[event]), name, (self.label, "probability", event))

    def factor(self, event: int) -> Fact:
        """The probability without its formula, which is dear to build, unless that makes it a fraction."""
        if self.facts.how.method in ("mle", "add-k"):
            return self.probability(event)
        return Fact((self.label, "probability", event), self.term(event).name, float(self.p[event]))

    @cached_property
    def products(self) -> Floats:
        return self.p.cumprod()

    def so_far(self, event: int) -> Fact:
        """The product of the probabilities up to this one."""
        value, factor = float(self.products[event]), self.factor(event).term()
        fractions = [self.factor(other).exact for other in range(event + 1)] if event < MOST_FRACTIONS else [""]
        exact = str(math.prod(map(Fraction, fractions))) if all(fractions) else ""
        earlier = self.products[event - 1] if event else 1
        before = Term(float(earlier), say("name.so_far", words=event), (self.label, "so_far", event - 1))
        name, expression = say("name.so_far", words=event + 1), before * factor if event else factor
        return Fact((self.label, "so_far", event), name, value, expression, exact=exact if len(exact) < 12 else "")

    def surprisal(self, event: int) -> Fact:
        ref, name = (self.label, "surprisal", event), f"s{subscript(event + 1)}"
        return Fact(ref, name, float(self.bits[event]), -apply("log₂", self.term(event)), note=say("note.surprisal"))

    def events(self) -> Fact:
        note = say("note.events" if self.facts.vocabulary.end_marker else "note.events_bare")
        return Fact((self.label, "events"), "T", len(self), note=note)

    def product(self) -> Fact:
        fact = Fact((self.label, "product"), "P", float(self.p.prod()))
        if len(self) > MOST_TERMS:
            return fact._replace(expression=Term(2) ** -self.total().term())
        factors = (self.factor(event).term() for event in range(len(self)))
        return fact._replace(expression=apply("*", *factors), rule="Π P(w | h)")

    def total(self) -> Fact:
        fact = Fact((self.label, "total"), "Σ s", float(self.bits.sum()), note=say("note.bits", events=len(self)))
        if len(self) > MOST_TERMS:
            return fact
        terms = (self.surprisal(event).term() for event in range(len(self)))
        return fact._replace(expression=apply("+", *terms), rule="Σ −log₂ P(w | h)")

    def cross_entropy(self) -> Fact:
        value, expression = float(self.bits.mean()), self.total().term() / self.events().term()
        return Fact((self.label, "cross_entropy"), say("name.cross_entropy"), value, expression)

    def perplexity(self) -> Fact:
        value, expression = engine.perplexity(self.bits), Term(2) ** self.cross_entropy().term()
        return Fact((self.label, "perplexity"), say("name.perplexity"), value, expression)

    def unknown(self) -> Fact:
        value = int((self.stream == UNKNOWN).sum())
        return Fact((self.label, "unknown"), say("name.unknown"), value, note=say("note.unknown"))

    def words(self) -> int:
        return len(self) - int((self.stream == END).sum())


def outcome(facts: Facts, word: str) -> int:
    """The number of a word that a fork names."""
    number = facts.vocabulary.numbers.get(word, START)
    if not facts.vocabulary.outcomes[number]:
        raise InputError(say("error.fork_word", word=short(word)))
    return number
