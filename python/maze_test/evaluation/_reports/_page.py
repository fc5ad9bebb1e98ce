"""Writes a report as one HTML file. Only the failed items, with their replays, need its script."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from maze_test._core import VERSION
from maze_test.errors import MazeTestError
from maze_test.evaluation._models import Response
from maze_test.evaluation._records import Result, Run
from maze_test.evaluation._replay import rechecks, replay
from maze_test.evaluation._reports._figure import Chart, draw_charts, figure_bytes, page_charts
from maze_test.evaluation._reports._findings import report_notes
from maze_test.evaluation._reports._outcomes import CheckedRun, diagnosed
from maze_test.evaluation._reports._tables import (
    Table,
    detail_tables,
    further_tables,
    leading_tables,
    lengths_table,
)
from maze_test.evaluation._reports._wording import NamedRun, Report, run_names, value_text
from maze_test.pictures import page, replay_of, text
from maze_test.task import Item, data_url
from maze_test.task.drawing import check_size

_ASSETS = [Path(__file__).with_name("assets") / name for name in ("report.css", "report.js")]
_SHARE = re.compile(r"\d+\.\d%")
_LONGEST_SETTING = 400
_TO_FAILURES = '<a href="#failures">Failed items</a>'
_KEY = (
    "Thin lines and bands are 95% intervals, and a level bar is that of a 50% horizon. The grey "
    "dashes show what guessing earns. Tokens ran out at any hollow marks."
)
_MOST_OF_A_RUN = 200
_MOST_BYTES = 40 * 10**6
_LONGEST_TEXT = 30_000
_MOST_REPLAY_MOVES = 20_000
_MOST_REPLAY_CELLS = 301 * 301
# "complete" says only that the answer had its whole form, which reads as praise on a failure.
_BADGES = {
    "complete": "wrong",
    "partial": "partial",
    "abstained": "gave up",
    "no-answer": "no answer",
}


def report_page(runs: Sequence[CheckedRun], report: Report) -> str:
    names = run_names(report.runs)
    findings = "".join(f"<p>{text(finding)}</p>" for finding in report.findings)
    notes = "".join(f"<li>{text(note)}</li>" for note in report_notes(report))
    models = ", ".join(dict.fromkeys(run["model"] for run in report.runs))
    tasks = ", ".join(dict.fromkeys(task for run in report.runs for task in run["tasks"]))
    about = f"{models} on {tasks}" if tasks else models
    tables = [*leading_tables(report), *further_tables(report)]
    body = [
        f"<header><h1>maze-test report</h1><p>{text(about)}</p>{_TO_FAILURES}</header>",
        f'<section class="findings">{findings}</section>' if findings else "",
        f'<ul class="notes" aria-label="Notes">{notes}</ul>' if notes else "",
        _plots(page_charts(report)),
        _tiles(tables),
        *_details(report),
        _card("Failed items", '<div id="failures"></div>'),
        _card("Settings", *(_settings(name, run) for run, name in names.items())),
        f"<footer>Made by maze-test {text(VERSION)}.</footer>",
    ]
    failed = (_failed_items(checked, _MOST_BYTES // len(runs)) for checked in runs)
    data = {"runs": [{"name": n} | items for n, items in zip(names.values(), failed, strict=True)]}
    return page(f"maze-test report: {about}", "en", f"<main>{''.join(body)}</main>", data, _ASSETS)


def _plots(charts: Sequence[Chart]) -> str:
    """Embed each chart as an image, since the page's policy allows no inline styles."""
    images = []
    for chart in charts:
        data = data_url(figure_bytes(draw_charts([chart]), "svg"), "svg+xml")
        said = f"{chart.y_label} by {chart.x_label}: {'; '.join(s.label for s in chart.series)}"
        images.append(f'<img class="chart" alt="{text(said)}" src="{data}">')
    plots = f'<div class="charts">{"".join(images)}</div><p class="key">{_KEY}</p>'
    return _card("Figures", plots) if images else ""


def _details(report: Report) -> Iterator[str]:
    """Show the runs side by side. A suite has too many for that, so each task gets a fold."""
    if not report.leagues:
        yield _side_by_side(report.runs)
        return
    for task in dict.fromkeys(run.task for run in report.runs):
        inside = _side_by_side([run for run in report.runs if run.task == task])
        yield f'<details class="task"><summary>More on {text(task)}</summary>{inside}</details>'


def _side_by_side(runs: Sequence[NamedRun]) -> str:
    tables = sorted(detail_tables(runs), key=_is_wide, reverse=True)  # narrow ones share rows
    lengths = [
        f"<details><summary>{text(name)}</summary>{_table(lengths_table(run['horizon']))}</details>"
        for run, name in run_names(runs).items()
        if run.has_horizon
    ]
    return _tiles(tables, _card("Lengths tried", *lengths, wide=True) if lengths else "")


def _card(title: str, *parts: str, wide: bool = False) -> str:
    kind = "card wide" if wide else "card"
    return f'<section class="{kind}"><h2>{text(title)}</h2>{"".join(parts)}</section>\n'


def _tiles(tables: Iterable[Table], last_card: str = "") -> str:
    cards = "".join(_card(table.title, _table(table), wide=_is_wide(table)) for table in tables)
    return f'<div class="tiles">{cards}{last_card}</div>'


