"""Lays the report out. The figures are plain HTML; only the failed items need the script."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from maze_test._core import VERSION
from maze_test.evaluation._reports._charts import (
    accuracy_charts,
    colour_of,
    horizon_charts,
    turn_charts,
)
from maze_test.evaluation._reports._findings import report_notes
from maze_test.evaluation._reports._html._failures import failures_of
from maze_test.evaluation._reports._html._plots import Row, bar, chart_plot, interval_plot
from maze_test.evaluation._reports._outcomes import CheckedRun
from maze_test.evaluation._reports._tables import (
    Table,
    detail_tables,
    further_tables,
    is_search,
    leading_tables,
    lengths_table,
)
from maze_test.evaluation._reports._words import (
    MEASURES,
    Summary,
    run_names,
    task_text,
    with_labels,
)
from maze_test.pictures import page, text

_ASSETS = [Path(__file__).with_name("assets") / name for name in ("report.css", "report.js")]
_PLOTTED = ("correct", "reward")
_SHARE = re.compile(r"\d+\.\d%")
_LONGEST_SETTING = 400
_TO_FAILURES = '<a href="#failures">Failed items</a>'
_ACCURACY_KEY = (
    "A mark is the mean, and its line the 95% interval. "
    "The dashes are the guess floor: what guessing earns without doing the work."
)
_HORIZON_KEY = (
    "The legend gives each 50% horizon, and the level bar is its 95% interval. A mark is the share "
    "of exact matches at one length, and the curve is the fit. Tokens ran out at any hollow marks, "
    "which the fit leaves out."
)


def report_page(runs: Sequence[CheckedRun], report: Summary) -> str:
    report = with_labels(report)
    summaries, names = report["runs"], run_names(report["runs"])
    findings = "".join(f"<p>{text(finding)}</p>" for finding in report["findings"])
    notes = "".join(f"<li>{text(note)}</li>" for note in report_notes(report))
    models = ", ".join(dict.fromkeys(run["model"] for run in summaries))
    tasks = ", ".join(dict.fromkeys(task for run in summaries for task in run["tasks"]))
    about = f"{models} on {tasks}" if tasks else models
    tables = [*leading_tables(report), *further_tables(report)]
    body = [
        f"<header><h1>maze-test report</h1><p>{text(about)}</p>{_TO_FAILURES}</header>",
        f'<section class="findings">{findings}</section>' if findings else "",
        f'<ul class="notes" aria-label="Notes">{notes}</ul>' if notes else "",
        *_plots(report),
        _tiles(_card(table.title, _table(table), wide=_is_wide(table)) for table in tables),
        *_details(report),
        _card("Failed items", '<div id="failures"></div>'),
        _card("Settings", *map(_settings, names, summaries)),
        f"<footer>Made by maze-test {text(VERSION)}.</footer>",
    ]
    data = {"runs": failures_of(runs, names)}
    return page(f"maze-test report: {about}", "en", f"<main>{''.join(body)}</main>", data, _ASSETS)


def _plots(report: Summary) -> Iterator[str]:
    cards = [
        ("Horizon", [*map(chart_plot, horizon_charts(report))], _HORIZON_KEY),
        ("Accuracy", [*_accuracy_plots(report)], _ACCURACY_KEY),
        ("Turn by turn", [*map(chart_plot, turn_charts(report))], ""),
    ]
    for title, plots, key in cards:
        if plots:
            yield _card(title, f'<div class="plots">{"".join(plots)}</div><p class="key">{key}</p>')


def _accuracy_plots(report: Summary) -> Iterator[str]:
    runs = [run for run in report["runs"] if not is_search(run)]
    for measure in _PLOTTED:
        if report["by"] or report["leagues"]:
            yield from map(chart_plot, accuracy_charts(report, measure))
        elif runs:
            rows = [
                Row(
                    name,
                    run[measure],
                    (run["guessFloor"] or {}).get(measure),
                    colour_of(run, report),
                )
                for name, run in zip(run_names(runs), runs, strict=True)
            ]
            yield interval_plot(MEASURES[measure].capitalize(), rows)


def _details(report: Summary) -> Iterator[str]:
    """A suite has too many runs to stand side by side, so each task has a fold."""

    def tiles(runs: Sequence[Summary]) -> str:
        colours = [colour_of(run, report) for run in runs]
        tables = sorted(detail_tables(runs), key=_is_wide, reverse=True)  # narrow ones share rows
        lengths = [
            f"<details><summary>{text(name)}</summary>{_table(lengths_table(run['horizon']))}</details>"
            for name, run in zip(run_names(runs), runs, strict=True)
            if "horizon" in run
        ]
        cards = [_card(t.title, _table(t, colours), wide=_is_wide(t)) for t in tables]
        return _tiles([*cards, _card("Lengths tried", *lengths, wide=True) if lengths else ""])

    if not report["leagues"]:
        yield tiles(report["runs"])
        return
    for task in dict.fromkeys(map(task_text, report["runs"])):
        inside = tiles([run for run in report["runs"] if task_text(run) == task])
        yield f'<details class="task"><summary>More on {text(task)}</summary>{inside}</details>'


def _card(title: str, *parts: str, wide: bool = False) -> str:
    kind = "card wide" if wide else "card"
    return f'<section class="{kind}"><h2>{text(title)}</h2>{"".join(parts)}</section>\n'


def _tiles(cards: Iterable[str]) -> str:
    return f'<div class="tiles">{"".join(cards)}</div>'


def _is_wide(table: Table) -> bool:
    return len(table.header) > 4 or len(table.rows) > 10


def _table(table: Table, colours: Sequence[int] = ()) -> str:
    """A table of nothing but shares, such as the accuracy by field, has a bar beside each."""
    figures = [cell for row in table.rows for cell in row[table.labels :] if cell != "-"]
    has_bars = bool(figures and colours) and all(map(_SHARE.fullmatch, figures))

    def cell(column: int, content: str) -> str:
        if column < table.labels:
            return f'<th scope="row" class="label">{text(content)}</th>'
        if has_bars and _SHARE.fullmatch(content):
            drawn = bar(float(content[:-1]) / 100, colours[column - table.labels])
            return f'<td><div class="share"><span>{content}</span>{drawn}</div></td>'
        mean, bracket, interval = text(content).partition(" [")
        return f"<td>{mean} <small>[{interval}</small></td>" if bracket else f"<td>{mean}</td>"

    head = "".join(
        f'<th scope="col" class="{"label" if at < table.labels else "figure"}">{text(name)}</th>'
        for at, name in enumerate(table.header)
    )
    rows = "".join(f"<tr>{''.join(map(cell, range(len(row)), row))}</tr>" for row in table.rows)
    return (
        f'<div class="scrolls" tabindex="0" role="group" aria-label="{text(table.title)}">'
        f'<table class="{"bars" if has_bars else "plain"}"><thead><tr>{head}</tr></thead>'
        f"<tbody>{rows}</tbody></table></div>"
    )


def _settings(name: str, run: Summary) -> str:
    settings = dict(run["settings"])
    if isinstance(settings.get("options"), dict):
        given = settings.pop("options").items()
        settings["options"] = " ".join(f"{k}={_setting(v)}" for k, v in given if v is not None)
    rows = "".join(
        f"<dt>{text(key)}</dt><dd>{text(value if key == 'options' else _setting(value))}</dd>"
        for key, value in settings.items()
    )
    summary = f"<summary>{text(name)}</summary>"
    return f'<details>{summary}<dl class="settings">{rows}</dl></details>'


def _setting(value: object) -> str:
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return value if len(value) <= _LONGEST_SETTING else f"{value[:_LONGEST_SETTING]}…"
