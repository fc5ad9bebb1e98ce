"""Chooses a report's charts and draws them with Matplotlib, at the size that a paper prints."""

from __future__ import annotations

import io
import logging
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from maze_test._util.terminal import one_line
from maze_test.errors import InputError, MazeTestError
from maze_test.evaluation._reports._wording import (
    MEASURES,
    NamedRun,
    Report,
    Summary,
    horizon_text,
    tasks_differ,
    value_order,
    value_text,
)
from maze_test.task.registry import task_class

# Okabe and Ito's colours, less the yellow. Markers differ too, for print in grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "os^DvPX*"
_DASHES = ("-", "--", "-.", ":")
_FLOOR: dict[str, Any] = {"color": "#666666", "linestyle": (0, (2, 1.5)), "linewidth": 1}
_FONT = "DejaVu Sans"
_COLUMN_INCHES, _AXES_INCHES, _LINE_INCHES = 3.25, 2.0, 0.145
_LEGEND_LETTERS, _CATEGORY_LETTERS = 42, 20
_MOST_MARKS = 30
_LOG_FROM = 8
"""Values that span this factor get a log scale."""
_STYLE: Any = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "legend.labelspacing": 0.25,
    # A model's name is text, whatever dollar signs it has.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "maze-test",
}
_CHOICE_OF_ITEMS = ("options", "vary", "paired", "seed", "source")
_NO_DATE: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}

_log = logging.getLogger("maze_test")


class Mark(NamedTuple):
    """One point of a series, with its interval and what guessing earns there."""

    x: Any
    estimate: Summary
    floor: float | None = None
    is_hollow: bool = False


@dataclass
class Series:
    """A model keeps its `colour` in every chart. Its further series differ in `style`."""

    label: str
    colour: int
    style: int
    marks: list[Mark] = field(default_factory=list)
    horizon: Summary | None = None


@dataclass
class Chart:
    x_label: str
    y_label: str
    title: str = ""
    series: list[Series] = field(default_factory=list)
    _names: list[tuple[str, ...]] = field(default_factory=list)

    def series_for(self, words: Sequence[str], run: NamedRun, report: Report) -> Series:
        """Find or add a series. `words` are a model's label, and what sets this series apart."""
        if (name := tuple(words)) not in self._names:
            self._names.append(name)
            colour = [*dict.fromkeys(each.label for each in report.runs)].index(run.label)
            style = [*dict.fromkeys(other[1:] for other in self._names)].index(name[1:])
            self.series.append(Series(", ".join(words), colour, style))
        return self.series[self._names.index(name)]

    @property
    def values(self) -> list[Any]:
        return [mark.x for series in self.series for mark in series.marks]

    @property
    def categories(self) -> list[str]:
        """The values as text, unless all are numbers. Tasks and models keep their order."""
        values = self.values
        if all(type(value) in (int, float) for value in values):
            return []
        if self.x_label not in ("task", "model"):
            values.sort(key=value_order)
        return [*dict.fromkeys(map(value_text, values))]


def draw(report: Report, measure: str) -> Figure:
    """Draw the figure of `--plot`."""
    runs, charts = report.runs, _horizon_charts(report)
    if report.by:
        accuracy = _accuracy_chart(report, runs, measure)
        # Against the length, the accuracy is the horizon's own points, so only one is drawn.
        by_length = accuracy.values and any(run["byLength"] for run in runs)
        charts = [accuracy, *([] if by_length else charts)]
    else:
        others = [run for run in runs if not run.has_horizon or measure != "correct"]
        charts += [_accuracy_chart(report, others, measure), _turn_chart(report)]
    if not (charts := [chart for chart in charts if chart.values]):
        raise InputError("there is nothing to plot: no reply was scored")
    is_quick = any(row["quick"] for row in report.league_rows)
    return draw_charts(charts, "The quick form: too few items to cite" if is_quick else "")


def page_charts(report: Report) -> list[Chart]:
    accuracies = (_accuracy_chart(report, report.runs, name) for name in ("correct", "reward"))
    return [c for c in (*_horizon_charts(report), *accuracies, _turn_chart(report)) if c.values]


def _accuracy_chart(report: Report, runs: Sequence[NamedRun], measure: str) -> Chart:
    """Chart a measure against the first option of `--by`, or else the task, or else the model."""
    if report.by:
        return _grouped_chart(report, runs, measure)
    has_tasks = tasks_differ(runs)
    chart = Chart("task" if has_tasks else "model", MEASURES[measure])
    for run in runs:
        if run.is_horizon_run or run[measure]["mean"] is None:
            continue
        x, floor = run.task if has_tasks else run.label, (run["guessFloor"] or {}).get(measure)
        marks = [Mark(x, run[measure], floor)]
        if run.is_ranked and run.group_pairs:  # a suite's paired part is never pooled
            (pair,) = run.group_pairs
            sides = [*zip(run.side_names(pair), pair["sides"], strict=True)]
            marks = [Mark(f"{x}: {name}", side[measure], floor) for name, side in reversed(sides)]
        chart.series_for([run.label], run, report).marks += marks
    return chart


