"""Turns results at many lengths into two horizons, or into bounds on them and the reason.

The fitted curve gives the interval where it describes the results. At a cliff, or where it
misses them, the interval assumes only that a longer walk is no easier.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import optimize, special

from maze_test.evaluation._horizon._fit import Counts, Fit, fit_horizon
from maze_test.evaluation._statistics import Estimate, clustered_mean, share

LEVELS = {"horizon50": 0.5, "horizon80": 0.8}
STOP_AT = 0.35
"""Walks stop at this survival. It is the highest that bounds the median of 100 from above."""

_MOST_EXTRAPOLATION = 2
_STEEP, _CLIFF = 3, 6
"""From the first slope on a curve is not extrapolated, and from the second it may be a cliff."""
_MISFIT = 0.005
"""A length whose results have less than this chance under the curve refutes it."""
_LARGEST_FALL = 0.3
"""Where the chance falls by more than this from one length to the next, its shape is unknown."""
_WINDOW = 0.55, 2.5
"""A survival curve is fitted between these multiples of its level's cumulative hazard."""
EXTENDING = " A larger --max-moves or -n extends the run."
_EXPLANATIONS = {
    "never-succeeds": "No reply was an exact match, even at {shortest}.",
    "always-succeeds": "The model was always right, up to {longest}." + EXTENDING,
    "below-range": "The {level} horizon seems to lie below {shortest}, the shortest length tried.",
    "above-range": "The {level} horizon seems to lie beyond {longest}, the longest length tried."
    + EXTENDING,
    "truncation": "Truncation is the limit: so many replies were cut off that the horizon depends "
    "on whether they count as failures. Raise the limit (--max-tokens, or the server's context), "
    "in a new run.",
    "context": "The context is the limit, not mistakes: longer prompts did not fit in it.",
    "too-few-results": "There are too few results to place the {level} horizon. "
    "Raise -n, or run a suite without --quick.",
}

Ending = Literal["right", "wrong", "unanswered", "truncated", "too_long"]
_CUT_OFF = ("truncated", "too_long")


class Attempt(NamedTuple):
    """One result. For a walk in turns, `moves` is the end of the last leg that it was scored on."""

    seed: int
    moves: int
    outcome: Ending


Attempts = Mapping[int, Attempt | None]
"""A run's attempts by their item's index. None stands for one that tells nothing yet."""


@dataclass(frozen=True)
class Point:
    """The results at one length. `wrong` includes `truncated`; `too_long` did not fit."""

    moves: int
    right: int = 0
    wrong: int = 0
    truncated: int = 0
    too_long: int = 0

    @property
    def scored(self) -> int:
        return self.right + self.wrong

    @property
    def failed(self) -> int:
        return self.wrong + self.too_long

    @property
    def is_wall(self) -> bool:
        """Whether tokens ran out so often that this length says nothing about following moves."""
        blocked = self.truncated + self.too_long
        return blocked >= max(4, 0.75 * (self.scored + self.too_long))


