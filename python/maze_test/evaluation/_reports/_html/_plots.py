"""Plots as inline SVG. Places are percentages, so a plot fits any width and its text stays put."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from maze_test.evaluation._reports._tables import Summary
from maze_test.pictures import text

_COLOURS = 6
_QUARTERS = (0, 0.25, 0.5, 0.75, 1)
_HORIZONS = {"horizon50": 0.5, "horizon80": 0.8}
_MOST_TICKS = 7

Scale = Callable[[float], float]


class Row(NamedTuple):
    """`series` picks the colour. A row that `is_part` is a group of the run above it."""

    label: str
    estimate: Summary
    floor: float | None
    series: int
    is_part: bool


def bar(share: float, series: int) -> str:
    filled = _shape("rect", "filled", width=share, height=1)
    return f'<svg class="bar {_series(series)}" aria-hidden="true">{filled}</svg>'


def interval_plot(title: str, rows: Sequence[Row]) -> str:
    ticks = "".join(_shape("text", "tick", f"{x:.0%}", x=x, y=0.8) for x in _QUARTERS)
    axis = f'<svg class="axis" aria-hidden="true">{ticks}</svg>'
    lines = "".join(map(_interval, rows))
    return f'<figure class="intervals"><figcaption>{title}</figcaption>{lines}{axis}</figure>'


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
        f'<div class="{"part" if row.is_part else "whole"} {_series(row.series)}">'
        f"<span>{text(row.label)}</span><b>{'-' if mean is None else f'{mean:.1%}'}</b>"
        f'<svg role="img"><title>{said}</title>{"".join(shapes)}</svg></div>'
    )


def horizon_plot(horizon: Summary, series: int) -> str:
    """The share that is wholly right against the length of the walk, on a log scale."""
    points = [point for point in horizon["points"] if point["n"]]
    if not points:
        return "<p>No reply was scored, so there is no curve.</p>"
    placed = {key: horizon[key] for key in _HORIZONS if horizon[key]["moves"] is not None}
    lengths = [point["moves"] for point in points] + [found["moves"] for found in placed.values()]
    low, high = max(min(lengths), 1) / 1.25, max(*lengths, 1) * 1.25

    def across(moves: float) -> float:
        return math.log(min(max(moves, low), high) / low) / math.log(high / low)

    shapes = [*_horizon_axes(low, high, across), _curve(horizon["curve"], across)]
    shapes += [_point(point, across(point["moves"])) for point in points]
    for key, found in placed.items():
        level, x = _HORIZONS[key], across(found["moves"])
        ends = {"x1": across(found["low"]), "x2": across(found["high"])}
        shapes.append(_shape("line", "drop", x1=x, x2=x, y1=1 - level, y2=1))
        shapes.append(_shape("line", "reach", "", **ends, y1=1 - level, y2=1 - level))
        label = f"{level:.0%} at {found['moves']:,}"
        shapes.append(_shape("text", "mark before" if x > 0.7 else "mark", label, x=x, y=1 - level))
    key = "A dot is the share that is wholly right at one length, with its 95% interval."
    if placed:
        key += " The curve is the fit, and a level bar is a horizon's 95% interval."
    if not all(point["fitted"] for point in points):
        key += " Tokens ran out at the hollow dots, which are left out of the fit."
    return (
        f'<figure class="horizon {_series(series)}">'
        f'<svg role="img" aria-label="Wholly right, by moves">{"".join(shapes)}</svg>'
        f'<figcaption>moves (log scale)</figcaption></figure><p class="key">{key}</p>'
    )


def _horizon_axes(low: float, high: float, across: Scale) -> Iterator[str]:
    for share in _QUARTERS:
        yield _shape("line", "rule", x1=0, x2=1, y1=1 - share, y2=1 - share)
        yield _shape("text", "tick left", f"{share:.0%}", x=0, y=1 - share)
    powers = [10**power for power in range(math.ceil(math.log10(high)))]
    for steps in (range(1, 10), (1, 2, 5), (1, 3), (1,)):
        ticks = [step * power for power in powers for step in steps if low <= step * power <= high]
        if len(ticks) <= _MOST_TICKS:
            break
    for moves in ticks:
        x = across(moves)
        yield _shape("line", "rule", x1=x, x2=x, y1=0, y2=1)
        yield _shape("text", "tick below", f"{moves:,}", x=x, y=1)


def _curve(curve: Sequence[Summary], across: Scale) -> str:
    """A polyline takes no percentages, so it has a stretched frame of its own."""
    if not curve:
        return ""
    points = " ".join(f"{across(at['moves']):.4f},{1 - at['correct']:.4f}" for at in curve)
    line = f'<polyline class="curve" points="{points}"/>'
    return f'<svg viewBox="0 0 1 1" preserveAspectRatio="none">{line}</svg>'


def _point(point: Summary, x: float) -> str:
    estimate = point["correct"]
    said = f"{point['moves']:,} moves, {point['n']:,} scored: {_in_words(estimate)}"
    line = _shape("line", "interval", x1=x, x2=x, y1=1 - estimate["low"], y2=1 - estimate["high"])
    dot = _dot("mean" if point["fitted"] else "mean hollow", x, 1 - estimate["mean"])
    return f"<g><title>{said}</title>{line}{dot}</g>"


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
