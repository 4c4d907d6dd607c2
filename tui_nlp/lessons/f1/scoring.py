"""A problem with its forks applied: the items, the confusion matrix and the counts that every step is cut from."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from tui_nlp.engines.evaluation import f1
from tui_nlp.engines.sequences.entities import are_entity_tags
from tui_nlp.engines.sequences.viterbi import Indices, Scores
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.f1 import say
from tui_nlp.lessons.f1.settings import BETA, COUNT, MAX_CLASSES, Input
from tui_nlp.lessons.f1.sources import Source, source_of
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Origin

Scope: TypeAlias = int | str  # a class, "micro" or "macro"
TARGETS = {"predict": 1, "count": 2, "beta": 0}


class Scoring:
    """A typed matrix has no `source`, and so no items."""

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        if len(named := [name for name in ("gold", "matrix", "test", "train") if getattr(given, name)]) > 1:
            raise InputError(say("error.both", first=named[0], second=named[1]))
        for fork in forks:
            if len(fork.target) != TARGETS.get(fork.change) or fork.change == ("predict" if given.matrix else "count"):
                raise InputError(say("fork.unknown", change=fork.change[:30]))
        self.beta = [given.beta, *(BETA.read(fork.value, Origin()) for fork in forks if fork.change == "beta")][-1]
        self.strict, self.source, self.entities = given.mode == "strict", None, False
        if given.matrix:
            self.classes, self.matrix = _typed_matrix(given, forks)
            self.items = f1.label_pairs([], [])
        else:
            self.source = source = _with_predictions(source_of(given), forks)
            names = source.tokens.classes
            self.entities = source.folds is None and are_entity_tags(names) and names != ("O",)
            self.items = f1.entity_pairs(source.tokens, source.lengths, self.strict) if self.entities else source.tokens
            self.classes = self.items.classes
            self.matrix = self.matrix_at(len(self.items.gold))
        self.size, self.counts = len(self.items.gold), f1.counts_of(self.matrix, len(self.classes))
        self.headline: Scope = given.average or ("micro" if self.entities else "macro")
        if given.positive:
            self.headline = _place(given.positive, self.classes)

    def matrix_at(self, items: int) -> Indices:
        """After this many items. Among entities, its last row and column are for a span that one side lacks."""
        if self.source is None:
            return self.matrix
        return f1.confusion(self.items.gold[:items], self.items.predicted[:items], len(self.classes) + self.entities)

    def name(self, label: int) -> Text:
        return (self.classes[label] or say("entity")) if label < len(self.classes) else say("none")

    def scope_name(self, scope: Scope) -> Text:
        return say(scope) if isinstance(scope, str) else self.name(scope)

    def measures(self, scope: Scope, counts: f1.Counts | None = None, beta: float | None = None) -> f1.Measures:
        counts, beta = counts or self.counts, beta or self.beta
        if isinstance(scope, str):
            return (f1.micro if scope == "micro" else f1.macro)(counts, beta)
        return f1.measures(f1.Counts(*(table[..., scope] for table in counts)), beta)

    @cached_property
    def present(self) -> list[int]:
        return np.flatnonzero(sum(self.counts)).tolist()

    @cached_property
    def by_token(self) -> Indices:
        """The matrix of the labels themselves."""
        tokens = self.source.tokens if self.source and self.entities else None
        return f1.confusion(tokens.gold, tokens.predicted, len(tokens.classes)) if tokens else self.matrix

    @cached_property
    def lazy_label(self) -> tuple[str, int]:
        """What a system that never looks would answer, O or the commonest class, and how often it is right."""
        totals = self.by_token.sum(axis=1)
        if self.source and self.entities:
            names = self.source.tokens.classes
            return "O", int(totals[names.index("O")]) if "O" in names else 0
        return self.classes[totals.argmax()], int(totals.max())

    def lazy_f(self) -> float:
        """That system's F."""
        matrix, totals = np.zeros_like(self.matrix), self.matrix.sum(axis=1)
        matrix[:, -1 if self.entities else totals.argmax()] = totals
        return float(self.measures(self.headline, f1.counts_of(matrix, len(self.classes))).f)

    @cached_property
    def other_mode_f(self) -> float:
        assert self.source
        counts = f1.count(f1.entity_pairs(self.source.tokens, self.source.lengths, not self.strict))
        return float(self.measures(self.headline, counts).f)

    @cached_property
    def folds(self) -> Indices | None:
        return self.source.folds if self.source else None

    @cached_property
    def fold_counts(self) -> f1.Counts:
        return self.count_folds()

    def count_folds(self) -> f1.Counts:
        assert self.folds is not None
        return f1.grouped_counts(self.items, self.folds, int(self.folds.max()) + 1)

    @cached_property
    def fold_scores(self) -> Scores:
        return self.measures(self.headline, self.fold_counts).f

    @cached_property
    def ends(self) -> Indices:
        """The token after each sentence."""
        return np.cumsum(self.source.lengths if self.source else [], dtype=np.intp)

    @cached_property
    def sentence_of(self) -> Indices:
        """(items,), from 0."""
        return np.searchsorted(self.ends, self.items.first, side="right")

    def tokens_of(self, sentence: int) -> range:
        return range(self.ends[sentence - 1] if sentence else 0, self.ends[sentence])

    def word(self, token: int) -> str:
        return self.source.texts[token] if self.source and self.source.texts else str(token + 1)

    def text(self, item: int, longest: int = 24) -> str:
        first, last = int(self.items.first[item]), int(self.items.last[item])
        if self.source and not self.source.texts:
            return f"#{first + 1}" + f"–{last + 1}" * (last > first)
        whole = " ".join(map(self.word, range(first, min(last + 1, first + longest))))
        return short(whole, longest)


def _place(name: object, classes: Sequence[str]) -> int:
    folded = [label.casefold() for label in classes]
    if str(name).strip().casefold() not in folded:
        raise InputError(say("error.class", name=str(name)[:30], classes=tuple(classes[:12])))
    return folded.index(str(name).strip().casefold())


def _typed_matrix(given: Input, forks: Sequence[Fork]) -> tuple[tuple[str, ...], Indices]:
    size = len(given.matrix)
    classes = given.classes or tuple(str(number + 1) for number in range(size))
    square = all(len(row) == size for row in given.matrix) and size <= MAX_CLASSES
    if not square or not len(classes) == len(set(map(str.casefold, classes))) == size:
        raise InputError(say("error.matrix", rows=size, limit=MAX_CLASSES))
    if not all(0 <= count <= COUNT.high and count == int(count) for row in given.matrix for count in row):
        raise InputError(say("error.counts"))
    matrix = np.array(given.matrix, np.intp)
    matrix = matrix.T if given.rows == "system" else matrix
    for fork in forks:
        if fork.change == "count":
            matrix[tuple(_place(name, classes) for name in fork.target)] = COUNT.read(fork.value, Origin())
    return classes, matrix


def _with_predictions(source: Source, forks: Sequence[Fork]) -> Source:
    predicted = source.tokens.predicted.copy()
    for fork in (fork for fork in forks if fork.change == "predict"):
        if not isinstance(number := fork.target[0], int) or not 1 <= number <= len(predicted):
            raise InputError(say("fork.position", position=str(number)[:30], last=len(predicted)))
        predicted[number - 1] = _place(fork.value, source.tokens.classes)
    return source._replace(tokens=source.tokens._replace(predicted=predicted))
