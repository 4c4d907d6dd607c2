"""Looking into a transformer's heads: what to keep of a block, one token's attention, and each head's habits."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.attention import Attention, attend
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.transformer import Block, Config

HABITS = ("itself", "previous", "next", "first", "last")  # where a head may look, whatever the words are


class Layer(NamedTuple):
    """Enough to work out any weight again. It grows with the text, where the weights grow with its square."""

    inputs: Array  # (tokens, width): what the queries and keys were made from
    queries: Array  # (heads, tokens, size)
    keys: Array
    habits: Array  # (heads, habits)


def keep(block: Block) -> Layer:
    """Of a block that read one text."""
    found = block.attention
    return Layer(block.attended.input.data, found.queries.data, found.keys.data, habits(found.weights.data))


def habits(weights: Array) -> Array:
    """The mean weight that each head gives to each of `HABITS`. The first token is left out: it may have no choice.

    Where there are fewer queries than keys, they are those of the last tokens.
    """
    later = weights[:, 1:] if weights.shape[1] == weights.shape[2] > 1 else weights  # (heads, queries, keys)
    own = later.shape[2] - later.shape[1]  # the first query's own key
    places = [*(later.diagonal(own + offset, 1, 2) for offset in (0, -1, 1)), later[:, :, 0], later[:, :, -1]]
    shares = np.stack([place.sum(axis=1) for place in places], axis=1) / later.shape[1]
    return shares


def look(layer: Layer, head: int, token: int, causal: bool) -> Attention:
    """One token's attention in one head: over every token or, if `causal`, over itself and those before it."""
    query = constant(layer.queries[head, token : token + 1].astype(float))  # (1, size)
    keys = constant(layer.keys[head, : token + 1 if causal else None].astype(float))  # (keys, size)
    return attend(query, keys, keys)  # only the weights are wanted, so any values will do


def switches(off: Collection[tuple[int, int]], config: Config) -> Array | None:
    """A model's `heads_on`, with these layers and heads, counted from 0, switched off."""
    if not all(0 <= layer < config.layers and 0 <= head < config.heads for layer, head in off):
        raise ValueError(f"the model has {config.layers} layers of {config.heads} heads")
    on = np.ones((config.layers, config.heads), np.float32)
    for place in off:
        on[place] = 0
    return on if off else None
