"""The transformer block, and stacks of it. One block serves encoders, decoders, GPT-2 and BERT.

Weights are found by name, and a linear layer is `x @ weights[name] + weights[name + ".bias"]`. A bias or gain that
is missing is left out. `transformer_shapes.shapes` lists the names. Left out: rotary positions and shared keys.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.attention import Attention, attend, join_heads, sinusoids, split_heads
from tui_nlp.engines.neural.functions import ACTIVATIONS, concatenate, dropout, layer_norm
from tui_nlp.engines.neural.tensor import Array, Operand, Tensor, operation, value_of

Weights = Mapping[str, Tensor]
ERF_SERIES = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)  # Abramowitz and Stegun, 7.1.26
ERF_STRETCH = 0.3275911


class Config(NamedTuple):
    layers: int = 2
    width: int = 32
    heads: int = 2
    feed_forward: int = 64
    vocabulary: int = 0  # 0 for a stack with no embeddings of its own
    positions: int = 0  # how many learned position vectors; 0 for sinusoids
    segments: int = 0
    norm: str = "pre"  # before each sublayer, as in GPT-2, or "post": after each residual sum, as in BERT
    activation: str = "relu"  # "gelu" is GPT-2's approximation, and "exact-gelu" is BERT's
    biases: bool = True
    cross: bool = False  # whether each block also attends to a memory, as a translator's decoder does
    embedding_norm: bool = False  # BERT normalises the sum of its embeddings
    pooler: bool = False  # BERT's layer over its first token
    tied: bool = True  # whether the word embeddings also score the next word
    epsilon: float = 1e-5
    dropout: float = 0.0


class Context(NamedTuple):
    """What a block needs besides its input. Masks broadcast to (…, heads, queries, keys)."""

    allowed: Array | None = None
    memory: Tensor | None = None  # the encoder's output
    memory_allowed: Array | None = None
    past: Attention | None = None  # this block's attention over earlier tokens: the key-value cache
    heads_on: Array | None = None  # (heads,): 0 switches a head of the self-attention off
    random: np.random.Generator | None = None  # given in training, for dropout
    scale: bool = True


class Sublayer(NamedTuple):
    input: Tensor  # what it read: the stream, normalised first under pre-norm
    change: Tensor  # what it adds to the stream
    total: Tensor  # the residual sum
    output: Tensor  # the stream afterwards: the sum, normalised under post-norm


class Block(NamedTuple):
    """Every table of one block."""

    attention: Attention
    attended: Sublayer
    cross: Attention | None
    crossed: Sublayer | None
    hidden: Tensor  # (…, tokens, feed_forward), after the activation
    fed: Sublayer

    @property
    def output(self) -> Tensor:
        return self.fed.output


def exact_gelu(x: Operand) -> Tensor:
    """x Φ(x), where Φ is the normal distribution function, here to within 10⁻⁷."""
    z = value_of(x)
    t, bell = 1 / (1 + ERF_STRETCH / math.sqrt(2) * np.abs(z)), np.exp(-0.5 * z * z)
    series = 0.0
    for coefficient in ERF_SERIES:
        series = (series + coefficient) * t
    below = 0.5 + np.copysign(0.5 - 0.5 * series * bell, z)
    return operation(z * below, (x, lambda g: g * (below + z * bell / math.sqrt(2 * math.pi))))


FEED_FORWARD_ACTIVATIONS = ACTIVATIONS | {"exact-gelu": exact_gelu}
NOTHING_MORE = Context()


def linear(weights: Weights, name: str, x: Tensor) -> Tensor:
    product = x @ weights[name]
    return product + weights[f"{name}.bias"] if f"{name}.bias" in weights else product


def normalise(weights: Weights, name: str, x: Tensor, config: Config) -> Tensor:
    normal = layer_norm(x, weights.get(f"{name}.gain", 1.0), weights.get(f"{name}.bias", 0.0), config.epsilon)
    return normal


def multi_head(weights: Weights, name: str, x: Tensor, heads: int, context: Context = NOTHING_MORE) -> Attention:
    """Queries come from `x`. So do keys and values, unless there is a memory."""
    source = x if context.memory is None else context.memory
    queries = split_heads(linear(weights, f"{name}.query", x), heads)  # (…, heads, tokens, size)
    keys = split_heads(linear(weights, f"{name}.key", source), heads)
    values = split_heads(linear(weights, f"{name}.value", source), heads)
    if context.past:
        keys, values = concatenate([context.past.keys, keys], -2), concatenate([context.past.values, values], -2)
    return attend(queries, keys, values, context.allowed, context.scale)


def mix_heads(weights: Weights, name: str, found: Attention, heads_on: Array | None = None) -> Tensor:
    """The heads' outputs side by side, through one more linear layer."""
    outputs = found.output if heads_on is None else found.output * np.asarray(heads_on, np.float32)[:, None, None]
    mixed = linear(weights, f"{name}.output", join_heads(outputs))
    return mixed


