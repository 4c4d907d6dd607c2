"""The sign test: do two systems, marked right or wrong on the same items, differ by more than luck?"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Duel(NamedTuple):
    wins: int  # items that only the first gets right
    losses: int  # items that only the second does
    p_value: float


def sign_test(first: np.ndarray, second: np.ndarray) -> Duel:
    """Were they equally good, a coin would settle each item on which they differ. Exact, and two-sided."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    tosses, heads = wins + losses, np.arange(1, min(wins, losses) + 1)
    log_ways = np.cumsum([0, *np.log((tosses - heads + 1) / heads)])  # ln C(tosses, k), from k = 0
    p_value = min(2 * float(np.exp(log_ways - tosses * np.log(2)).sum()), 1.0)
    return Duel(wins, losses, p_value)