class Horizon(NamedTuple):
    """An estimate with its interval, or else bounds and the `limit` that allows no more."""

    moves: float | None = None
    low: float | None = None
    high: float | None = None
    limit: str | None = None
    fit: Fit | None = None
    """The curve that gave it, if one did."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "moves": rounded(self.moves, round),
            "low": rounded(self.low, math.floor),
            "high": rounded(self.high, math.ceil),
            "limit": self.limit,
        }


def rounded(length: float | None, way: Callable[[float], int] = round) -> float | None:
    """Round to whole moves, but to three digits below 100, where those would blur an interval."""
    if length is None:
        return None
    parts = 100 if length < 10 else 10 if length < 100 else 1
    count = way(round(length * parts, 6))
    return count / parts if count % parts else count // parts


def points_from(attempts: Iterable[Attempt]) -> list[Point]:
    """Count the attempts at each length, in order of length."""
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for _, moves, outcome in attempts:
        counts[moves][outcome] += 1
    return [
        Point(
            moves,
            right=seen["right"],
            wrong=seen["wrong"] + seen["unanswered"] + seen["truncated"],
            truncated=seen["truncated"],
            too_long=seen["too_long"],
        )
        for moves, seen in sorted(counts.items())
    ]


# In one reply: each attempt is a whole walk, right or wrong.


def search_summary(attempts: Sequence[Attempt], unit: str = "moves") -> dict[str, Any]:
    """Estimate both horizons from whole walks of many lengths."""
    points = points_from(attempts)
    # Past a wall every reply fails whatever the model can do, which would bend the curve.
    wall = next((point.moves for point in points if point.is_wall or not point.scored), math.inf)
    before = [attempt for attempt in attempts if attempt.moves < wall]
    finished = [attempt for attempt in before if attempt.outcome not in _CUT_OFF]
    lengths = [point.moves for point in points if point.moves < wall]
    found = {}
    for key, level in LEVELS.items():
        counted = _from_walks(before, level)
        if wall < math.inf and not (counted.high and (counted.moves or 0) <= lengths[-1]):
            found[key] = _cut_off(counted, attempts)
        else:
            left_out = _from_walks(finished, level) if len(finished) < len(before) else counted
            found[key] = _reconciled(counted, left_out, before)
        if found[key].limit in ("truncation", "context") and wall < math.inf:
            # The wall may be the model's own loops, which must not earn it a higher bound.
            found[key] = found[key]._replace(low=_from_walks(attempts, level).low)
    rows = [
        _row(point, point.scored, share(point.right, point.scored), point.moves < wall)
        for point in points
    ]
    summary = _summary("search", found, rows, attempts, unit)
    if wall < math.inf and found["horizon50"].moves:
        summary["notes"].append(f"Tokens ran out from {wall:,} {unit} on; the fit stops there.")
    return summary


def _from_walks(attempts: Sequence[Attempt], level: float) -> Horizon:
    """Estimate the length at which whole walks are right with the chance `level`."""
    if not attempts:
        return Horizon(limit="too-few-results")
    counts, by_seed = _counts(attempts), _by_seed(attempts)
    # Samples of an item share a seed, and so do the lengths of a search or a paired run.
    clusters = [*map(_counts, by_seed)] if len(by_seed) < len(attempts) else []
    fit = fit_horizon(counts, level, clusters)
    shortest, longest = counts[0].moves, counts[-1].moves
    # A bound is never put past the lengths tried, where only the curve's shape speaks for it.
    low, high = fit.low and min(fit.low, longest), fit.high and max(fit.high, shortest)
    if not any(count.right for count in counts):
        return Horizon(high=high, limit="never-succeeds")
    if not any(count.wrong for count in counts):
        return Horizon(low=low, limit="always-succeeds")
    falls = -np.diff(fit.chances([count.moves for count in counts]))
    is_cliff = fit.slope >= _CLIFF and falls.max(initial=0) > _LARGEST_FALL
    if is_cliff or _is_refuted(fit, counts):
        return _monotone(attempts, counts, fit)
    # With most results at the first or last length, a few lucky ones beside it make the curve
    # steep, which puts any horizon just past that length.
    reach = _MOST_EXTRAPOLATION if fit.slope < _STEEP else 1
    if fit.low and fit.high and max(1, shortest / reach) <= fit.moves <= longest * reach:
        return Horizon(fit.moves, fit.low, fit.high, fit=fit)
    if fit.moves < shortest and high:
        return Horizon(high=high, limit="below-range")
    if fit.moves > longest and low:
        return Horizon(low=low, limit="above-range")
    return Horizon(low=low, high=high, limit="too-few-results")


def _counts(attempts: Iterable[Attempt]) -> list[Counts]:
    return [Counts(p.moves, p.right, p.failed) for p in points_from(attempts)]


def _by_seed(attempts: Iterable[Attempt]) -> list[list[Attempt]]:
    by_seed = defaultdict(list)
    for attempt in attempts:
        by_seed[attempt.seed].append(attempt)
    return [*by_seed.values()]


def _is_refuted(fit: Fit, counts: Sequence[Counts]) -> bool:
    moves, right, wrong, _ = np.array(counts).T
    chances = fit.chances(moves)
    tails = (
        special.bdtr(right, right + wrong, chances),
        special.bdtr(wrong, right + wrong, 1 - chances),
    )
    return bool(np.min(tails) < _MISFIT)


def _monotone(attempts: Sequence[Attempt], counts: Sequence[Counts], fit: Fit) -> Horizon:
    """Estimate a horizon on the sole assumption that longer walks are no easier.

    Each end is the nearest length at which the results up to the crossing, pooled, decide.
    """
    moves, right, wrong, _ = np.array(counts).T
    sizes, lengths, level = right + wrong, moves.tolist(), fit.level
    shares = optimize.isotonic_regression(right / sizes, weights=sizes, increasing=False).x
    crossing = int((shares > level).sum())
    above, below = lengths[:crossing], lengths[crossing:]

    def pooled(first: int, last: int) -> Estimate:
        seeds = _by_seed(attempt for attempt in attempts if first <= attempt.moves <= last)
        return clustered_mean([[a.outcome == "right" for a in alike] for alike in seeds])

    low = next((m for m in above[::-1] if (pooled(m, above[-1])["low"] or 0) > level), None)
    high = next((m for m in below if (pooled(below[0], m)["high"] or 0) < level), None)
    if above and below:  # too few results decide nothing, and then the curve is all there is
        low = low or (fit.low and min(fit.low, above[0]))
        high = high or (fit.high and max(fit.high, below[-1]))
    return _between(lengths, shares.tolist(), level, low, high)


def _between(
    lengths: Sequence[int],
    shares: Sequence[float],
    level: float,
    low: float | None,
    high: float | None,
) -> Horizon:
    """Place the horizon where `shares` fall to the level, or give a bound if an end is open."""
    if low and high:
        return Horizon(crossing_of(lengths, shares, level), low, high)
    if shares[0] <= level and high:
        return Horizon(high=high, limit="below-range" if shares[0] else "never-succeeds")
    if shares[-1] > level and low:
        return Horizon(low=low, limit="above-range" if shares[-1] < 1 else "always-succeeds")
    return Horizon(low=low, high=high, limit="too-few-results")


def crossing_of(lengths: Sequence[int], shares: Sequence[float], level: float) -> float:
    """Interpolate the length at which shares that start above the level first reach it."""
    at = next(at for at, chance in enumerate(shares) if chance <= level)
    part = (shares[at - 1] - level) / (shares[at - 1] - shares[at])
    return float(lengths[at - 1] * (lengths[at] / lengths[at - 1]) ** part)


# In turns: each attempt is a walk that was right up to its last leg.


class Leg(NamedTuple):
    """One step of a survival curve."""

    counts: Counts
    survival: float
    """Kaplan and Meier's estimate at the leg's end."""
    size: float
    """Peto's effective number of walks. It is their number unless some were censored."""

    @property
    def band(self) -> Estimate:
        return share(self.survival * self.size, self.size)

    @property
    def is_last(self) -> bool:
        # The survival is a product, which can round to just above `STOP_AT` where it equals it.
        return self.survival <= STOP_AT + 1e-9


