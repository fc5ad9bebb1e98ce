"""A report as one CSV table: a row for each run, pair and group of either."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from maze_test.evaluation._reports._words import Summary, by_names, with_groups

_NOT_FIGURES = {"file", "model", "models", "tasks", "a", "b", "settings", "value", "notes"}
_NOT_FIGURES |= {"groups", "groupPairs", "byLength", "byTurn"}
# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TEXT = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n]|[\d\s.,:/%eE+-]+$")
_NUMBER = re.compile(r"(0|[1-9]\d*)(\.\d+)?", re.ASCII)


def report_csv(report: Summary) -> str:
    runs = report["runs"]
    rows: list[dict[str, Any]] = []
    for run in runs:
        rows += _rows({"kind": "run", "file": run["file"], "model": run["model"]}, run, report)
    for pair in report["pairs"]:
        first, second = runs[pair["a"]], runs[pair["b"]]
        labels = {"kind": "pair", "file": first["file"], "model": first["model"]}
        labels |= {"minusFile": second["file"], "minusModel": second["model"]}
        rows += _rows(labels, pair, report)
    header = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows([_cell(row.get(name)) for name in header] for row in rows)
    return text.getvalue()


def _rows(labels: dict[str, Any], summary: Summary, report: Summary) -> Iterator[dict[str, Any]]:
    names = by_names(report)
    for texts, part in with_groups(summary, report):
        values = [json.loads(text) if _NUMBER.fullmatch(text) else text for text in texts]
        group = {"group": values[0]} if len(names) == 1 else {}
        if len(names) > 1:
            group = {f"group.{name}": value for name, value in zip(names, values, strict=True)}
        figures = {key: part[key] for key in part if key not in _NOT_FIGURES}
        if horizon := figures.pop("horizon", None):
            figures |= {key: horizon[key] for key in ("horizon50", "horizon80")}
        yield labels | group | dict(_flat(figures))


def _flat(figures: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in figures.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif value is not None or prefix:
            yield prefix + key, value


def _cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _NOT_TEXT.match(value) else value
