"""Summaries of runs, as JSON-ready data."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from maze_test.evaluation._reports._findings import findings
from maze_test.evaluation._reports._grouping import check_grouping, grouped, is_length
from maze_test.evaluation._reports._labels import labels_of
from maze_test.evaluation._reports._league import leagues
from maze_test.evaluation._reports._measures import horizon_summary, measures, varied_length
from maze_test.evaluation._reports._notes import guessing_notes, mixture_notes, notes_on
from maze_test.evaluation._reports._outcomes import CheckedRun
from maze_test.evaluation._reports._pairs import compare_groups, compare_runs
from maze_test.evaluation._reports._prices import Price
from maze_test.evaluation._reports._words import with_labels


def summarise_runs(
    runs: Sequence[CheckedRun], names: Sequence[str], prices: Mapping[str, Price]
) -> dict[str, Any]:
    check_grouping([variant for checked in runs for variant in checked.variants], names)
    summaries = [_summary(checked, names, prices.get(checked.run.model)) for checked in runs]
    pairs = [
        {"a": a, "b": b, "models": [runs[a].run.model, runs[b].run.model]}
        | compare_runs([runs[a], runs[b]], [summaries[a], summaries[b]], names)
        for a, b in combinations(range(len(runs)), 2)
        if summaries[a]["tasks"] == summaries[b]["tasks"] or not (runs[a].suite or runs[b].suite)
    ]
    report: dict[str, Any] = {
        "by": list(names) if len(names) > 1 else next(iter(names), None),
        "runs": summaries,
        "pairs": pairs,
        "labels": labels_of(runs),
    }
    report["leagues"] = leagues(runs, with_labels(report)["runs"])
    return {"findings": findings(with_labels(report))} | report


def _summary(checked: CheckedRun, names: Sequence[str], price: Price | None) -> dict[str, Any]:
    run, outcomes = checked.run, checked.outcomes
    summary: dict[str, Any] = {"file": run.path, "model": run.model, "settings": run.settings}
    summary["tasks"] = list(dict.fromkeys(variant.name for variant in checked.variants))
    summary |= measures(outcomes, price, run.is_horizon)
    notes = notes_on(checked)
    varied = outcomes if run.is_horizon else varied_length(outcomes)
    if varied or run.is_horizon:
        summary["horizon"] = horizon = horizon_summary(run.model, varied)
        notes += guessing_notes(horizon, varied) + ([] if names else mixture_notes(varied))
    if names:
        groups = grouped(outcomes, names)
        summary["byLength"] = any(is_length(v, n) for v in checked.variants for n in names)
        summary["groups"] = [
            {"value": json.loads(value)}
            | measures(group, price, run.is_horizon)
            | (
                {"horizon": horizon_summary(run.model, own)}
                if (own := varied_length(group))
                else {}
            )
            for value, group in groups.items()
        ]
        summary["groupPairs"] = compare_groups(groups, is_crossed=len(names) > 1)
    return summary | {"notes": notes}
