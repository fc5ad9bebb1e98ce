"""Chooses a search's lengths, round by round, from the results of the rounds before.

The rounds do not depend on the budget or the concurrency. So the same replies give the same run,
however often it is resumed, and a larger budget extends it. A run is resumed and verified by the
rule that made it, so a rule never changes: a better one is a new row of `RULES`.
"""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from maze_test.evaluation._horizon._estimate import LEVELS, Point
from maze_test.evaluation._horizon._fit import Floats
from maze_test.evaluation._statistics import share

_SMALLEST_ROUND = 8
_GROWTH = 4
"""Long prompts are dear, so none is more than this times the longest that the model got right."""
_ENOUGH_AT_A_LIMIT = 24


class Rule(NamedTuple):
    """How a search steers. The reported fit makes no use of its prior."""

    log_horizons: Floats
    log_slopes: Floats
    log_prior: Floats
    """Of each slope."""
    hopeless: float
    """The search ends once the accuracy at the shortest length is shown to be under this."""
    targets: tuple[float, float, float, float]
    """The chances of success to aim at. They lie on both sides of both horizons."""
    avoids_cut_offs: bool = False
    """It stays below a length at which replies are cut off. Else they steer as mistakes do."""
    luck: float = 0
    """The share of results that say nothing of the curve, such as lucky guesses."""
    closes_in: bool = False
    """It tries every length up to 12, and lengths that lie closer the steeper the curve is."""


_GENTLE, _ANY = np.linspace(-1.5, 2.5, 13), np.linspace(-1.5, 4.5, 19)
RULES = {
    1: Rule(
        np.linspace(math.log(2), math.log(4e6), 120),
        _GENTLE,
        -0.5 * (_GENTLE / 0.6) ** 2,
        hopeless=0.25,
        targets=(0.85, 0.7, 0.45, 0.2),
        avoids_cut_offs=True,
    ),
    2: Rule(
        np.linspace(math.log(0.25), math.log(4e6), 100),
        _ANY,
        -2 * np.log1p((_ANY / 0.9) ** 2),
        hopeless=0.45,
        # Close to the median, the estimate depends less on the curve's shape.
        targets=(0.8, 0.58, 0.47, 0.33),
        luck=0.03,
        closes_in=True,
    ),
}


def rounds(budget: int) -> Iterator[range]:
    """Yield the indices of each round's requests. Rounds grow as the estimate settles."""
    start = 0
    while start < budget:
        end = start + max(_SMALLEST_ROUND, start // 12 * 4)
        yield range(start, min(end, budget))
        start = end


@cache
def lengths_between(shortest: int, longest: int, halvings: int = 0) -> list[int]:
    """List both ends, and 1, 2, 3, 5, 7, 10, 14, 20 … between them. Halvings add midpoints."""
    digits, per_double = (3 if halvings else 2), 2 << halvings
    steps = range(-3 * per_double + bool(halvings), 20 * per_double, 2 if halvings else 1)
    added = (int(float(f"{10 * 2 ** (step / per_double):.{digits}g}")) for step in steps)
    coarser = lengths_between(shortest, longest, halvings - 1) if halvings else [shortest, longest]
    return sorted({*coarser, *(moves for moves in added if shortest < moves < longest)})


def next_lengths(points: Sequence[Point], shortest: int, longest: int, rule: Rule) -> list[int]:
    """Choose a round's lengths, to take in turn, or none if more requests would tell nothing."""
    if not rule.avoids_cut_offs:
        points = [replace(point, truncated=0) for point in points]
    wall = next((point.moves for point in points if point.is_wall), math.inf)

    def allowed(halvings: int) -> list[int]:
        lengths = {*lengths_between(shortest, longest, halvings)}
        lengths |= {*range(shortest, min(12, longest) + 1)} if rule.closes_in else set()
        return sorted(moves for moves in lengths if moves < wall)

    lengths = allowed(0)
    if not lengths or _is_settled(points, shortest, lengths[-1], rule):
        return []
    # Failures at a wall would steepen the curve, and crowd every request against it.
    points = [point for point in points if point.moves < wall]
    if not points:
        return [_nearest(lengths, math.log(shortest * 2**step)) for step in range(4)]
    log_horizon, slope = _likeliest_curve(points, rule)
    if rule.closes_in:
        lengths = allowed(min(max(int(math.log2(slope / 1.25)), 0), 3))
    reach = _GROWTH * max([shortest, *(point.moves for point in points if point.right)])
    lengths = [moves for moves in lengths if moves <= reach]
    aims = [log_horizon + math.log(-math.log2(target)) / slope for target in rule.targets]
    chosen = [_nearest(lengths, aim) for aim in aims]
    if rule.closes_in:
        # At a cliff all four aims are nearest to one length, and both of its sides are needed.
        logs = [*map(math.log, lengths)]
        chosen[0] = lengths[max(bisect(logs, aims[0]) - 1, 0)]
        chosen[-1] = lengths[min(bisect(logs, aims[-1]), len(lengths) - 1)]
    return chosen


def _is_settled(points: Sequence[Point], shortest: int, longest: int, rule: Rule) -> bool:
    """Check whether both horizons are shown to lie outside the lengths that can be tried."""
    for point in points:
        if point.moves in (shortest, longest) and point.scored >= _ENOUGH_AT_A_LIMIT:
            right = share(point.right, point.scored)
            if point.moves == shortest and (right["high"] or 0) < rule.hopeless:
                return True
            if point.moves == longest and (right["low"] or 0) > max(LEVELS.values()):
                return True
    return False


def _likeliest_curve(points: Sequence[Point], rule: Rule) -> tuple[float, float]:
    """Estimate the log of the 50% horizon and the slope, by their posterior means."""
    counts = [(point.moves, point.right, point.failed) for point in points]
    moves, right, wrong = np.array(counts, dtype=float).T

    def posterior(log_horizons: Floats) -> tuple[float, float, float]:
        distance = np.log(moves) - log_horizons[:, None, None]
        log_hazard = math.log(math.log(2)) + np.exp(rule.log_slopes)[:, None] * distance
        hazard = np.exp(log_hazard.clip(-500, 500))
        if rule.luck:
            hazard = -np.log(rule.luck / 2 + (1 - rule.luck) * np.exp(-hazard))
        likelihood = np.log(-np.expm1(-hazard)) @ wrong - hazard @ right
        weights = special.softmax(likelihood + rule.log_prior)
        mean = float((weights * log_horizons[:, None]).sum())
        spread = math.sqrt((weights * (log_horizons[:, None] - mean) ** 2).sum())
        return mean, spread, math.exp((weights * rule.log_slopes).sum())

    mean, spread, slope = posterior(rule.log_horizons)
    if rule.closes_in and spread < 0.15:  # the first grid is too coarse to hold a cliff
        mean, _, slope = posterior(mean + max(4 * spread, 0.3) * np.linspace(-1, 1, 61))
    return mean, slope


def _nearest(lengths: Sequence[int], log_moves: float) -> int:
    return min(lengths, key=lambda moves: abs(math.log(moves) - log_moves))
