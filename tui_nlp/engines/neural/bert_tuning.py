"""Classifying texts with BERT: a new linear head on the mean of the last layer's vectors.

Either the head alone learns, from frozen features, or every weight does. The paper's head reads the vector of [CLS];
the mean serves a frozen model better, and one choice for all keeps the comparison fair.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.functions import cross_entropy
from tui_nlp.engines.neural.tensor import Array, Tensor, constant
from tui_nlp.engines.neural.training import Job, Network, Weights, batch_rows, zeros
from tui_nlp.engines.neural.transformer import linear
from tui_nlp.engines.neural.transformer_shapes import shapes

TEXTS_A_BATCH = 32
NUMBERS_A_BATCH = 2**17  # tokens × width, when only reading


def text_vectors(model: Bert, texts: Sequence[Array]) -> Job[Tensor]:
    """One vector for each text, given as ids: (texts, width)."""
    batch = model.tokenizer.batch([[ids] for ids in texts])
    stream = yield from bert.top_stream(model, batch)  # (texts, tokens, width)
    shares = (batch.real / batch.real.sum(-1, keepdims=True)).astype(np.float32)
    vectors = (stream * shares[..., None]).sum(1)
    return vectors


def features(model: Bert, texts: Sequence[Array]) -> Job[Array]:
    """The same for any number of texts, read in batches of about one length so that little is padding."""
    found = zeros(len(texts), model.config.width)
    for rows in _batches([len(ids) + 2 for ids in texts], NUMBERS_A_BATCH // model.config.width):
        found[rows] = (yield from text_vectors(model, [texts[row] for row in rows])).data
    return found


def _batches(lengths: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
    rows: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if rows and (len(rows) + 1) * lengths[row] > most_tokens:
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


def class_scores(weights: Weights, vectors: Tensor) -> Tensor:
    scores = linear(weights, "head", vectors)  # (texts, classes)
    return scores


class Head(Network):
    """Logistic regression on fixed vectors. `labels` numbers each one's class from 0."""

    def __init__(self, vectors: Array, labels: Array, classes: int) -> None:
        _check(len(vectors), labels, classes)
        self.vectors, self.labels, self.classes = vectors, labels, classes

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        return new_head(self.vectors.shape[1], self.classes)

    def loss(self, weights: Weights, update: int, random: object = None) -> Tensor:
        rows = batch_rows(len(self.labels), TEXTS_A_BATCH, update)
        loss = cross_entropy(class_scores(weights, constant(self.vectors[rows])), self.labels[rows])
        return loss


class Whole(Network):
    """The head and all beneath it. It starts from the model's weights or, `from_scratch`, from random ones."""

    def __init__(
        self, model: Bert, texts: Sequence[Array], labels: Array, classes: int, from_scratch: bool = False
    ) -> None:
        _check(len(texts), labels, classes)
        self.model, self.texts, self.labels, self.classes = model, texts, labels, classes
        self.from_scratch = from_scratch

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        config, known = self.model.config, self.model.weights
        start = bert.untrained(config, random) if self.from_scratch else {name: known[name].data for name in known}
        body = {name: start[name] for name in shapes(config._replace(pooler=False))}  # pre-training's heads are dropped
        return body | new_head(config.width, self.classes)

    def body(self, weights: Weights) -> Bert:
        return Bert(self.model.tokenizer, weights, self.model.config)

    def loss(self, weights: Weights, update: int, random: object = None) -> Job[Tensor]:
        rows = batch_rows(len(self.labels), TEXTS_A_BATCH, update)
        vectors = yield from text_vectors(self.body(weights), [self.texts[row] for row in rows])
        loss = cross_entropy(class_scores(weights, vectors), self.labels[rows])
        return loss


def new_head(width: int, classes: int) -> dict[str, Array]:
    """All zeros, so that at first every class is equally likely."""
    weights = zeros(width, classes)
    return {"head": weights, "head.bias": zeros(classes)}


def _check(count: int, labels: Array, classes: int) -> None:
    if not 0 < count == len(labels) or not 0 <= labels.min() <= labels.max() < classes:
        raise ValueError("give at least one text, and for each a class number below the number of classes")
