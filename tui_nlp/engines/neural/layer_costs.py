"""What it costs a recurrent, a convolutional and an attention layer to connect the two ends of a text.

Each reads left to right and keeps vectors of one width. Only the multiplications in matrix products are counted,
and the feed-forward half of a transformer block, which connects nothing, is left out.
"""

from __future__ import annotations

import math
from typing import NamedTuple

KINDS = ("rnn", "cnn", "transformer")


class LayerCost(NamedTuple):
    path: float  # hops from the first token to the last; infinite if there is no way
    sequential: int  # steps of one layer that must wait for each other
    multiplications: int  # of one layer


def stride(kind: str, length: int, kernel: int) -> int:
    """How many tokens one hop can cross: a time step, a convolutional layer, or an attention weight."""
    tokens = {"rnn": 1, "cnn": kernel - 1, "transformer": length - 1}[kind]
    return tokens


def layer_cost(kind: str, length: int, width: int, kernel: int = 3) -> LayerCost:
    if kind not in KINDS or length < 2 or min(width, kernel) < 1:
        raise ValueError(f"the kind is one of {', '.join(KINDS)}, with 2 or more tokens and sizes of 1 or more")
    hop = stride(kind, length, kernel)
    path = math.ceil((length - 1) / hop) if hop else math.inf
    sequential = length if kind == "rnn" else 1
    matrices = {"rnn": 2, "cnn": kernel, "transformer": 4}[kind]  # of width × width, applied at every token
    pairs = 2 * length**2 * width if kind == "transformer" else 0  # the scores, and the weighted sums
    multiplications = matrices * length * width**2 + pairs
    return LayerCost(path, sequential, multiplications)
