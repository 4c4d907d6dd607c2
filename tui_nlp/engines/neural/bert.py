"""BERT: transformer blocks in which each token sees all the others, with a head for each of its two tasks."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.functions import logsumexp, tanh
from tui_nlp.engines.neural.tensor import Array, Tensor, constant
from tui_nlp.engines.neural.training import Job, finish, random_weights, zeros
from tui_nlp.engines.neural.transformer import (
    FEED_FORWARD_ACTIVATIONS,
    Block,
    Config,
    Context,
    Weights,
    blocks,
    embed,
    linear,
    normalise,
)
from tui_nlp.engines.neural.transformer_shapes import Shapes, initial_weights
from tui_nlp.engines.words.bert_tokens import MASK, Batch, BertTokenizer

QUIET_START, GUESSES_AT_ONCE = 0.2, 32


@dataclass(frozen=True, eq=False)
class Bert:
    """A model that was fine-tuned for another task may have lost either head."""

    tokenizer: BertTokenizer
    weights: Weights
    config: Config

    @property
    def fills_masks(self) -> bool:
        return "masked" in self.weights

    @property
    def pairs_sentences(self) -> bool:
        return "next" in self.weights


class Guess(NamedTuple):
    """What the masked-word head makes of one place: enough to give the probability of any token."""

    query: Array  # (width,)
    best: list[int]  # the likeliest ids, in order; of tied ones, the lowest first
    log_total: float  # ln Σ exp(score), over the vocabulary


def head_shapes(config: Config) -> tuple[Shapes, Shapes]:
    """The weights of the masked-word head, and of the next-sentence head."""
    d = config.width
    masked: Shapes = {"masked": (d, d), "masked.bias": (d,), "masked.norm.gain": (d,), "masked.norm.bias": (d,)}
    paired: Shapes = {"pooler": (d, d), "pooler.bias": (d,), "next": (d, 2), "next.bias": (2,)}
    return masked | {"words.bias": (config.vocabulary,)}, paired


def untrained(config: Config, random: np.random.Generator) -> dict[str, Array]:
    """Random weights for the stack and both heads. At first the words drown their places, and attention is even."""
    masked, paired = head_shapes(config)
    weights = initial_weights(config, random)
    for name in weights:
        weights[name] *= QUIET_START if name.endswith(("positions", "segments", "query", "key")) else 1
    return weights | {
        name: random_weights(random, *shape) if len(shape) > 1 else zeros(*shape) + name.endswith("gain")
        for name, shape in (masked | paired).items()
    }


def without(model: Bert, tables: Collection[str]) -> Bert:
    """The model with zeros for some of its embeddings: "positions" or "segments"."""
    silent = {name: constant(zeros(*model.weights[name].shape)) for name in tables}
    return replace(model, weights={**model.weights, **silent})


def read(
    model: Bert,
    tokens: Array,
    segments: Array | None = None,
    allowed: Array | None = None,
    heads_on: Array | None = None,
) -> Iterator[Block]:
    """Each block's tables for these ids. In a batch, `allowed` hides the padding: (sentences, 1, 1, tokens)."""
    stream = embed(model.weights, tokens, model.config, segments=segments)  # (…, tokens, width)
    return blocks(model.weights, stream, model.config, Context(allowed), heads_on=heads_on)


def top_stream(model: Bert, batch: Batch) -> Job[Tensor]:
    """The last block's vector for each token of a batch: (inputs, tokens, width). It can be paused after each block."""
    for block in read(model, batch.ids, batch.segments, batch.real[:, None, None]):
        stream = block.output
        yield
    return stream


def word_queries(model: Bert, stream: Tensor) -> Tensor:
    """One more layer turns the vector at a place into a description of the token that should stand there."""
    hidden = FEED_FORWARD_ACTIVATIONS[model.config.activation](linear(model.weights, "masked", stream))
    queries = normalise(model.weights, "masked.norm", hidden, model.config)
    return queries


def match(model: Bert, queries: Tensor, tokens: Array | None = None) -> Tensor:
    """How well each query fits the embedding of every token, or of those given."""
    words, bias = model.weights["words"], model.weights["words.bias"]
    if tokens is not None:
        words, bias = words[tokens], bias[tokens]
    scores = queries @ words.transpose() + bias  # (…, tokens)
    return scores


def word_scores(model: Bert, stream: Tensor) -> Tensor:
    """A score for each token to be the one that stands here: (…, vocabulary)."""
    return match(model, word_queries(model, stream))


def guess(model: Bert, vectors: Array, most: int = 10) -> list[Guess]:
    """The softmax over the vocabulary for each of the last layer's `vectors`, a few at a time."""
    if not model.fills_masks:
        raise ValueError("this model has no masked-word head")
    guesses: list[Guess] = []
    for start in range(0, len(vectors), GUESSES_AT_ONCE):
        queries = word_queries(model, constant(vectors[start : start + GUESSES_AT_ONCE]))
        scores = match(model, queries).data  # (places, vocabulary)
        log_totals = logsumexp(scores.astype(float)).data
        guesses += map(Guess, queries.data.astype(float), (_best(row, most) for row in scores), log_totals.tolist())
    return guesses


def _best(scores: Array, most: int) -> list[int]:
    top = np.sort(np.argpartition(-scores, min(most, len(scores)) - 1)[:most])
    return top[np.argsort(-scores[top], stable=True)].tolist()


def score_of(model: Bert, found: Guess, token: int) -> float:
    return match(model, constant(found.query), np.array([token])).item()


def surprise(model: Bert, found: Guess, token: int) -> float:
    """−ln P(token): the loss, if that was the hidden token."""
    loss = max(found.log_total - score_of(model, found, token), 0.0)
    return loss


def chance(model: Bert, found: Guess, token: int) -> float:
    probability = math.exp(-surprise(model, found, token))
    return probability


def fill_masks(model: Bert, text: str, second: str | None = None, most: int = 10) -> list[list[tuple[str, float]]]:
    """For each [MASK], the likeliest tokens with their probabilities."""
    ids, segments = model.tokenizer.pack(text, second)
    stream, pieces = finish(top_stream(model, Batch(ids[None], segments[None], ids[None] >= 0))), model.tokenizer.pieces
    guesses = guess(model, stream.data[0, ids == pieces.ids[MASK]], most)
    return [[(pieces.tokens[token], chance(model, found, token)) for token in found.best] for found in guesses]


def pool(model: Bert, first: Tensor) -> Tensor:
    """One more layer over the vector of [CLS]."""
    return tanh(linear(model.weights, "pooler", first))


def next_sentence_scores(model: Bert, stream: Tensor) -> Tensor:
    """From the vector of [CLS], a score for "the second sentence follows the first" and one for "it does not"."""
    pooled = pool(model, stream[..., 0, :])
    scores = linear(model.weights, "next", pooled)  # (…, 2)
    return scores
