"""GPT-2: a stack of transformer blocks in which each token sees only those before it, and predicts the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_nlp.engines.neural.attention import Attention, causal_mask
from tui_nlp.engines.neural.tensor import Array, Tensor, constant
from tui_nlp.engines.neural.transformer import Block, Config, Context, Weights, blocks, embed, logits
from tui_nlp.engines.words.byte_level import ByteLevel

SLICE = 192  # tokens read at a time, which keeps the attention tables small
NOTHING = constant(np.empty(0))


@dataclass(frozen=True, eq=False)
class Gpt:
    tokenizer: ByteLevel
    weights: Weights
    config: Config


def read(model: Gpt, tokens: Array, past: Sequence[Attention] = (), heads_on: Array | None = None) -> Iterator[Block]:
    """Each block's tables for these ids. `past` is the key-value cache: each block's attention over earlier tokens."""
    start = past[0].keys.shape[-2] if past else 0
    stream = embed(model.weights, tokens, model.config, start=start)  # (…, tokens, width)
    allowed = causal_mask(tokens.shape[-1], start)
    return blocks(model.weights, stream, model.config, Context(allowed), past=past, heads_on=heads_on)


def cached(keys: Tensor, values: Tensor) -> Attention:
    """An entry of the cache. Earlier tokens cannot see later ones, so their keys and values never change."""
    return Attention(NOTHING, keys, values, NOTHING, NOTHING, NOTHING, NOTHING)


def read_long(model: Gpt, tokens: Array, heads_on: Array | None = None) -> Iterator[tuple[int, Block]]:
    """`read`, a slice of the text at a time through the cache. Each block comes with the number of its layer."""
    if not tokens.size or not 0 <= tokens.min() <= tokens.max() < model.config.vocabulary:
        raise ValueError(f"give one or more ids from 0 to {model.config.vocabulary - 1}")
    cache: dict[int, Attention] = {}
    for start in range(0, tokens.shape[-1], SLICE):
        for layer, block in enumerate(read(model, tokens[..., start : start + SLICE], [*cache.values()], heads_on)):
            cache[layer] = cached(block.attention.keys, block.attention.values)
            yield layer, block


def next_scores(model: Gpt, stream: Tensor) -> Tensor:
    """A score for each token to come next, from the last block's stream or, as a lens, from an earlier one's."""
    scores = logits(model.weights, stream, model.config)  # (…, vocabulary)
    return scores
