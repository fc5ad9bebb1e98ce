"""Writes the page, and never over a run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from maze_test._util.disk import whole_file
from maze_test._util.files import open_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._reports._html._page import report_page
from maze_test.evaluation._reports._tables import Summary
from maze_test.evaluation._runs import Run
from maze_test.task.options import describe


def write_html(name: str, runs: Sequence[Run], report: Summary) -> None:
    path = Path(os.path.realpath(name))
    if name in ("", "-") or (path.exists() and not path.is_file()):
        raise OptionError(f"--html takes a file's name, such as report.html, not {describe(name)}")
    # `report --html a.jsonl b.jsonl` is an easy slip, and a run may have cost money.
    if path.exists() and not _is_replaceable(path):
        raise OptionError(f"{name} exists and is not a page: give --html another name")
    content = report_page(runs, report).encode(errors="backslashreplace")
    try:
        with whole_file(path, path.with_name(f".{path.name}.{os.getpid()}.tmp")) as file:
            file.write(content)
    except OSError as error:
        error.filename = name
        raise


def _is_replaceable(path: Path) -> bool:
    try:
        with open_text(path) as file:
            return file.read(1024).lstrip()[:1] in ("", "<")
    except InputError:
        return False
