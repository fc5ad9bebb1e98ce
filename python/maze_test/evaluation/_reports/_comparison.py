"""Compares runs, or the groups of one run, item by item; and labels runs so that they differ."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from maze_test.evaluation._horizon import horizon_ratio
from maze_test.evaluation._reports._measures import estimate, values_by
from maze_test.evaluation._reports._notes import named
from maze_test.evaluation._reports._outcomes import (
    CheckedRun,
    GroupKey,
    Outcome,
    group_value,
    grouped,
)
from maze_test.evaluation._reports._wording import MEASURES, Summary, task_text, value_text
from maze_test.evaluation._statistics import paired_difference

Summaries = Mapping[CheckedRun, Summary]

_LONGEST_MARK = 40


def compare_runs(
    first: CheckedRun, second: CheckedRun, summaries: Summaries, names: Sequence[str]
) -> dict[str, Any]:
    """Give the first run's figures minus the second's, for the whole and for each group."""
    ours, theirs = first.outcomes, second.outcomes
    by_seed = {o.id for o in ours}.isdisjoint(o.id for o in theirs) and _share_seeds(ours, theirs)
    unit = "cluster" if by_seed else "id"
    pair = {"models": [first.run.model, second.run.model]} | _difference(ours, theirs, unit)
    if names:
        their_groups = grouped(theirs, names)
        pair["groups"] = [
            {"value": group_value(key)} | _difference(group, their_groups.get(key, ()), unit)
            for key, group in grouped(ours, names).items()
        ]
    differing = _differing_settings([first, second])[0]
    notes = []
    if by_seed:
        notes.append("Their items differ in options but share their seeds, so seeds are paired.")
    if "reader" in differing:
        notes.append("They were scored with different readers.")
    a, b = summaries[first], summaries[second]
    if "horizon" in a and "horizon" in b and a["tasks"] == b["tasks"]:
        pair["horizonRatio"] = horizon_ratio(a["horizon"]["horizon50"], b["horizon"]["horizon50"])
        if others := [name for name in differing if name not in ("seed", "reader")]:
            notes.append(f"Their horizons were measured with different {named(others)}.")
    elif not pair["n"]:
        notes.append("No item was scored in both: use the same task, options, seed and split.")
    return pair | {"notes": notes}


def compare_groups(outcomes: Sequence[Outcome], names: Sequence[str]) -> list[dict[str, Any]]:
    """Give each group's figures minus the first group's, where the two share their seeds.

    Of several options, only the last differs within a pair.
    """
    groups, pairs = grouped(outcomes, names), []
    firsts: dict[GroupKey, GroupKey] = {}
    for key, ours in groups.items():
        base = firsts.setdefault(key[:-1], key)
        if base != key and _share_seeds(ours, theirs := groups[base]):
            values = {"value": group_value(key), "minus": group_value(base)}
            sides = [{name: estimate(side, name) for name in MEASURES} for side in (ours, theirs)]
            pairs.append(values | _difference(ours, theirs, "cluster") | {"sides": sides})
    return pairs


def _share_seeds(first: Sequence[Outcome], second: Sequence[Outcome]) -> bool:
    """Check whether most seeds are shared. Unrelated sets of one split share about a tenth."""
    ours, theirs = {o.cluster for o in first}, {o.cluster for o in second}
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _difference(first: Sequence[Outcome], second: Sequence[Outcome], unit: str) -> dict[str, Any]:
    """Estimate the mean difference between outcomes with the same `unit`: `id` or `cluster`."""
    difference: dict[str, Any] = {}
    clusters = {getattr(outcome, unit): outcome.cluster for outcome in first}
    for measure in ("correct", "reward"):
        ours, theirs = values_by(first, measure, unit), values_by(second, measure, unit)
        gaps = {item: fmean(ours[item]) - fmean(theirs[item]) for item in ours if item in theirs}
        mean = paired_difference([*gaps.values()], [clusters[item] for item in gaps])
        difference |= {"n": len(gaps), measure: mean}
    return difference


def labels_of(summaries: Summaries) -> dict[CheckedRun, str]:
    """Label each run by its model, and by more only where that would not tell two runs apart.

    Runs whose tasks have different names may share a label. Those of a suite's folder always do.
    """
    leaders = {id(checked.suite): checked for checked in reversed([*summaries])}
    leader_of = {c: leaders[id(c.suite)] if c.suite else c for c in summaries}
    parts = {(c.run.model, part.name) for c in summaries if c.suite for part in c.suite.parts}
    namesakes = defaultdict(list)
    for checked in dict.fromkeys(leader_of.values()):
        model, task = checked.run.model, task_text(summaries[checked])
        # A lone run whose task is named like a part would be taken for the suite's.
        namesakes[model, None if checked.suite or (model, task) in parts else task].append(checked)
    labels = {}
    for (model, _), alike in namesakes.items():
        for checked, mark in zip(alike, _marks(alike), strict=True):
            labels[checked] = f"{model} ({mark})" if len(alike) > 1 else model
    return {checked: labels[leader] for checked, leader in leader_of.items()}


def _marks(alike: Sequence[CheckedRun]) -> list[str]:
    """Tell runs apart by their settings, or else by their files, or else by number."""
    settings = [
        ", ".join(f"{key}={value_text(value)}" for key, value in own.items() if value is not None)
        or "default"
        for own in _differing_settings(alike)
    ]
    # The common folder would fill every label, and tell a page's readers where the files were.
    paths = [os.path.normpath(c.suite.path if c.suite else c.run.path or ".") for c in alike]
    shared = os.path.commonprefix(paths)  # noqa: RUF071
    files = [path[max(shared.rfind("/"), shared.rfind(os.sep)) + 1 :] for path in paths]
    for marks in (settings if max(map(len, settings)) <= _LONGEST_MARK else [], files):
        if len({*marks} - {"."}) == len(alike):
            return marks
    return [f"run {number}" for number in range(1, len(alike) + 1)]


def _differing_settings(runs: Sequence[CheckedRun]) -> list[dict[str, Any]]:
    """List each run's settings and options, without those that all the runs share."""
    flat = []
    for checked in runs:
        settings = {key: value for key, value in checked.run.settings.items() if key != "model"}
        options = settings.pop("options", None)
        flat.append(settings | (options if isinstance(options, dict) else {}))
    keys = dict.fromkeys(key for settings in flat for key in settings)
    differing = [key for key in keys if any(s.get(key) != flat[0].get(key) for s in flat)]
    return [{key: settings.get(key) for key in differing} for settings in flat]
