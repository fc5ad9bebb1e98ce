"""Checks the names of a report's files before any work, so that none is written over a run."""

from __future__ import annotations

import errno
import os
from pathlib import Path

from maze_test._util.files import open_text
from maze_test.errors import InputError, OptionError
from maze_test.task.options import describe

_OPENINGS = {"svg": b"<", "pdf": b"%PDF", "png": b"\x89PNG"}


def check_page_name(name: str | os.PathLike[str]) -> None:
    path = _file_path(name, "--html", "report.html")
    # `report --html a.jsonl b.jsonl` is an easy slip, and a run may have cost money.
    if path.exists() and not _is_markup(path):
        raise OptionError(f"{os.fspath(name)} exists and is not a page: give --html another name")


def figure_format(name: str | os.PathLike[str]) -> str:
    path = _file_path(name, "--plot", "figure.pdf")
    form = Path(name).suffix[1:].lower()
    if form not in _OPENINGS:
        raise OptionError(f"--plot writes .svg, .pdf or .png, not {describe(os.fspath(name))}")
    if path.exists() and not _is_markup(path):
        with path.open("rb") as file:
            if not file.read(8).startswith(_OPENINGS[form]):
                raise OptionError(f"{name} exists and is not a figure: give --plot another name")
    return form


def _file_path(name: object, flag: str, example: str) -> Path:
    path = Path(os.path.realpath(name)) if isinstance(name, (str, os.PathLike)) else None
    if path is None or name in ("", "-") or (path.exists() and not path.is_file()):
        raise OptionError(f"{flag} takes a file's name, such as {example}, not {describe(name)}")
    if not path.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(name))
    return path


def _is_markup(path: Path) -> bool:
    try:
        with open_text(path) as file:
            return file.read(1024).lstrip()[:1] in ("", "<")
    except InputError:
        return False
