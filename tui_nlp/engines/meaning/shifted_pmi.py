"""What negative sampling converges to: with room enough, u·v = PMI(word, context) − ln k.

A pair is real C(w, c) times, and is drawn as a negative k × C(w) × P(c) times. Its loss is least where σ(u·v) is the
real share of the two, so the PMI is that of the pairs as training draws them, against the noise distribution.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats, Ints
from tui_nlp.engines.meaning.skipgram import Plan

MOST_WORDS, MOST_CHUNKS = 300, 24  # the most frequent words are measured, on a sample of training
LEAST_COUNT = 5


class Counted(NamedTuple):
    words: Ints  # (pairs,), the most frequent pair first
    contexts: Ints  # (pairs,)
    counts: Floats  # (pairs,), C(w, c)
    totals: Floats  # (pairs,), C(w): the pairs with this word at the centre


def count_pairs(plan: Plan) -> Counted:
    """Tally the real pairs of chunks spread over the training."""
    size = min(plan.vocabulary, MOST_WORDS)
    table = np.zeros((size + 1) ** 2)  # the last row and column take all rarer words
    for chunk in range(0, plan.chunks, -(-plan.chunks // MOST_CHUNKS)):
        for batch in plan.batches(plan.draw(chunk)[1]):
            cells = batch.centres.clip(0, size)[:, :, None] * (size + 1) + batch.contexts.clip(0, size)[:, None]
            real = batch.positive > 0
            np.add.at(table, cells[real], batch.positive[real].astype(float))
    counts = table.reshape(size + 1, -1)
    words, contexts = (counts[:size, :size] >= LEAST_COUNT).nonzero()
    order = np.argsort(-counts[words, contexts], kind="stable")
    words, contexts = words[order], contexts[order]
    return Counted(words, contexts, counts[words, contexts], counts.sum(axis=1)[words])


def shifted_pmi(counted: Counted, noise: Floats, negatives: int) -> Floats:
    shifted = np.log(counted.counts / counted.totals / noise[counted.contexts]) - np.log(negatives)
    return shifted


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's r; 0 if either does not vary."""
    if len(first) < 2:
        return 0.0
    x, y = first - first.mean(), second - second.mean()
    spread = float(np.sqrt((x @ x) * (y @ y)))
    return float(x @ y) / spread if spread else 0.0
