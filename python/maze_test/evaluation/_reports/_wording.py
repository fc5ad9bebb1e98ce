"""Puts a report into words: its figures and names, its findings and its notes."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

Summary = Mapping[str, Any]

NOTHING = "-"
BELOW_ONE = "below one move"
MEASURES = {"correct": "exact match", "reward": "reward", "progress": "progress"}
_MOST_NAMED = 4


def with_labels(report: Summary) -> Summary:
    """With each run's `label` and suite's `part`. In the JSON, a summary is of its run alone."""
    rows = (row for league in report.get("leagues", ()) for row in league["rows"])
    parts = {score["run"]: name for row in rows for name, score in row["scores"].items() if score}
    runs = [
        {**run, "label": report["labels"][at], "part": parts.get(at)}
        for at, run in enumerate(report["runs"])
    ]
    return {**report, "runs": runs}


def by_names(report: Summary) -> list[str]:
    by = report["by"]
    return [by] if isinstance(by, str) else list(by or ())


def values_of(group: Summary, report: Summary) -> list[Any]:
    """A group's value for each of `by_names`."""
    return list(group["value"]) if len(by_names(report)) > 1 else [group["value"]]


def value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def side_names(run: Summary, pair: Summary) -> list[str]:
    """The values of the two groups in one of a run's `groupPairs`."""
    sides = (pair[key] if len(run["pairedBy"]) > 1 else [pair[key]] for key in ("value", "minus"))
    return [", ".join(map(value_text, side)) for side in sides]


def value_order(value: Any) -> tuple[float, str]:
    """Sort an option's values, with numbers first."""
    return value if isinstance(value, (int, float)) else float("inf"), json.dumps(value)


def is_horizon_run(run: Summary) -> bool:
    return bool(run["settings"]["command"] == "horizon")


def fair_parts(run: Summary, report: Summary) -> list[tuple[list[str], Summary]]:
    """The parts whose accuracy means something. A horizon run aims at 50%, whatever the model."""
    parts = [*with_groups(run, report)]
    if is_horizon_run(run):
        return parts[1:] if run.get("byLength") else []
    return parts


def with_groups(summary: Summary, report: Summary) -> Iterator[tuple[list[str], Summary]]:
    """The whole, and then each group under its values."""
    yield ["all"] * len(by_names(report)), summary
    for group in summary.get("groups", ()):
        yield [*map(value_text, values_of(group, report))], group


def task_text(run: Summary) -> str:
    horizon = run.get("horizon", {})
    way = " in turns" if horizon.get("method") == "survival" else ""
    way += " directly" if horizon.get("direct") else ""
    return run["part"] or ", ".join(run["tasks"]) + way or NOTHING


def tasks_differ(runs: Sequence[Summary]) -> bool:
    return len({task_text(run) for run in runs if run["tasks"]}) > 1


def run_names(runs: Sequence[Summary]) -> list[str]:
    """Labels, with the task where the runs have different ones."""
    if tasks_differ(runs):
        return [f"{run['label']} on {task_text(run)}" for run in runs]
    return [run["label"] for run in runs]


def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.1%}"


def amount(value: float | None) -> str:
    """Three significant digits at least, and no exponent."""
    if value is None:
        return NOTHING
    exponent = int(f"{value:.2e}".partition("e")[2])
    return f"{value:,.{min(max(2 - exponent, 0), 8) if value else 0}f}"


def estimate_text(estimate: Summary, sign: str = "") -> str:
    if estimate["mean"] is None:
        return NOTHING
    mean, low, high = (f"{100 * estimate[key]:{sign}.1f}" for key in ("mean", "low", "high"))
    return f"{mean}% [{low}, {high}]"


def horizon_text(horizon: Summary) -> str:
    if horizon["moves"] is not None:
        return "{moves:,} [{low:,} to {high:,}]".format(**horizon)
    if horizon["high"] == 1:
        return BELOW_ONE
    cause = {"truncation": " (out of tokens)", "context": " (out of context)"}
    return _bounds(horizon, "{:,}".format) + cause.get(horizon["limit"], "")


