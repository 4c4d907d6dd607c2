"""An output layer small enough to work by hand: typed embeddings, and a typed vector for each token of a text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from tui_nlp.engines.neural.gpt_reading import LEADERS, Prediction, predict_with
from tui_nlp.engines.words.token_words import Word
from tui_nlp.errors import InputError
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.lesson import Input
from tui_nlp.lessons.gpt.passage import Passage
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.kinds import Number, Origin

JOIN, WIDEST, LONGEST = "+", 4, 20
ENTRY = Number(-10, 10)  # so that every exp(score) can be written out
CHANGE = "vector"


class Typed(Passage):
    tag = "text"

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        words = [[piece for piece in word.split(JOIN) if piece] for word in given.pieces.split()]
        self.vocabulary, self.labels = given.vocabulary, [piece for word in words for piece in word]
        if not (2 <= len(set(self.vocabulary)) == len(self.vocabulary) <= LEADERS):
            raise InputError(say("error.vocabulary", most=LEADERS))
        if not (all(words) and 1 <= len(self.labels) <= LONGEST and set(self.labels) <= set(self.vocabulary)):
            raise InputError(say("error.pieces", most=LONGEST))
        self.tokens, self.ids = self.labels, [self.vocabulary.index(piece) for piece in self.labels]
        spans = pairwise(accumulate(map(len, words), initial=0))
        self.words = [Word("".join(word), 0, range(*span)) for word, span in zip(words, spans, strict=True)]
        width = len(given.embeddings[0]) if given.embeddings else 0
        self.table = _matrix("embeddings", given.embeddings, len(self.vocabulary), width)
        self.vectors = _matrix("vectors", given.vectors, len(self.ids), width)
        for fork in forks:
            places = {(at + 1, column + 1) for at, column in np.ndindex(self.vectors.shape)}
            if fork.change != CHANGE or fork.target not in places:
                raise InputError(say("error.vector_fork"))
            self.vectors[int(fork.target[0]) - 1, int(fork.target[1]) - 1] = ENTRY.read(fork.value, Origin(None))

    @cached_property
    def predictions(self) -> list[Prediction]:
        return [predict_with(self.table, vector) for vector in self.vectors]

    def name(self, token: int) -> str:
        return self.vocabulary[token]

    def knobs(self, step: int, at: int) -> list[Knob]:
        values = enumerate(self.vectors[at].tolist(), 1)
        return [Knob(f"h({self.label(at)})[{n}]", Fork(step, CHANGE, (at + 1, n), value)) for n, value in values]

    def vector(self, *place: Any) -> Fact:
        vector = tuple(self.vectors[place[0]].tolist())
        return Fact((self.tag, "vector", *place), f"h({self.label(place[0])})", vector, note=say("why.given"))

    def embedding(self, token: int) -> Fact:
        return super().embedding(token)._replace(note=say("why.given"))

    def score(self, token: int, *place: Any) -> Fact:
        h, e = self.vector(*place), self.embedding(token)
        pairs = zip(self.vectors[place[0]].tolist(), self.table[token].tolist(), strict=True)
        products = apply("+", *(Term(a) * Term(b) for a, b in pairs))
        return super().score(token, *place)._replace(expression=products, rule=f"{h.name} · {e.name}")


def _matrix(name: str, rows: Sequence[Sequence[float]], count: int, width: int) -> np.ndarray:
    fits = len(rows) == count and 1 <= width <= WIDEST and all(len(row) == width for row in rows)
    if not (fits and all(ENTRY.low <= value <= ENTRY.high for row in rows for value in row)):
        raise InputError(say(f"error.{name}", rows=count, widest=WIDEST, limit=ENTRY.high))
    return np.array(rows, float)
