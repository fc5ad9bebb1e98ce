"""Keeps a run's results as they arrive, and in its file if it has one."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from maze_test._util.disk import try_lock
from maze_test._util.files import STDIN, open_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._runs._file import (
    header_line,
    item_line,
    parse_run,
    plan_line,
    result_line,
)
from maze_test.evaluation._runs._records import Result, Run
from maze_test.task import Item


class Recorder:
    """Starts from what an earlier run with the same settings left."""

    def __init__(self, earlier: Run, file: io.FileIO | None = None) -> None:
        self.settings, self.plan = earlier.settings, earlier.plan
        self.results = {(result.index, result.sample): result for result in earlier.results}
        self.items: dict[int, Item] = {result.index: result.item for result in earlier.results}
        self._path, self._file = earlier.path, file

    def is_scored(self, index: int, sample: int) -> bool:
        result = self.results.get((index, sample))
        return result is not None and result.score is not None

    def add(self, result: Result) -> None:
        if self._file is not None:
            lines = [] if result.index in self.items else [item_line(result.index, result.item)]
            _append(self._file, *lines, result_line(result))
        self.items[result.index] = result.item
        self.results[result.index, result.sample] = result

    def run(self) -> Run:
        results = tuple(self.results[key] for key in sorted(self.results))
        return Run(self.settings, self.plan, results, self._path)


@contextmanager
def recording(
    path: str | os.PathLike[str] | None, settings: dict[str, Any], plan: dict[str, Any]
) -> Iterator[Recorder]:
    """Start or resume the run in `path`, which no other process can then do."""
    if path is None:
        yield Recorder(Run(settings, plan))
        return
    name = os.fspath(path)
    if name == STDIN or (os.path.exists(name) and not os.path.isfile(name)):
        raise OptionError(f"a run is kept in a regular file, which {name} is not")
    with io.FileIO(name, "a+") as file:
        if not try_lock(file.fileno()):
            raise InputError(f"{name} is in use: another process is writing that run")
        earlier, cut_off = _read_earlier(name, settings)
        if earlier is None:
            file.truncate(0)
            _append(file, header_line(settings))
        else:
            _end_with_a_whole_line(file, name, cut_off)
        _append(file, plan_line(plan))
        yield Recorder(Run(settings, plan, earlier.results if earlier else (), name), file)
        os.fsync(file.fileno())


def resumable_run(path: str | os.PathLike[str] | None, settings: dict[str, Any]) -> Run | None:
    """What `recording` would resume, read without changing the file."""
    if path is None or not os.path.isfile(path):
        return None
    return _read_earlier(os.fspath(path), settings)[0]


def save_run(run: Run, path: str | os.PathLike[str]) -> None:
    """Write a whole run to a new file."""
    if os.path.exists(path):
        raise OptionError(f"{os.fspath(path)} exists: name a new file")
    with recording(path, run.settings, run.plan) as recorder:
        for result in run.results:
            recorder.add(result)


def _read_earlier(name: str, settings: dict[str, Any]) -> tuple[Run | None, bool]:
    with open_text(name) as text:
        run, cut_off = parse_run(text, name)
    if run is None or not (changes := _changes(run.settings, settings)):
        return run, cut_off
    # A run that never got a reply has nothing to mix, and its settings are what needed mending.
    if all(result.score is None for result in run.results):
        return None, False
    raise InputError(
        f"{name} cannot be resumed with other settings: {'; '.join(changes)}. "
        "Repeat its settings, or name a new file"
    )


def _changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    for key in ("command", "source", "task"):  # all else follows from one of these
        if old.get(key) != new.get(key):
            return [_change(key, old.get(key), new.get(key))]
    changes = []
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if key == "options" and isinstance(before, dict) and isinstance(after, dict):
            changes += [f"option {change}" for change in _changes(before, after)]
        elif before != after:
            changes.append(_change(key, before, after))
    return changes


def _change(key: str, before: object, after: object) -> str:
    def shown(value: object) -> str:
        text = "not set" if value is None else json.dumps(value, ensure_ascii=False)
        return text if len(text) <= 100 else f"{text[:100]}..."

    name = "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in key)
    return f"{name} was {shown(before)} and is now {shown(after)}"


def _end_with_a_whole_line(file: io.FileIO, name: str, cut_off: bool) -> None:
    with open(name, "rb") as raw:
        if b"\0" in raw.peek(4)[:4]:
            raise InputError(f"{name} was saved as UTF-16: save it as UTF-8 to resume it")
        last_start, line = 0, b""
        for line in raw:
            if line.strip():
                last_start = raw.tell() - len(line)
    if cut_off:
        file.truncate(last_start)
    elif not line.endswith(b"\n"):
        file.write(b"\n")


def _append(file: io.FileIO, *lines: dict[str, Any]) -> None:
    # ASCII alone, so that lone surrogates survive and a cut never splits a character.
    data = memoryview("".join(f"{json.dumps(line)}\n" for line in lines).encode())
    try:
        while data:
            data = data[file.write(data) :]
    except OSError as error:
        raise OSError(error.errno, error.strerror, file.name) from None