def _grouped_chart(report: Report, runs: Sequence[NamedRun], measure: str) -> Chart:
    """Chart a measure against the first option of `--by`, with series for the further ones."""
    chart = Chart(report.by[0].lstrip("-"), MEASURES[measure])
    has_tasks = tasks_differ(runs) and "task" not in report.by
    namesakes = defaultdict(list)
    for run in runs:
        namesakes[run["model"], tuple(run["tasks"])].append(run)
    joined = (alike for alike in namesakes.values() if _are_one_series(alike, report))
    first_of = {run: alike[0] for alike in joined for run in alike}
    for run in runs:
        name, owner = (run["model"], first_of[run]) if run in first_of else (run.label, run)
        for (x, *rest), group in report.fair_groups(run):
            if group is not run.summary and group[measure]["mean"] is not None:
                words = [name, *[run.task] * has_tasks, *_settings(report.by[1:], rest)]
                mark = Mark(x, group[measure], (group["guessFloor"] or {}).get(measure))
                chart.series_for(words, owner, report).marks.append(mark)
    return chart


def _are_one_series(runs: Sequence[NamedRun], report: Report) -> bool:
    """Check that runs hold different groups, and differ only in what follows from those."""
    held = [value_text(group["value"]) for run in runs for group in run["groups"]]
    asked = [
        {k: v for k, v in run["settings"].items() if k not in _CHOICE_OF_ITEMS} for run in runs
    ]
    if len({*held}) < len(held) or any(each != asked[0] for each in asked):
        return False
    options = [run["settings"].get("options", {}) for run in runs]
    shared = {k: v for k, v in options[0].items() if all(it.get(k) == v for it in options)}
    return all(
        _follows_from(run, shared, dict(zip(report.by, values, strict=True)))
        for run, own in zip(runs, options, strict=True)
        if own != shared
        for values, _ in report.groups(run.summary)
    )


def _follows_from(run: NamedRun, shared: dict[str, Any], group: dict[str, Any]) -> bool:
    """Check that a run's options are those that the shared ones and a group's values give."""
    settings = run["settings"]
    try:
        kind = task_class(run["tasks"][0])
        keywords = {kind.declared_options[name].name: value for name, value in group.items()}
        implied = kind(shared | keywords, settings["revision"]).options
    except MazeTestError:
        return False
    return bool(implied | settings["options"] == implied)


def _settings(names: Sequence[str], values: Sequence[Any]) -> list[str]:
    return [f"{name}={value_text(value)}" for name, value in zip(names, values, strict=True)]


def _horizon_charts(report: Report) -> list[Chart]:
    """Make a chart for each task and way of measuring."""
    charts: dict[str, Chart] = {}
    for run in (run for run in report.runs if run.has_horizon):
        own = [
            (_settings(report.by, values), group["horizon"])
            for values, group in report.groups(run.summary)
            if "horizon" in group and not run.is_horizon_run
        ]
        for words, horizon in own or [([], run["horizon"])]:
            y_label = "walks with no mistake" if horizon["method"] == "survival" else "exact match"
            title = f"50% horizon: {run.task}"
            chart = charts.setdefault(title, Chart(horizon["unit"], y_label, title))
            series = chart.series_for([run.label, *words], run, report)
            series.label += f": {horizon_text(horizon['horizon50'])}"
            series.horizon = horizon
            series.marks = [
                Mark(point["moves"], point["correct"], is_hollow=not point["fitted"])
                for point in horizon["points"]
                if point["n"]
            ]
    return [*charts.values()]


def _turn_chart(report: Report) -> Chart:
    chart = Chart("turn", "exact match")
    played = [run for run in report.runs if run["byTurn"]]
    for run in played:
        marks = [Mark(turn["turn"], turn["correct"]) for turn in run["byTurn"]]
        chart.series_for([run.label, *[run.task] * tasks_differ(played)], run, report).marks = marks
    return chart