def legs_of(walks: Sequence[Attempt], ends: Sequence[int], cut_offs_fail: bool = True) -> list[Leg]:
    """Follow the survival leg by leg, until no walk is left or it has fallen to `STOP_AT`."""
    last = {point.moves: point for point in points_from(walks)}
    legs, left, survival = [], len(walks), 1.0
    for start, end in zip([0, *ends], ends, strict=False):
        point = last.get(end) or Point(end)
        left -= point.scored + point.too_long
        wrong = point.failed if cut_offs_fail else point.wrong - point.truncated
        if not (asked := left + point.right + wrong):
            break
        size, survival = asked / survival, survival * (1 - wrong / asked)
        legs.append(Leg(Counts(end, asked - wrong, wrong, start), survival, size))
        if legs[-1].is_last:
            break
    return legs


def survival_summary(
    walks: Sequence[Attempt], ends: Sequence[int], unit: str = "moves"
) -> dict[str, Any]:
    """Estimate both horizons from walks in turns, whose legs end after `ends` moves."""
    legs = legs_of(walks, ends)
    # After a resume with more walks, some may have gone further than the run now stops.
    reached = ends[len(legs) - 1] if legs else 0
    walks = [w if w.moves <= reached else Attempt(w.seed, reached, "right") for w in walks]
    finished = legs_of(walks, ends, cut_offs_fail=False)
    found = {}
    for key, level in LEVELS.items():
        counted = _from_legs(legs, level)
        left_out = counted if finished == legs else _from_legs(finished, level)
        found[key] = _reconciled(counted, left_out, walks)
    last = {point.moves: point for point in points_from(walks)}
    rows = [
        _row(last.get(end) or Point(end), leg.counts.right + leg.counts.wrong, leg.band, True)
        for end, leg in zip(ends, legs, strict=False)
    ]
    return _summary("survival", found, rows, walks, unit)


def _from_legs(legs: Sequence[Leg], level: float) -> Horizon:
    """Estimate the length at which the survival falls to `level`."""
    if not legs:
        return Horizon(limit="too-few-results")
    ends, shares = [leg.counts.moves for leg in legs], [leg.survival for leg in legs]
    bands = [leg.band for leg in legs]
    if shares[0] > level >= shares[-1] and -np.diff([1, *shares]).min() <= _LARGEST_FALL:
        # Only the stretch around the level is fitted, so an odd start or tail cannot bend it.
        first, last = (sum(s > level**multiple for s in shares) for multiple in _WINDOW)
        first = max(0, first - 1)
        lost = round(legs[first].size * (1 - shares[first]))
        start = Counts(ends[first], legs[first].counts.right, lost)
        fit = fit_horizon([start, *(leg.counts for leg in legs[first + 1 : last + 1])], level)
        near = zip(bands[first : last + 1], fit.chances(ends[first:]), strict=False)
        if fit.low and fit.high and all(b["low"] <= chance <= b["high"] for b, chance in near):
            return Horizon(fit.moves, fit.low, fit.high, fit=fit)
    decided = [*zip(ends, bands, strict=True)]
    low = max((end for end, band in decided if (band["low"] or 0) > level), default=None)
    high = min((end for end, band in decided if (band["high"] or 0) < level), default=None)
    return _between(ends, shares, level, low, high if shares[-1] <= level else None)


