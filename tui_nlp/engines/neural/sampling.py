"""Reshaping a distribution before a word is drawn from it: temperature, then top-k, then top-p."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.search import TIE_DECIMALS, Floats, Ints


class Sampler(NamedTuple):
    temperature: float = 1.0  # 0 leaves only the likeliest word
    top_k: int = 0  # 0 for no limit
    top_p: float = 1.0


class Shaped(NamedTuple):
    tempered: Floats  # (words,)
    kept: Ints  # the words that can be drawn, likeliest first
    shares: Floats  # (kept,), which sum to 1


def temper(p: Floats, temperature: float) -> Floats:
    """softmax(ln p / T), which is p to the power 1/T, scaled to sum to 1."""
    powers = (p / p.max()) ** (1 / temperature) if temperature else 1.0 * (np.arange(len(p)) == p.argmax())
    tempered = powers / powers.sum()
    return tempered


def truncate(p: Floats, top_k: int, top_p: float) -> Ints:
    """Of the `top_k` likeliest words, the fewest that hold `top_p` of what those hold. Ties go to the earlier word."""
    possible = np.flatnonzero(p >= np.partition(p, -top_k)[-top_k] if 0 < top_k < np.count_nonzero(p) else p)
    likeliest = possible[np.argsort(-p[possible], stable=True)][: top_k or None]
    running = p[likeliest].cumsum()
    kept = likeliest[: 1 + np.searchsorted((running / running[-1]).round(TIE_DECIMALS), top_p) if top_p < 1 else None]
    return kept


def reshape(p: Floats, sampler: Sampler) -> Shaped:
    temperature, top_k, top_p = sampler
    if not (0 <= temperature < math.inf and top_k >= 0 and 0 <= top_p <= 1 and p.min() >= 0 and p.max() > 0):
        raise ValueError("give some probabilities, a temperature and a top-k of 0 or more, and a top-p from 0 to 1")
    tempered = temper(p, temperature)
    kept = truncate(tempered, top_k, top_p)
    return Shaped(tempered, kept, tempered[kept] / tempered[kept].sum())


def dart(seed: int, position: int) -> float:
    """The random number from 0 to 1 that picks the word at a position."""
    return float(np.random.default_rng((seed, position)).random())
