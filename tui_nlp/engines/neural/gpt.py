"""GPT-2: a stack of transformer blocks in which each token sees only those before it, and predicts the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tui_nlp.engines.neural.attention import Attention, causal_mask
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.transformer import Block, Config, Context, Weights, blocks, embed, logits
from tui_nlp.engines.words.byte_level import ByteLevel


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


def next_scores(model: Gpt, stream: Tensor) -> Tensor:
    """A score for each token to come next, from the last block's stream or, as a lens, from an earlier one's."""
    scores = logits(model.weights, stream, model.config)  # (…, vocabulary)
    return scores
