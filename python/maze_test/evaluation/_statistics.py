"""Estimates with 95% intervals. The item is the unit, since its samples are not independent."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TypedDict

import numpy as np
from scipy import special  # scipy.stats would add most of a second and 40 MB

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2
NORMAL_QUANTILE = float(special.ndtri(1 - _TAIL))


class Estimate(TypedDict):
    """A mean and its interval, which are all None where there is nothing to estimate from."""

    mean: float | None
    low: float | None
    high: float | None


def share(successes: float, n: float) -> Estimate:
    """Estimate a share, with the Clopper-Pearson interval. The counts may have fractions."""
    if not n:
        return Estimate(mean=None, low=None, high=None)
    failures = n - successes
    low = special.betaincinv(successes, failures + 1, _TAIL) if successes > 0 else 0
    high = special.betaincinv(successes + 1, failures, 1 - _TAIL) if failures > 0 else 1
    return Estimate(mean=successes / n, low=float(low), high=float(high))


def clustered_mean(by_item: Sequence[Sequence[float]]) -> Estimate:
    """Estimate the mean of values from 0 to 1, with Korn and Graubard's interval.

    That is `share` at the number of independent trials which would give the same variance. For
    one right-or-wrong value an item, it is the number of items.
    """
    if not by_item:
        return share(0, 0)
    items = len(by_item)
    sums, counts = np.array([(sum(values), len(values)) for values in by_item], dtype=float).T
    mean = float(sums.sum() / counts.sum())
    margin = _margin((sums - mean * counts) / counts.mean()) / NORMAL_QUANTILE
    effective: float = items
    if margin > 0:
        # The cap keeps the beta quantiles sound where the spread is only rounding error.
        effective = float(np.clip(mean * (1 - mean) / margin**2, items, 1e9))
    interval = share(mean * effective, effective)
    return _widened(mean, interval["low"] or 0, interval["high"] or 0, items, least=0)


def paired_difference(differences: Sequence[float], clusters: Sequence[Hashable] = ()) -> Estimate:
    """Estimate the mean of each item's difference, from -1 to 1, with Student's interval.

    Items that are not independent have the same entry in `clusters`.
    """
    if not differences:
        return share(0, 0)
    mean = float(np.mean(differences))
    sums: defaultdict[Hashable, float] = defaultdict(float)
    for cluster, difference in zip(clusters or range(len(differences)), differences, strict=True):
        sums[cluster] += difference - mean
    items = len(sums)
    margin = _margin([*sums.values()]) * items / len(differences)
    return _widened(mean, mean - margin, mean + margin, items, least=-1)


def _margin(values: Sequence[float]) -> float:
    """Give half the width of Student's interval for the mean."""
    if (n := len(values)) < 2:
        return 0
    return float(np.std(values, ddof=1) / math.sqrt(n) * special.stdtrit(n - 1, 1 - _TAIL))


def _widened(mean: float, low: float, high: float, items: int, least: float) -> Estimate:
    """Widen an interval for a rare kind of item that the run never met, which no variance can show.

    Without this, two runs that agree on ten items would differ by exactly 0.
    """
    unseen = 1 - _TAIL ** (1 / items)
    low = min(low, mean - unseen * (mean - least))
    high = max(high, mean + unseen * (1 - mean))
    return Estimate(mean=mean, low=float(max(least, low)), high=float(min(1, high)))


def pass_at_k(by_item: Sequence[Sequence[float]], k: int) -> float | None:
    """Estimate without bias the chance that one of k samples is right, over items that have k."""
    counts = [(len(values), int(sum(values))) for values in by_item if len(values) >= k]
    if not counts:
        return None
    chances = {(n, right): 1 - math.comb(n - right, k) / math.comb(n, k) for n, right in {*counts}}
    return float(np.mean([chances[count] for count in counts]))
