"""Ordinary least squares, as used to ask whether surprisal predicts reading times beyond what is known without it.

Left out: mixed effects for readers and items, which a real study needs.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Fit(NamedTuple):
    intercept: float
    slopes: Floats  # (predictors,)
    residuals: Floats  # (cases,): what is left unexplained
    unexplained: float  # the sum of their squares
    total: float  # the same for the mean alone

    @property
    def r_squared(self) -> float:
        return 1 - self.unexplained / self.total if self.total else 0.0


def least_squares(predictors: Floats, outcome: Floats) -> Fit:
    """The line, or plane, with the smallest squared errors. `predictors` is (cases, predictors)."""
    if predictors.ndim != 2 or len(predictors) != len(outcome) or len(outcome) <= predictors.shape[1]:
        raise ValueError("give a row of predictors for each outcome, and more cases than predictors")
    centred, spread = predictors - predictors.mean(axis=0), outcome - outcome.mean()
    slopes = np.linalg.lstsq(centred, spread)[0]
    residuals = spread - centred @ slopes
    intercept = float(outcome.mean() - predictors.mean(axis=0) @ slopes)
    return Fit(intercept, slopes, residuals, float(residuals @ residuals), float(spread @ spread))
