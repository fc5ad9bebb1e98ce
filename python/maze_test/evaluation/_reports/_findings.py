"""What a report shows, in a few sentences that claim no more than its intervals do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from maze_test.evaluation._reports._tables import is_search
from maze_test.evaluation._reports._words import (
    Summary,
    estimate_text,
    horizon_standing,
    horizon_text,
    percent,
    ratio_text,
    run_names,
    task_text,
    with_labels,
)

_MOST_NAMED = 4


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
        fixed = [at for at in places if not is_search(runs[at])]
        if scored := [at for at in fixed if runs[at]["correct"]["mean"] is not None]:
            accuracies.append(" ".join(_accuracies(report, scored)))
    return [*horizons, *accuracies]


def _horizons(report: Summary, places: Sequence[int]) -> Iterator[str]:
    runs = report["runs"]
    found = {at: runs[at]["horizon"]["horizon50"] for at in places}
    ranked = sorted(places, key=lambda at: horizon_standing(found[at]), reverse=True)
    told = _listed([f"{runs[at]['label']} {horizon_text(found[at])}" for at in ranked])
    first = runs[ranked[0]]
    yield f"50% horizon on {task_text(first)}, in {first['horizon']['unit']}: {told}."
    if pair := _pair(report, ranked):
        ratio = _oriented_ratio(pair, ranked[0])
        if ratio["ratio"] or (ratio["low"] or 0) > 1:
            apart = "" if (ratio["low"] or 0) > 1 else ", so they are not told apart"
            yield (
                f"That of {first['label']} is {ratio_text(ratio)} times that of "
                f"{runs[ranked[1]]['label']}{apart}."
            )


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
        gap = pair["correct"]
        names = [runs[pair[key]]["label"] for key in ("a", "b")]
        if gap["low"] <= 0 <= gap["high"]:
            yield f"Item by item, {names[0]} and {names[1]} are not told apart."
        else:
            ahead, behind = names if gap["mean"] > 0 else names[::-1]
            low, mean, high = sorted(100 * abs(value) for value in gap.values())
            lead = f"{mean:.1f} points [{low:.1f}, {high:.1f}]"
            yield f"Item by item, {ahead} leads {behind} by {lead}."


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
