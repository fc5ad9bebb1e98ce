"""A report as tables of text, which the terminal, Markdown, LaTeX and the page all print."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from maze_test.evaluation._reports._wording import (
    NOTHING,
    Summary,
    amount,
    by_names,
    estimate_text,
    fair_parts,
    floor_text,
    horizon_text,
    is_horizon_run,
    percent,
    ratio_text,
    run_names,
    side_names,
    task_text,
    tasks_differ,
    with_groups,
    with_labels,
)

_COMMONEST_CAUSES = 8
_MOST_ROWS = 24


class Table(NamedTuple):
    """The first `labels` columns name a row, and the rest are figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


def report_tables(report: Summary) -> list[Table]:
    """A suite's details would fill many screens, so they are left to its page and its files."""
    report = with_labels(report)
    details = [] if report["leagues"] else detail_tables(report["runs"])
    return [*leading_tables(report, with_files=True), *further_tables(report), *details]


def leading_tables(report: Summary, *, with_files: bool = False) -> list[Table]:
    """The result, as a paper would print it."""
    if report["leagues"]:
        return [table for league in report["leagues"] for table in _league(league)]
    return _filled(
        [_horizons(report), _ratios(report), _accuracy(report, with_files), _group_pairs(report)]
    )


def further_tables(report: Summary) -> list[Table]:
    if report["leagues"]:
        return _filled([_accuracy(report), _failures(report), _effort(report)])
    return _filled([_pairs(report), _effort(report)])


def detail_tables(runs: Sequence[Summary]) -> list[Table]:
    """A column for each run."""

    def table(title: str, label: str, figures: Callable[[Summary], Mapping[str, str]]) -> Table:
        columns = [figures(run) for run in runs]
        names = dict.fromkeys(name for column in columns for name in column)
        rows = [[name, *(column.get(name, NOTHING) for column in columns)] for name in names]
        whole = Table(title, [label, *run_names(runs)], rows)
        return _thinned(whole) if label in ("field", "turn") else whole

    def listed(key: str, form: str) -> Callable[[Summary], dict[str, str]]:
        def figures(run: Summary) -> dict[str, str]:
            # A mean over a search says more of the lengths that it chose than of the model.
            found = {} if form != "," and is_horizon_run(run) else run[key] or {}
            return {name: format(value, form) for name, value in found.items() if value is not None}

        return figures

    fields = listed("fields", ".1%")
    kinds = [kind for run in runs for kind in [*run["likelyCauses"]][:_COMMONEST_CAUSES]]
    is_placed = any(any(run["failures"]["byPlace"].values()) for run in runs)
    return _filled(
        [
            table("Results", "status", listed("statuses", ",")),
            table("Why replies failed", "likely cause", lambda run: _causes(run, kinds)),
            table(
                "Where the first wrong step lies",
                "part of the walk",
                _places if is_placed else lambda _: {},
            ),
            table("Exact match by turn", "turn", _turns),
            table("Pass@k", "k", listed("passAtK", ".1%")),
            table("Accuracy by field", "field", lambda run: {} if run["byTurn"] else fields(run)),
            table("Mean of each metric", "metric", listed("metrics", ".3f")),
            table("Tokens used", "tokens", listed("tokens", ",")),
        ]
    )


def horizon_tables(horizon: Summary) -> list[Table]:
    """What the command `horizon` prints."""
    row = [horizon["model"], *_horizon_cells(horizon)]
    return [
        Table(_horizon_title([horizon]), ["model", *_HORIZON_COLUMNS], [row]),
        lengths_table(horizon),
    ]


def lengths_table(horizon: Summary) -> Table:
    if horizon["method"] == "survival":
        legs = [
            [f"{p['moves']:,}", f"{p['n']:,}", estimate_text(p["correct"])]
            for p in horizon["points"]
        ]
        return _thinned(
            Table("Survival, leg by leg", [horizon["unit"], "asked", "no mistake yet"], legs, 0)
        )
    rows = [
        [
            f"{point['moves']:,}",
            f"{point['n']:,}",
            estimate_text(point["correct"]),
            f"{point['truncated']:,}",
            f"{point['pastContext']:,}",
        ]
        for point in horizon["points"]
    ]
    header = [horizon["unit"], "scored", "exact match", "truncated", "past the context"]
    return Table("Lengths tried", header, rows, 0)


