"""What a report's plots show, apart from how they are drawn: for print, or on the page."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from maze_test.evaluation._reports._grouping import value_order
from maze_test.evaluation._reports._tables import fair_parts, is_search
from maze_test.evaluation._reports._words import (
    MEASURES,
    Summary,
    by_names,
    horizon_text,
    task_text,
    tasks_differ,
    value_text,
    values_of,
)

_MOST_TICKS = 8
_LOG_FROM = 8
"""Values that span this factor get a log scale."""


class Point(NamedTuple):
    """`x` is a number, or on a scale of categories the place of one."""

    x: Any
    estimate: Summary
    floor: float | None = None
    is_hollow: bool = False


@dataclass
class Series:
    """A model keeps its `colour` in every plot. Its further series differ in `style`."""

    label: str
    colour: int
    style: int
    points: list[Point] = field(default_factory=list)
    horizon: Summary | None = None


class Chart(NamedTuple):
    x_label: str
    y_label: str
    scale: Literal["linear", "log", "categories"]
    limits: tuple[float, float]
    ticks: list[tuple[float, str]]
    series: list[Series]

    @property
    def floors(self) -> list[list[tuple[float, float]]]:
        """Each distinct line of guess floors. That of a shorter series lies within a longer's."""
        lines = [[(p.x, p.floor) for p in s.points if p.floor is not None] for s in self.series]
        kept: list[list[tuple[float, float]]] = []
        for line in sorted(filter(None, lines), key=len, reverse=True):
            if not any({*line} <= {*longer} for longer in kept):
                kept.append(line)
        return kept


def figure_charts(report: Summary, measure: str) -> list[Chart]:
    """Against the length, the accuracy is the horizon's own points, so only one is drawn."""
    horizons = horizon_charts(report)
    if report["by"]:
        accuracies = accuracy_charts(report, measure)
        by_length = accuracies and any(run["byLength"] for run in report["runs"])
        return [*accuracies, *([] if by_length else horizons)]
    others = {**report, "runs": [run for run in report["runs"] if "horizon" not in run]}
    accuracies = accuracy_charts(others if measure == "correct" else report, measure, report)
    return [*horizons, *accuracies, *turn_charts(report)]


def colour_of(run: Summary, report: Summary) -> int:
    return [*dict.fromkeys(each["label"] for each in report["runs"])].index(run["label"])


def accuracy_charts(report: Summary, measure: str, whole: Summary | None = None) -> list[Chart]:
    """Against the first of `by`, or else against the task, or else against the model."""
    names, runs = by_names(report), report["runs"]
    has_tasks, series = tasks_differ(runs), _Legend()
    for run in runs:
        first = _first_of_model(run, report) if names else run
        for _, part in fair_parts(run, report):
            if part[measure]["mean"] is None or (names and part is run):
                continue
            x, *rest = (
                values_of(part, report)
                if names
                else [task_text(run) if has_tasks else run["label"]]
            )
            words = [run["label"] if first is None else first["model" if names else "label"]]
            words += [task_text(run)] if has_tasks and names and "task" not in names else []
            words += [f"{name}={value_text(v)}" for name, v in zip(names[1:], rest, strict=True)]
            point = Point(x, part[measure], (part["guessFloor"] or {}).get(measure))
            series.get(words, colour_of(first or run, whole or report)).points.append(point)
    x_label = names[0].lstrip("-") if names else "task" if has_tasks else "model"
    return _chart(x_label, MEASURES[measure], series, in_order=bool(names))


def _first_of_model(run: Summary, report: Summary) -> Summary | None:
    """Runs of one model that each hold other groups make one series. Else this gives None."""
    namesakes = [
        r for r in report["runs"] if (r["model"], r["tasks"]) == (run["model"], run["tasks"])
    ]
    values = [value_text(group["value"]) for r in namesakes for group in r["groups"]]
    return namesakes[0] if len({*values}) == len(values) else None


