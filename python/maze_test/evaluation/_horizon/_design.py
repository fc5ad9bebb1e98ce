"""Chooses the lengths to try, round by round, from the results of the rounds before.

The rounds do not depend on the budget or the concurrency. So the same replies give the same run,
however often it is resumed, and a larger budget extends it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from maze_test.evaluation._horizon._fit import log_likelihood
from maze_test.evaluation._horizon._summary import LEVELS, Point
from maze_test.evaluation._statistics import share

_TARGETS = (0.85, 0.7, 0.45, 0.2)
"""The chances of success to aim at. They lie on both sides of both horizons."""
_SMALLEST_ROUND = 8
_GROWTH = 4
"""Long prompts are dear, so none is more than this times the longest that the model got right."""
_ENOUGH_AT_A_LIMIT = 24

# The curves that the search weighs. The reported fit makes no use of this prior.
_LOG_HORIZONS = np.linspace(math.log(2), math.log(4e6), 120)[:, None]
_LOG_SLOPES = np.linspace(-1.5, 2.5, 13)
_LOG_PRIOR = -0.5 * (_LOG_SLOPES / 0.6) ** 2


def rounds(budget: int) -> Iterator[range]:
    """The indices of each round's requests. Rounds grow as the estimate settles."""
    start = 0
    while start < budget:
        end = start + max(_SMALLEST_ROUND, start // 12 * len(_TARGETS))
        yield range(start, min(end, budget))
        start = end


def lengths_between(shortest: int, longest: int) -> list[int]:
    """Both ends, and 1, 2, 3, 5, 7, 10, 14, 20, 28 … between them, each to two digits."""
    steps = (int(float(f"{10 * 2 ** (step / 2):.2g}")) for step in range(-6, 40))
    return sorted({shortest, longest, *(moves for moves in steps if shortest < moves < longest)})


def next_lengths(points: Sequence[Point], lengths: Sequence[int]) -> list[int]:
    """The lengths for a round to take in turn, or none if more requests would tell nothing."""
    wall = next((point.moves for point in points if point.is_wall), math.inf)
    allowed = [moves for moves in lengths if moves < wall]
    if not allowed or _is_settled(points, allowed[0], allowed[-1]):
        return []
    # Failures at a wall would steepen the curve, and crowd every request against it.
    points = [point for point in points if point.moves < wall]
    if not points:
        return [_nearest(allowed, math.log(allowed[0] * 2**step)) for step in range(4)]
    reach = _GROWTH * max([allowed[0], *(point.moves for point in points if point.right)])
    allowed = [moves for moves in allowed if moves <= reach]
    log_horizon, slope = _likeliest_curve(points)
    return [
        _nearest(allowed, log_horizon + math.log(-math.log2(target)) / slope) for target in _TARGETS
    ]


def _is_settled(points: Sequence[Point], shortest: int, longest: int) -> bool:
    """Whether both horizons are shown to lie outside the lengths that can be tried."""
    for point in points:
        if point.moves in (shortest, longest) and point.scored >= _ENOUGH_AT_A_LIMIT:
            right = share(point.right, point.scored)
            if point.moves == shortest and (right["high"] or 0) < min(LEVELS.values()) / 2:
                return True
            if point.moves == longest and (right["low"] or 0) > max(LEVELS.values()):
                return True
    return False


def _likeliest_curve(points: Sequence[Point]) -> tuple[float, float]:
    """The posterior mean of the log of the 50% horizon, and the slope."""
    counts = [(point.moves, point.right, point.wrong + point.too_long) for point in points]
    moves, right, wrong = np.array(counts, dtype=float).T
    distance = np.log(moves) - _LOG_HORIZONS[..., None]
    log_hazard = math.log(math.log(2)) + np.exp(_LOG_SLOPES)[:, None] * distance
    weights = special.softmax(log_likelihood(log_hazard, right, wrong) + _LOG_PRIOR)
    return float((weights * _LOG_HORIZONS).sum()), math.exp((weights * _LOG_SLOPES).sum())


def _nearest(lengths: Sequence[int], log_moves: float) -> int:
    return min(lengths, key=lambda moves: abs(math.log(moves) - log_moves))
