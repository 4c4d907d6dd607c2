"""The name and shape of each of a transformer's weights. The same list makes them and counts them."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np

from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.neural.training import random_weights, zeros
from tui_nlp.engines.neural.transformer import Config

Shapes: TypeAlias = dict[str, tuple[int, ...]]
TABLES = ("words", "positions", "segments", "unembedding")


def _linear(name: str, inputs: int, outputs: int, config: Config) -> Shapes:
    return {name: (inputs, outputs)} | ({f"{name}.bias": (outputs,)} if config.biases else {})


def _norm(name: str, config: Config) -> Shapes:
    return {f"{name}.norm.{part}": (config.width,) for part in ("gain", "bias")[: 1 + config.biases]}


def block_parts(config: Config) -> dict[str, Shapes]:
    """The weights of one block. Heads only share out the columns, so their number does not appear."""
    d, attentions = config.width, ("attention", "cross")[: 1 + config.cross]
    parts: dict[str, Shapes] = {"qkv": {}, "attention_output": {}, "feed_forward": {}, "layer_norms": {}}
    for name in attentions:
        for role in ("query", "key", "value"):
            parts["qkv"] |= _linear(f"{name}.{role}", d, d, config)
        parts["attention_output"] |= _linear(f"{name}.output", d, d, config)
    parts["feed_forward"] |= _linear("feed.up", d, config.feed_forward, config)
    parts["feed_forward"] |= _linear("feed.down", config.feed_forward, d, config)
    for name in (*attentions, "feed"):
        parts["layer_norms"] |= _norm(name, config)
    return parts


def outer_parts(config: Config) -> dict[str, Shapes]:
    """The weights before and after the blocks, less those that this configuration lacks."""
    d = config.width
    parts: dict[str, tuple[int, Shapes]] = {
        "word_embeddings": (config.vocabulary, {"words": (config.vocabulary, d)}),
        "position_embeddings": (config.positions, {"positions": (config.positions, d)}),
        "segment_embeddings": (config.segments, {"segments": (config.segments, d)}),
        "embedding_layer_norm": (config.embedding_norm, _norm("embedding", config)),
        "final_layer_norm": (config.norm == "pre", _norm("final", config)),
        "pooler": (config.pooler, _linear("pooler", d, d, config)),
        "unembedding": (not config.tied, {"unembedding": (config.vocabulary, d)}),
    }
    return {name: dict(found) for name, (present, found) in parts.items() if present}


def check(config: Config) -> None:
    if min(config[:4]) < 1 or min(config[4:7]) < 0 or config.width % config.heads:
        raise ValueError("layers, width, heads and feed_forward must be 1 or more, and the heads must divide the width")


def shapes(config: Config, prefix: str = "") -> Shapes:
    check(config)
    found = {prefix + name: shape for part in outer_parts(config).values() for name, shape in part.items()}
    for layer in range(config.layers):
        found |= {f"{prefix}{layer}.{name}": s for part in block_parts(config).values() for name, s in part.items()}
    return found


def count_parameters(config: Config) -> dict[str, int]:
    """The size of each part, with `layer_total` for one block, `all_layers` and `total`."""
    check(config)
    outer = {name: sum(map(math.prod, part.values())) for name, part in outer_parts(config).items()}
    inner = {name: sum(map(math.prod, part.values())) for name, part in block_parts(config).items()}
    layer_total = sum(inner.values())
    all_layers = config.layers * layer_total
    total = sum(outer.values()) + all_layers
    return outer | inner | {"layer_total": layer_total, "all_layers": all_layers, "total": total}


def initial_weights(config: Config, random: np.random.Generator, prefix: str = "") -> dict[str, Array]:
    """Gains of 1, biases of 0, and noise. What writes to the stream starts small, so each block starts near idle."""

    def start(name: str, shape: tuple[int, ...]) -> Array:
        if len(shape) == 1:
            return zeros(*shape) + name.endswith("gain")
        if name.removeprefix(prefix) in TABLES:
            return random_weights(random, *shape, scale=0.7 * config.width**-0.5)
        return random_weights(
            random, *shape, scale=shape[0] ** -0.5 * (0.2 if name.endswith(("output", "down")) else 1)
        )

    return {name: start(name, shape) for name, shape in shapes(config, prefix).items()}
