"""Writes the sentences around a report's tables: the findings before them, and the notes after."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from maze_test.evaluation._reports._wording import (
    NamedRun,
    Report,
    Summary,
    estimate_text,
    floor_text,
    horizon_order,
    horizon_text,
    is_longer,
    percent,
    ratio_text,
    run_names,
)

_MOST_NAMED = 4


def findings(report: Report) -> list[str]:
    """Write a paragraph for each task's horizons, then for paired groups, then for accuracy."""
    if report.leagues:  # a suite is told by its headline alone
        headlines = (next(iter(row["scores"].values())) for row in report.league_rows)
        told, paired = [report.runs[score["run"]] for score in headlines if score], []
    else:
        told, paired = report.runs, [run for run in report.runs if len(run.group_pairs) == 1]
    horizons, accuracies = [], []
    for task in dict.fromkeys(run.task for run in told):
        runs = [run for run in told if run.task == task]
        if measured := [run for run in runs if run.has_horizon]:
            horizons.append(" ".join(_horizons(report, measured)))
        fixed = [run for run in runs if not run.is_horizon_run]
        if scored := [run for run in fixed if run["correct"]["mean"] is not None]:
            accuracies.append(" ".join(_accuracies(report, scored)))
    return [*horizons, *map(_paired_groups, paired[:_MOST_NAMED]), *accuracies]


def _horizons(report: Report, runs: Sequence[NamedRun]) -> Iterator[str]:
    found = {run: run["horizon"]["horizon50"] for run in runs}
    ranked = sorted(runs, key=lambda run: horizon_order(found[run]), reverse=True)
    best = ranked[0]
    told = _listed([f"{run.label} {horizon_text(found[run])}" for run in ranked])
    yield f"50% horizon on {best.task}, in {best['horizon']['unit']}: {told}."
    floors = {run: run["horizon"]["guessFloor"] for run in ranked}
    if len({*floors.values()}) == 1 and floors[best] is not None:
        yield f"The best guesser's is {floor_text(floors[best])}."
    if guessed := [r.label for r in ranked if floors[r] and (found[r]["low"] or 0) <= floors[r]]:
        yield f"Not shown to beat guessing: {_listed(guessed)}."
    failures = {run.label: run["horizon"]["failures"] for run in ranked}
    if silent := [
        f"{name} {f['noAnswer'] / f['n']:.0%}" for name, f in failures.items() if f["noAnswer"]
    ]:
        yield f"Share of failures that gave no answer: {_listed(silent)}."
    if len(ranked) < 2 or not (ratio := _horizon_ratio(report, best, second := ranked[1])):
        return
    is_apart = (ratio["low"] or 0) > 1
    if report.leagues and not is_longer(found[best], found[second]):
        yield f"{best.label} and {second.label} are not told apart: their intervals overlap."
    elif ratio["ratio"] or is_apart:
        but = "" if is_apart else ", so they are not told apart"
        yield f"That of {best.label} is {ratio_text(ratio)} times that of {second.label}{but}."


def _horizon_ratio(report: Report, first: NamedRun, second: NamedRun) -> Summary | None:
    """Give the first run's horizon over the second's, if the two were compared in either order."""
    if (first, second) in report.pairs:
        return report.pairs[first, second].get("horizonRatio")
    inverse = report.pairs.get((second, first), {}).get("horizonRatio")
    ends = {"ratio": "ratio", "low": "high", "high": "low"}
    return inverse and {key: inverse[other] and 1 / inverse[other] for key, other in ends.items()}


def _accuracies(report: Report, runs: Sequence[NamedRun]) -> Iterator[str]:
    ranked = sorted(runs, key=lambda run: -run["correct"]["mean"])
    best = ranked[0]
    told = _listed([f"{run.label} {estimate_text(run['correct'])}" for run in ranked])
    yield f"Exact match on {best.task}: {told}."
    floors = {run: (run["guessFloor"] or {}).get("correct") for run in ranked}
    if len({*map(percent, floors.values())}) == 1 and floors[best] is not None:
        yield f"Guessing earns {percent(floors[best])}."
    known = [run for run in ranked if floors[run] is not None]
    if guessed := [run.label for run in known if run["correct"]["low"] <= floors[run]]:
        yield f"Not shown to beat guessing: {_listed(guessed)}."
    for (first, second), pair in report.pairs.items():
        if {first, second} == {*ranked[:2]} and pair["n"]:
            yield _lead([first.label, second.label], pair["correct"])


def _paired_groups(run: NamedRun) -> str:
    (pair,) = run.group_pairs
    names, option = run.side_names(pair), ", ".join(run["pairedBy"])
    sides = zip(names, pair["sides"], strict=True)
    both = "; ".join(f"{name} {estimate_text(side['correct'])}" for name, side in sides)
    told = f"Exact match of {run.label} by {option}: {both}."
    return f"{told} {_lead(names, pair['correct'])}" if pair["n"] else told


def _lead(names: Sequence[str], gap: Summary) -> str:
    """Say which of two is ahead, from the first's accuracy minus the second's."""
    low, mean, high = (100 * gap[key] for key in ("low", "mean", "high"))
    if low <= 0 <= high:
        difference = f"{mean:+.1f} points [{low:+.1f}, {high:+.1f}]"
        return f"Item by item, {names[0]} and {names[1]} are not told apart: {difference}."
    ahead, behind = names if mean > 0 else names[::-1]
    low, mean, high = sorted(map(abs, (low, mean, high)))
    return f"Item by item, {ahead} leads {behind} by {mean:.1f} points [{low:.1f}, {high:.1f}]."


def _listed(parts: Sequence[str]) -> str:
    more = f"; and {len(parts) - _MOST_NAMED:,} more" if len(parts) > _MOST_NAMED else ""
    return "; ".join(parts[:_MOST_NAMED]) + more


def report_notes(report: Report) -> list[str]:
    """List each note once, after the names of all that it is about."""
    names = run_names(report.runs)
    about: defaultdict[str, list[str]] = defaultdict(list)

    def add(name: str, notes: Sequence[str]) -> None:
        for note in notes:
            about[note].append(name)

    for league in report.leagues:
        add(league["suite"], league["notes"])
        for row in league["rows"]:
            add(row["label"], row["notes"])
    for run, name in names.items():
        add(name, run["notes"] + (run["horizon"]["notes"] if run.has_horizon else []))
    seeds = {row["seed"] for row in report.league_rows}
    for (first, second), pair in report.pairs.items():
        if "horizonRatio" in pair or len(seeds) < 2:  # else the league's own note says it
            add(f"{names[first]} and {names[second]}", pair["notes"])
    return [f"{'; '.join(named)}: {note}" for note, named in about.items()]
