"""Draws a report's charts with Matplotlib, for print."""

from __future__ import annotations

import io
import logging
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator, PercentFormatter
from matplotlib.transforms import offset_copy

from maze_test._util.terminal import one_line
from maze_test.errors import InputError
from maze_test.evaluation._reports._charts import Chart, Series, figure_charts
from maze_test.evaluation._reports._words import Summary, with_labels

# Okabe and Ito's colours, less the yellow. Markers differ too, for print in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvPX*"
_DASHES = ("-", "--", "-.", ":")
_FLOOR: dict[str, Any] = {"color": "#666666", "linestyle": (0, (2, 1.5)), "linewidth": 1}
_FONT = "DejaVu Sans"
_PANEL_INCHES = 5.2, 3.0
_CROWDED = 30
_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "legend.fontsize": 8,
    # A model's name is text, whatever dollar signs it has.
    "text.parse_math": False,
    "text.usetex": False,
    # Many publishers refuse the Type 3 fonts that are the default.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "maze-test",
}
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}

_log = logging.getLogger("maze_test")


def figure_bytes(report: Summary, measure: str, form: str) -> bytes:
    """The same report gives the same bytes."""
    figure, file = draw(report, measure), io.BytesIO()
    # Further fonts are mostly OpenType, which Matplotlib embeds soundly only as outlines.
    is_plain = figure.axes[0].xaxis.label.get_fontfamily() == _fonts_for([])
    style = _STYLE | {"pdf.fonttype": 42 if is_plain else 3}
    with matplotlib.rc_context(style), _plain_font_warning(form):
        figure.savefig(file, format=form, dpi=300, metadata=_NO_DATE[form])
    return file.getvalue()


@contextmanager
def _plain_font_warning(form: str) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    if form != "svg" and any("missing from" in str(warning.message) for warning in caught):
        _log.warning("No installed font has every letter of the labels; an SVG keeps them as text.")


def draw(report: Summary, measure: str) -> Figure:
    if not (charts := figure_charts(with_labels(report), measure)):
        raise InputError("there is nothing to plot: no reply was scored")
    labels = [
        text for c in charts for text in (*(s.label for s in c.series), *dict(c.ticks).values())
    ]
    width, height = _PANEL_INCHES
    heights = [height + 0.16 * _legend_rows(chart) for chart in charts]
    with matplotlib.rc_context(_STYLE | {"font.family": _fonts_for(labels)}):
        figure = Figure(figsize=(width, sum(heights)), layout="constrained")
        panels = figure.subplots(len(charts), squeeze=False)[:, 0]
        for axes, chart in zip(panels, charts, strict=True):
            _draw_chart(axes, chart, figure)
        if any(row["quick"] for league in report["leagues"] for row in league["rows"]):
            figure.suptitle("The quick form of a suite: too few items to cite", size="medium")
    return figure


def _fonts_for(texts: Iterable[str]) -> list[str]:
    """The usual font, and installed ones for any letters that it lacks, such as Chinese."""
    families: list[str] = []
    missing = {ord(letter) for text in texts for letter in one_line(text)}
    fonts = [f for f in font_manager.fontManager.ttflist if f.weight in (400, "normal")]
    for font in sorted(fonts, key=lambda f: (f.name != _FONT, "Sans" not in f.name, f.name)):
        if not missing:
            break
        if font.style == "normal" and "Last Resort" not in font.name:
            with suppress(OSError, RuntimeError):
                if found := missing & font_manager.get_font(font.fname).get_charmap().keys():
                    families.append(font.name)
                    missing -= found
    return [*dict.fromkeys([_FONT, *families]), "sans-serif"]