def _thinned(table: Table) -> Table:
    if (step := -(-len(table.rows) // _MOST_ROWS)) <= 1:
        return table
    rows = [*table.rows[:-1:step], table.rows[-1]]
    return table._replace(title=f"{table.title} (one in {step:,} shown)", rows=rows)


def _filled(tables: Iterable[Table]) -> list[Table]:
    return [table for table in tables if table.rows]


def _by_run(
    title: str,
    report: Summary,
    labels: Sequence[str],
    figures: Sequence[str],
    rows_of: Callable[[Summary], Iterable[Sequence[str]]],
    with_files: bool = False,
) -> Table:
    """Each run's rows under its model's name, and under its task where tasks differ."""
    has_tasks = tasks_differ(report["runs"])
    tasks = [*dict.fromkeys(map(task_text, report["runs"]))]
    rows = [
        [*[run["file"] or NOTHING] * with_files, *[task_text(run)] * has_tasks, run["label"], *row]
        for run in sorted(report["runs"], key=lambda run: tasks.index(task_text(run)))
        for row in rows_of(run)
    ]
    names = [*["run"] * with_files, *["task"] * has_tasks, "model", *labels]
    return Table(title, [*names, *figures], rows, len(names))


def _league(league: Summary) -> list[Table]:
    """The horizons, which give the ranks; the parts with an accuracy; and each paired part."""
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


_HORIZON_COLUMNS = ("50% horizon", "80% horizon", "guess floor")


def _horizon_cells(horizon: Summary) -> list[str]:
    both = (horizon_text(horizon[key]) for key in ("horizon50", "horizon80"))
    return [*both, floor_text(horizon["guessFloor"])]


def _horizon_title(horizons: Iterable[Summary]) -> str:
    units = " or ".join(dict.fromkeys(horizon["unit"] for horizon in horizons))
    return f"Horizon in {units}, with 95% intervals"


def _horizons(report: Summary) -> Table:
    parts = [part for run in report["runs"] for _, part in with_groups(run, report)]
    measured = [part for part in parts if "horizon" in part]
    names = by_names(report) if any("value" in part for part in measured) else []

    def rows(run: Summary) -> Iterator[list[str]]:
        for values, part in with_groups(run, report):
            if horizon := part.get("horizon"):
                yield [*values[: len(names)], f"{horizon['n']:,}", *_horizon_cells(horizon)]

    title = _horizon_title(part["horizon"] for part in measured)
    return _by_run(title, report, names, ["results", *_HORIZON_COLUMNS], rows)


def _by_pair(
    title: str,
    report: Summary,
    labels: Sequence[str],
    figures: Sequence[str],
    rows_of: Callable[[Summary], Iterable[Sequence[str]]],
) -> Table:
    runs = report["runs"]
    rows = [(pair, row) for pair in report["pairs"] for row in rows_of(pair)]
    has_tasks = tasks_differ(runs)
    names = [*["task"] * has_tasks, "first", "second", *labels]

    def tasks(pair: Summary) -> str:
        return " against ".join(dict.fromkeys(task_text(runs[pair[side]]) for side in "ab"))

    cells = [
        [*[tasks(p)] * has_tasks, runs[p["a"]]["label"], runs[p["b"]]["label"], *row]
        for p, row in sorted(rows, key=lambda found: tasks(found[0]))
    ]
    return Table(title, [*names, *figures], cells, len(names))


def _ratios(report: Summary) -> Table:
    def rows(pair: Summary) -> list[list[str]]:
        return [[ratio_text(pair["horizonRatio"])]] if "horizonRatio" in pair else []

    title = "Ratio of 50% horizons, first over second, with 95% intervals"
    return _by_pair(title, report, [], ["ratio"], rows)


def _accuracy(report: Summary, with_files: bool = False) -> Table:
    def rows(run: Summary) -> Iterator[list[str]]:
        for values, part in fair_parts(run, report):
            floor = part["guessFloor"] or {}
            yield [
                *values,
                f"{part['n']:,}" + (f" x {part['samples']}" if part["samples"] > 1 else ""),
                percent(part["completion"]),
                estimate_text(part["correct"]),
                percent(floor.get("correct")),
                estimate_text(part["reward"]),
                percent(floor.get("reward")),
            ]

    figures = ["items", "completion", "exact match", "guess floor", "reward", "guess floor"]
    return _by_run(
        "Accuracy, with 95% intervals", report, by_names(report), figures, rows, with_files
    )


_DIFFERENCES = ("items in both", "exact match", "reward")


def _difference_cells(part: Summary) -> list[str]:
    return [f"{part['n']:,}", *(estimate_text(part[key], "+") for key in ("correct", "reward"))]


def _pairs(report: Summary) -> Table:
    def rows(pair: Summary) -> Iterator[list[str]]:
        if not any(is_horizon_run(report["runs"][pair[key]]) for key in ("a", "b")):
            for values, part in with_groups(pair, report):
                if part["n"]:
                    yield [*values, *_difference_cells(part)]

    title = "Paired difference, first minus second, with 95% intervals"
    return _by_pair(title, report, by_names(report), _DIFFERENCES, rows)


def _group_pairs(report: Summary) -> Table:
    def rows(run: Summary) -> Iterator[list[str]]:
        for pair in run.get("groupPairs", ()):
            yield [" minus ".join(side_names(run, pair)), *_difference_cells(pair)]

    names = dict.fromkeys(name for run in report["runs"] for name in run.get("pairedBy", ()))
    title = "Paired difference between groups with the same seeds, with 95% intervals"
    return _by_run(title, report, [", ".join(names)], _DIFFERENCES, rows)


def _failures(report: Summary) -> Table:
    """A line for each run, where a suite has too many runs for a column each."""

    def rows(run: Summary) -> Iterator[list[str]]:
        failures, cut_off = run["failures"], run["statuses"]["truncated"]
        counts = Counter(failures["byKind"])
        counts.update({"no-answer": failures["noAnswer"] - cut_off, "cut-off": cut_off})
        counts.update(
            {"several causes": failures["several"], "unexplained": failures["unexplained"]}
        )
        if failures["n"]:
            yield [
                ", ".join(f"{n:,} {kind}" for kind, n in (+counts).most_common()),
                f"{failures['n']:,}",
            ]

    return _by_run("Why replies failed", report, ["likely causes"], ["failures"], rows)


def _effort(report: Summary) -> Table:
    columns: dict[str, Callable[[Summary], Any]] = {
        "mean turns": lambda run: run["turns"] and run["turns"]["mean"],
        "tokens per exact match": lambda run: run["perExactMatch"]["tokens"],
        "of them in replies": lambda run: run["perExactMatch"]["completionTokens"],
        "seconds per exact match": lambda run: run["perExactMatch"]["seconds"],
        "cost per exact match": lambda run: run["perExactMatch"]["cost"],
        "cost in all": lambda run: run["cost"],
    }

    def figure(name: str, run: Summary) -> Any:
        # A horizon run has about as many exact matches with any model.
        is_void = is_horizon_run(run) and name not in ("mean turns", "cost in all")
        return None if is_void else columns[name](run)

    known = [name for name in columns if any(figure(name, run) for run in report["runs"])]

    def rows(run: Summary) -> list[list[str]]:
        figures = [figure(name, run) for name in known]
        return [[*map(amount, figures)]] if any(figures) else []

    return _by_run("Effort", report, [], known, rows)


def _causes(run: Summary, kinds: Sequence[str]) -> dict[str, str]:
    failures, rows = run["failures"], {}
    for kind in kinds:
        fits, alone = run["likelyCauses"].get(kind, 0), failures["byKind"].get(kind, 0)
        rows[kind] = f"{fits:,}" + (f" ({alone:,} alone)" if alone < fits else "")
    if failures["n"]:
        counts = {"several causes fit": "several"} if kinds else {}
        counts |= {"unexplained": "unexplained", "gave no answer": "noAnswer", "all failures": "n"}
        rows |= {name: f"{failures[key]:,}" for name, key in counts.items()}
    return rows


def _places(run: Summary) -> dict[str, str]:
    if run.get("horizon", {}).get("method") == "survival":
        return {}
    counts = run["failures"]["byPlace"] | {"not known": run["failures"]["unplaced"]}
    return {name: f"{count:,}" for name, count in counts.items()}


def _turns(run: Summary) -> dict[str, str]:
    return {f"{turn['turn']:,}": estimate_text(turn["correct"]) for turn in run["byTurn"] or ()}
