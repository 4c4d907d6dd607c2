"""chrF (Popović 2015): an F score over character n-grams, spaces ignored. Left out: the word n-grams of chrF++."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation.f1 import f_score, ratio
from tui_nlp.engines.evaluation.overlap import overlaps, precision_and_recall
from tui_nlp.engines.evaluation.tokenizers import check_parallel, number_lines

ORDER, BETA = 6, 2.0
BATCH = 200  # lines


class Chrf(NamedTuple):
    score: np.ndarray  # from 0 to 100
    precision: np.ndarray
    recall: np.ndarray


def corpus_chrf(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """`references` holds one or more lists, each with a line for every candidate."""
    return float(chrf(statistics(candidates, references)[0].sum(axis=0)).score)


def statistics(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    """[line, n - 1, 3] as in `overlaps`, against the reference that suits each line best; and which that is."""
    sides = [candidates, *references]
    check_parallel(sides)
    batches = ([side[start : start + BATCH] for side in sides] for start in range(0, len(candidates), BATCH))
    counts = np.concatenate([overlaps(number_lines(batch, "char"), ORDER) for batch in batches], axis=1)
    counts[..., 1] *= counts[..., 2] > 0  # an order that the reference is too short for is not held against it
    best = chrf(counts).score.argmax(axis=0)
    return counts[best, np.arange(len(best))], best


def chrf(counts: np.ndarray, beta: float = BETA) -> Chrf:
    """Average precision and recall over the orders that both sides have, and then take their F score."""
    orders = (counts[..., 1:] > 0).all(axis=-1).sum(axis=-1)
    precision, recall = (ratio(ratios.sum(axis=-1), orders) for ratios in precision_and_recall(counts))
    score = 100 * f_score(precision, recall, beta)
    return Chrf(score, precision, recall)
