"""Lays the report out. The figures are plain HTML; only the failed items need the script."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from maze_test._core import VERSION
from maze_test.evaluation._reports._html._failures import failures_of
from maze_test.evaluation._reports._html._plots import Row, bar, horizon_plot, interval_plot
from maze_test.evaluation._reports._tables import (
    Summary,
    Table,
    horizon_tables,
    report_notes,
    report_tables,
    run_name,
    with_groups,
)
from maze_test.evaluation._runs import Run
from maze_test.pictures import page, text

_ASSETS = [Path(__file__).with_name("assets") / name for name in ("report.css", "report.js")]
_MEASURES = {"correct": "Wholly right", "reward": "Reward"}
_SHARE = re.compile(r"\d+\.\d%")
_LONGEST_SETTING = 400
_TO_FAILURES = '<a href="#failures">Failed items</a>'
_PLOT_KEY = (
    "A dot is the mean, and its line the 95% interval. "
    "The grey band ends at the guess floor: what guessing earns without doing the work."
)


def report_page(runs: Sequence[Run], report: Summary) -> str:
    summaries = _without_common_folder(report["runs"])
    report = {**report, "runs": summaries}
    comparison, *others = report_tables(report)
    others.sort(key=_is_wide, reverse=True)  # the narrow ones can then share rows
    notes = "".join(f"<li>{text(note)}</li>" for note in report_notes(report))
    models = ", ".join(dict.fromkeys(run.model for run in runs))
    tasks = ", ".join(dict.fromkeys(result.item.task for run in runs for result in run.results))
    about = f"{models} on {tasks}" if tasks else models
    body = [
        f"<header><h1>maze-test report</h1><p>{text(about)}</p>{_TO_FAILURES}</header>",
        f'<ul class="notes" aria-label="Notes">{notes}</ul>' if notes else "",
        _card(comparison.title, _table(comparison), _accuracy_plots(report)),
        *(_horizon(at, run) for at, run in enumerate(summaries) if "horizon" in run),
        _tiles(_card(table.title, _table(table), wide=_is_wide(table)) for table in others),
        _card("Failed items", '<div id="failures"></div>'),
        _card("Settings", *map(_settings, summaries)),
        f"<footer>Made by maze-test {text(VERSION)}.</footer>",
    ]
    data = {"runs": failures_of(runs, [run_name(run) for run in summaries])}
    return page(f"maze-test report: {about}", "en", f"<main>{''.join(body)}</main>", data, _ASSETS)


def _without_common_folder(runs: Sequence[Summary]) -> list[Summary]:
    """It would fill every label, and tell the page's readers where the files were."""
    shared = os.path.commonprefix([run["file"] or "" for run in runs])  # noqa: RUF071
    cut = max(shared.rfind("/"), shared.rfind(os.sep)) + 1
    return [{**run, "file": run["file"] and run["file"][cut:]} for run in runs]


def _card(title: str, *parts: str, wide: bool = False) -> str:
    kind = "card wide" if wide else "card"
    return f'<section class="{kind}"><h2>{text(title)}</h2>{"".join(parts)}</section>\n'


def _tiles(cards: Iterable[str]) -> str:
    return f'<div class="tiles">{"".join(cards)}</div>'


def _is_wide(table: Table) -> bool:
    return len(table.header) > 4 or len(table.rows) > 10


def _table(table: Table) -> str:
    """A table of nothing but shares, such as the accuracy by field, has a bar beside each."""
    figures = [cell for row in table.rows for cell in row[table.labels :] if cell != "-"]
    has_bars = bool(figures) and all(map(_SHARE.fullmatch, figures))

    def cell(column: int, content: str) -> str:
        if column < table.labels:
            return f'<th scope="row" class="label">{text(content)}</th>'
        if has_bars and _SHARE.fullmatch(content):
            drawn = bar(float(content[:-1]) / 100, column - table.labels)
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


def _accuracy_plots(report: Summary) -> str:
    def rows(measure: str) -> Iterator[Row]:
        for series, run in enumerate(report["runs"]):
            for place, (value, part) in enumerate(with_groups(run)):
                label = f"{report['by']} = {value}" if place else run_name(run)
                floor = (part["guessFloor"] or {}).get(measure)
                yield Row(label, part[measure], floor, series, is_part=place > 0)

    plots = "".join(interval_plot(title, [*rows(measure)]) for measure, title in _MEASURES.items())
    return f'<div class="plots">{plots}</div><p class="key">{_PLOT_KEY}</p>'


def _horizon(series: int, run: Summary) -> str:
    lengths = horizon_tables(run["horizon"])[0]
    details = f"<details><summary>{text(lengths.title)}</summary>{_table(lengths)}</details>"
    return _card(f"Horizon of {run_name(run)}", horizon_plot(run["horizon"], series), details)


def _settings(run: Summary) -> str:
    settings = dict(run["settings"])
    if isinstance(settings.get("options"), dict):
        given = settings.pop("options").items()
        settings["options"] = " ".join(f"{k}={_setting(v)}" for k, v in given if v is not None)
    rows = "".join(
        f"<dt>{text(name)}</dt><dd>{text(value if name == 'options' else _setting(value))}</dd>"
        for name, value in settings.items()
    )
    summary = f"<summary>{text(run_name(run))}</summary>"
    return f'<details>{summary}<dl class="settings">{rows}</dl></details>'


def _setting(value: object) -> str:
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return value if len(value) <= _LONGEST_SETTING else f"{value[:_LONGEST_SETTING]}…"