def horizon_standing(horizon: Summary) -> tuple[bool, float]:
    """Sorts from short to long. One that lies beyond every length tried is taken for the longer."""
    is_beyond = horizon["limit"] in ("always-succeeds", "above-range")
    return is_beyond, horizon["moves"] or horizon["low"] or 0


def is_longer(first: Summary, second: Summary) -> bool:
    """Whether one horizon's interval or bound lies wholly above another's."""
    if not (first["low"] and second["high"]):
        return False
    return bool(first["low"] >= second["high"] and first["low"] > (second["low"] or 0))


def floor_text(length: float | None) -> str:
    """A guesser's horizon."""
    return NOTHING if length is None else f"{length:,}" if length else BELOW_ONE


def ratio_text(ratio: Summary) -> str:
    if ratio["ratio"] is not None:
        return "{ratio} [{low} to {high}]".format(**{k: amount(v) for k, v in ratio.items()})
    return _bounds(ratio, amount)


def _bounds(interval: Summary, written: Callable[[float], str]) -> str:
    ends = ("at least", interval["low"]), ("at most", interval["high"])
    return ", ".join(f"{words} {written(end)}" for words, end in ends if end) or "unknown"


def findings(report: Summary) -> list[str]:
    """Horizons come first. A suite is told by its headline alone."""
    runs = report["runs"]
    rows = [row for league in report["leagues"] for row in league["rows"]]
    headlines = (next(iter(row["scores"].values())) for row in rows)
    by_task = defaultdict(list)
    for at in [score["run"] for score in headlines if score] if rows else range(len(runs)):
        by_task[task_text(runs[at])].append(at)
    horizons, accuracies = [], []
    for places in by_task.values():
        if measured := [at for at in places if "horizon" in runs[at]]:
            horizons.append(" ".join(_horizons(report, measured)))
        fixed = [at for at in places if not is_horizon_run(runs[at])]
        if scored := [at for at in fixed if runs[at]["correct"]["mean"] is not None]:
            accuracies.append(" ".join(_accuracies(report, scored)))
    paired = [run for run in runs if len(run.get("groupPairs", ())) == 1 and not rows]
    return [*horizons, *map(_paired_groups, paired[:_MOST_NAMED]), *accuracies]


def _paired_groups(run: Summary) -> str:
    (pair,) = run["groupPairs"]
    names, option = side_names(run, pair), ", ".join(run["pairedBy"])
    sides = zip(names, pair["sides"], strict=True)
    both = "; ".join(f"{name} {estimate_text(side['correct'])}" for name, side in sides)
    told = f"Exact match of {run['label']} by {option}: {both}."
    return f"{told} {_lead(names, pair['correct'])}" if pair["n"] else told


def _horizons(report: Summary, places: Sequence[int]) -> Iterator[str]:
    runs = report["runs"]
    found = {at: runs[at]["horizon"]["horizon50"] for at in places}
    ranked = sorted(places, key=lambda at: horizon_standing(found[at]), reverse=True)
    told = _listed([f"{runs[at]['label']} {horizon_text(found[at])}" for at in ranked])
    first = runs[ranked[0]]
    yield f"50% horizon on {task_text(first)}, in {first['horizon']['unit']}: {told}."
    floors = {at: runs[at]["horizon"]["guessFloor"] for at in ranked}
    if len({*floors.values()}) == 1 and (floor := floors[ranked[0]]) is not None:
        yield f"The best guesser's is {floor_text(floor)}."
    if guessed := [
        at for at, floor in floors.items() if floor and (found[at]["low"] or 0) <= floor
    ]:
        yield f"Not shown to beat guessing: {_listed([runs[at]['label'] for at in guessed])}."
    failures = {runs[at]["label"]: runs[at]["horizon"]["failures"] for at in ranked}
    if silent := [
        f"{name} {f['noAnswer'] / f['n']:.0%}" for name, f in failures.items() if f["noAnswer"]
    ]:
        yield f"Share of failures that gave no answer: {_listed(silent)}."
    if not (pair := _pair(report, ranked)):
        return
    second, ratio = runs[ranked[1]]["label"], _oriented_ratio(pair, ranked[0])
    if report["leagues"] and not is_longer(found[ranked[0]], found[ranked[1]]):
        yield f"{first['label']} and {second} are not told apart: their intervals overlap."
    elif ratio["ratio"] or (ratio["low"] or 0) > 1:
        apart = "" if (ratio["low"] or 0) > 1 else ", so they are not told apart"
        yield f"That of {first['label']} is {ratio_text(ratio)} times that of {second}{apart}."


