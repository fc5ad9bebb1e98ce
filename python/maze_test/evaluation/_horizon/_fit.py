"""Fits failure on log moves, with a complementary log-log link and profile-likelihood intervals.

The chance of being wholly right at m moves is `level ** ((m / horizon) ** slope)`. A steady
chance of slipping on each move gives a slope of 1.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, stats

from maze_test.evaluation._statistics import CONFIDENCE

Floats = NDArray[np.float64]

# A model that is always right up to a length and never after it has no finite slope.
_SLOPES = (0.01, 50.0)
_REACH = math.log(1000)
"""How far past the lengths tried a horizon is sought, before it counts as unbounded."""
_DROP = float(stats.chi2.ppf(CONFIDENCE, 1)) / 2


class Tally(NamedTuple):
    moves: int
    right: int
    wrong: int


class Fit(NamedTuple):
    """`low` or `high` is None where the data put no bound on that side."""

    moves: float
    low: float | None
    high: float | None
    slope: float


def log_likelihood(log_hazard: Floats, right: Floats, wrong: Floats) -> Floats:
    """Summed over the last axis, the lengths. The chance of being right is `exp(-hazard)`."""
    hazard = np.exp(log_hazard.clip(-500, 500))
    total: Floats = np.log(-np.expm1(-hazard)) @ wrong - hazard @ right
    return total


def fit_horizon(tallies: Sequence[Tally], level: float) -> Fit:
    """The length at which the model is wholly right with chance `level`."""
    moves, right, wrong = np.array(tallies, dtype=float).T
    log_moves, offset = np.log(moves), math.log(-math.log(level))

    def profile(log_horizon: float) -> tuple[float, float]:
        """The best slope for this horizon, and its log-likelihood, which is concave in it."""
        distance = log_moves - log_horizon

        def gradient(slope: float) -> float:
            hazard = np.exp((offset + slope * distance).clip(-500, 6))
            return float((wrong * hazard / np.expm1(hazard) - right * hazard) @ distance)

        if gradient(_SLOPES[0]) <= 0:
            slope = _SLOPES[0]
        elif gradient(_SLOPES[1]) >= 0:
            slope = _SLOPES[1]
        else:
            slope = optimize.brentq(gradient, *_SLOPES, xtol=1e-6)
        return slope, float(log_likelihood(offset + slope * distance, right, wrong))

    ends = log_moves.min() - _REACH, log_moves.max() + _REACH
    # The profile has one peak, but flat shoulders that a search would get lost on.
    rough = np.linspace(*ends, 25)
    near = int(np.argmax([profile(point)[1] for point in rough]))
    bracket = rough[max(near - 1, 0)], rough[min(near + 1, len(rough) - 1)]
    best = optimize.minimize_scalar(lambda x: -profile(x)[1], bounds=bracket, method="bounded").x
    slope, peak = profile(best)

    def bound(end: float) -> float | None:
        def excess(log_horizon: float) -> float:
            return profile(log_horizon)[1] - peak + _DROP

        return None if excess(end) > 0 else math.exp(optimize.brentq(excess, best, end, xtol=1e-4))

    return Fit(math.exp(best), bound(ends[0]), bound(ends[1]), slope)
