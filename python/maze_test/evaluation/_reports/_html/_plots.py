"""Plots as inline SVG. Places are percentages, so a plot fits any width and its text stays put."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from maze_test.evaluation._reports._charts import Chart, Series
from maze_test.evaluation._reports._words import Summary
from maze_test.pictures import text

_COLOURS = 6
_QUARTERS = (0, 0.25, 0.5, 0.75, 1)
_STYLES = 3
_MOST_POINTS = 60
_MARKERS = (
    "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
    "M-4.5-4.5h9v9h-9z",
    "M0-6.5 6 4.5h-12z",
    "M0-6.5 6.5 0 0 6.5-6.5 0z",
    "M0 6.5 6-4.5h-12z",
)

Scale = Callable[[float], float]


class Row(NamedTuple):
    """`series` picks the colour."""

    label: str
    estimate: Summary
    floor: float | None
    series: int


def bar(share: float, series: int) -> str:
    filled = _shape("rect", "filled", width=share, height=1)
    return f'<svg class="bar {_series(series)}" aria-hidden="true">{filled}</svg>'


def interval_plot(title: str, rows: Sequence[Row]) -> str:
    ticks = "".join(_shape("text", "tick", f"{x:.0%}", x=x, y=0.8) for x in _QUARTERS)
    axis = f'<svg class="axis" aria-hidden="true">{ticks}</svg>'
    lines = "".join(map(_interval, rows))
    return f'<figure class="intervals"><figcaption>{text(title)}</figcaption>{lines}{axis}</figure>'


def _interval(row: Row) -> str:
    mean, said = row.estimate["mean"], _in_words(row.estimate)
    shapes = [_shape("line", "rule", x1=x, x2=x, y1=0, y2=1) for x in _QUARTERS]
    if row.floor is not None:
        said += f"; guess floor {row.floor:.1%}"
        shapes.append(_shape("rect", "guessed", width=row.floor, height=1))
        shapes.append(_shape("line", "floor", x1=row.floor, x2=row.floor, y1=0, y2=1))
    if mean is not None:
        low, high = row.estimate["low"], row.estimate["high"]
        shapes.append(_shape("line", "interval", x1=low, x2=high, y1=0.5, y2=0.5))
        shapes.append(_dot("mean", mean, 0.5))
    return (
        f'<div class="{_series(row.series)}">'
        f"<span>{text(row.label)}</span><b>{'-' if mean is None else f'{mean:.1%}'}</b>"
        f'<svg role="img"><title>{said}</title>{"".join(shapes)}</svg></div>'
    )


def chart_plot(chart: Chart) -> str:
    """Every series on one pair of axes, under a legend."""
    scaled = math.log if chart.scale == "log" else float
    low, high = chart.limits

    def across(x: float) -> float:
        return (scaled(min(max(x, low), high)) - scaled(low)) / (scaled(high) - scaled(low))

    shapes = [*_axes(chart, across), *_floors(chart, across)]
    for place, series in enumerate(chart.series):
        # Series stand a little apart, so that one's interval never hides another's.
        step = 0.5 / len(chart.ticks) / len(chart.series) if chart.scale == "categories" else 0.004
        shift = step * (place - (len(chart.series) - 1) / 2)
        drawn = "".join(_series_shapes(chart, series, across, shift))
        shapes.append(f'<g class="{_look(series)}">{drawn}</g>')
    keys = [_key(_look(series), series.label, _marker(series, 0.5, 0.5)) for series in chart.series]
    keys += [_key("guess", "guess floor")] if chart.floors else []
    name = text(f"{chart.y_label.capitalize()}, by {chart.x_label}")
    return (
        f'<figure class="chart"><figcaption>{name}</figcaption>'
        f'<ul class="legend">{"".join(keys)}</ul>'
        f'<svg role="img" aria-label="{name}">{"".join(shapes)}</svg>'
        f"<p>{text(chart.x_label)}{' (log scale)' * (chart.scale == 'log')}</p></figure>"
    )


def _key(look: str, label: str, marker: str = "") -> str:
    line = _shape("line", "curve", x1=0, x2=1, y1=0.5, y2=0.5)
    return f'<li><svg class="{look}" aria-hidden="true">{line}{marker}</svg>{text(label)}</li>'


def _axes(chart: Chart, across: Scale) -> Iterator[str]:
    for share in _QUARTERS:
        yield _shape("line", "rule", x1=0, x2=1, y1=1 - share, y2=1 - share)
        yield _shape("text", "tick left", f"{share:.0%}", x=0, y=1 - share)
    # Every other label goes on a second line where one would not hold them on a phone.
    is_crowded = len(chart.ticks) * max(len(label) for _, label in chart.ticks) > 32
    for place, (value, label) in enumerate(chart.ticks):
        x = across(value)
        yield _shape("line", "rule", x1=x, x2=x, y1=0, y2=1)
        kind = "tick below second" if is_crowded and place % 2 else "tick below"
        yield _shape("text", kind, text(label if len(label) < 20 else f"{label[:18]}…"), x=x, y=1)


def _floors(chart: Chart, across: Scale) -> Iterator[str]:
    half = 0.36 / max(len(chart.ticks), 2)
    for line in chart.floors:
        places = [(across(x), floor) for x, floor in line]
        if chart.scale == "categories" or len(line) == 1:
            for x, floor in places:
                yield _shape("line", "floor", x1=x - half, x2=x + half, y1=1 - floor, y2=1 - floor)
        else:
            yield _polyline("floor", places)


def _series_shapes(chart: Chart, series: Series, across: Scale, shift: float) -> Iterator[str]:
    if series.horizon:
        curve, found = series.horizon["curve"], series.horizon["horizon50"]
        yield _polyline("curve", [(across(at["moves"]), at["correct"]) for at in curve])
        if found["moves"] is not None:
            x, low, high = (across(found[key]) for key in ("moves", "low", "high"))
            yield _shape("line", "drop", x1=x, x2=x, y1=0.5, y2=1)
            yield _shape("line", "reach", x1=low, x2=high, y1=0.5, y2=0.5)
    elif chart.scale != "categories":
        yield _polyline("curve", [(across(p.x) + shift, p.estimate["mean"]) for p in series.points])
    labels = dict(chart.ticks)
    for point in series.points[:: math.ceil(len(series.points) / _MOST_POINTS)]:
        x, (mean, low, high) = across(point.x) + shift, point.estimate.values()
        said = f"{series.label}; {chart.x_label} {labels.get(point.x, point.x)}"
        line = _shape("line", "interval", x1=x, x2=x, y1=1 - low, y2=1 - high)
        yield (
            f'<g class="point{" hollow" * point.is_hollow}">'
            f"<title>{text(said)}: {_in_words(point.estimate)}</title>"
            f"{line}{_marker(series, x, 1 - mean)}</g>"
        )


def _polyline(kind: str, points: Sequence[tuple[float, float]]) -> str:
    """A polyline takes no percentages, so it has a stretched frame of its own."""
    places = " ".join(f"{x:.4f},{1 - y:.4f}" for x, y in points)
    line = f'<polyline class="{kind}" points="{places}"/>'
    return f'<svg viewBox="0 0 1 1" preserveAspectRatio="none">{line}</svg>' if points else ""


def _marker(series: Series, x: float, y: float) -> str:
    """Its shape tells the series apart without colour."""
    outline = _MARKERS[(series.colour + 3 * series.style) % len(_MARKERS)]
    return f'<svg x="{x:.2%}" y="{y:.2%}"><path class="mean" d="{outline}"/></svg>'


def _look(series: Series) -> str:
    return f"{_series(series.colour)} style-{series.style % _STYLES}"


def _in_words(estimate: Summary) -> str:
    if estimate["mean"] is None:
        return "nothing was scored"
    return "{mean:.1%}, from {low:.1%} to {high:.1%}".format(**estimate)


def _series(number: int) -> str:
    return f"series-{number % _COLOURS}"


def _dot(kind: str, x: float, y: float) -> str:
    return f'<circle class="{kind}" cx="{x:.2%}" cy="{y:.2%}" r="5"/>'


def _shape(tag: str, kind: str, content: str = "", **shares: float) -> str:
    places = "".join(f' {name}="{share:.2%}"' for name, share in shares.items())
    return f'<{tag} class="{kind}"{places}>{content}</{tag}>'
