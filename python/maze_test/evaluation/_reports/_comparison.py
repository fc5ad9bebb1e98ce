"""Compares runs, or the groups of one run, item by item; and names runs so that they differ."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from statistics import fmean
from typing import Any

from maze_test.evaluation._horizon import horizon_ratio
from maze_test.evaluation._reports._measures import estimate, values_by
from maze_test.evaluation._reports._notes import differing_settings, named
from maze_test.evaluation._reports._outcomes import CheckedRun, Outcome, grouped
from maze_test.evaluation._reports._wording import MEASURES, value_text
from maze_test.evaluation._statistics import paired_difference

_LONGEST_DIFFERENCE = 40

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
            pair = sides | _difference(ours, groups[base], _seed)
            both = (
                {name: estimate(side, name) for name in MEASURES} for side in (ours, groups[base])
            )
            pairs.append(pair | {"sides": [*both]})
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


def labels_of(runs: Sequence[CheckedRun]) -> list[str]:
    """Name each run by its model, and by more only where that would not tell two runs apart.

    Runs on different tasks may share a label, and those of one suite's folder always do.
    """
    leaders = {id(c.suite): c for c in reversed(runs) if c.suite}
    namesakes = defaultdict(list)
    for checked in runs:
        if not checked.suite or leaders[id(checked.suite)] is checked:
            kinds = ((v.name, bool(v.task and v.task.forbids_reasoning)) for v in checked.variants)
            tasks = None if checked.suite else (frozenset(kinds), checked.is_survival)
            namesakes[checked.run.model, tasks].append(checked)
    labels: dict[CheckedRun, str] = {}
    for (model, _), alike in namesakes.items():
        marks = [f" ({mark})" for mark in _marks(alike)] if len(alike) > 1 else [""]
        labels |= {checked: model + mark for checked, mark in zip(alike, marks, strict=True)}
    return [labels[leaders[id(c.suite)] if c.suite else c] for c in runs]


def _marks(alike: Sequence[CheckedRun]) -> list[str]:
    settings = [
        ", ".join(f"{key}={value_text(value)}" for key, value in own.items() if value is not None)
        or "default"
        for own in differing_settings([checked.run for checked in alike])
    ]
    # The common folder would fill every label, and tell a page's readers where the files were.
    paths = [os.path.normpath(c.suite.path if c.suite else c.run.path or ".") for c in alike]
    shared = os.path.commonprefix(paths)  # noqa: RUF071
    files = [path[max(shared.rfind("/"), shared.rfind(os.sep)) + 1 :] for path in paths]
    for marks in (settings if max(map(len, settings)) <= _LONGEST_DIFFERENCE else [], files):
        if len({*marks} - {"."}) == len(alike):
            return marks
    return [f"run {number}" for number in range(1, len(alike) + 1)]
