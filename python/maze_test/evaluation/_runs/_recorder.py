"""Keeps a run's results as they arrive, and in its file if it has one."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from maze_test._util.disk import try_lock
from maze_test._util.files import STDIN, open_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._models import Response
from maze_test.evaluation._runs._file import (
    Path,
    encoded,
    header_line,
    item_line,
    parse_run,
    plan_line,
    result_line,
    turn_line,
)
from maze_test.evaluation._runs._records import Result, Run
from maze_test.evaluation._runs._store import Store
from maze_test.task import Item


class Recorder:
    """Starts from what an earlier run with the same settings left."""

    def __init__(self, earlier: Run, file: io.FileIO | None = None) -> None:
        self.settings, self.plan = earlier.settings, earlier.plan
        self.store = Store(earlier)
        self._path, self._file = earlier.path, file

    def add_turn(self, index: int, sample: int, item: Item, response: Response) -> None:
        number = len(self.store.turns(index, sample)) + 1
        self._write(index, item, turn_line(index, sample, item, number, response))
        self.store.add_turn(index, sample, response)

    def add(self, result: Result) -> None:
        self._write(result.index, result.item, result_line(result))
        self.store.add_result(result.index, result.sample, result.response, result.score)

    def _write(self, index: int, item: Item, line: dict[str, Any]) -> None:
        is_new = index not in self.store.items
        if self._file is not None:
            _append(self._file, *([item_line(index, item)] if is_new else []), line)
        if is_new:
            self.store.add_item(index, item)

    def run(self) -> Run:
        return self.store.run(self.settings, self.plan, self._path)


@contextmanager
def recording(
    path: Path | None, settings: dict[str, Any], plan: dict[str, Any]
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
        yield Recorder(replace(earlier or Run(settings, plan), plan=plan, path=name), file)
        os.fsync(file.fileno())


def resumable_run(path: Path | None, settings: dict[str, Any]) -> Run | None:
    """What `recording` would resume, read without changing the file."""
    if path is None or not os.path.isfile(path):
        return None
    return _read_earlier(os.fspath(path), settings)[0]


def _read_earlier(name: str, settings: dict[str, Any]) -> tuple[Run | None, bool]:
    with open_text(name) as text:
        run, cut_off = parse_run(text, name)
    if run is None or not (changes := _changes(run.settings, settings)):
        return run, cut_off
    # A run that never got a reply has nothing to mix, and its settings are what needed mending.
    if not run.has_a_reply:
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
    data = memoryview(encoded(*lines))
    try:
        while data:
            data = data[file.write(data) :]
    except OSError as error:
        raise OSError(error.errno, error.strerror, file.name) from None
