"""Reports on runs, wherever they are kept, and writes a report's page and figure."""

from __future__ import annotations

import errno
import os
import pathlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from maze_test._util.disk import whole_file
from maze_test._util.extras import require_extra
from maze_test._util.files import open_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._records import Run
from maze_test.evaluation._reports._wording import MEASURES, Report
from maze_test.evaluation._run_file import Path, read_run
from maze_test.evaluation._settings import PRICE
from maze_test.evaluation._suites import listed_runs, run_files, suite_in
from maze_test.task.options import Choice, Option, describe, suggestion

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from maze_test.evaluation._reports._outcomes import CheckedRun

Runs = Run | Path | Iterable[Run | Path]
By = str | Iterable[str] | None
Prices = Sequence[float] | Mapping[str, Sequence[float]]
"""One price for every model, or each model's by its name."""

MEASURE = Option(
    "measure", Choice(*MEASURES), "correct", "what --plot draws; correct is exact match"
)
_OPENINGS = {"svg": b"<", "pdf": b"%PDF", "png": b"\x89PNG"}


def report(
    runs: Runs,
    by: By = None,
    *,
    prices: Prices | None = None,
    html: Path | None = None,
    plot: Path | None = None,
    measure: str = "correct",
) -> dict[str, Any]:
    """Summarise runs, run files or folders of them, as `maze-test report --json` does.

    `by` names one option or several to group by. `prices` is the price of a million prompt tokens
    and of a million completion tokens, or each model's under its name. `html` and `plot` are files
    to write.
    """
    require_extra("eval", "a report", "numpy", "scipy", "tabulate")
    from maze_test.evaluation._reports._summary import summarise_runs

    names, measure = _group_names(by), MEASURE.check(measure)
    if html is not None:
        require_extra("eval", "a page", "matplotlib")
        _check_page_name(html)
    if plot is not None:
        require_extra("eval", "a figure", "matplotlib")
        form = _figure_format(plot)
    checked = _checked_runs(runs)
    models = dict.fromkeys(each.run.model for each in checked)
    summary = summarise_runs(checked, names, _prices_by_model(prices, models))
    files = []
    if plot is not None:
        from maze_test.evaluation._reports._figure import draw, figure_bytes

        files.append((plot, figure_bytes(draw(Report(summary), measure), form)))
    if html is not None:
        from maze_test.evaluation._reports._page import report_page

        page = report_page(checked, Report(summary))
        files.append((html, page.encode(errors="backslashreplace")))
    for name, content in files:
        with whole_file(name) as file:
            file.write(content)
    return summary


def figure(runs: Runs, by: By = None, *, measure: str = "correct") -> Figure:
    """Draw what `maze-test report --plot` does, as a Matplotlib figure to adjust and save."""
    require_extra("eval", "a figure", "matplotlib")
    from maze_test.evaluation._reports._figure import draw

    return draw(Report(report(runs, by, measure=measure)), MEASURE.check(measure))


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


def _group_names(by: By) -> list[str]:
    """Read `by`, which is one name, several, or several joined by commas."""
    if by is None:
        return []
    given = [by] if isinstance(by, str) or not isinstance(by, Iterable) else by
    names = []
    for text in given:
        if not isinstance(text, str):
            raise OptionError(f"by takes the names of options, not {describe(text)}")
        names += [name.strip() for name in text.split(",")]
    return list(dict.fromkeys(names))


def _prices_by_model(prices: Prices | None, models: Collection[str]) -> dict[str, Sequence[float]]:
    if prices is None:
        return {}
    given = prices if isinstance(prices, Mapping) else dict.fromkeys(models, prices)
    for model in given:
        if model not in models:
            hint = suggestion(str(model), models) or f"; the models are {', '.join(models)}"
            raise OptionError(f"a price is given for {describe(model)}, which has no run{hint}")
    return {model: _checked_price(price) for model, price in given.items()}


def _checked_price(price: object) -> Sequence[float]:
    try:
        return tuple(PRICE.check(price))
    except OptionError:
        raise OptionError(
            "a price is two numbers, for a million prompt tokens and a million completion tokens, "
            f"such as 2.5,10; not {describe(price)}"
        ) from None


def _check_page_name(name: Path) -> None:
    path = _file_path(name, "--html", "report.html")
    # `report --html a.jsonl b.jsonl` is an easy slip, and a run may have cost money.
    if path.exists() and not _is_markup(path):
        raise OptionError(f"{os.fspath(name)} exists and is not a page: give --html another name")


def _figure_format(name: Path) -> str:
    path = _file_path(name, "--plot", "figure.pdf")
    form = pathlib.Path(name).suffix[1:].lower()
    if form not in _OPENINGS:
        raise OptionError(f"--plot writes .svg, .pdf or .png, not {describe(os.fspath(name))}")
    if path.exists() and not _is_markup(path):
        with path.open("rb") as file:
            if not file.read(8).startswith(_OPENINGS[form]):
                raise OptionError(f"{name} exists and is not a figure: give --plot another name")
    return form


def _file_path(name: object, flag: str, example: str) -> pathlib.Path:
    path = pathlib.Path(os.path.realpath(name)) if isinstance(name, (str, os.PathLike)) else None
    if path is None or name in ("", "-") or (path.exists() and not path.is_file()):
        raise OptionError(f"{flag} takes a file's name, such as {example}, not {describe(name)}")
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(name))
    return path


def _is_markup(path: pathlib.Path) -> bool:
    try:
        with open_text(path) as file:
            return file.read(1024).lstrip()[:1] in ("", "<")
    except InputError:
        return False
