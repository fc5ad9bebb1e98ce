"""Reports on runs, wherever they are kept, and writes a report's page and figure."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from maze_test._util.disk import whole_file
from maze_test._util.extras import require_extra
from maze_test.evaluation._reports._outputs import check_page_name, figure_format
from maze_test.evaluation._reports._prices import Prices, prices_by_model
from maze_test.evaluation._reports._words import MEASURES
from maze_test.evaluation._runs import Path, Run, read_run
from maze_test.evaluation._suites import listed_runs, run_files, suite_in
from maze_test.task.options import Choice, Option

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from maze_test.evaluation._reports._outcomes import CheckedRun

Runs = Run | Path | Iterable[Run | Path]
By = str | Iterable[str] | None

MEASURE = Option(
    "measure", Choice(*MEASURES), "correct", "what --plot draws; correct is exact match"
)


def report(
    runs: Runs,
    by: By = None,
    *,
    prices: Prices | None = None,
    html: Path | None = None,
    plot: Path | None = None,
    measure: str = "correct",
) -> dict[str, Any]:
    """What `maze-test report --json` prints for runs, run files or folders of them.

    `by` names one option or several to group by. `prices` is the price of a million prompt tokens
    and of a million completion tokens, or each model's under its name. `html` and `plot` are files
    to write.
    """
    require_extra("eval", "a report", "numpy", "scipy")
    from maze_test.evaluation._reports._grouping import group_names
    from maze_test.evaluation._reports._summary import summarise_runs

    names, measure = group_names(by), MEASURE.check(measure)
    if html is not None:
        check_page_name(html)
    if plot is not None:
        require_extra("plot", "a figure", "matplotlib")
        form = figure_format(plot)
    checked = _checked_runs(runs)
    models = dict.fromkeys(each.run.model for each in checked)
    summary = summarise_runs(checked, names, prices_by_model(prices, models))
    files = []
    if plot is not None:
        from maze_test.evaluation._reports._figure import figure_bytes

        files.append((plot, figure_bytes(summary, measure, form)))
    if html is not None:
        from maze_test.evaluation._reports._html import report_page

        files.append((html, report_page(checked, summary).encode(errors="backslashreplace")))
    for name, content in files:
        with whole_file(name) as file:
            file.write(content)
    return summary


def figure(runs: Runs, by: By = None, *, measure: str = "correct") -> Figure:
    """What `maze-test report --plot` draws, as a Matplotlib figure to adjust and save."""
    require_extra("plot", "a figure", "matplotlib")
    from maze_test.evaluation._reports._figure import draw

    return draw(report(runs, by, measure=measure), MEASURE.check(measure))


def summarise(run: Run, by: By = None) -> dict[str, Any]:
    summary: dict[str, Any] = report([run], by)["runs"][0]
    return summary


def _checked_runs(sources: Runs) -> list[CheckedRun]:
    from maze_test.evaluation._reports._outcomes import CheckedRun

    checked = []
    for source in listed_runs(sources):
        if isinstance(source, Run):
            checked.append(CheckedRun(source))
        elif os.path.isdir(source):
            suite = suite_in(source)
            checked += [CheckedRun(read_run(file), suite) for file in run_files(source)]
        else:
            checked.append(CheckedRun(read_run(source)))
    return checked