# What both share.


def _reconciled(counted: Horizon, left_out: Horizon, attempts: Sequence[Attempt]) -> Horizon:
    """Join the fit that counts cut-offs as failures with the one that leaves them out.

    A cut-off may be the limit's fault or the model's loop. The estimate and the lower end always
    come from the first fit, so a model that loops gains nothing.
    """
    if counted == left_out:
        return counted
    if counted.high is None:
        failures = [
            attempt.outcome in _CUT_OFF for attempt in attempts if attempt.outcome != "right"
        ]
        return _cut_off(counted, attempts) if 2 * sum(failures) > len(failures) else counted
    if counted.moves and left_out.moves:
        agree = left_out.moves <= math.sqrt(counted.moves * counted.high)
    else:
        agree = not (counted.moves or left_out.moves)
    if agree and left_out.high:
        return counted._replace(high=max(counted.high, left_out.high))
    return _cut_off(counted, attempts)


def _cut_off(counted: Horizon, attempts: Sequence[Attempt]) -> Horizon:
    """Keep only the lower bound, and name the limit that cut most replies off."""
    endings = Counter(attempt.outcome for attempt in attempts)
    cause = "truncation" if endings["truncated"] > endings["too_long"] else "context"
    return Horizon(low=counted.low, limit=cause)


def _row(point: Point, n: int, correct: Estimate, is_fitted: bool) -> dict[str, Any]:
    row = {"moves": point.moves, "n": n, "correct": correct, "truncated": point.truncated}
    return row | {"pastContext": point.too_long, "fitted": is_fitted}


def _summary(
    method: str,
    found: Mapping[str, Horizon],
    rows: Sequence[Mapping[str, Any]],
    attempts: Sequence[Attempt],
    unit: str,
) -> dict[str, Any]:
    fitted = [row for row in rows if row["fitted"]]
    named = [_length_text(row["moves"], unit) for row in fitted] or [""]
    notes = [
        _EXPLANATIONS[limit].format(shortest=named[0], longest=named[-1], level=f"{level:.0%}")
        for key, level in LEVELS.items()
        if (limit := found[key].limit)
    ]
    if found["horizon50"].limit and found["horizon80"].limit:
        del notes[1:]
    if found["horizon50"].moves and (truncated := sum(row["truncated"] for row in fitted)):
        notes.append(f"{truncated:,} truncated replies count as failures in the fit.")
    endings = Counter(attempt.outcome for attempt in attempts)
    failures = {"n": len(attempts) - endings["right"], "noAnswer": endings["unanswered"]}
    if failures["noAnswer"]:
        notes.append(
            f"{failures['noAnswer'] / failures['n']:.0%} of the failures gave no answer "
            f"({failures['noAnswer']:,} of {failures['n']:,}). They count as mistakes."
        )
    fit = next((horizon.fit for horizon in found.values() if horizon.moves), None)
    lengths = np.geomspace(fitted[0]["moves"], fitted[-1]["moves"], 60) if fit else np.empty(0)
    curve = zip(lengths.tolist(), fit.chances(lengths).tolist(), strict=True) if fit else ()
    return {key: horizon.to_dict() for key, horizon in found.items()} | {
        "slope": fit and fit.slope,
        "curve": [{"moves": moves, "correct": chance} for moves, chance in curve],
        "points": rows,
        "notes": notes,
        "unit": unit,
        "method": method,
        "failures": failures,
    }


def _length_text(length: int, unit: str) -> str:
    return f"one {unit.removesuffix('s')}" if length == 1 else f"{length:,} {unit}"


def horizon_ratio(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, float | None]:
    """Divide one horizon by another. If either is only a bound, the ratio is at best a bound."""
    if first["moves"] and second["moves"] and first["low"] and second["low"]:
        # Zou and Donner's method: each side's margin comes from the two intervals' own.
        ratio = first["moves"] / second["moves"]
        ours, theirs = (
            [math.log(horizon[end] / horizon["moves"]) for end in ("low", "high")]
            for horizon in (first, second)
        )
        low = ratio / math.exp(math.hypot(ours[0], theirs[1]))
        high = ratio * math.exp(math.hypot(ours[1], theirs[0]))
        return {"ratio": ratio, "low": low, "high": high}
    return {
        "ratio": None,
        "low": first["low"] / second["high"] if first["low"] and second["high"] else None,
        "high": first["high"] / second["low"] if first["high"] and second["low"] else None,
    }
