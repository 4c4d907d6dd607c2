"""Scaled dot-product attention: each query takes a mean of the values, weighted by how well it fits their keys.

Rows are tokens. Any axes before the last two, such as sentences and heads, are a batch.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.functions import softmax, where
from tui_nlp.engines.neural.tensor import Array, Tensor

LONGEST_WAVE = 10_000  # over 2π, of the sinusoids


class Attention(NamedTuple):
    queries: Tensor  # (…, queries, size)
    keys: Tensor  # (…, keys, size)
    values: Tensor  # (…, keys, value size)
    scores: Tensor  # (…, queries, keys)
    scaled: Tensor  # before the mask
    weights: Tensor  # each row sums to 1, or to 0 if it may look nowhere
    output: Tensor  # (…, queries, value size)


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, allowed: Array | None = None, scale: bool = True
) -> Attention:
    """softmax(Q Kᵀ / √d) V. `allowed[…, query, key]` says who may look at whom."""
    if queries.shape[-1] != keys.shape[-1] or keys.shape[-2] != values.shape[-2] or not keys.data.size:
        raise ValueError("queries and keys must be equally long, with one value for each of one or more keys")
    scores = queries @ keys.transpose()
    scaled = scores / math.sqrt(keys.shape[-1]) if scale else scores
    masked = scaled if allowed is None else where(allowed, scaled, -math.inf)
    weights = softmax(masked)
    output = weights @ values
    return Attention(queries, keys, values, scores, scaled, weights, output)


def causal_mask(length: int, past: int = 0) -> Array:
    """Each token may look at itself, at those before it, and at `past` tokens that were read earlier."""
    return np.tri(length, past + length, past, dtype=bool)


def split_heads(x: Tensor, heads: int) -> Tensor:
    """Each head takes its own columns: (…, tokens, heads × size) becomes (…, heads, tokens, size)."""
    if heads < 1 or x.shape[-1] % heads:
        raise ValueError(f"{x.shape[-1]} columns cannot be shared equally among {heads} heads")
    *batch, tokens, width = x.shape
    return x.reshape(*batch, tokens, heads, width // heads).transpose(*range(len(batch)), -2, -3, -1)


def join_heads(x: Tensor) -> Tensor:
    """The heads side by side again."""
    *batch, heads, tokens, size = x.shape
    return x.transpose(*range(len(batch)), -2, -3, -1).reshape(*batch, tokens, heads * size)


def sinusoids(length: int, width: int) -> Array:
    """A vector for each position: pairs of a sine and a cosine, each pair turning more slowly than the last."""
    position, column = np.ogrid[:length, :width]
    angles = position / LONGEST_WAVE ** (column // 2 * 2 / width)
    table = np.where(column % 2, np.cos(angles), np.sin(angles))
    return table
