"""Fits the chance of being right to the length, with a profile-likelihood interval.

The chance of no mistake in m moves is `level ** ((m / horizon) ** slope)`: Weibull's curve, or a
binomial model with a complementary log-log link. A steady chance of slipping has a slope of 1.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize

from maze_test.evaluation._statistics import NORMAL_QUANTILE

Floats = NDArray[np.float64]

# A model that is always right up to a length and never after it has no finite slope.
_SLOPES = (0.01, 50.0)
_REACH = math.log(1000)
"""How far past the lengths tried a horizon is sought, before it counts as unbounded."""
_DROP = NORMAL_QUANTILE**2 / 2


class Counts(NamedTuple):
    """Of the walks that were right at `start`, how many were and were not right at `moves`."""

    moves: int
    right: int
    wrong: int
    start: int = 0


class Fit(NamedTuple):
    """A fitted curve and its horizon. `low` or `high` is None where the data give no bound."""

    moves: float
    low: float | None
    high: float | None
    slope: float
    level: float

    def chances(self, lengths: ArrayLike) -> Floats:
        exponent = (self.slope * np.log(np.divide(lengths, self.moves))).clip(max=50)
        chances: Floats = self.level ** np.exp(exponent)
        return chances


def fit_horizon(
    counts: Sequence[Counts], level: float, clusters: Sequence[Sequence[Counts]] = ()
) -> Fit:
    """Find the length at which the model is right with chance `level`.

    Where results are not independent, `clusters` has the same ones by the seed that they share.
    """
    moves, right, wrong, starts = np.array(counts, dtype=float).T
    log_moves, offset = np.log(moves), math.log(-math.log(level))
    passed = starts / moves
    log_passed = np.log(passed, out=np.zeros_like(passed), where=passed > 0)

    def profile(log_horizon: float) -> tuple[float, float]:
        """Find the best slope for this horizon, and its log-likelihood."""
        distance = log_moves - log_horizon

        def hazards(slope: float, most: float) -> Floats:
            found: Floats = np.exp((offset + slope * distance).clip(-500, most))
            found *= 1 - passed**slope
            return found

        def gradient(slope: float) -> float:
            hazard, before = hazards(slope, 6), passed**slope
            change = distance - before * log_passed / (1 - before)
            return float((wrong * hazard / np.expm1(hazard) - right * hazard) @ change)

        if gradient(_SLOPES[0]) <= 0:
            slope = _SLOPES[0]
        elif gradient(_SLOPES[1]) >= 0:
            slope = _SLOPES[1]
        else:
            slope = optimize.brentq(gradient, *_SLOPES, xtol=1e-6)
        hazard = hazards(slope, 500)
        return slope, float(np.log(-np.expm1(-hazard)) @ wrong - hazard @ right)

    ends = log_moves.min() - _REACH, log_moves.max() + _REACH
    # The profile has one peak, but flat shoulders that a search would get lost on.
    rough = np.linspace(*ends, 25)
    near = int(np.argmax([profile(point)[1] for point in rough]))
    bracket = rough[max(near - 1, 0)], rough[min(near + 1, len(rough) - 1)]
    best = optimize.minimize_scalar(lambda x: -profile(x)[1], bounds=bracket, method="bounded").x
    slope, peak = profile(best)
    drop = _DROP * _design_effect(clusters, best, slope, offset)

    def bound(end: float) -> float | None:
        def excess(log_horizon: float) -> float:
            return profile(log_horizon)[1] - peak + drop

        return None if excess(end) > 0 else math.exp(optimize.brentq(excess, best, end, xtol=1e-4))

    return Fit(math.exp(best), bound(ends[0]), bound(ends[1]), slope, level)


def _design_effect(
    clusters: Sequence[Sequence[Counts]], log_horizon: float, slope: float, offset: float
) -> float:
    """Divide the log horizon's sandwich variance by that of independent results."""
    if len(clusters) < 2:
        return float(sum(c.right + c.wrong for cluster in clusters for c in cluster) or 1)
    moves, right, wrong, _ = np.array([c for cluster in clusters for c in cluster], dtype=float).T
    owners = np.repeat(np.arange(len(clusters)), [len(cluster) for cluster in clusters])
    distance = np.log(moves) - log_horizon
    hazard = np.exp((offset + slope * distance).clip(-30, 6))
    design = np.c_[np.ones_like(distance), distance]
    information = design.T * ((right + wrong) * hazard**2 / np.expm1(hazard)) @ design
    # Measured from the horizon, the intercept's error is the horizon's times the slope.
    intercept = np.linalg.pinv(information)[0]
    influence = (wrong * hazard / np.expm1(hazard) - right * hazard) * (design @ intercept)
    variance = (np.bincount(owners, influence) ** 2).sum() * len(clusters) / (len(clusters) - 1)
    return max(1.0, float(variance / intercept[0])) if intercept[0] > 0 else 1.0
