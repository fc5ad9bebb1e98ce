"""Puts a report together as JSON-ready data: each run, each pair, and each suite's league."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from maze_test.evaluation._reports._comparison import compare_groups, compare_runs, labels_of
from maze_test.evaluation._reports._measures import (
    Price,
    horizon_of,
    measures,
    varied_length,
)
from maze_test.evaluation._reports._notes import mixture_notes, notes_on
from maze_test.evaluation._reports._outcomes import CheckedRun, check_grouping, grouped, is_length
from maze_test.evaluation._reports._wording import (
    Summary,
    findings,
    horizon_standing,
    is_longer,
    with_labels,
)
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
        if _are_compared(runs[a], runs[b])
    ]
    report: dict[str, Any] = {
        "by": list(names) if len(names) > 1 else next(iter(names), None),
        "runs": summaries,
        "pairs": pairs,
        "labels": labels_of(runs),
    }
    report["leagues"] = _leagues(runs, with_labels(report)["runs"])
    return {"findings": findings(with_labels(report))} | report


def _are_compared(first: CheckedRun, second: CheckedRun) -> bool:
    """A suite's part is compared only with the same part, or with a lone run of its task."""
    if first.suite and second.suite:
        names = {os.path.basename(checked.run.path or "") for checked in (first, second)}
        return first.suite.suite == second.suite.suite and len(names) == 1
    ours, theirs = ({variant.name for variant in c.variants} for c in (first, second))
    return ours == theirs or not (first.suite or second.suite)


def _summary(checked: CheckedRun, names: Sequence[str], price: Price | None) -> dict[str, Any]:
    run, outcomes = checked.run, checked.outcomes
    summary: dict[str, Any] = {"file": run.path, "model": run.model, "settings": run.settings}
    summary["tasks"] = list(dict.fromkeys(variant.name for variant in checked.variants))
    summary |= measures(outcomes, price, has_floor=not run.is_horizon)
    notes = notes_on(checked)
    varied = outcomes if run.is_horizon else varied_length(outcomes)
    if varied or run.is_horizon:
        summary["horizon"] = horizon_of(checked, varied)
        notes += [] if names else mixture_notes(varied)
    if checked.is_survival:  # its walks end at their first mistake, and the horizon tells where
        summary |= {"byTurn": None, "fields": {}}
    if names:
        by_length = any(is_length(v, name) for v in checked.variants for name in names)
        summary["byLength"] = by_length = by_length and not checked.is_survival
        summary["groups"] = []
        for value, group in grouped(outcomes, names).items():
            figures = measures(group, price, has_floor=by_length or not run.is_horizon)
            if own := varied_length(group):
                figures["horizon"] = horizon_of(checked, own)
            summary["groups"].append({"value": json.loads(value)} | figures)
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
        notes = ["The seeds differ, so the models met different items of equal difficulty."]
        found.append(
            {
                "suite": name,
                "parts": [part.name for part in entered[0].parts],
                "rows": [*_ranked(rows)],
                "notes": notes if len({folder.seed for folder in entered}) > 1 else [],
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
        if reason := folder.left_out.get(part.name):
            notes.append(f"The part {part.name} is left out: {reason}.")
        elif (at := places.get(folder.file(part))) is None:
            notes.append(f"The part {part.name} has not been run.")
        elif problem := departure(folder, part, runs[at].run, runs[min(places.values())].run):
            notes.append(f"The part {part.name} is left out: {problem}.")
        else:
            scores[part.name] = {"run": at} | _score(part, summaries[at])
    row = {"model": first["model"], "label": first["label"], "folder": folder.path}
    return row | {"seed": folder.seed, "quick": folder.quick, "scores": scores, "notes": notes}


def _score(part: Part, summary: Summary) -> dict[str, Any]:
    if part.lengths:
        return {key: summary["horizon"][key] for key in ("horizon50", "unit", "guessFloor")}
    floor = {"guessFloor": (summary["guessFloor"] or {}).get("correct")}
    if pairs := summary.get("groupPairs"):
        (pair,) = pairs
        second, first = (side["correct"] for side in pair["sides"])
        sides = {pair["minus"]: first, pair["value"]: second}
        return {"sides": sides, "difference": pair["correct"]} | floor
    return {"correct": summary["correct"]} | floor


def _headline(row: Summary) -> Summary | None:
    """The horizon that ranks a row, if anything is known of it."""
    score = next(iter(row["scores"].values()))
    horizon: Summary | None = score and score["horizon50"]
    return horizon if horizon and (horizon["low"] or horizon["high"]) else None


def _standing(row: Summary) -> tuple[float, ...]:
    """The best first: by the headline's horizon, and then by the other parts."""
    is_beyond, length = horizon_standing(found) if (found := _headline(row)) else (False, -1)
    means = (
        score["correct"]["mean"] for score in row["scores"].values() if "correct" in (score or ())
    )
    return -is_beyond, -length, -sum(filter(None, means))


def _ranked(rows: Sequence[Summary]) -> Iterator[dict[str, Any]]:
    """Give each row the best and worst place that the intervals allow it.

    `rank` is the best, but never ahead of an earlier row's, so an open bound gains no place.
    """
    known, rank = [*filter(None, map(_headline, rows))], 1
    for row in rows:
        if (ours := _headline(row)) is None:
            yield {"rank": None, "ranks": None, **row}
            continue
        best = 1 + sum(is_longer(theirs, ours) for theirs in known)
        worst = len(known) - sum(is_longer(ours, theirs) for theirs in known)
        rank = max(rank, best)
        yield {"rank": rank, "ranks": [best, worst], **row}
