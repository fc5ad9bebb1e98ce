"""What results at several lengths show: two horizons, or bounds on them and the reason."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from maze_test.evaluation._horizon._fit import Fit, Tally, fit_horizon
from maze_test.evaluation._records import Result, Run
from maze_test.evaluation._statistics import share
from maze_test.task.registry import task_class

LEVELS = {"horizon50": 0.5, "horizon80": 0.8}
_MOST_EXTRAPOLATION = 2
_CLIFF = 3
_WALLS = ("truncation", "context")
_EXPLANATIONS = {
    "never-succeeds": "No reply was an exact match, even at {shortest}.",
    "always-succeeds": "The model was always right, up to {longest}. Ask longer or more items, "
    "or choose harder options.",
    "below-range": "The fit puts the {level} horizon below {shortest}, the shortest length tried.",
    "above-range": "The fit puts the {level} horizon beyond {longest}, the longest length tried. "
    "Ask longer or more items.",
    "truncation": "Truncation is the limit, not mistakes: replies were cut off. Allow more "
    "tokens, in a new run.",
    "context": "The context is the limit, not mistakes: longer prompts did not fit in it.",
    "too-few-results": "There are too few results to place the {level} horizon. "
    "Raise -n, or run a suite without --quick.",
}


Ending = Literal["right", "wrong", "truncated", "too_long"]


class Attempt(NamedTuple):
    """One result, as far as a horizon is concerned."""

    seed: int
    moves: int
    outcome: Ending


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
    def is_wall(self) -> bool:
        """Tokens ran out so often that this length says nothing about following moves."""
        blocked = self.truncated + self.too_long
        return blocked >= max(4, 0.75 * (self.scored + self.too_long))


def attempt_of(result: Result, length: str | None) -> Attempt | None:
    """None without a `length` option, or after an error that says nothing of the model."""
    item, error = result.item, result.response.error
    moves = item.options.get(length or "")
    outcome = outcome_of(result.status, result.correct, error and error.cause)
    return (
        Attempt(item.seed, moves, outcome) if outcome and type(moves) is int and moves > 0 else None
    )


def outcome_of(status: object, correct: object, error_cause: object) -> Ending | None:
    if error_cause:
        return "too_long" if error_cause == "context" else None
    return "truncated" if status == "truncated" else "right" if correct else "wrong"


def points_of(results: Iterable[Result]) -> list[Point]:
    """In order of length."""
    return points_from(_attempts(results))


def _attempts(results: Iterable[Result]) -> list[Attempt]:
    attempts = (attempt_of(r, task_class(r.item.task).length_option) for r in results)
    return [attempt for attempt in attempts if attempt]


def points_from(attempts: Iterable[Attempt]) -> list[Point]:
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for _, moves, outcome in attempts:
        counts[moves][outcome] += 1
        counts[moves]["wrong"] += outcome == "truncated"
    return [Point(moves, **counts[moves]) for moves in sorted(counts)]


def summarise_horizon(run: Run) -> dict[str, Any]:
    """What `maze-test horizon --json` prints, JSON-ready."""
    unit = task_class(run.settings["task"]).length_option or ""
    return {"model": run.model, "n": len(run.results)} | horizon_of(_attempts(run.results), unit)


def horizon_of(attempts: Sequence[Attempt], unit: str) -> dict[str, Any]:
    """Samples of an item share a seed, and so do the lengths of a paired run."""
    by_seed = defaultdict(list)
    for attempt in attempts:
        by_seed[attempt.seed].append(attempt)
    clusters = map(points_from, by_seed.values()) if len(by_seed) < len(attempts) else ()
    return horizons(points_from(attempts), [*clusters], unit)


def horizon_ratio(first: dict[str, Any], second: dict[str, Any]) -> dict[str, float | None]:
    """How many times one horizon is another. With a bound for either, it is a bound at most."""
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
    # Running out of tokens limits the run, and says nothing of how far the model could go.
    tops = [None if h["limit"] in _WALLS else h["high"] for h in (first, second)]
    return {
        "ratio": None,
        "low": first["low"] / tops[1] if first["low"] and tops[1] else None,
        "high": tops[0] / second["low"] if tops[0] and second["low"] else None,
    }


def horizons(
    points: Sequence[Point], clusters: Sequence[Sequence[Point]] = (), unit: str = "moves"
) -> dict[str, Any]:
    scored = [point for point in points if point.scored]
    # Past a wall every reply fails whatever the model can do, which would bend the curve.
    wall = next((point for point in points if point.is_wall or not point.scored), None)
    fitted = [point for point in scored if wall is None or point.moves < wall.moves]
    kept = {point.moves for point in fitted}
    tallies = [_tallies(p for p in cluster if p.moves in kept) for cluster in clusters]
    summary: dict[str, Any] = {"slope": None, "curve": []}
    notes = []
    for key, level in LEVELS.items():
        summary[key] = horizon = _horizon(fitted, wall, level, [*filter(None, tallies)])
        if horizon["limit"] is not None:
            lengths = [f"{point.moves:,} {unit}" for point in fitted] or [""]
            facts = {"shortest": lengths[0], "longest": lengths[-1], "level": f"{level:.0%}"}
            notes.append(_EXPLANATIONS[horizon["limit"]].format(**facts))
    if any(summary[key]["moves"] is not None for key in LEVELS):
        summary |= _curve(fitted)
        if truncated := sum(point.truncated for point in fitted):
            notes.append(f"{truncated:,} truncated replies count as failures in the fit.")
        if wall is not None:
            notes.append(f"Tokens ran out from {wall.moves:,} {unit} on; the fit stops there.")
    summary["points"] = [
        {
            "moves": point.moves,
            "n": point.scored,
            "correct": share(point.right, point.scored),
            "truncated": point.truncated,
            "pastContext": point.too_long,
            "fitted": point in fitted,
        }
        for point in points
    ]
    summary |= {"notes": list(dict.fromkeys(notes)), "unit": unit}
    return {key: summary[key] for key in LEVELS} | summary


def _horizon(
    points: Sequence[Point], wall: Point | None, level: float, clusters: Sequence[Sequence[Tally]]
) -> dict[str, Any]:
    walled = wall and ("truncation" if wall.truncated > wall.too_long else "context")
    if not points:
        return _bound(walled or "too-few-results", high=wall.moves if wall else None)
    shortest, longest = points[0].moves, points[-1].moves
    wrong, truncated = sum(p.wrong for p in points), sum(p.truncated for p in points)
    fit = fit_horizon(_tallies(points), level, clusters)
    # A bound is never put past the lengths tried, where only the curve's shape speaks for it.
    low = None if fit.low is None else math.floor(min(fit.low, longest))
    high = None if fit.high is None else math.ceil(max(fit.high, shortest))
    if 2 * truncated > wrong:
        return _bound("truncation", low=low) if low else _bound("truncation", high=high)
    if wrong == sum(point.scored for point in points):
        return _bound("never-succeeds", high=high)
    if not wrong or (walled and fit.moves > longest):
        return _bound(walled or "always-succeeds", low=low)
    if fit.low is not None and fit.high is not None and _is_near(fit, shortest, longest):
        interval = {"low": math.floor(fit.low), "high": math.ceil(fit.high)}
        return {"moves": round(fit.moves)} | interval | {"limit": None}
    if fit.moves < shortest and high is not None:
        return _bound("below-range", high=high)
    if fit.moves > longest and low is not None:
        return _bound("above-range", low=low)
    return _bound("too-few-results", low=low, high=high)


def _is_near(fit: Fit, shortest: int, longest: int) -> bool:
    """Whether the lengths tried support the estimate.

    With most results at the first or last length, a few lucky ones beside it make the curve a
    cliff, which puts any horizon just past that length.
    """
    reach = _MOST_EXTRAPOLATION if fit.slope < _CLIFF else 1
    return shortest / reach <= fit.moves <= longest * reach


def _bound(limit: str, low: int | None = None, high: int | None = None) -> dict[str, Any]:
    return {"moves": None, "low": low, "high": high, "limit": limit}


def _tallies(points: Iterable[Point]) -> list[Tally]:
    return [Tally(point.moves, point.right, point.wrong) for point in points]


def _curve(points: Sequence[Point]) -> dict[str, Any]:
    fit = fit_horizon(_tallies(points), 0.5)
    lengths = np.geomspace(points[0].moves, points[-1].moves, 60)
    chances = 0.5 ** np.exp((fit.slope * np.log(lengths / fit.moves)).clip(max=50))
    curve = zip(lengths.tolist(), chances.tolist(), strict=True)
    return {"slope": fit.slope, "curve": [{"moves": m, "correct": p} for m, p in curve]}
