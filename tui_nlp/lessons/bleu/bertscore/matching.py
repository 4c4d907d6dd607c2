"""One candidate's greedy matching, and where each of its numbers comes from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import bertscore
from tui_nlp.engines.meaning.similarity import cosines
from tui_nlp.errors import InputError
from tui_nlp.lessons.bleu.bertscore import say
from tui_nlp.lessons.bleu.bertscore.scorer import Scorer
from tui_nlp.lessons.bleu.facts import Facts, harmonic, quantity
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Ref

SIDES = (0, 1)  # the candidate, and the reference that suits it best
WIDEST_TOKEN = 12


class Matching(Facts):
    """`forced` gives the match of some tokens, by side and position. [CLS] is at position 0."""

    def __init__(
        self, scorer: Scorer, lines: Sequence[str], prefix: Ref, forced: Mapping[tuple[int, int], int] | None = None
    ) -> None:
        self.scorer, self.prefix = scorer, prefix
        candidate, *references = scorer.ids(lines)
        self.reference = int(np.argmax([self._compare(candidate, ids)().f for ids in references]))
        self.scored = self._compare(candidate, references[self.reference])
        self.tokens = [[scorer.model.tokenizer.pieces.tokens[number] for number in ids] for ids in self.ids]
        self.greedy = [found.copy() for found in self.matches]
        for (side, at), other in (forced or {}).items():
            if side not in SIDES or at not in self.counted(side) or other >= len(self.ids[1 - side]):
                raise InputError(say("error.match"))
            self.matches[side][at] = other

    def _compare(self, *ids: np.ndarray) -> partial[bertscore.BertScore]:
        self.ids, self.vectors = ids, [self.scorer.vectors(side) for side in ids]
        self.similarity = cosines(*self.vectors)
        self.matches = bertscore.greedy_matches(self.similarity)
        self.weights = [bertscore.weights_of(side, self.scorer.rarity()) for side in ids]
        return partial(bertscore.score, self.similarity, self.matches, self.weights)

    def counted(self, side: int) -> range:
        return range(1, len(self.ids[side]) - 1)

    def shown(self, side: int) -> list[int]:
        """[CLS] and [SEP] show only where a token's match is one of them."""
        wanted = {self.matches[1 - side].item(at) for at in self.counted(1 - side)}
        return sorted(wanted | set(self.counted(side)))

    def token(self, side: int, at: int) -> str:
        token = self.tokens[side][at]
        return short(token, WIDEST_TOKEN)

    def place(self, side: int, at: int, other: int | None = None) -> tuple[int, int]:
        """The row and column of a token and another, by default its match."""
        other = self.matches[side].item(at) if other is None else other
        return (other, at) if side else (at, other)

    def choices(self, side: int, at: int) -> np.ndarray:
        return self.similarity[:, at] if side else self.similarity[at]

    def why_vector(self, side: int, at: int) -> Fact:
        note = say("note.vector", layer=self.scorer.layer)
        return quantity(self.token(side, at), tuple(self.vectors[side][at].tolist()), note=note)

    def why_cosine(self, row: int, column: int) -> Fact:
        u, v = self.term("vector", 0, row), self.term("vector", 1, column)
        formula = apply("dot", u, v) / (apply("norm", u) * apply("norm", v))
        return quantity(f"cos({u.name}, {v.name})", self.similarity[row, column], formula)

    def _cosine(self, place: tuple[int, int], name: str = "") -> Term:
        return Term(self.similarity.item(place), name, (*self.prefix, "cosine", *place))

    def why_best(self, side: int, at: int) -> Fact:
        name, place = say("name.best", token=self.token(side, at)), self.place(side, at)
        if self.matches[side][at] != self.greedy[side][at]:
            return quantity(name, self.similarity[place], self._cosine(place), note=say("note.forced"))
        ranked = np.argsort(-self.choices(side, at), kind="stable").tolist()
        terms = [self._cosine(self.place(side, at, other), self.token(1 - side, other)) for other in ranked]
        return quantity(name, self.similarity[place], apply("max", *terms), rule=say("rule.best"))

    def why_weight(self, side: int, at: int) -> Fact:
        return quantity(f"idf({self.token(side, at)})", self.weights[side][at], note=say("note.idf"))

    def why_mean(self, side: int) -> Fact:
        name, value, tokens = "PR"[side], self.scored()[1 + side], self.counted(side)
        if not self.counted(1 - side) or not self.weights[side].any():
            return quantity(name, value, note=say("note.empty"))
        terms: list[Any] = [
            Term(self.similarity.item(self.place(side, at)), self.token(side, at), (*self.prefix, "best", side, at))
            for at in tokens
        ]
        if not self.scorer.idf_from:
            return quantity(name, value, apply("+", *terms) / len(terms), rule=say("rule.mean"))
        weights = [self.term("weight", side, at) for at in tokens]
        total = apply("+", *(weight * term for weight, term in zip(weights, terms, strict=True)))
        return quantity(name, value, total / float(self.weights[side].sum()), rule=say("rule.weighted"))

    def why_score(self) -> Fact:
        if not (f := self.scored().f):
            return quantity("BERTScore", f, note=say("note.zero"))
        return harmonic("BERTScore", f, self.term("mean", 0), self.term("mean", 1), Term(1))

    def why_percent(self) -> Fact:
        return quantity("BERTScore %", 100 * self.value("score"), Term(100) * self.term("score"))

    def result(self) -> dict[str, Any]:
        return dict(zip(("bertscore", "bertscore_precision", "bertscore_recall"), self.scored(), strict=True))
