"""ROUGE (Lin 2004): how much of a reference a summary recovers, in n-grams or in a longest common subsequence.

Lines are lists of tokens, as `plain_words` cuts them. Left out: stemming, skip-bigrams and ROUGE-Lsum.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tui_nlp.engines.evaluation.f1 import f_score
from tui_nlp.engines.evaluation.overlap import overlaps, precision_and_recall
from tui_nlp.engines.evaluation.tokenizers import number_tokens
from tui_nlp.engines.words.edit_distance import Costs, backtrace, distances, edit_distance

Lines: TypeAlias = Sequence[Sequence[str]]
NO_SUBSTITUTION = Costs(substitute=2)  # then every token outside the subsequence costs exactly 1


class Rouge(NamedTuple):
    """For each line, against the reference that gives it the best F score. A corpus scores the mean of `f`."""

    f: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    reference: np.ndarray


def rouge_n(candidates: Lines, references: Sequence[Lines], order: int = 2) -> list[Rouge]:
    """ROUGE-1 up to ROUGE-`order`."""
    counts = overlaps(number_tokens([candidates, *references]), order)
    return [best_reference(counts[:, :, n]) for n in range(order)]


def rouge_l(candidates: Lines, references: Sequence[Lines]) -> Rouge:
    if not references:
        raise ValueError("ROUGE needs a reference")
    counts = []
    for side in references:
        distance = distances(candidates, side, NO_SUBSTITUTION)
        ours, theirs = (np.fromiter(map(len, lines), int) for lines in (candidates, side))
        counts.append(np.stack([(ours + theirs - distance) / 2, ours, theirs], axis=-1))
    return best_reference(np.array(counts))


def best_reference(counts: np.ndarray) -> Rouge:
    """From [reference, line, 3]: the matches, the candidate's size and the reference's."""
    precision, recall = precision_and_recall(counts)
    f = f_score(precision, recall)
    best = f.argmax(axis=0), np.arange(f.shape[1])
    return Rouge(f[best], precision[best], recall[best], best[0])


def common_subsequence(candidate: Sequence[str], reference: Sequence[str]) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """[i, j]: the longest subsequence common to the first i and j tokens; and the positions of a longest one."""
    found = edit_distance(candidate, reference, NO_SUBSTITUTION)
    i, j = np.ogrid[: len(candidate) + 1, : len(reference) + 1]
    table = (i + j - found.table.astype(int)) // 2  # the tokens that were neither deleted nor inserted
    kept = [(edit.row - 1, edit.column - 1) for edit in backtrace(found) if edit.letter == "="]
    return table, kept
