"""Writing with a language model: `best(search(model, width=4))`, or `sample(model, Sampler(top_p=0.9))`.

A model is anything with a `vocabulary` and `next_word(history)`, as the n-gram and neural models have.
Left out: penalties for repetition, and constraints on the words.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from tui_nlp.engines.neural.sampling import Sampler, dart, reshape
from tui_nlp.engines.neural.search import TIE_DECIMALS, Floats, Ints, Mask, beam_search, per_token
from tui_nlp.engines.words.ngram_counts import END, MARKERS, Vocabulary
from tui_nlp.engines.words.ngram_model import draw

Words: TypeAlias = tuple[str, ...]
STOP, ANYTHING = MARKERS[END], "*"
PLAIN = Sampler()


class LanguageModel(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    def next_word(self, history: Sequence[str], /) -> Floats: ...


class Table:
    """P(next word) by prefix. The row "* a" serves any prefix that ends in "a", and `otherwise` all the rest."""

    def __init__(self, rows: Mapping[str, Mapping[str, float]], otherwise: Mapping[str, float] | None = None) -> None:
        self.rows = {tuple(prefix.split()): row for prefix, row in rows.items()}
        self.rows.setdefault((ANYTHING,), otherwise or {STOP: 1.0})
        self.vocabulary = Vocabulary(chain.from_iterable(self.rows.values()))
        if not all(row and min(row.values()) >= 0 and 0 < max(row.values()) <= 1 for row in self.rows.values()):
            raise ValueError("every row needs probabilities from 0 to 1, not all of them 0")

    def row_for(self, history: Sequence[str]) -> Words:
        endings = ((ANYTHING, *history[start:]) for start in range(len(history) + 1))
        return next(key for key in chain([tuple(history)], endings) if key in self.rows)

    def next_word(self, history: Sequence[str] = ()) -> Floats:
        row, p = self.rows[self.row_for(history)], np.zeros(len(self.vocabulary.words))
        p[self.vocabulary.number(row)] = list(row.values())
        return p


class Hypothesis(NamedTuple):
    words: Words  # without the prompt
    score: float  # ln P

    @property
    def ended(self) -> bool:
        return self.words[-1:] == (STOP,)


class Sentences:
    """The hypotheses of one search."""

    def __init__(self, model: LanguageModel, prompt: Sequence[str]) -> None:
        if isinstance(prompt, str):
            raise ValueError("give the prompt as a list of words, not as a string")
        self.model, self.prompt, self.rows = model, tuple(prompt), list[Words]([()])

    def growing(self) -> Ints:
        return np.flatnonzero([words[-1:] != (STOP,) for words in self.rows])

    def next_scores(self) -> Floats:
        p = np.array([self.model.next_word(self.prompt + self.rows[row]) for row in self.growing()], float)
        with np.errstate(divide="ignore"):
            log_probabilities = np.log(p)
        return log_probabilities

    def extend(self, rows: Ints, choices: Ints) -> None:
        pairs = ((self.rows[row], self.model.vocabulary.words[word]) for row, word in zip(rows, choices, strict=True))
        self.rows = [words if words[-1:] == (STOP,) else (*words, word) for words, word in pairs]


def search(
    model: LanguageModel,
    width: int | None = 1,
    length: int = 20,
    prompt: Sequence[str] = (),
    forced: Collection[Words] = (),
) -> Iterator[list[Hypothesis]]:
    """The beam after each word, best first, with those that have ended. A `width` of None keeps everything."""
    sentences = Sentences(model, prompt)

    def force(certain: Mask) -> None:
        for words in forced:
            if words[:-1] in sentences.rows and STOP not in words[:-1] and words[-1] in model.vocabulary.numbers:
                certain[sentences.rows.index(words[:-1]), model.vocabulary.numbers[words[-1]]] = True

    for beam in islice(beam_search(sentences, np.zeros((1, 1)), width, True, force), length):
        found = map(Hypothesis, sentences.rows, beam.scores[0].tolist())
        yield [hypothesis for hypothesis in found if hypothesis.score > -math.inf]


def sample(
    model: LanguageModel,
    sampler: Sampler = PLAIN,
    length: int = 20,
    prompt: Sequence[str] = (),
    forced: Collection[Words] = (),
    seed: int = 0,
) -> Iterator[list[Hypothesis]]:
    """A beam of one whose word is drawn at random. Its score is the model's own, before any reshaping."""
    last, prompt, numbers = Hypothesis((), 0.0), Sentences(model, prompt).prompt, model.vocabulary.numbers
    while len(last.words) < length and not last.ended:
        p = model.next_word(prompt + last.words)
        shaped = reshape(p, sampler)
        word = int(shaped.kept[draw(shaped.shares, dart(seed, len(last.words)))])
        wanted = (numbers[words[-1]] for words in forced if words[:-1] == last.words and words[-1] in numbers)
        word = next((other for other in wanted if p[other]), word)
        last = Hypothesis((*last.words, model.vocabulary.words[word]), last.score + math.log(p[word]))
        yield [last]


def ranked(beam: Sequence[Hypothesis], normalise: bool = False) -> list[Hypothesis]:
    """Those that have ended, best first; if none has, those that were cut off."""

    def merit(hypothesis: Hypothesis) -> float:
        return round(
            per_token(hypothesis.score, len(hypothesis.words) or 1) if normalise else hypothesis.score, TIE_DECIMALS
        )

    finished = [hypothesis for hypothesis in beam if hypothesis.ended] or beam
    order = sorted(finished, key=merit, reverse=True)
    return order


def best(beams: Iterable[list[Hypothesis]], normalise: bool = False) -> Hypothesis:
    """The answer of a `search` or a `sample`."""
    *_, last = [Hypothesis((), 0.0)], *beams
    return ranked(last, normalise)[0]
