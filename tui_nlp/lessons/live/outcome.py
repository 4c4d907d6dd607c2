"""What a step of training leaves on record."""

from collections.abc import Mapping
from typing import NamedTuple


class Outcome(NamedTuple):
    scores: Mapping[str, float]  # the network's own, and "loss" and "norm" as means over the step's updates
    losses: tuple[float, ...] = ()  # of each update
    diverged: bool = False  # in this step or an earlier one; the weights have stood still since