def _is_wide(table: Table) -> bool:
    return len(table.header) > 4 or len(table.rows) > 10


def _table(table: Table) -> str:
    """Write a table. If all its figures are shares, each gets a bar beside it."""
    figures = [cell for row in table.rows for cell in row[table.labels :] if cell != "-"]
    has_bars = bool(figures) and all(map(_SHARE.fullmatch, figures))

    def cell(column: int, content: str) -> str:
        if column < table.labels:
            return f'<th scope="row" class="label">{text(content)}</th>'
        if has_bars and _SHARE.fullmatch(content):
            bar = (
                f'<svg class="bar" aria-hidden="true"><rect width="{content}" height="100%"/></svg>'
            )
            return f'<td><div class="share"><span>{content}</span>{bar}</div></td>'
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


def _settings(name: str, run: NamedRun) -> str:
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


def _failed_items(checked: CheckedRun, room: int) -> dict[str, Any]:
    """Describe as many failed items as fit in `room` bytes. Errors are not among them."""
    scored = [at for at, outcome in enumerate(checked.outcomes) if outcome.is_scored]
    failed = [at for at in scored if not checked.outcomes[at].correct]
    entries = {}
    for place in _spread(len(failed)):
        entries[place] = _entry(checked, failed[place])
        room -= len(json.dumps(entries[place], separators=(",", ":")))
        if room <= 0 or len(entries) == _MOST_OF_A_RUN:
            break
    items = [entries[place] for place in sorted(entries)]
    return {"scored": len(scored), "failed": len(failed), "items": items}


def _spread(count: int) -> Iterator[int]:
    """Order the numbers below `count` so that the first few already cover the whole range."""
    bits = count.bit_length()
    mirrored = (int(f"{number:0{bits}b}"[::-1], 2) for number in range(2**bits))
    return (place for place in mirrored if place < count)


def _entry(checked: CheckedRun, at: int) -> dict[str, Any]:
    """Describe one failed item, with the fresh score that the report's figures count."""
    run, variant, attempt = checked.run, checked.outcomes[at].variant, checked.outcomes[at].attempt
    (check,) = rechecks(replace(run, results=(run.results[at],)))
    result = diagnosed(check, run)
    item, score = result.item, result.score or {}
    name = f"Item {result.index + 1:,}"
    if run.plan["samples"] > 1 or result.sample:
        name += f", sample {result.sample + 1}"
    about = [item.task, f"seed {item.seed}"]
    if length := attempt.moves if attempt else variant.length:
        about.insert(1, f"{length:,} {variant.length_option}")
    if result.turns:
        about.insert(1, f"{len(result.turns):,} turns")
    was_read = result.status in ("complete", "partial")
    notes = score.get("notes")
    wrong = {
        key: field for key, field in score["fields"].items() if was_read and not field["right"]
    }
    return {
        "name": name,
        "about": ", ".join(about),
        "id": item.id,
        "status": _BADGES.get(result.status, result.status),
        "reward": score["reward"],
        "fields": [
            [key, *(_clipped(value_text(field.get(side))) for side in ("expected", "given"))]
            for key, field in wrong.items()
            if field.get("given") is not None
        ],
        # The legs after a walk's first mistake were never asked.
        "missing": [] if variant.turn_ends else [k for k in wrong if wrong[k].get("given") is None],
        "notes": [_clipped(str(note)) for note in notes] if isinstance(notes, list) else [],
        "causes": score["likelyCauses"],
        "prompt": _clipped(item.prompt),
        "images": _images(item),
        "answer": _clipped(item.answer),
        "reply": _clipped(result.reply or ""),
        "reasoning": _clipped(result.response.reasoning or ""),
    } | _played(result, run, was_read)


def _images(item: Item) -> list[str]:
    """Give the images that the model saw, or none if their task is not installed."""
    try:
        return [data_url(image) for image in item.images]
    except MazeTestError:
        return []


def _played(result: Result, run: Run, was_read: bool) -> dict[str, Any]:
    """Give the replay, and for an episode its conversation in place of the last reply."""
    shown: dict[str, Any] = {}
    try:
        # A draft in a reply that gave no answer is not drawn as if it were one.
        responses = result.responses if was_read or result.turns else [Response("")]
        episode = replay(result.item, responses, run.settings)
        if result.turns:
            turns = enumerate(zip(episode.replies, episode.observations, strict=True), 1)
            talk = (f"[reply {n}]\n{reply}\n\n[shown next]\n{seen}" for n, (reply, seen) in turns)
            shown["reply"] = _clipped("\n\n".join(talk).removesuffix("\n\n[shown next]\n"))
        check_size(result.item.options)
        scene = episode.scene()
        return shown | {
            "replay": scene and replay_of(scene, _MOST_REPLAY_MOVES, _MOST_REPLAY_CELLS)
        }
    except MazeTestError as error:
        return shown | {"noReplay": str(error)}


def _clipped(text: str) -> str:
    """Shorten a long text. More of the end is kept, since a reply has its answer there."""
    if len(text) <= _LONGEST_TEXT:
        return text
    head, left_out = _LONGEST_TEXT // 3, len(text) - _LONGEST_TEXT
    return f"{text[:head]}\n\n[{left_out:,} characters left out]\n\n{text[head + left_out :]}"
