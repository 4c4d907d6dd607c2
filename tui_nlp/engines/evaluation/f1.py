"""Precision, recall and F, from counts of what a system got right, made up and missed. A ratio of 0/0 is 0."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_nlp.engines.sequences.counting import count_pairs
from tui_nlp.engines.sequences.entities import Entities, find_entities
from tui_nlp.engines.sequences.tagger import Numbered, alphabetical, number
from tui_nlp.engines.sequences.viterbi import Indices, Scores


class Counts(NamedTuple):
    """Arrays of one shape, with the classes on the last axis."""

    tp: Indices  # true positives: given this label, rightly
    fp: Indices  # false positives: given it wrongly
    fn: Indices  # false negatives: should have had it, and did not


class Measures(NamedTuple):
    precision: Scores
    recall: Scores
    f: Scores


class Pairs(NamedTuple):
    """What is compared. Among entities, `len(classes)` stands for "none": no entity has just this span."""

    classes: tuple[str, ...]
    gold: Indices  # (items,)
    predicted: Indices  # (items,)
    first: Indices  # (items,): the tokens that each covers
    last: Indices


def ratio(part: ArrayLike, whole: ArrayLike) -> Scores:
    return np.asarray(part) / np.where(np.asarray(whole) > 0, whole, 1)


def f_score(precision: ArrayLike, recall: ArrayLike, beta: float = 1.0) -> Scores:
    """The weighted harmonic mean, which stays near the smaller of the two. Recall counts β times as much."""
    if not 0 < beta < np.inf:
        raise ValueError("beta must be above 0")
    precision, recall = np.asarray(precision), np.asarray(recall)
    f = ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)
    return f


def measures(counts: Counts, beta: float = 1.0) -> Measures:
    precision = ratio(counts.tp, counts.tp + counts.fp)
    recall = ratio(counts.tp, counts.tp + counts.fn)
    return Measures(precision, recall, f_score(precision, recall, beta))


def micro(counts: Counts, beta: float = 1.0) -> Measures:
    """Pool the counts and then divide, so that every item weighs the same."""
    pooled = Counts(*(table.sum(axis=-1) for table in counts))
    return measures(pooled, beta)


def macro(counts: Counts, beta: float = 1.0) -> Measures:
    """Divide and then average, so that every class weighs the same. A class that occurs nowhere is left out."""
    present = (counts.tp + counts.fp + counts.fn > 0).sum(axis=-1)
    means = Measures(*(ratio(scores.sum(axis=-1), present) for scores in measures(counts, beta)))
    return means


def confusion(gold: Indices, predicted: Indices, classes: int) -> Indices:
    """(gold, predicted): how often each label was taken for each."""
    matrix = count_pairs(gold, predicted, classes, classes)
    return matrix


def counts_of(matrix: Indices, classes: int | None = None) -> Counts:
    """Of the first `classes` classes: the diagonal, the rest of each column, and the rest of each row."""
    tp = matrix.diagonal()
    fp, fn = matrix.sum(axis=0) - tp, matrix.sum(axis=1) - tp
    return Counts(tp[:classes], fp[:classes], fn[:classes])


def grouped_counts(pairs: Pairs, groups: Indices, size: int) -> Counts:
    """(groups, classes): the counts of each sentence, say, where `groups` numbers the sentence of each item."""
    right, n = pairs.gold == pairs.predicted, len(pairs.classes)
    parts = ((right, pairs.gold), (~right, pairs.predicted), (~right, pairs.gold))
    return Counts(*(count_pairs(groups[kept], labels[kept], size, n + 1)[:, :n] for kept, labels in parts))


def label_pairs(gold: Sequence[str], predicted: Sequence[str]) -> Pairs:
    """An item for each label, with the classes in alphabetical order."""
    if len(gold) != len(predicted):
        raise ValueError("there must be as many predicted labels as gold ones")
    both, places = alphabetical(number([gold, predicted])), np.arange(len(gold))
    return Pairs(both.names, both.numbers[: len(gold)], both.numbers[len(gold) :], places, places)


def entity_pairs(tokens: Pairs, lengths: ArrayLike, strict: bool = False) -> Pairs:
    """An item for each span that either side marks, in the order of the text. `tokens` pairs their tags."""
    sides = [find_entities(Numbered(tokens.classes, tags), lengths, strict) for tags in (tokens.gold, tokens.predicted)]
    size = len(tokens.gold) + 1
    spans = np.union1d(*(side.first * size + side.last for side in sides))

    def types(side: Entities) -> Indices:
        found = np.full(len(spans), len(side.types))
        found[np.searchsorted(spans, side.first * size + side.last)] = side.kind
        return found

    return Pairs(sides[0].types, types(sides[0]), types(sides[1]), spans // size, spans % size)


def count(pairs: Pairs) -> Counts:
    return counts_of(confusion(pairs.gold, pairs.predicted, len(pairs.classes) + 1), len(pairs.classes))
