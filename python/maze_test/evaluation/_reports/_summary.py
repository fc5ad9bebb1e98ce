"""Puts a report together as JSON-ready data: each run, each pair, and each suite's league."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from maze_test.evaluation._reports._comparison import compare_groups, compare_runs, labels_of
from maze_test.evaluation._reports._measures import (
    Price,
    horizon_summary,
    mean_floor,
    measures,
    varied_length,
)
from maze_test.evaluation._reports._notes import guessing_notes, mixture_notes, notes_on
from maze_test.evaluation._reports._outcomes import CheckedRun, check_grouping, grouped, is_length
from maze_test.evaluation._reports._wording import Summary, findings, horizon_standing, with_labels
from maze_test.evaluation._suites import Part, SuiteFolder, departure

_USUAL_PLAY = {"reader": "lenient", "history": None}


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
    report["leagues"] = _leagues(runs, with_labels(report)["runs"])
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
    if paired_by := names or _paired_options(run.settings):
        summary["pairedBy"] = list(paired_by)
        summary["groupPairs"] = compare_groups(grouped(outcomes, paired_by), len(paired_by) > 1)
    return summary | {"notes": notes}


def _paired_options(settings: Summary) -> list[str]:
    """The options that a `--paired` run varies. Its groups are compared without being asked."""
    varied = settings.get("vary") if settings.get("paired") else None
    if not isinstance(varied, list):
        return []
    return [*dict.fromkeys(name for each in varied if isinstance(each, dict) for name in each)]


def _leagues(runs: Sequence[CheckedRun], summaries: Sequence[Summary]) -> list[dict[str, Any]]:
    """One for each suite among the runs' folders."""
    folders = {id(checked.suite): checked.suite for checked in runs if checked.suite}.values()
    found = []
    for name in dict.fromkeys(folder.suite for folder in folders):
        entered = [folder for folder in folders if folder.suite == name]
        rows = sorted((_row(folder, runs, summaries) for folder in entered), key=_standing)
        standings = [*map(_standing, rows)]
        found.append(
            {
                "suite": name,
                "parts": [part.name for part in entered[0].parts],
                "rows": [{"rank": standings.index(_standing(row)) + 1} | row for row in rows],
                "notes": _notes(entered),
            }
        )
    return found


def _row(
    folder: SuiteFolder, runs: Sequence[CheckedRun], summaries: Sequence[Summary]
) -> dict[str, Any]:
    places = {c.run.path: at for at, c in enumerate(runs) if c.suite is folder}
    first = summaries[min(places.values())]
    scores: dict[str, Any] = {}
    notes = ["This is the quick form, a trial that is too small to cite."] if folder.quick else []
    settings = first["settings"]
    if played := [
        f"{k}={settings[k]}" for k, usual in _USUAL_PLAY.items() if settings.get(k) != usual
    ]:
        notes.append(f"It was run with {' and '.join(played)}, which changes what is measured.")
    for part in folder.parts:
        scores[part.name] = None
        if (at := places.get(folder.file(part))) is None:
            notes.append(f"The part {part.name} has not been run.")
        elif problem := departure(folder, part, runs[at].run, runs[min(places.values())].run):
            notes.append(f"The part {part.name} is left out: {problem}.")
        else:
            scores[part.name] = {"run": at} | _score(part, runs[at], summaries[at])
    row = {"model": first["model"], "label": first["label"], "folder": folder.path}
    return row | {"seed": folder.seed, "quick": folder.quick, "scores": scores, "notes": notes}


def _score(part: Part, checked: CheckedRun, summary: Summary) -> dict[str, Any]:
    if part.lengths:
        horizon = summary["horizon"]
        floor = _guessed_length(checked)
        return {"horizon50": horizon["horizon50"], "unit": horizon["unit"], "guessFloor": floor}
    return {
        "correct": summary["correct"],
        "guessFloor": (summary["guessFloor"] or {}).get("correct"),
    }


def _guessed_length(checked: CheckedRun) -> int | None:
    """A guesser's horizon lies under this, the shortest length tried at which it mostly fails."""
    for variant in sorted(checked.variants, key=lambda variant: variant.length or 0):
        if (mean_floor([variant]) or {}).get("correct", 1) < 0.5:
            return variant.length
    return None


def _standing(row: Summary) -> tuple[float, ...]:
    """The best first: by the headline's horizon, and then by the other parts."""
    headline, *others = row["scores"].values()
    is_beyond, length = horizon_standing(headline["horizon50"]) if headline else (False, -1)
    return -is_beyond, -length, -sum(score["correct"]["mean"] or 0 for score in others if score)


def _notes(folders: Sequence[SuiteFolder]) -> list[str]:
    if len({folder.seed for folder in folders}) == 1:
        return []
    return ["The seeds differ, so the models met different items of equal difficulty."]