def draw_charts(charts: Sequence[Chart], title: str = "") -> Figure:
    """Draw one chart a column wide, or several a page wide and two in a row."""
    rows = [charts[start : start + 2] for start in range(0, len(charts), 2)]
    # A last chart that stands alone has room for two columns of legend.
    legends = [len(rows[0]) // len(row) for row in rows]
    heights = [max(_inches_high(c, n) for c in row) for row, n in zip(rows, legends, strict=True)]
    texts = [t for c in charts for t in (*(s.label for s in c.series), *c.categories, c.title)]
    size = _COLUMN_INCHES * len(rows[0]), sum(heights) + 0.2 * bool(title)
    with matplotlib.rc_context(_STYLE | {"font.family": _fonts_for(texts)}):
        figure = Figure(figsize=size, layout="constrained")
        grid = figure.add_gridspec(len(rows), len(rows[0]), height_ratios=heights)
        for number, chart in enumerate(charts):
            row, column = divmod(number, 2)
            place = grid[row, column] if len(rows[row]) == 2 else grid[row, :]
            _draw_chart(figure.add_subfigure(place), chart, figure, legends[row])
        if title:
            figure.suptitle(title, size="medium")
    return figure


def figure_bytes(figure: Figure, form: str) -> bytes:
    """Save a figure. The same report gives the same bytes."""
    # Many publishers refuse Type 3 fonts. But further fonts are mostly OpenType, which Matplotlib
    # embeds soundly only in that way.
    is_plain = figure.axes[0].xaxis.label.get_fontfamily() == _fonts_for([])
    style, file = _STYLE | {"pdf.fonttype": 42 if is_plain else 3}, io.BytesIO()
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(file, format=form, dpi=300, metadata=_NO_DATE[form])
    if form != "svg" and any("missing from" in str(warning.message) for warning in caught):
        _log.warning("No installed font has every letter of the labels; an SVG keeps them as text.")
    return file.getvalue()


def _fonts_for(texts: Iterable[str]) -> list[str]:
    """List the usual font, and installed ones for any letters that it lacks, such as Chinese."""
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


def _inches_high(chart: Chart, legend_columns: int) -> float:
    labels = [] if chart.x_label == "model" else [series.label for series in chart.series]
    legend = 2 + sum(_wrapped(label, _LEGEND_LETTERS).count("\n") + 1 for label in labels)
    legend = -(-legend // legend_columns)
    if not (categories := chart.categories):
        return _AXES_INCHES + _LINE_INCHES * legend
    lines = max(_wrapped(text, _CATEGORY_LETTERS).count("\n") + 1.6 for text in categories)
    return 0.5 + _LINE_INCHES * (legend + len(categories) * max(lines, 0.8 + 0.45 * len(labels)))


def _wrapped(label: str, width: int) -> str:
    """Wrap a label. Of a very long one this keeps both ends, where its name and figures are."""
    text, half = one_line(label), 45
    if len(text) > 2 * half:
        text = f"{text[:half]}…{text[-half:]}"
    name, colon, figures = text.rpartition(": ")
    if len(text) > width and colon:
        return f"{textwrap.fill(name, width)}:\n{textwrap.fill(figures, width)}"
    return textwrap.fill(text, width)


def _draw_chart(panel: SubFigure, chart: Chart, figure: Figure, legend_columns: int) -> None:
    axes, categories, count = panel.subplots(), chart.categories, len(chart.series)
    _draw_axes(axes, chart)
    is_one_model = len({series.colour for series in chart.series}) == 1 < count
    handles = []
    for place, series in enumerate(chart.series):
        colour, style = (place, 0) if is_one_model else (series.colour, series.style)
        look: dict[str, Any] = {
            "color": _COLOURS[colour % len(_COLOURS)],
            "marker": _MARKERS[(colour + 3 * style) % len(_MARKERS)],
            "markersize": 3.5,
            "linestyle": "none" if categories else _DASHES[style % len(_DASHES)],
            "linewidth": 1.2,
        }
        # Series stand a little apart, so that one's interval never hides another's.
        shift = 0 if chart.x_label == "model" else place - (count - 1) / 2
        if categories:
            _draw_dots(axes, series, categories, shift * 0.7 / count, look)
        else:
            moved = offset_copy(axes.transData, figure, x=1.5 * shift, units="points")
            _draw_curve(axes, series, moved, look)
        if chart.x_label != "model":
            handles.append(Line2D([], [], label=_wrapped(series.label, _LEGEND_LETTERS), **look))
    if _draw_floors(axes, chart):
        handles.append(Line2D([], [], label="guess floor", **_FLOOR))
    legend = panel.legend(
        handles,
        [""] * len(handles),  # a label that starts with an underscore would be dropped
        title=_wrapped(chart.title, _LEGEND_LETTERS + 6),
        alignment="left",
        loc="outside upper left",
        borderaxespad=0,
        ncols=legend_columns,
    )
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set_text(str(handle.get_label()))


def _draw_axes(axes: Axes, chart: Chart) -> None:
    """Set the scales and ticks. Categories run down the side, where their names have room."""
    categories = chart.categories
    shares = axes.xaxis if categories else axes.yaxis
    shares.set_ticks([0, 0.25, 0.5, 0.75, 1])
    shares.set_major_formatter(ticker.PercentFormatter(1))
    shares.set_label_text(chart.y_label)
    shares.grid()
    if categories:
        axes.set(xlim=(-0.03, 1.03), ylim=(len(categories) - 0.5, -0.5))
        axes.set_yticks(
            range(len(categories)), [_wrapped(c, _CATEGORY_LETTERS) for c in categories]
        )
        axes.set_ylabel("" if chart.x_label in ("task", "model") else one_line(chart.x_label))
        return
    values, has_horizons = sorted({*chart.values}), bool(chart.series[0].horizon)
    span = values[-1] / values[0] if values[0] > 0 else 1
    is_log = span >= _LOG_FROM and chart.x_label != "turn"
    axes.set(ylim=(-0.03, 1.03), xscale="log" if is_log else "linear")
    axes.set_xlabel(one_line(chart.x_label) + " (log scale)" * is_log)
    if len(values) <= 5 and not has_horizons:
        axes.set_xticks(values)
    elif is_log:
        steps = (1, 2, 5) if span < 150 else (1, 3) if span < 1500 else (1,)
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=steps, numticks=4 if span > 3e4 else 9))
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.xaxis.set_minor_locator(ticker.NullLocator())


