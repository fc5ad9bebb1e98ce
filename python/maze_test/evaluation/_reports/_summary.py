"""Puts a report together as JSON-ready data: each run, each pair, and each suite's league."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

from maze_test.evaluation._reports._comparison import (
    Summaries,
    compare_groups,
    compare_runs,
    labels_of,
)
from maze_test.evaluation._reports._findings import findings
from maze_test.evaluation._reports._measures import Price, horizon_of, measures, varied_length
from maze_test.evaluation._reports._notes import mixture_notes, notes_on
from maze_test.evaluation._reports._outcomes import CheckedRun, check_grouping, group_value, grouped
from maze_test.evaluation._reports._wording import Report, Summary, horizon_order, is_longer
from maze_test.evaluation._suites import Part, SuiteFolder, departure

_USUAL_PLAY = {"reader": "lenient", "history": None}


def summarise_runs(
    runs: Sequence[CheckedRun], names: Sequence[str], prices: Mapping[str, Price]
) -> dict[str, Any]:
    """Make the report on these runs, with their items grouped by the options `names`."""
    check_grouping([variant for checked in runs for variant in checked.variants], names)
    summaries = {each: _summary(each, names, prices.get(each.run.model)) for each in runs}
    labels = labels_of(summaries)
    report: dict[str, Any] = {
        "findings": [],
        "by": list(names) if len(names) > 1 else next(iter(names), None),
        "runs": [*summaries.values()],
        "pairs": [
            {"a": a, "b": b} | compare_runs(first, second, summaries, names)
            for (a, first), (b, second) in combinations(enumerate(runs), 2)
            if _are_compared(first, second)
        ],
        "labels": [*labels.values()],
        "leagues": [*_leagues(summaries, labels)],
    }
    return report | {"findings": findings(Report(report))}


def _are_compared(first: CheckedRun, second: CheckedRun) -> bool:
    """A suite's part is compared only with the same part, or with a lone run of its task."""
    if first.suite and second.suite:
        names = {os.path.basename(checked.run.path or "") for checked in (first, second)}
        return first.suite.suite == second.suite.suite and len(names) == 1
    ours, theirs = ({variant.name for variant in c.variants} for c in (first, second))
    return ours == theirs or not (first.suite or second.suite)


def _summary(checked: CheckedRun, names: Sequence[str], price: Price | None) -> dict[str, Any]:
    run, outcomes, variants = checked.run, checked.outcomes, checked.variants
    summary: dict[str, Any] = {"file": run.path, "model": run.model, "settings": run.settings}
    summary["tasks"] = list(dict.fromkeys(variant.name for variant in variants))
    summary |= measures(outcomes, price, has_floor=not run.is_horizon)
    notes = notes_on(checked)
    varied = outcomes if run.is_horizon else varied_length(outcomes)
    if varied or run.is_horizon:
        summary["horizon"] = horizon_of(checked, varied)
        notes += [] if names else mixture_notes(varied)
    if run.is_survival:  # its walks end at their first mistake, and the horizon tells where
        summary |= {"byTurn": None, "fields": {}}
    if names:
        by_length = any(v.keyword(name) == v.length_option for v in variants for name in names)
        summary["byLength"] = by_length = by_length and not run.is_survival
        summary["groups"] = []
        for key, group in grouped(outcomes, names).items():
            figures = measures(group, price, has_floor=by_length or not run.is_horizon)
            if own := varied_length(group):
                figures["horizon"] = horizon_of(checked, own)
            summary["groups"].append({"value": group_value(key)} | figures)
    if paired_by := names or _paired_options(run.settings):
        summary |= {"pairedBy": list(paired_by), "groupPairs": compare_groups(outcomes, paired_by)}
    return summary | {"notes": notes}


def _paired_options(settings: Summary) -> list[str]:
    """List the options that a `--paired` run varies. Its groups are compared without `--by`."""
    varied = settings.get("vary") if settings.get("paired") else None
    if not isinstance(varied, list):
        return []
    return [*dict.fromkeys(name for each in varied if isinstance(each, dict) for name in each)]


def _leagues(summaries: Summaries, labels: Mapping[CheckedRun, str]) -> Iterator[dict[str, Any]]:
    """Rank the folders of each suite that the runs belong to."""
    folders = {id(checked.suite): checked.suite for checked in summaries if checked.suite}.values()
    for name in dict.fromkeys(folder.suite for folder in folders):
        entered = [folder for folder in folders if folder.suite == name]
        rows = sorted((_row(folder, summaries, labels) for folder in entered), key=_standing)
        notes = ["The seeds differ, so the models met different items of equal difficulty."]
        yield {
            "suite": name,
            "parts": [part.name for part in entered[0].parts],
            "rows": [*_ranked(rows)],
            "notes": notes if len({folder.seed for folder in entered}) > 1 else [],
        }


def _row(
    folder: SuiteFolder, summaries: Summaries, labels: Mapping[CheckedRun, str]
) -> dict[str, Any]:
    """Make a folder's row of its league, with a score for each part that is as defined."""
    runs = {checked.run.path: checked for checked in summaries if checked.suite is folder}
    first = next(iter(runs.values()))
    settings = first.run.settings
    notes = ["This is the quick form, a trial that is too small to cite."] if folder.quick else []
    if odd := [
        f"{k}={settings[k]}" for k, usual in _USUAL_PLAY.items() if settings.get(k) != usual
    ]:
        notes.append(f"It was run with {' and '.join(odd)}, which changes what is measured.")
    scores: dict[str, Any] = dict.fromkeys(part.name for part in folder.parts)
    for part in folder.parts:
        if reason := folder.left_out.get(part.name):
            notes.append(f"The part {part.name} is left out: {reason}.")
        elif (checked := runs.get(folder.file(part))) is None:
            notes.append(f"The part {part.name} has not been run.")
        elif problem := departure(folder, part, checked.run, first.run):
            notes.append(f"The part {part.name} is left out: {problem}.")
        else:
            place = {"run": [*summaries].index(checked)}
            scores[part.name] = place | _score(part, checked, summaries[checked])
    row = {"model": first.run.model, "label": labels[first], "folder": folder.path}
    return row | {"seed": folder.seed, "quick": folder.quick, "scores": scores, "notes": notes}


def _score(part: Part, checked: CheckedRun, summary: Summary) -> dict[str, Any]:
    if part.lengths:
        return {key: summary["horizon"][key] for key in ("horizon50", "unit", "guessFloor")}
    floor = {"guessFloor": (summary["guessFloor"] or {}).get("correct")}
    # The summary's own pairs would follow `--by`, which must not change a league.
    names = _paired_options(checked.run.settings)
    if names and (pairs := compare_groups(checked.outcomes, names)):
        (pair,) = pairs
        second, first = (side["correct"] for side in pair["sides"])
        sides = {pair["minus"]: first, pair["value"]: second}
        return {"sides": sides, "difference": pair["correct"]} | floor
    return {"correct": summary["correct"]} | floor


def _headline(row: Summary) -> Summary | None:
    """Give the horizon that ranks a row, if anything is known of it."""
    score = next(iter(row["scores"].values()))
    horizon: Summary | None = score and score["horizon50"]
    return horizon if horizon and (horizon["low"] or horizon["high"]) else None


def _standing(row: Summary) -> tuple[float, ...]:
    """Sort the best row first: by the headline's horizon, and then by the other parts."""
    is_beyond, length = horizon_order(found) if (found := _headline(row)) else (False, -1)
    scores = filter(None, row["scores"].values())
    return -is_beyond, -length, -sum(s["correct"]["mean"] or 0 for s in scores if "correct" in s)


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