def horizon_charts(report: Summary) -> list[Chart]:
    """One for each unit of length."""
    by_unit: dict[str, _Legend] = {}
    measured = [run for run in report["runs"] if "horizon" in run]
    for run in measured:
        groups = [group for group in run.get("groups", ()) if "horizon" in group]
        for part in groups if groups and not is_search(run) else [run]:
            horizon = part["horizon"]
            words = [run["label"], *[task_text(run)] * tasks_differ(measured)]
            if part is not run:
                values = zip(by_names(report), values_of(part, report), strict=True)
                words += [f"{name}={value_text(value)}" for name, value in values]
            legend = by_unit.setdefault(horizon["unit"], _Legend())
            series = legend.get(words, colour_of(run, report))
            series.label += f": {horizon_text(horizon['horizon50'])}"
            series.horizon = horizon
            series.points = [
                Point(point["moves"], point["correct"], is_hollow=not point["fitted"])
                for point in horizon["points"]
                if point["n"]
            ]
    return [c for unit, s in by_unit.items() for c in _chart(unit, "exact match", s, is_log=True)]


def turn_charts(report: Summary) -> list[Chart]:
    series = _Legend()
    played = [run for run in report["runs"] if run["byTurn"]]
    for run in played:
        words = [run["label"], *[task_text(run)] * tasks_differ(played)]
        points = [Point(turn["turn"], turn["correct"]) for turn in run["byTurn"]]
        series.get(words, colour_of(run, report)).points = points
    return _chart("turn", "exact match", series, is_log=False)


class _Legend:
    def __init__(self) -> None:
        self.series: dict[tuple[str, ...], Series] = {}
        self._styles: dict[tuple[str, ...], int] = {}

    def get(self, words: Sequence[str], colour: int) -> Series:
        """`words` are a model's label, and what sets this series apart from its others."""
        style = self._styles.setdefault(tuple(words[1:]), len(self._styles))
        return self.series.setdefault(tuple(words), Series(", ".join(words), colour, style))


def _chart(
    x_label: str,
    y_label: str,
    legend: _Legend,
    *,
    in_order: bool = True,
    is_log: bool | None = None,
) -> list[Chart]:
    """None without a point to draw."""
    series = [each for each in legend.series.values() if each.points]
    if not (values := [point.x for each in series for point in each.points]):
        return []
    if len({each.colour for each in series}) == 1 < len(series):  # one model has colours to spare
        for place, each in enumerate(series):
            each.colour, each.style = place, 0
    if any(type(value) not in (int, float) for value in values):
        texts = [
            *dict.fromkeys(map(value_text, sorted(values, key=value_order) if in_order else values))
        ]
        for each in series:
            each.points = [p._replace(x=texts.index(value_text(p.x))) for p in each.points]
        limits = -0.5, len(texts) - 0.5
        return [Chart(x_label, y_label, "categories", limits, [*enumerate(texts)], series)]
    for each in series:
        each.points.sort(key=lambda point: point.x)
    found = [each.horizon["horizon50"] for each in series if each.horizon]
    # The axis holds a horizon's whole interval.
    horizons = [it[end] if it["moves"] else None for it in found for end in ("low", "high")]
    low, high = min(values), max(*values, *filter(None, horizons), values[0])
    low = min([low, *filter(None, horizons)])
    if is_log or (is_log is None and low > 0 and high >= _LOG_FROM * low):
        limits = low / 1.25, high * 1.25
        ticks = _few([] if horizons else values) or _log_ticks(*limits) or [low]
        return [Chart(x_label, y_label, "log", limits, _labelled(ticks), series)]
    margin = (high - low) * 0.06 or 1
    ticks = _few(values) or [*_linear_ticks(low, high)]
    return [
        Chart(x_label, y_label, "linear", (low - margin, high + margin), _labelled(ticks), series)
    ]


def _few(values: Iterable[float]) -> list[float]:
    distinct = sorted({*values})
    return distinct if len(distinct) <= _MOST_TICKS else []


def _labelled(ticks: Iterable[float]) -> list[tuple[float, str]]:
    return [(tick, f"{tick:,.10g}") for tick in ticks]


def _log_ticks(low: float, high: float) -> list[float]:
    powers = [10.0**n for n in range(math.floor(math.log10(low)), math.ceil(math.log10(high)))]
    for steps in (range(1, 10), (1, 2, 5), (1, 3), (1,)):
        ticks = [step * power for power in powers for step in steps if low <= step * power <= high]
        if len(ticks) < _MOST_TICKS:
            break
    return ticks


def _linear_ticks(low: float, high: float) -> Iterator[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_TICKS))
    step = next(n * power for n in (1, 2, 5, 10) if n * power * _MOST_TICKS >= high - low)
    return (n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1))
