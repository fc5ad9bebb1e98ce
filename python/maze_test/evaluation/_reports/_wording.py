"""Names a report's runs and writes its figures as text, alike for every form of output."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Summary = Mapping[str, Any]
"""A report's JSON, or any object within it."""
Group = tuple[list[Any], Summary]
"""A value for each option of `--by`, and the figures of the items that have those values."""

NOTHING = "-"
MEASURES = {"correct": "exact match", "reward": "reward", "progress": "progress"}
_BELOW_ONE = "below one move"


@dataclass(frozen=True, eq=False)
class NamedRun:
    """A run's summary, with the names that it has among the other runs of a report."""

    summary: Summary
    label: str
    task: str
    """Its part of a suite, or else its `task_text`."""
    is_ranked: bool
    """Whether a suite's league shows its result."""

    def __getitem__(self, key: str) -> Any:
        return self.summary[key]

    @property
    def has_horizon(self) -> bool:
        return "horizon" in self.summary

    @property
    def is_horizon_run(self) -> bool:
        """Whether it chose its own lengths. Its accuracy is then near 50% for any model."""
        return bool(self["settings"]["command"] == "horizon")

    @property
    def group_pairs(self) -> Sequence[Summary]:
        return self.summary.get("groupPairs") or ()

    def side_names(self, pair: Summary) -> list[str]:
        """Name the two groups in one of the `group_pairs`."""
        sides = (_values(pair[key], self["pairedBy"]) for key in ("value", "minus"))
        return [", ".join(map(value_text, side)) for side in sides]


class Report:
    """A view of a report's JSON, through which its findings, tables, page and figure read it."""

    def __init__(self, data: Summary) -> None:
        self.by: list[str] = [data["by"]] if isinstance(data["by"], str) else data["by"] or []
        self.findings: list[str] = data["findings"]
        self.leagues: list[Summary] = data["leagues"]
        self.league_rows: list[Summary] = [row for each in self.leagues for row in each["rows"]]
        scores = (score for row in self.league_rows for score in row["scores"].items())
        parts = {score["run"]: part for part, score in scores if score}
        self.runs = [
            NamedRun(run, data["labels"][at], parts.get(at) or task_text(run), at in parts)
            for at, run in enumerate(data["runs"])
        ]
        self.pairs: dict[tuple[NamedRun, NamedRun], Summary] = {
            (self.runs[pair["a"]], self.runs[pair["b"]]): pair for pair in data["pairs"]
        }

    def groups(self, summary: Summary) -> list[Group]:
        """List the groups of a run or a pair."""
        return [(_values(group["value"], self.by), group) for group in summary.get("groups", ())]

    def with_groups(self, summary: Summary) -> list[Group]:
        """List the whole of a run or a pair, and then its groups."""
        return [(["all"] * len(self.by), summary), *self.groups(summary)]

    def fair_groups(self, run: NamedRun) -> list[Group]:
        """List those of `with_groups` whose accuracy says something of the model."""
        if run.is_horizon_run:
            return self.groups(run.summary) if run.summary.get("byLength") else []
        return self.with_groups(run.summary)


def _values(value: Any, names: Sequence[str]) -> list[Any]:
    return value if len(names) > 1 else [value]


def task_text(run: Summary) -> str:
    """Name a run's tasks, and the way in which its horizon was measured."""
    horizon = run.get("horizon", {})
    way = " in turns" if horizon.get("method") == "survival" else ""
    way += " directly" if horizon.get("direct") else ""
    return ", ".join(run["tasks"]) + way or NOTHING


def tasks_differ(runs: Sequence[NamedRun]) -> bool:
    return len({run.task for run in runs if run["tasks"]}) > 1


def run_names(runs: Sequence[NamedRun]) -> dict[NamedRun, str]:
    """Name each run by its label, and by its task if the runs have different ones."""
    has_tasks = tasks_differ(runs)
    return {run: f"{run.label} on {run.task}" if has_tasks else run.label for run in runs}


def value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def value_order(value: Any) -> tuple[float, str]:
    """Sort an option's values, with numbers first."""
    return value if isinstance(value, (int, float)) else float("inf"), json.dumps(value)


def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{value:.1%}"


def amount(value: float | None) -> str:
    """Write a number with at least three significant digits, and no exponent."""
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
        return _BELOW_ONE
    cause = {"truncation": " (out of tokens)", "context": " (out of context)"}
    return _bounds(horizon, "{:,}".format) + cause.get(horizon["limit"], "")


def floor_text(length: float | None) -> str:
    """Write the best guesser's horizon."""
    return NOTHING if length is None else f"{length:,}" if length else _BELOW_ONE


def ratio_text(ratio: Summary) -> str:
    if ratio["ratio"] is not None:
        return "{ratio} [{low} to {high}]".format(**{k: amount(v) for k, v in ratio.items()})
    return _bounds(ratio, amount)


def _bounds(interval: Summary, written: Callable[[float], str]) -> str:
    ends = ("at least", interval["low"]), ("at most", interval["high"])
    return ", ".join(f"{words} {written(end)}" for words, end in ends if end) or "unknown"


def horizon_order(horizon: Summary) -> tuple[bool, float]:
    """Sort horizons from short to long. One beyond every length tried counts as the longer."""
    is_beyond = horizon["limit"] in ("always-succeeds", "above-range")
    return is_beyond, horizon["moves"] or horizon["low"] or 0


def is_longer(first: Summary, second: Summary) -> bool:
    """Check whether one horizon's interval or bound lies wholly above another's."""
    if not (first["low"] and second["high"]):
        return False
    return bool(first["low"] >= second["high"] and first["low"] > (second["low"] or 0))
