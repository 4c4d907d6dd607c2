"""A text with what was expected at each token, and the surprisal of its tokens and words."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tui_nlp.engines.neural.gpt_reading import Prediction
from tui_nlp.engines.words.token_words import Word
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.odds import NAME_ROOM, Odds
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, Term, apply

MOST_TERMS, LARGEST_POWER = 64, 1000


class Passage(Odds):
    """A place is a token's position, from 0: its vector predicts the token after it."""

    ids: Sequence[int]
    tokens: Sequence[str]  # as the tokenizer writes them
    labels: Sequence[str]  # as a reader sees them
    words: Sequence[Word]

    @property
    @abstractmethod
    def predictions(self) -> Sequence[Prediction]: ...

    def spelling(self, token: int) -> str:
        return self.name(token)

    def prediction(self, *place: Any, asked: int | None = None) -> Prediction:
        return self.predictions[place[0]]

    def label(self, at: int) -> str:
        return short(self.labels[at], NAME_ROOM)

    @cached_property
    def bits(self) -> list[float]:
        """Of each token; NaN for the first."""
        return [
            math.nan,
            *(found.surprisal(token) for found, token in zip(self.predictions, self.ids[1:], strict=False)),
        ]

    @cached_property
    def word_bits(self) -> list[float]:
        return [math.fsum(self.bits[word.tokens.start : word.tokens.stop]) for word in self.words]

    def actual(self, at: int) -> Fact:
        """The probability that the token at a position was given."""
        return self.probability(self.ids[at], at - 1)._replace(name=f"P({self.label(at)})")

    def surprisal(self, at: int) -> Fact:
        fact, p = Fact((self.tag, "surprisal", at), f"s({self.label(at)})", self.bits[at]), self.actual(at)
        return fact._replace(expression=-apply("log₂", p.term())) if p.value else fact._replace(note=say("why.tiny"))

    def _bits_term(self, at: int) -> Term:
        return Term(self.bits[at], f"s({self.label(at)})", (self.tag, "surprisal", at))

    def word(self, number: int) -> Fact:
        """Of any word but the first. Probabilities multiply, so their surprisals add."""
        word = self.words[number]
        name = say("name.word", word=short(word.text, NAME_ROOM))
        fact = Fact((self.tag, "word", number), name, self.word_bits[number])
        return self._summed(fact, word.tokens)

    def total(self) -> Fact:
        fact = Fact((self.tag, "total"), say("name.total"), math.fsum(self.bits[1:]))
        return self._summed(fact, range(1, len(self.ids)))

    def _summed(self, fact: Fact, tokens: range) -> Fact:
        if not 0 < len(tokens) <= MOST_TERMS:
            return fact._replace(note=say("why.sum", count=len(tokens)))
        return fact._replace(expression=apply("+", *map(self._bits_term, tokens)), rule="Σ s" * (len(tokens) > 3))

    def perplexity(self, unit: str) -> Fact:
        """Per "token", or per "word". The first is left out, having no prediction."""
        total, count = self.later(unit).term(), len(self.ids if unit == "token" else self.words) - 1
        mean = math.fsum((self.bits if unit == "token" else self.word_bits)[1:]) / count
        power = Term(2) ** (total / Term(count, say(f"name.{unit}s")))
        fact = Fact((self.tag, "perplexity", unit), say(f"name.per_{unit}"), math.inf, note=say("why.perplexity"))
        return fact._replace(value=2**mean, expression=power) if mean < LARGEST_POWER else fact

    def later(self, unit: str) -> Fact:
        tokens = range(1 if unit == "token" else self.words[0].tokens.stop, len(self.ids))
        return self._summed(Fact((self.tag, "later", unit), "Σ s", math.fsum(self.bits[tokens.start :])), tokens)

    def result(self) -> dict[str, Any]:
        last = len(self.ids) - 1
        found = {
            "tokens": list(self.tokens),
            "surprisal": [None, *self.bits[1:]],
            "next": [[self.spelling(token), self.prediction(last).probability(token)] for token in self.leaders(last)],
            "ids": list(self.ids),
            "pieces": list(self.labels),
            "next_pieces": [self.name(token) for token in self.leaders(last)],
            "probability": [None, *(2**-bits for bits in self.bits[1:])],
            "words": [word.text for word in self.words],
            "word_surprisal": [None, *self.word_bits[1:]],
            "total_surprisal": self.total().value,
        }
        units = {"token": len(self.ids), "word": len(self.words)}
        return found | {
            f"{unit}_perplexity": self.perplexity(unit).value if units[unit] > 1 else None for unit in units
        }