def _oriented_ratio(pair: Summary, first: int) -> Summary:
    """A pair's ratio of horizons, with the run at `first` on top."""
    ratio: Summary = pair["horizonRatio"]
    if pair["a"] == first:
        return ratio
    ends = {"ratio": "ratio", "low": "high", "high": "low"}
    return {key: ratio[other] and 1 / ratio[other] for key, other in ends.items()}


def _accuracies(report: Summary, places: Sequence[int]) -> Iterator[str]:
    runs = report["runs"]
    ranked = sorted(places, key=lambda at: -runs[at]["correct"]["mean"])
    first = runs[ranked[0]]
    told = _listed([f"{runs[at]['label']} {estimate_text(runs[at]['correct'])}" for at in ranked])
    floors = {at: (runs[at]["guessFloor"] or {}).get("correct") for at in ranked}
    yield f"Exact match on {task_text(first)}: {told}."
    if len({*map(percent, floors.values())}) == 1 and floors[ranked[0]] is not None:
        yield f"Guessing earns {percent(floors[ranked[0]])}."
    guessed = [
        at
        for at, floor in floors.items()
        if floor is not None and runs[at]["correct"]["low"] <= floor
    ]
    if guessed:
        yield f"Not shown to beat guessing: {_listed([runs[at]['label'] for at in guessed])}."
    if (pair := _pair(report, ranked)) and pair["n"]:
        yield _lead([runs[pair[key]]["label"] for key in ("a", "b")], pair["correct"])


def _lead(names: Sequence[str], gap: Summary) -> str:
    """Say which of two is ahead, from the first's accuracy minus the second's."""
    low, mean, high = (100 * gap[key] for key in ("low", "mean", "high"))
    if low <= 0 <= high:
        difference = f"{mean:+.1f} points [{low:+.1f}, {high:+.1f}]"
        return f"Item by item, {names[0]} and {names[1]} are not told apart: {difference}."
    ahead, behind = names if mean > 0 else names[::-1]
    low, mean, high = sorted(map(abs, (low, mean, high)))
    return f"Item by item, {ahead} leads {behind} by {mean:.1f} points [{low:.1f}, {high:.1f}]."


def _pair(report: Summary, ranked: Sequence[int]) -> Summary | None:
    """That of the best two."""
    best = sorted(ranked[:2])
    return next((pair for pair in report["pairs"] if [pair["a"], pair["b"]] == best), None)


def _listed(parts: Sequence[str]) -> str:
    more = f"; and {len(parts) - _MOST_NAMED:,} more" if len(parts) > _MOST_NAMED else ""
    return "; ".join(parts[:_MOST_NAMED]) + more


def report_notes(report: Summary) -> list[str]:
    """Each once, after the names of all that it is about."""
    names = run_names(with_labels(report)["runs"])
    about: defaultdict[str, list[str]] = defaultdict(list)

    def add(name: str, notes: Sequence[str]) -> None:
        for note in notes:
            about[note].append(name)

    for league in report["leagues"]:
        add(league["suite"], league["notes"])
        for row in league["rows"]:
            add(row["label"], row["notes"])
    for name, run in zip(names, report["runs"], strict=True):
        add(name, [*run["notes"], *run.get("horizon", {}).get("notes", [])])
    seeds = {row["seed"] for league in report["leagues"] for row in league["rows"]}
    for pair in report["pairs"]:
        if "horizonRatio" in pair or len(seeds) < 2:  # else the league's own note says it
            add(f"{names[pair['a']]} and {names[pair['b']]}", pair["notes"])
    return [f"{'; '.join(named)}: {note}" for note, named in about.items()]
