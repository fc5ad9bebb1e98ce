"""Compares two runs, or two groups of one run, item by item."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from statistics import fmean
from typing import Any

from maze_test.evaluation._horizon import horizon_ratio
from maze_test.evaluation._reports._grouping import grouped
from maze_test.evaluation._reports._measures import values_by
from maze_test.evaluation._reports._notes import differing_settings, named
from maze_test.evaluation._reports._outcomes import CheckedRun, Outcome
from maze_test.evaluation._statistics import paired_difference

Key = Callable[[Outcome], Hashable]


def _id(outcome: Outcome) -> Hashable:
    return outcome.id


def _seed(outcome: Outcome) -> Hashable:
    return outcome.cluster


def compare_runs(
    runs: Sequence[CheckedRun], summaries: Sequence[Mapping[str, Any]], names: Sequence[str]
) -> dict[str, Any]:
    """The first of two runs against the second."""
    first, second = (checked.outcomes for checked in runs)
    by_seed = not {*map(_id, first)} & {*map(_id, second)} and _share_seeds(first, second)
    key = _seed if by_seed else _id
    pair = _difference(first, second, key)
    if names:
        theirs = grouped(second, names)
        pair["groups"] = [
            {"value": json.loads(value)} | _difference(outcomes, theirs.get(value, ()), key)
            for value, outcomes in grouped(first, names).items()
        ]
    differing = [*differing_settings([checked.run for checked in runs])[0]]
    notes = []
    if by_seed:
        notes.append("Their items differ in options but share their seeds, so seeds are paired.")
    if "reader" in differing:
        notes.append("They were scored with different readers.")
    if _have_like_horizons(summaries):
        horizons = (summary["horizon"]["horizon50"] for summary in summaries)
        pair["horizonRatio"] = horizon_ratio(*horizons)
        if others := [name for name in differing if name not in ("seed", "reader")]:
            notes.append(f"Their horizons were measured with different {named(others)}.")
    elif not pair["n"]:
        notes.append("No item was scored in both: use the same task, options, seed and split.")
    return pair | {"notes": notes}


def _have_like_horizons(summaries: Sequence[Mapping[str, Any]]) -> bool:
    first, second = summaries
    return "horizon" in first and "horizon" in second and first["tasks"] == second["tasks"]


def compare_groups(
    groups: Mapping[str, Sequence[Outcome]], is_crossed: bool
) -> list[dict[str, Any]]:
    """Each group minus the first, where they were drawn from the same seeds.

    Of crossed options only the last differs within a pair.
    """
    pairs = []
    firsts: dict[str, str] = {}
    for value, ours in groups.items():
        base = firsts.setdefault(repr(json.loads(value)[:-1]) if is_crossed else "", value)
        if base != value and _share_seeds(ours, groups[base]):
            sides = {"value": json.loads(value), "minus": json.loads(base)}
            pairs.append(sides | _difference(ours, groups[base], _seed))
    return pairs


def _share_seeds(first: Sequence[Outcome], second: Sequence[Outcome]) -> bool:
    """By design, that is: unrelated sets of one split share about a tenth of their seeds."""
    ours, theirs = {*map(_seed, first)}, {*map(_seed, second)}
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _difference(first: Sequence[Outcome], second: Sequence[Outcome], key: Key) -> dict[str, Any]:
    difference: dict[str, Any] = {}
    clusters = {key(outcome): outcome.cluster for outcome in first}
    for measure in ("correct", "reward"):
        ours, theirs = values_by(first, measure, key), values_by(second, measure, key)
        gaps = {item: fmean(ours[item]) - fmean(theirs[item]) for item in ours if item in theirs}
        estimate = paired_difference([*gaps.values()], [clusters[item] for item in gaps])
        difference |= {"n": len(gaps), measure: estimate}
    return difference