def _estimates(marks: Sequence[Mark]) -> list[list[float]]:
    return [[mark.estimate[key] for mark in marks] for key in ("mean", "low", "high")]


def _draw_dots(
    axes: Axes, series: Series, categories: list[str], shift: float, look: dict[str, Any]
) -> None:
    places = [categories.index(value_text(mark.x)) + shift for mark in series.marks]
    means, lows, highs = _estimates(series.marks)
    axes.hlines(places, lows, highs, color=look["color"], linewidth=1)
    axes.plot(means, places, **look)


def _draw_curve(axes: Axes, series: Series, moved: Any, look: dict[str, Any]) -> None:
    marks, horizon, colour = sorted(series.marks, key=lambda m: m.x), series.horizon, look["color"]
    xs, (means, lows, highs) = [mark.x for mark in marks], _estimates(marks)
    axes.update_datalim([(x, 0.5) for x in xs])
    is_band = horizon["method"] == "survival" if horizon else len(xs) > _MOST_MARKS
    if is_band and len(xs) > 1:
        look["marker"] = "none"
        axes.fill_between(xs, lows, highs, color=colour, alpha=0.18, linewidth=0)
        axes.plot(xs, means, **look)
    elif horizon is None:
        axes.vlines(xs, lows, highs, color=colour, linewidth=1, transform=moved)
        axes.plot(xs, means, transform=moved, **look)
    else:
        axes.vlines(xs, lows, highs, color=colour, alpha=0.3, linewidth=1, transform=moved)
        for mark in marks:
            face = {"markerfacecolor": "white" if mark.is_hollow else colour, "transform": moved}
            axes.plot(mark.x, mark.estimate["mean"], **look, **face)
        curve = ([at[key] for at in horizon["curve"]] for key in ("moves", "correct"))
        axes.plot(*curve, color=colour, linestyle=look["linestyle"], linewidth=look["linewidth"])
    if horizon and (found := horizon["horizon50"])["moves"] is not None:
        ends = [[found["moves"] - found["low"]], [found["high"] - found["moves"]]]
        axes.errorbar(found["moves"], 0.5, xerr=ends, color=colour, linewidth=2, capsize=2.5)


def _draw_floors(axes: Axes, chart: Chart) -> bool:
    """Draw each distinct guess floor once, and say whether there was any."""
    categories, before = chart.categories, len(axes.lines)
    lines = {
        tuple(
            (value_text(m.x) if categories else m.x, m.floor)
            for m in s.marks
            if m.floor is not None
        )
        for s in chart.series
    }
    for line in sorted(line for line in lines if not any({*line} < {*other} for other in lines)):
        if categories:
            for name, floor in line:
                place = categories.index(name)
                axes.plot([floor, floor], [place - 0.45, place + 0.45], **_FLOOR)
        elif len(line) == 1:
            axes.plot(*line[0], marker="_", markersize=14, **_FLOOR)
        elif line:
            axes.plot(*zip(*sorted(line), strict=True), **_FLOOR)
    for length in sorted({s.horizon["guessFloor"] or 0 for s in chart.series if s.horizon} - {0}):
        axes.axvline(length, **_FLOOR)
    return len(axes.lines) > before
