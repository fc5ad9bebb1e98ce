"""How every form of a report writes a figure or a name."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Summary = Mapping[str, Any]

NOTHING = "-"
MEASURES = {"correct": "exact match", "reward": "reward", "progress": "progress"}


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


def values_of(group: Summary, report: Summary, key: str = "value") -> list[Any]:
    """A group's value for each of `by_names`."""
    return list(group[key]) if len(by_names(report)) > 1 else [group[key]]


def value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def with_groups(summary: Summary, report: Summary) -> Iterator[tuple[list[str], Summary]]:
    """The whole, and then each group under its values."""
    yield ["all"] * len(by_names(report)), summary
    for group in summary.get("groups", ()):
        yield [*map(value_text, values_of(group, report))], group


def task_text(run: Summary) -> str:
    return run["part"] or ", ".join(run["tasks"]) or NOTHING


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
    cause = {"truncation": " (out of tokens)", "context": " (out of context)"}
    return _bounds(horizon, ",") + cause.get(horizon["limit"], "")


def horizon_standing(horizon: Summary) -> tuple[bool, float]:
    """Sorts from short to long. One that lies beyond every length tried is taken for the longer."""
    is_beyond = horizon["limit"] in ("always-succeeds", "above-range")
    return is_beyond, horizon["moves"] or horizon["low"] or 0


def ratio_text(ratio: Summary) -> str:
    if ratio["ratio"] is not None:
        return "{ratio:,.2f} [{low:,.2f} to {high:,.2f}]".format(**ratio)
    return _bounds(ratio, ",.2f")


def _bounds(interval: Summary, form: str) -> str:
    ends = ("at least", interval["low"]), ("at most", interval["high"])
    return ", ".join(f"{words} {end:{form}}" for words, end in ends if end) or "unknown"