def _draw_chart(axes: Axes, chart: Chart, figure: Figure) -> None:
    is_categorical = chart.scale == "categories"
    axes.set_xscale("log" if chart.scale == "log" else "linear")
    axes.set(xlim=chart.limits, ylim=(-0.03, 1.03), ylabel=chart.y_label)
    axes.set_xlabel(one_line(chart.x_label) + " (log scale)" * (chart.scale == "log"))
    room = max(8, 56 // len(chart.ticks))
    texts = [
        textwrap.fill(_shortened(text), room) if is_categorical else text for _, text in chart.ticks
    ]
    axes.set_xticks([x for x, _ in chart.ticks], texts)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
    axes.grid(axis="y")
    for line in chart.floors:
        if is_categorical or len(line) == 1:
            for x, floor in line:
                half = (0.36 if is_categorical else 0.1 * x) or 0.36
                axes.plot([x - half, x + half], [floor, floor], **_FLOOR)
        else:
            axes.plot(*zip(*line, strict=True), **_FLOOR)
    handles = []
    for place, series in enumerate(chart.series):
        # Series stand a little apart, so that one's interval never hides another's.
        step = min(12, 170 / len(chart.ticks) / len(chart.series)) if is_categorical else 2.2
        shift = 0 if chart.x_label == "model" else step * (place - (len(chart.series) - 1) / 2)
        moved = offset_copy(axes.transData, figure, x=shift, units="points")
        handle = _draw_series(axes, series, moved, is_joined=not is_categorical)
        handles += [] if chart.x_label == "model" else [handle]
    handles += [Line2D([], [], label="guess floor", **_FLOOR)] if chart.floors else []
    has_horizons = any(series.horizon for series in chart.series)
    legend = axes.legend(
        handles,
        [""] * len(handles),  # a label that starts with an underscore would be dropped
        title="50% horizon [95% interval]" if has_horizons else None,
        title_fontsize=8,
        alignment="left",
        loc="lower left",
        bbox_to_anchor=(0, 1),
        borderaxespad=0,
        ncols=_legend_columns(chart),
        handlelength=2.6,
    )
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())


def _draw_series(axes: Axes, series: Series, moved: Any, is_joined: bool) -> Line2D:
    colour = _COLOURS[series.colour % len(_COLOURS)]
    dashes: Any = _DASHES[series.style % len(_DASHES)] if is_joined else "none"
    marker = _MARKERS[(series.colour + 3 * series.style) % len(_MARKERS)]
    line: dict[str, Any] = {"color": colour, "linestyle": dashes, "linewidth": 1.4}
    xs = [point.x for point in series.points]
    means, lows, highs = ([p.estimate[k] for p in series.points] for k in ("mean", "low", "high"))
    if series.horizon is None and len(xs) > _CROWDED:
        axes.fill_between(xs, lows, highs, color=colour, alpha=0.2, linewidth=0)
        axes.plot(xs, means, **line)
        return Line2D([], [], label=_shortened(series.label), **line)
    faint = 0.35 if series.horizon else 1
    axes.vlines(xs, lows, highs, color=colour, alpha=faint, linewidth=1, transform=moved)
    for is_hollow in (False, True):
        shown = [(p.x, p.estimate["mean"]) for p in series.points if p.is_hollow == is_hollow]
        if shown:
            face = "white" if is_hollow else colour
            look = {"color": colour, "markerfacecolor": face, "markersize": 4, "transform": moved}
            axes.plot(*zip(*shown, strict=True), marker=marker, linestyle="none", **look)
    if series.horizon is None:
        axes.plot(xs, means, transform=moved, **line)
    else:
        curve, found = series.horizon["curve"], series.horizon["horizon50"]
        axes.plot([at["moves"] for at in curve], [at["correct"] for at in curve], **line)
        if found["moves"] is not None:
            ends = [[found["moves"] - found["low"]], [found["high"] - found["moves"]]]
            axes.errorbar(found["moves"], 0.5, xerr=ends, color=colour, linewidth=2.2, capsize=3)
    return Line2D([], [], marker=marker, markersize=4, label=_shortened(series.label), **line)


def _shortened(label: str, longest: int = 70) -> str:
    """Keeps both ends, where a model's name and its figures are."""
    text = one_line(label)
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-longest // 2 :]}"


def _legend_columns(chart: Chart) -> int:
    longest = max(len("guess floor"), *(len(series.label) for series in chart.series))
    return max(1, min(4, 78 // (longest + 9)))


def _legend_rows(chart: Chart) -> int:
    return 1 if chart.x_label == "model" else len(chart.series) // _legend_columns(chart) + 1
