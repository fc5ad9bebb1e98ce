"""A report as tables of text, which the terminal and Markdown both print."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

_COMMONEST_CAUSES = 5
_NOTHING = "-"

Summary = Mapping[str, Any]


class Table(NamedTuple):
    """The first `labels` columns name a row, and the rest are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


def report_tables(report: Summary) -> list[Table]:
    runs, by = report["runs"], report["by"]
    names = [run_name(run) for run in runs]
    columns = [*zip(names, runs, strict=True)]
    tables = [
        _accuracy(runs, by),
        _pairs(report["pairs"], names, by),
        _horizons([(name, run["horizon"]) for name, run in columns if "horizon" in run]),
        _side_by_side("Results", "status", columns, "statuses"),
        _side_by_side("Pass@k", "k", columns, "passAtK"),
        _side_by_side("Accuracy by field", "field", columns, "fields"),
        _side_by_side("Mean of each metric", "metric", columns, "metrics"),
        _side_by_side("Likely causes of wrong replies", "cause", columns, "likelyCauses"),
        _side_by_side("Tokens used", "tokens", columns, "tokens"),
    ]
    return [table for table in tables if table.rows]


def report_notes(report: Summary) -> list[str]:
    runs = report["runs"]
    notes = [
        f"{run_name(run)}: {note}"
        for run in runs
        for note in [*run["notes"], *run.get("horizon", {}).get("notes", [])]
    ]
    for pair in report["pairs"]:
        both = f"{run_name(runs[pair['a']])} and {run_name(runs[pair['b']])}"
        notes += [f"{both}: {note}" for note in pair["notes"]]
    return notes


def horizon_tables(horizon: Summary) -> list[Table]:
    lengths = [
        [
            f"{point['moves']:,}",
            f"{point['n']:,}",
            _estimate(point["correct"]),
            f"{point['truncated']:,}",
            f"{point['pastContext']:,}",
        ]
        for point in horizon["points"]
    ]
    header = ["moves", "scored", "wholly right", "truncated", "past the context"]
    return [Table("Lengths tried", header, lengths, 0), _horizons([(horizon["model"], horizon)])]


def run_name(run: Summary) -> str:
    return str(run["file"] or run["model"])


def with_groups(summary: Summary) -> Iterator[tuple[str, Summary]]:
    """The whole, and then each group under its value."""
    yield "all", summary
    for group in summary.get("groups", ()):
        value = group["value"]
        yield value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), group


def _accuracy(runs: Sequence[Summary], by: str | None) -> Table:
    labels = ["run", "model", *([by] if by else [])]
    rows = [
        [
            *[run_name(run), run["model"], value][: len(labels)],
            f"{part['n']:,}" + (f" x {part['samples']}" if part["samples"] > 1 else ""),
            _percent(part["completion"]),
            _estimate(part["correct"]),
            _percent((part["guessFloor"] or {}).get("correct")),
            _estimate(part["reward"]),
            _percent((part["guessFloor"] or {}).get("reward")),
        ]
        for run in runs
        for value, part in with_groups(run)
    ]
    figures = ["items", "completion", "wholly right", "guess floor", "reward", "guess floor"]
    return Table("Accuracy, with 95% intervals", labels + figures, rows, len(labels))


def _pairs(pairs: Sequence[Summary], names: Sequence[str], by: str | None) -> Table:
    labels = ["first", "second", *([by] if by else [])]
    rows = [
        [
            *[names[pair["a"]], names[pair["b"]], value][: len(labels)],
            f"{part['n']:,}",
            _estimate(part["correct"], "+"),
            _estimate(part["reward"], "+"),
        ]
        for pair in pairs
        for value, part in with_groups(pair)
    ]
    title = "Paired difference, first minus second, with 95% intervals"
    return Table(title, [*labels, "items in both", "wholly right", "reward"], rows, len(labels))


def _horizons(horizons: Sequence[tuple[str, Summary]]) -> Table:
    rows = [[name, _moves(h["horizon50"]), _moves(h["horizon80"])] for name, h in horizons]
    return Table("Horizon in moves, with 95% intervals", ["", "50% right", "80% right"], rows)


def _side_by_side(
    title: str, label: str, columns: Sequence[tuple[str, Summary]], key: str
) -> Table:
    figures = [run[key] or {} for _, run in columns]
    most = _COMMONEST_CAUSES if key == "likelyCauses" else None
    names = dict.fromkeys(
        name for found in figures for name in list(found)[:most] if found[name] is not None
    )
    form = {"passAtK": ".1%", "fields": ".1%", "metrics": ".3f"}.get(key, ",")
    rows = [
        [name, *(_NOTHING if f.get(name) is None else format(f[name], form) for f in figures)]
        for name in names
    ]
    return Table(title, [label, *(name for name, _ in columns)], rows)


def _percent(value: float | None) -> str:
    return _NOTHING if value is None else f"{value:.1%}"


def _estimate(estimate: Summary, sign: str = "") -> str:
    if estimate["mean"] is None:
        return _NOTHING
    mean, low, high = (f"{100 * estimate[key]:{sign}.1f}" for key in ("mean", "low", "high"))
    return f"{mean}% [{low}, {high}]"


def _moves(horizon: Summary) -> str:
    moves, low, high = horizon["moves"], horizon["low"], horizon["high"]
    if moves is not None:
        return f"{moves:,} [{low:,} to {high:,}]"
    bounds = [
        f"{words} {bound:,}" for words, bound in (("at least", low), ("at most", high)) if bound
    ]
    return ", ".join(bounds) or "unknown"
