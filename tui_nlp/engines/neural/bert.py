"""BERT: transformer blocks in which each token sees all the others, with a head for each of its two tasks."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tui_nlp.engines.neural.functions import tanh
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import Job, random_weights, zeros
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
from tui_nlp.engines.words.bert_tokens import Batch, BertTokenizer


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


def head_shapes(config: Config) -> tuple[Shapes, Shapes]:
    """The weights of the masked-word head, and of the next-sentence head."""
    d = config.width
    masked: Shapes = {"masked": (d, d), "masked.bias": (d,), "masked.norm.gain": (d,), "masked.norm.bias": (d,)}
    paired: Shapes = {"pooler": (d, d), "pooler.bias": (d,), "next": (d, 2), "next.bias": (2,)}
    return masked | {"words.bias": (config.vocabulary,)}, paired


def untrained(config: Config, random: np.random.Generator) -> dict[str, Array]:
    """Random weights for the stack and both heads."""
    masked, paired = head_shapes(config)
    return initial_weights(config, random) | {
        name: random_weights(random, *shape) if len(shape) > 1 else zeros(*shape) + name.endswith("gain")
        for name, shape in (masked | paired).items()
    }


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


def word_scores(model: Bert, stream: Tensor) -> Tensor:
    """A score for each token to be the one that stands here: one more layer, then a match with every embedding."""
    weights, config = model.weights, model.config
    hidden = FEED_FORWARD_ACTIVATIONS[config.activation](linear(weights, "masked", stream))
    query = normalise(weights, "masked.norm", hidden, config)
    scores = query @ weights["words"].transpose() + weights["words.bias"]  # (…, vocabulary)
    return scores


def next_sentence_scores(model: Bert, stream: Tensor) -> Tensor:
    """From the vector of [CLS], a score for "the second sentence follows the first" and one for "it does not"."""
    pooled = tanh(linear(model.weights, "pooler", stream[..., 0, :]))
    scores = linear(model.weights, "next", pooled)  # (…, 2)
    return scores
