"""What GPT makes of a text: each token's vector after every layer, what it expects next, and how surprised it is.

No start token is added, so the first token is read but never predicted.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.functions import logsumexp
from tui_nlp.engines.neural.gpt import SLICE, Gpt, next_scores, read_long
from tui_nlp.engines.neural.heads import Layer, keep
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import Job, finish
from tui_nlp.engines.neural.transformer import embed
from tui_nlp.engines.words.ngram_model import likeliest

LEADERS = 12  # tokens kept of each prediction


class Inside(NamedTuple):
    streams: Array  # (layers + 1, tokens, width): each token's vector, from its embedding on
    fetched: Array  # (layers, tokens, width): what attention added to it; the feed-forward layers added the rest
    layers: list[Layer]


class Prediction(NamedTuple):
    """The little that is worth keeping of a score for every token in the vocabulary."""

    scores: dict[int, float]  # of the leaders, best first, and then of any other token that was asked about
    log_total: float  # ln Σ exp(score)

    def probability(self, token: int) -> float:
        probability = math.exp(min(self.scores[token] - self.log_total, 0))
        return probability

    def surprisal(self, token: int) -> float:
        """−log₂ P, in bits."""
        bits = max(self.log_total - self.scores[token], 0) / math.log(2)
        return bits


def look_inside(model: Gpt, tokens: Array, heads_on: Array | None = None) -> Inside:
    """Read one text, and keep what every layer did."""
    count, heads, width = model.config.layers, model.config.heads, model.config.width
    streams, fetched = (np.empty((rows, len(tokens), width), np.float32) for rows in (count + 1, count))
    inputs, queries = np.empty_like(fetched), np.empty((count, heads, len(tokens), width // heads), np.float32)
    layers: dict[int, Layer] = {}
    for layer, block in read_long(model, tokens, heads_on):
        kept, end = keep(block), block.attention.keys.shape[1]
        new = slice(end - len(kept.inputs), end)
        streams[layer + 1, new], fetched[layer, new] = block.output.data, block.attended.change.data
        inputs[layer, new], queries[layer, :, new] = kept.inputs, kept.queries
        before = layers.get(layer, kept).habits
        habits = before + (kept.habits - before) * len(kept.inputs) / max(end - 1, 1)  # a running mean
        layers[layer] = Layer(inputs[layer], queries[layer], kept.keys, habits)
    streams[0] = embed(model.weights, tokens, model.config).data
    return Inside(streams, fetched, list(layers.values()))


def last_stream(model: Gpt, tokens: Array, heads_on: Array | None = None) -> Job[Array]:
    """Each token's vector after the last layer, and nothing else."""
    slices = []
    for layer, block in read_long(model, tokens, heads_on):
        slices += [block.output.data] * (layer == model.config.layers - 1)
        yield
    return np.concatenate(slices, axis=-2)


def predict(scores: Array, asked: Sequence[int] = ()) -> Prediction:
    """From one score for each token of the vocabulary. Tied leaders keep the order of their ids."""
    shifted = scores.astype(float)
    leaders = likeliest(shifted - shifted.min() + 1, LEADERS).tolist()
    log_total = logsumexp(shifted).item()
    return Prediction({token: float(scores[token]) for token in (*leaders, *asked)}, log_total)


def predict_with(embeddings: Array, vector: Array) -> Prediction:
    """The output layer alone: each token scores the dot product of its embedding with the vector."""
    scores = embeddings @ vector  # (vocabulary,)
    return predict(scores)


def predictions(model: Gpt, vectors: Array, asked: Sequence[int]) -> list[Prediction]:
    """What each vector of any layer expects next. Of an early layer's, this is called the logit lens."""
    rows = (row for scores in _scores(model, vectors) for row in scores)
    return [predict(row, asked[place : place + 1]) for place, row in enumerate(rows)]


def _scores(model: Gpt, vectors: Array) -> Iterator[Array]:
    for start in range(0, len(vectors), SLICE):
        yield next_scores(model, constant(vectors[start : start + SLICE])).data  # (slice, vocabulary)


def score_texts(model: Gpt, texts: Sequence[Array], bits: dict[int, Array], heads_on: Array | None = None) -> Job[None]:
    """Fill in `bits` for each text, by its place. Texts of about one length are read together."""
    waiting = sorted(range(len(texts)), key=lambda place: len(texts[place]))
    while waiting:
        batch = [waiting.pop() for _ in range(min(max(SLICE // max(len(texts[waiting[-1]]), 1), 1), len(waiting)))]
        lengths = np.array([len(texts[place]) for place in batch])
        present = np.arange(lengths[0]) < lengths[:, None]  # the padding comes last, so no real token sees it
        tokens = np.zeros(present.shape, np.int32)
        tokens[present] = np.concatenate([texts[place] for place in batch])
        stream = yield from last_stream(model, tokens, heads_on)
        targets, found = tokens[:, 1:][present[:, 1:]], [np.empty(0)]
        for number, scores in enumerate(_scores(model, stream[:, :-1][present[:, 1:]])):
            right = scores[np.arange(len(scores)), targets[number * SLICE :][:SLICE]]
            found.append((logsumexp(scores).data - right).astype(float) / math.log(2))
            yield
        bits.update(zip(batch, np.split(np.concatenate(found), (lengths - 1).cumsum()[:-1]), strict=True))


def surprisal(model: Gpt, texts: Sequence[str]) -> list[Array]:
    """For each text, the bits of every token but the first."""
    if isinstance(texts, str):
        raise ValueError("give a list of texts, not one string")
    bits: dict[int, Array] = {}
    finish(score_texts(model, model.tokenizer.encode_each(texts), bits))
    return [bits[place] for place in range(len(texts))]
