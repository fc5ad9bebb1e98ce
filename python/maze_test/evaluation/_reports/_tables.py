"""Lays a report out as tables of text, which the terminal, Markdown, LaTeX and the page print."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from maze_test.evaluation._reports._wording import (
    NOTHING,
    NamedRun,
    Report,
    Summary,
    amount,
    estimate_text,
    floor_text,
    horizon_text,
    percent,
    ratio_text,
    run_names,
    tasks_differ,
    value_text,
)

_COMMONEST_CAUSES = 8
_MOST_ROWS = 24
_HORIZON_COLUMNS = ("50% horizon", "80% horizon", "guess floor")
_DIFFERENCE_COLUMNS = ("items in both", "exact match", "reward")


class Table(NamedTuple):
    """The first `labels` columns name a row, and the rest are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


def report_tables(report: Report) -> list[Table]:
    """List the tables to print. A suite's details would fill many screens, so they are left out."""
    details = [] if report.leagues else detail_tables(report.runs)
    return [*leading_tables(report, with_files=True), *further_tables(report), *details]


def leading_tables(report: Report, *, with_files: bool = False) -> list[Table]:
    """List the tables that a paper would print."""
    if report.leagues:
        return [table for league in report.leagues for table in _league(league)]
    return _filled(
        _horizons(report), _ratios(report), _accuracy(report, with_files), _group_pairs(report)
    )


def further_tables(report: Report) -> list[Table]:
    if report.leagues:
        return _filled(_horizons(report), _accuracy(report), _failures(report), _effort(report))
    return _filled(_pairs(report), _effort(report))


def _filled(*tables: Table) -> list[Table]:
    return [table for table in tables if table.rows]


