"""BERTScore (Zhang et al. 2020): each token takes the cosine of its best match in the other sentence.

Sentences are token vectors with [CLS] first and [SEP] last. Those two can be matched, but weigh nothing themselves.
Left out: rescaling against a baseline, which changes no ranking.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation.f1 import f_score, ratio
from tui_nlp.engines.meaning.similarity import cosines
from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.contextual import Job, encode, finish


class BertScore(NamedTuple):
    f: float
    precision: float
    recall: float


def usual_layer(model: Bert) -> int:
    """Three quarters of the way up. In BERT-base that is layer 9, which agreed best with people's ratings."""
    return round(0.75 * model.config.layers)


def idf(references: Sequence[np.ndarray], vocabulary: int) -> np.ndarray:
    """A weight for each token id: ln((references + 1) / (references that have it + 1))."""
    having = np.bincount(np.concatenate([np.unique(ids) for ids in references]), minlength=vocabulary)
    return np.log((len(references) + 1) / (having + 1))


def weights_of(ids: np.ndarray, rarity: np.ndarray | None = None) -> np.ndarray:
    weights = np.ones(len(ids)) if rarity is None else rarity[ids]
    weights[[0, -1]] = 0
    return weights


def greedy_matches(similarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (candidate, reference) cosines: each candidate token's match, and each reference token's. They may share."""
    forwards = similarity.argmax(axis=1)
    backwards = similarity.argmax(axis=0)
    return forwards, backwards


def score(similarity: np.ndarray, matches: Sequence[np.ndarray], weights: Sequence[np.ndarray]) -> BertScore:
    """`matches` and `weights` are the candidate's and then the reference's. An empty sentence scores 0."""
    if min(similarity.shape) <= 2:
        return BertScore(0.0, 0.0, 0.0)
    rows, columns = map(np.arange, similarity.shape)
    precision = ratio(weights[0] @ similarity[rows, matches[0]], weights[0].sum())
    recall = ratio(weights[1] @ similarity[matches[1], columns], weights[1].sum())
    f = f_score(precision, recall) if min(precision, recall) > 0 else 0
    return BertScore(float(f), float(precision), float(recall))


def against_each(
    model: Bert, lines: Sequence[Sequence[np.ndarray]], layer: int, rarity: np.ndarray | None = None
) -> Job[list[list[BertScore]]]:
    """Each line is the ids of a candidate and then of its references. Gives its score against each of them."""
    distinct = {ids.tobytes(): ids for line in lines for ids in line}
    vectors = dict(zip(distinct, (yield from encode(model, list(distinct.values()), layer)), strict=True))

    def compared(*pair: np.ndarray) -> BertScore:
        similarity = cosines(*(vectors[ids.tobytes()].astype(float) for ids in pair))
        return score(similarity, greedy_matches(similarity), [weights_of(ids, rarity) for ids in pair])

    return [[compared(candidate, reference) for reference in references] for candidate, *references in lines]


def bertscore(model: Bert, candidate: str, references: Sequence[str], layer: int | None = None) -> BertScore:
    """Against the reference that gives the highest F."""
    layer = usual_layer(model) if layer is None else layer
    if isinstance(references, str) or not references or not 0 <= layer <= model.config.layers:
        raise ValueError(f"give a list of one or more references, and a layer from 0 to {model.config.layers}")
    line = [model.tokenizer.pack(text)[0] for text in (candidate, *references)]
    return max(finish(against_each(model, [line], layer))[0])
