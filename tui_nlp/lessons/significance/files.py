"""Two systems' output files, counted against the references for accuracy, F1, BLEU or chrF."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import bleu, chrf, f1
from tui_nlp.engines.evaluation.significance import Paired
from tui_nlp.engines.evaluation.tokenizers import choose_tokenizer
from tui_nlp.engines.sequences.entities import are_entity_tags
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bleu.files import parallel_lines
from tui_nlp.lessons.significance import say
from tui_nlp.lessons.significance.items import Items
from tui_nlp.steps.formula import Expression, Term, apply

MOST_COUNTS = 10_000_000  # items × classes
ORDERS = range(1, 5)
COUNTS = ("TP", "FP", "FN")


@lru_cache(maxsize=2)
def read_items(systems: tuple[Data, Data], references: tuple[Data, ...], metric: str, tokenizer: str) -> Items:
    if metric in ("bleu", "chrf"):
        return _translations(parallel_lines(systems, references), metric, tokenizer)
    if len(references) > 1:
        raise InputError(say("error.one_reference"))
    return _labels(systems, references[0], metric)


def _translations(sides: list[list[str]], metric: str, tokenizer: str) -> Items:
    systems, references = sides[:2], sides[2:]

    def texts(item: int) -> Sequence[str]:
        return [side[item] for side in (references[0], *systems)]

    if metric == "chrf":
        rows = np.array([chrf.statistics(system, references)[0] for system in systems], float)
        a, b = rows.reshape(2, -1, 3 * chrf.ORDER)
        return Items(Paired(a, b, _chrf), "chrF", (), chrf.chrf(rows).score.T, lambda term, sums: None, texts)
    tokenizer = choose_tokenizer(references[0]) if tokenizer == "auto" else tokenizer
    rows = bleu.statistics(systems, references, tokenizer).astype(float)
    columns: list[Text] = [
        *(say(f"column.{name}", n=subscript(n)) for name in ("matches", "total") for n in ORDERS),
        "c",
        "r",
    ]
    own = bleu.bleu(rows, "exp", sentence=True).score.T
    signature = bleu.signature(len(references), tokenizer, False, len(ORDERS), "none", False)
    paired = Paired(rows[0], rows[1], lambda sums: bleu.bleu(sums).score)
    return Items(paired, "BLEU", columns, own, _bleu_formula, texts, signature)


def _chrf(sums: np.ndarray) -> np.ndarray:
    return chrf.chrf(sums.reshape(*sums.shape[:-1], chrf.ORDER, 3)).score


def _bleu_formula(term: Callable[[int], Term], sums: np.ndarray) -> Expression | None:
    if not sums.all():
        return None
    mean = apply("*", *(term(n - 1) / term(n + 3) for n in ORDERS)) ** Term(0.25, exact="1/4")
    return apply("*", 100, apply("min", 1, apply("exp", Term(1) - term(9) / term(8))), mean)


def _labels(systems: Sequence[Data], reference: Data, metric: str) -> Items:
    from tui_nlp.formats.columns.tagged import respelled
    from tui_nlp.lessons.f1.settings import Input
    from tui_nlp.lessons.f1.sources import source_of

    sources = [source_of(Input(test=reference, predicted=data)) for data in systems]
    first, second = (source.tokens for source in sources)
    gold, *outputs = (
        np.array(side.classes, object)[labels].tolist()
        for side, labels in ((first, first.gold), (first, first.predicted), (second, second.predicted))
    )
    # Both systems are paired with the gold labels at once, one after the other, so that they share their classes.
    both = respelled(gold * 2 + outputs[0] + outputs[1])
    pairs = f1.label_pairs(both[: 2 * len(gold)], both[2 * len(gold) :])
    entities = metric == "f1" and are_entity_tags(pairs.classes)
    # A sentence's labels hang together, so sentences are what is resampled.
    lengths = sources[0].lengths
    size, starts = len(lengths), np.cumsum([0, *lengths])
    if entities and size == 1:
        raise InputError(say("error.one_sentence", file=reference.name))
    group = np.repeat(np.arange(2 * size), np.tile(lengths, 2))
    right = np.bincount(group, pairs.gold == pairs.predicted).reshape(2, size)

    def texts(item: int) -> Sequence[str]:
        return [" ".join(side[starts[item] : starts[item + 1]]) for side in (gold, *outputs)]

    if metric == "accuracy":
        a, b = (np.column_stack([side, lengths]) for side in right)
        columns = say("column.right"), say("column.labels")
        return Items(Paired(a, b), say("metric.accuracy"), columns, (right / lengths).T, texts=texts)
    pairs = f1.entity_pairs(pairs, np.tile(lengths, 2)) if entities else pairs
    if size * len(pairs.classes) > MOST_COUNTS:
        raise InputError(say("error.many_classes", classes=len(pairs.classes), items=size, limit=MOST_COUNTS))
    counts = np.stack(f1.grouped_counts(pairs, group[pairs.first], 2 * size), axis=-1, dtype=float)  # [item, class, 3]
    rows = (counts.sum(axis=1) if entities else counts).reshape(2, size, -1)
    names: Any = COUNTS if entities else [f"{count}({name})" for name in pairs.classes for count in COUNTS]
    own = _f1(rows) if entities else right / lengths
    return Items(
        Paired(rows[0], rows[1], _f1),
        say("metric.entities" if entities else "metric.macro"),
        names,
        own.T,
        _f1_formula,
        texts,
    )


def _f1(sums: np.ndarray) -> np.ndarray:
    """The mean over the classes, of which pooled entities make one."""
    return f1.macro(f1.Counts(sums[..., 0::3], sums[..., 1::3], sums[..., 2::3])).f


def _f1_formula(term: Callable[[int], Term], sums: np.ndarray) -> Expression | None:
    firsts = [first for first in range(0, len(sums), 3) if sums[first : first + 3].any()]
    scores = [Term(2) * term(at) / apply("+", Term(2) * term(at), term(at + 1), term(at + 2)) for at in firsts]
    return apply("+", *scores) / len(scores) if len(scores) > 1 else next(iter(scores), None)
