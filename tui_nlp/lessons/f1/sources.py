"""Gold and predicted labels, from typed lists, from files, or from cross-validating a classifier."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation import f1
from tui_nlp.engines.sequences.entities import are_entity_tags
from tui_nlp.engines.sequences.viterbi import Indices
from tui_nlp.errors import InputError
from tui_nlp.formats.columns.labels import Labels, read_labels
from tui_nlp.formats.columns.tagged import LONGEST_TAG, respelled
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.f1 import say
from tui_nlp.lessons.f1.settings import MAX_CLASSES, MAX_ITEMS, Input
from tui_nlp.lessons.text.difference import first_difference

BREAK = "|"  # between typed sentences
USUAL_FOLDS = 10


class Source(NamedTuple):
    tokens: f1.Pairs  # a gold and a predicted label for each word or text
    lengths: Indices  # of the sentences
    lines: Sequence[int]  # where each starts
    texts: Sequence[str] = ()
    folds: Indices | None = None  # (texts,), which are then in order of their folds
    remarks: Sequence[Text] = ()
    again: Callable[[], Indices] | None = None  # repeats the cross-validation


def source_of(given: Input) -> Source:
    if given.train:
        return _cross_validated(given.train, given.folds, given.seed)
    if given.test:
        return _from_files(given.test, given.predicted)
    if not given.gold or not given.predicted:
        raise InputError(say("error.nothing"))
    gold = _typed(given.gold)._replace(texts=[word for word in given.text.split() if word != BREAK])
    if gold.texts and len(gold.texts) != len(gold.labels):
        raise InputError(say("error.text", words=len(gold.texts), labels=len(gold.labels)))
    predicted = read_labels(given.predicted) if isinstance(given.predicted, Data) else _typed(given.predicted)
    return _paired(gold, predicted, "gold", "predicted")


def _typed(labels: Sequence[str]) -> Labels:
    edges = [-1, *(at for at, label in enumerate(labels) if label.strip() in (BREAK, "")), len(labels)]
    lengths = [size for size in (np.diff(edges) - 1).tolist() if size]
    kept = [label.strip() for label in labels if label.strip() not in (BREAK, "")]
    return Labels(kept, lengths, range(1, len(lengths) + 1))


@lru_cache(2)
def _from_files(test: Data, output: Data | tuple[str, ...]) -> Source:
    gold = read_labels(test)
    if not output:
        if not gold.gold:
            raise InputError(say("error.no_predictions", file=test.name))
        return _paired(gold._replace(labels=gold.gold), gold, test.name, test.name)
    data = output if isinstance(output, Data) else Data.from_lines(output, "predicted")
    source = _paired(gold._replace(labels=gold.gold or gold.labels), read_labels(data), test.name, data.name)
    used = [np.unique(side) for side in (source.tokens.gold, source.tokens.predicted)]
    if min(map(len, used)) > 1 and not len(np.intersect1d(used[0], used[1])):
        theirs, ours = (tuple(source.tokens.classes[label] for label in side[:4]) for side in used)
        raise InputError(say("error.other_labels", gold=theirs, predicted=ours))
    return source


def _paired(gold: Labels, predicted: Labels, gold_name: str, name: str) -> Source:
    size = len(gold.labels)
    if size != len(predicted.labels) or not size:
        raise InputError(say("error.lengths", gold=gold_name, n=size, predicted=name, m=len(predicted.labels)))
    if gold.texts and predicted.texts and gold.texts != predicted.texts:
        at = first_difference(gold.texts, predicted.texts)
        if not predicted.texts[at].isdecimal() or gold.texts[at].isdecimal():  # row numbers may stand in for texts
            texts = {"theirs": gold.texts[at][:30], "ours": predicted.texts[at][:30]}
            raise InputError(say("error.texts", number=at + 1, gold=gold_name, predicted=name, **texts))
    both = respelled([*gold.labels, *predicted.labels])
    cut = gold if len(gold.lengths) > 1 or len(predicted.lengths) == size else predicted
    tokens = _checked(f1.label_pairs(both[:size], both[size:]))
    stray = [label for label in tokens.classes if not are_entity_tags([label, "B-X"])]
    if stray and "O" in tokens.classes and any(label.startswith(("B-", "I-")) for label in tokens.classes):
        at = both.index(stray[0])
        raise InputError(say("error.stray", name=(gold_name, name)[at // size], number=at % size + 1, tag=stray[0]))
    return Source(tokens, np.array(cut.lengths), cut.lines, gold.texts or predicted.texts)


def _checked(pairs: f1.Pairs) -> f1.Pairs:
    if (
        len(pairs.classes) > MAX_CLASSES
        or len(pairs.gold) > MAX_ITEMS
        or max(map(len, pairs.classes)) > 2 * LONGEST_TAG
    ):
        raise InputError(say("error.size", classes=MAX_CLASSES, items=MAX_ITEMS, length=2 * LONGEST_TAG))
    return pairs


@lru_cache(4)
def _cross_validated(data: Data, k: int | None, seed: int) -> Source:
    from tui_nlp.engines.classifying.features import Recipe, extract, is_spaced
    from tui_nlp.engines.evaluation import folds as engine
    from tui_nlp.formats.labelled.lines import read_labelled

    found = read_labelled(data)
    pairs, size = _checked(f1.label_pairs(found.labels, found.labels)), len(found.labels)
    if size < (k or 2):
        raise InputError(say("error.folds", folds=k or 2, texts=size))
    documents = extract(found.texts, Recipe(spaced=is_spaced(found.texts)))
    if len(pairs.classes) * len(documents.vocabulary) > 4 * MAX_ITEMS:
        raise InputError(say("error.vocabulary", limit=4 * MAX_ITEMS))
    folds = engine.deal(pairs.gold, k or min(USUAL_FOLDS, size), seed)
    label = partial(engine.held_out_labels, documents, pairs.gold, folds)
    predicted, order = label(), np.argsort(folds, kind="stable")
    pairs = pairs._replace(gold=pairs.gold[order], predicted=predicted[order])
    lines, texts = [found.lines[at] for at in order], [found.texts[at] for at in order]
    return Source(pairs, np.ones(size, np.intp), lines, texts, folds[order], found.remarks, label)