def feed_forward(weights: Weights, name: str, x: Tensor, activation: str) -> tuple[Tensor, Tensor]:
    """Two layers, applied to each token alone."""
    hidden = FEED_FORWARD_ACTIVATIONS[activation](linear(weights, f"{name}.up", x))
    change = linear(weights, f"{name}.down", hidden)
    return hidden, change


def residual(weights: Weights, name: str, stream: Tensor, change: Tensor, config: Config) -> tuple[Tensor, Tensor]:
    """A sublayer adds to the stream and never replaces it, which leaves the gradient a straight way back."""
    total = stream + change
    output = normalise(weights, f"{name}.norm", total, config) if config.norm == "post" else total
    return total, output


def block(weights: Weights, name: str, x: Tensor, config: Config, context: Context = NOTHING_MORE) -> Block:
    """Attention moves information between tokens, and the feed-forward layers work on it. Each adds to the stream."""
    if config.norm not in ("pre", "post") or config.activation not in FEED_FORWARD_ACTIVATIONS:
        raise ValueError(f"norm is pre or post, and activation one of {', '.join(FEED_FORWARD_ACTIVATIONS)}")

    def enter(part: str, stream: Tensor) -> Tensor:
        return normalise(weights, f"{name}.{part}.norm", stream, config) if config.norm == "pre" else stream

    def leave(part: str, stream: Tensor, read: Tensor, change: Tensor) -> Sublayer:
        kept = dropout(change, config.dropout, context.random)
        return Sublayer(read, change, *residual(weights, f"{name}.{part}", stream, kept, config))

    read = enter("attention", x)
    attention = multi_head(weights, f"{name}.attention", read, config.heads, context._replace(memory=None))
    attended = leave("attention", x, read, mix_heads(weights, f"{name}.attention", attention, context.heads_on))
    x, cross, crossed = attended.output, None, None
    if context.memory is not None:
        read = enter("cross", x)
        cross = multi_head(
            weights, f"{name}.cross", read, config.heads, Context(context.memory_allowed, context.memory)
        )
        crossed = leave("cross", x, read, mix_heads(weights, f"{name}.cross", cross))
        x = crossed.output
    read = enter("feed", x)
    hidden, change = feed_forward(weights, f"{name}.feed", read, config.activation)
    return Block(attention, attended, cross, crossed, hidden, leave("feed", x, read, change))


def blocks(
    weights: Weights,
    x: Tensor,
    config: Config,
    context: Context = NOTHING_MORE,
    prefix: str = "",
    past: Sequence[Attention] = (),
    heads_on: Array | None = None,
) -> Iterator[Block]:
    """One block after another, each computed when it is asked for. `past` and `heads_on` have an entry a layer."""
    for layer in range(config.layers):
        own = context._replace(
            past=past[layer] if past else None, heads_on=None if heads_on is None else heads_on[layer]
        )
        done = block(weights, f"{prefix}{layer}", x, config, own)
        x = done.output
        yield done


def embed(
    weights: Weights, tokens: Array, config: Config, prefix: str = "", start: int = 0, segments: Array | None = None
) -> Tensor:
    """Each token's vector plus that of its position, counted from `start`."""
    words, end = weights[f"{prefix}words"][tokens], start + tokens.shape[-1]
    if 0 < config.positions < end:
        raise ValueError(f"this model reads at most {config.positions} tokens, not {end}")
    if config.positions:
        x = words + weights[f"{prefix}positions"][start:end]
    else:
        x = words * math.sqrt(config.width) + sinusoids(end, config.width)[start:].astype(words.data.dtype)
    if config.segments:
        x = x + weights[f"{prefix}segments"][np.zeros_like(tokens) if segments is None else segments]
    return normalise(weights, f"{prefix}embedding.norm", x, config) if config.embedding_norm else x


def top(weights: Weights, x: Tensor, config: Config, prefix: str = "") -> Tensor:
    """A stack's output. Under pre-norm, nothing has normalised the stream itself until now."""
    return normalise(weights, f"{prefix}final.norm", x, config) if config.norm == "pre" else x


def logits(weights: Weights, x: Tensor, config: Config, prefix: str = "") -> Tensor:
    """A score for every word, from the stream after any block."""
    scores = top(weights, x, config, prefix) @ weights[prefix + ("words" if config.tied else "unembedding")].transpose()
    return scores