def _thinned(table: Table) -> Table:
    """Shorten a long table to evenly spaced rows, and the last one."""
    if (step := -(-len(table.rows) // _MOST_ROWS)) <= 1:
        return table
    rows = [*table.rows[:-1:step], table.rows[-1]]
    return table._replace(title=f"{table.title} (one in {step:,} shown)", rows=rows)


# Tables with rows for each run, or for each pair of runs.


def _by_run(
    title: str,
    report: Report,
    labels: Sequence[str],
    figures: Sequence[str],
    rows: Iterable[Sequence[Any]],
    with_files: bool = False,
) -> Table:
    """Make a table of rows that each start with a run, which becomes the columns that name it."""
    has_tasks, tasks = tasks_differ(report.runs), [run.task for run in report.runs]
    names = [*["run"] * with_files, *["task"] * has_tasks, "model", *labels]
    cells = [
        [*[run["file"] or NOTHING] * with_files, *[run.task] * has_tasks, run.label, *rest]
        for run, *rest in sorted(rows, key=lambda row: tasks.index(row[0].task))
    ]
    return Table(title, [*names, *figures], [[*map(value_text, row)] for row in cells], len(names))


def _by_pair(
    title: str,
    report: Report,
    labels: Sequence[str],
    figures: Sequence[str],
    rows: Iterable[Sequence[Any]],
) -> Table:
    """Make a table of rows that each start with two runs."""
    has_tasks = tasks_differ(report.runs)
    names = [*["task"] * has_tasks, "first", "second", *labels]
    cells = [
        [
            " against ".join(dict.fromkeys([a.task, b.task])),
            a.label,
            b.label,
            *map(value_text, rest),
        ]
        for a, b, *rest in rows
    ]
    cells.sort(key=lambda row: row[0])
    return Table(title, [*names, *figures], [r if has_tasks else r[1:] for r in cells], len(names))


def _horizons(report: Report) -> Table:
    """Tabulate the horizons that no league shows."""
    measured = [
        (run, values, group)
        for run in report.runs
        for values, group in report.with_groups(run.summary)
        if "horizon" in group and not run.is_ranked
    ]
    names = report.by if any("value" in group for *_, group in measured) else []
    rows = (
        [
            run,
            *values[: len(names)],
            f"{group['horizon']['n']:,}",
            *_horizon_cells(group["horizon"]),
        ]
        for run, values, group in measured
    )
    title = _horizon_title(group["horizon"] for *_, group in measured)
    return _by_run(title, report, names, ["results", *_HORIZON_COLUMNS], rows)


def _horizon_title(horizons: Iterable[Summary]) -> str:
    units = " or ".join(dict.fromkeys(horizon["unit"] for horizon in horizons))
    return f"Horizon in {units}, with 95% intervals"


def _horizon_cells(horizon: Summary) -> list[str]:
    both = (horizon_text(horizon[key]) for key in ("horizon50", "horizon80"))
    return [*both, floor_text(horizon["guessFloor"])]


def _ratios(report: Report) -> Table:
    rows = (
        [*runs, ratio_text(pair["horizonRatio"])]
        for runs, pair in report.pairs.items()
        if "horizonRatio" in pair
    )
    title = "Ratio of 50% horizons, first over second, with 95% intervals"
    return _by_pair(title, report, [], ["ratio"], rows)


def _accuracy(report: Report, with_files: bool = False) -> Table:
    figures = ["items", "completion", "exact match", "guess floor", "reward", "guess floor"]
    rows = (
        [
            run,
            *values,
            f"{group['n']:,}" + (f" x {group['samples']}" if group["samples"] > 1 else ""),
            percent(group["completion"]),
            estimate_text(group["correct"]),
            percent((group["guessFloor"] or {}).get("correct")),
            estimate_text(group["reward"]),
            percent((group["guessFloor"] or {}).get("reward")),
        ]
        for run in report.runs
        for values, group in report.fair_groups(run)
    )
    return _by_run("Accuracy, with 95% intervals", report, report.by, figures, rows, with_files)


def _pairs(report: Report) -> Table:
    rows = (
        [*runs, *values, *_difference_cells(group)]
        for runs, pair in report.pairs.items()
        for values, group in report.with_groups(pair)
        if group["n"] and not any(run.is_horizon_run for run in runs)
    )
    title = "Paired difference, first minus second, with 95% intervals"
    return _by_pair(title, report, report.by, _DIFFERENCE_COLUMNS, rows)


def _group_pairs(report: Report) -> Table:
    rows = (
        [run, " minus ".join(run.side_names(pair)), *_difference_cells(pair)]
        for run in report.runs
        for pair in run.group_pairs
    )
    names = dict.fromkeys(name for run in report.runs for name in run.summary.get("pairedBy", ()))
    title = "Paired difference between groups with the same seeds, with 95% intervals"
    return _by_run(title, report, [", ".join(names)], _DIFFERENCE_COLUMNS, rows)


def _difference_cells(pair: Summary) -> list[str]:
    return [f"{pair['n']:,}", *(estimate_text(pair[key], "+") for key in ("correct", "reward"))]


def _failures(report: Report) -> Table:
    """Give each run's causes in one line, since a suite has too many runs for a column each."""
    rows = []
    for run in report.runs:
        failures, cut_off = run["failures"], run["statuses"]["truncated"]
        counts = Counter(failures["byKind"])
        counts["no-answer"] += failures["noAnswer"] - cut_off
        counts["cut-off"] += cut_off
        counts["several causes"] += failures["several"]
        counts["unexplained"] += failures["unexplained"]
        if failures["n"]:
            causes = ", ".join(f"{n:,} {kind}" for kind, n in counts.most_common() if n > 0)
            rows.append([run, causes, f"{failures['n']:,}"])
    return _by_run("Why replies failed", report, ["likely causes"], ["failures"], rows)


def _effort(report: Report) -> Table:
    efforts = {}
    for run in report.runs:
        # A horizon run has about as many exact matches with any model.
        each = {} if run.is_horizon_run else run["perExactMatch"]
        efforts[run] = {
            "mean turns": run["turns"] and run["turns"]["mean"],
            "tokens per exact match": each.get("tokens"),
            "of them in replies": each.get("completionTokens"),
            "seconds per exact match": each.get("seconds"),
            "cost per exact match": each.get("cost"),
            "cost in all": run["cost"],
        }
    known = [n for n in next(iter(efforts.values()), ()) if any(e[n] for e in efforts.values())]
    rows = (
        [run, *(amount(effort[name]) for name in known)]
        for run, effort in efforts.items()
        if any(effort.values())
    )
    return _by_run("Effort", report, [], known, rows)


# Tables with a column for each run.


def detail_tables(runs: Sequence[NamedRun]) -> list[Table]:
    def table(title: str, label: str, cells_of: Callable[[NamedRun], Mapping[str, str]]) -> Table:
        columns = [cells_of(run) for run in runs]
        names = dict.fromkeys(name for column in columns for name in column)
        rows = [[name, *(column.get(name, NOTHING) for column in columns)] for name in names]
        return Table(title, [label, *run_names(runs).values()], rows)

    kinds = [kind for run in runs for kind in [*run["likelyCauses"]][:_COMMONEST_CAUSES]]
    is_placed = any(any(run["failures"]["byPlace"].values()) for run in runs)
    places = table("Where the first wrong step lies", "part of the walk", _places)
    return _filled(
        table("Results", "status", lambda run: _cells(run["statuses"])),
        table("Why replies failed", "likely cause", lambda run: _causes(run, kinds)),
        *[places] * is_placed,
        _thinned(table("Exact match by turn", "turn", _turns)),
        table("Pass@k", "k", lambda run: _means(run, "passAtK", ".1%")),
        _thinned(table("Accuracy by field", "field", _fields)),
        table("Mean of each metric", "metric", lambda run: _means(run, "metrics", ".3f")),
        table("Tokens used", "tokens", lambda run: _cells(run["tokens"])),
    )


def _cells(figures: Summary, form: str = ",") -> dict[str, str]:
    return {name: format(value, form) for name, value in figures.items() if value is not None}


def _means(run: NamedRun, key: str, form: str) -> dict[str, str]:
    # A mean over a search says more of the lengths that it chose than of the model.
    return {} if run.is_horizon_run else _cells(run[key] or {}, form)


def _fields(run: NamedRun) -> dict[str, str]:
    return {} if run["byTurn"] else _means(run, "fields", ".1%")


def _turns(run: NamedRun) -> dict[str, str]:
    return {f"{turn['turn']:,}": estimate_text(turn["correct"]) for turn in run["byTurn"] or ()}


def _causes(run: NamedRun, kinds: Sequence[str]) -> dict[str, str]:
    failures, rows = run["failures"], {}
    for kind in kinds:
        fits, alone = run["likelyCauses"].get(kind, 0), failures["byKind"].get(kind, 0)
        rows[kind] = f"{fits:,}" + (f" ({alone:,} alone)" if alone < fits else "")
    if failures["n"]:
        counts = {"several causes fit": "several"} if kinds else {}
        counts |= {"unexplained": "unexplained", "gave no answer": "noAnswer", "all failures": "n"}
        rows |= {name: f"{failures[key]:,}" for name, key in counts.items()}
    return rows


def _places(run: NamedRun) -> dict[str, str]:
    if run.has_horizon and run["horizon"]["method"] == "survival":
        return {}
    return _cells(run["failures"]["byPlace"] | {"not known": run["failures"]["unplaced"]})


# The tables of one horizon, and of a suite's league.


def horizon_tables(horizon: Summary) -> list[Table]:
    """List the tables that the command `horizon` prints."""
    header, row = ["model", *_HORIZON_COLUMNS], [horizon["model"], *_horizon_cells(horizon)]
    return [Table(_horizon_title([horizon]), header, [row]), lengths_table(horizon)]


def lengths_table(horizon: Summary) -> Table:
    unit, points = horizon["unit"], horizon["points"]
    rows = [[f"{p['moves']:,}", f"{p['n']:,}", estimate_text(p["correct"])] for p in points]
    if horizon["method"] == "survival":
        return _thinned(Table("Survival, leg by leg", [unit, "asked", "no mistake yet"], rows, 0))
    for row, point in zip(rows, points, strict=True):
        row += [f"{point['truncated']:,}", f"{point['pastContext']:,}"]
    header = [unit, "scored", "exact match", "truncated", "past the context"]
    return Table("Lengths tried", header, rows, 0)


def _league(league: Summary) -> list[Table]:
    """Make a table of the horizons and ranks, one of accuracies, and one for each paired part."""
    rows = league["rows"]
    models = [*(row["label"] + " (quick)" * row["quick"] for row in rows), "guess floor"]
    ranks = ["-".join(map(str, sorted({*(row["ranks"] or ())}))) or NOTHING for row in rows]
    horizons, accuracies = {"rank": [*ranks, ""], "model": models}, {"model": models}
    tables = {"50% horizon in moves": horizons, "exact match": accuracies}
    for part in league["parts"]:
        scores = [row["scores"][part] for row in rows]
        if not (first := next(filter(None, scores), None)):
            continue
        if "horizon50" in first:
            cells = (horizon_text(score["horizon50"]) if score else NOTHING for score in scores)
            horizons[part] = [*cells, floor_text(first["guessFloor"])]
            continue
        columns = accuracies
        if "sides" in first:
            columns = tables[f"exact match on {part}"] = {"model": models}
        found = [_league_estimates(part, score or {}) for score in scores]
        for name in _league_estimates(part, first):
            cells = (estimate_text(each[name]) if name in each else NOTHING for each in found)
            columns[name] = [*cells, percent(None if name == "difference" else first["guessFloor"])]
    return [
        Table(
            f"{league['suite']}: {title}, with 95% intervals",
            [*columns],
            [[*row] for row in zip(*columns.values(), strict=True)],
            labels,
        )
        for title, columns in tables.items()
        if len(columns) > (labels := 1 + ("rank" in columns))
    ]


def _league_estimates(part: str, score: Summary) -> dict[str, Summary]:
    if "sides" in score:
        return {**score["sides"], "difference": score["difference"]}
    return {part: score["correct"]} if score else {}
