"""Reads a run's lines from its file, and appends to it. docs/evaluation.md has the format."""

from __future__ import annotations

import dataclasses
import io
import json
import os
import pathlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from maze_test._util.disk import sole_writer, whole_file
from maze_test._util.files import STDIN, open_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._models import Response
from maze_test.evaluation._records import (
    Index,
    ItemLine,
    Line,
    PlanLine,
    ResultLine,
    Run,
    RunLine,
    Store,
    TurnLine,
    lines_of,
)
from maze_test.task import Item, Status
from maze_test.task.options import camel_case

Path = str | os.PathLike[str]

_NEWEST_FORMAT = 2
"""Format 1 is the same, but without the settings that its reader would get wrong."""
_OPENING = '{"kind": "run", "formatVersion": '
_KINDS: dict[object, type[Line]] = {kind.__struct_config__.tag: kind for kind in get_args(Line)}
_RESPONSE_KEYS = {field.name: camel_case(field.name) for field in dataclasses.fields(Response)}
_WRITTEN_IF_NULL = {"reply", "reasoning", "finishReason", "servedModel", "error"}


class DamagedRunError(InputError):
    """A file begins as a run, but a later line cannot be read."""


# The mappings that users get stay dictionaries. These types check what we read from them.

_Figure = Annotated[float, Meta(gt=-(2.0**63), lt=2.0**63)]


class _SettingsSchema(Struct):
    command: str
    model: str
    reader: str


class _PlanSchema(Struct):
    n: Index
    samples: Index


class _FieldSchema(Struct):
    right: bool


class _ScoreSchema(Struct, rename="camel"):
    status: Status
    correct: bool
    reward: Annotated[float, Meta(ge=0, le=1)]
    metrics: dict[str, _Figure | bool]
    fields: dict[str, _FieldSchema]
    likely_causes: list[str]

    def __post_init__(self) -> None:
        if self.status == "error":
            raise ValueError("the score of an error is null")


class _CountsSchema(Struct):
    usage: dict[str, Index]
    seconds: _Figure
    attempts: Index


def encode(line: Line) -> bytes:
    """A line of the file. It is ASCII, so lone surrogates survive and a cut splits no character."""
    record: dict[str, Any] = {"kind": line.__struct_config__.tag}
    values = msgspec.structs.astuple(line)
    for key, value in zip(line.__struct_encode_fields__, values, strict=True):
        if isinstance(value, Response):
            record |= _response_keys(value)
        elif key != "turns" or value:
            record[key] = value.to_dict() if isinstance(value, Item) else value
    return f"{json.dumps(record, default=msgspec.to_builtins)}\n".encode()


def _response_keys(response: Response) -> dict[str, Any]:
    values = ((key, getattr(response, name)) for name, key in _RESPONSE_KEYS.items())
    return {key: value for key, value in values if value is not None or key in _WRITTEN_IF_NULL}


def _decode(record: Any) -> Line | None:
    """None for a kind of line that a later release has added."""
    if not isinstance(record, dict) or not isinstance(record.get("kind"), str):
        raise InputError("kind is missing")
    if (kind := _KINDS.get(record["kind"])) is None:
        return None
    version = record.get("formatVersion")
    if kind is RunLine and isinstance(version, int) and version > _NEWEST_FORMAT:
        raise InputError(
            f"the run has format version {version}, from a later release: upgrade maze-test"
        )
    if kind is ItemLine:
        record = record | {"item": Item.from_dict(record.get("item"))}  # type: ignore[arg-type]
    elif kind in (TurnLine, ResultLine):
        msgspec.convert(record, _CountsSchema)
        given = {name: record[key] for name, key in _RESPONSE_KEYS.items() if key in record}
        response = msgspec.convert(given, Response)
        record = record | {"response": response} | ({"score": None} if response.error else {})
    line = msgspec.convert(record, kind)
    if isinstance(line, RunLine):
        msgspec.convert(line.settings, _SettingsSchema)
    elif isinstance(line, PlanLine):
        msgspec.convert(line.plan, _PlanSchema)
    elif isinstance(line, ResultLine) and not line.response.error:
        msgspec.convert(line.score, _ScoreSchema)
    return line


def _fold(texts: Iterable[str], name: str) -> tuple[Store, bool]:
    """The store of the whole lines, and whether a last line was cut off."""
    store, cut_off = Store(), 0
    for number, text in enumerate(texts, 1):
        if not (stripped := text.strip()):
            continue
        record = None
        with suppress(ValueError, RecursionError):
            record = json.loads(stripped)
        if not store.settings and not _opens_a_run(stripped, record):
            raise InputError(f"{name} is not a run file, such as eval writes")
        error = DamagedRunError if store.settings else InputError
        is_whole = stripped.endswith("}") and text.endswith("\n")
        if cut_off or (record is None and is_whole):
            raise error(f"{name}, line {cut_off or number}: not JSON; mend or delete that line")
        if record is None:
            cut_off = number
            continue
        try:
            if line := _decode(record):
                store.add(line, number)
        except (InputError, msgspec.ValidationError, UnicodeError, RecursionError) as problem:
            raise error(f"{name}, line {number}: {problem}") from None
    return store, bool(cut_off)


def _opens_a_run(text: str, record: object) -> bool:
    if record is None:
        return _OPENING.startswith(text[: len(_OPENING)])
    return isinstance(record, dict) and record.get("kind") == "run"


def read_store(path: Path) -> Store:
    with open_text(path) as file:
        store, _ = _fold(file, os.fspath(path))
    if not store.settings:
        raise InputError(f"{os.fspath(path)} holds no run yet")
    return store


def read_run(path: Path) -> Run:
    """Read a run file, finished or not."""
    return read_store(path).run(os.fspath(path))


def save_run(run: Run, path: Path) -> None:
    """Write a run to a new file, which appears only when it is whole."""
    require_new(path)
    with whole_file(path) as file:
        file.writelines(map(encode, lines_of(run.settings, run.plan, run.results, run.under_way)))


def require_new(path: Path) -> None:
    if os.path.exists(path):
        raise OptionError(f"{os.fspath(path)} exists: name a new file")


def stored_settings(path: Path | None) -> dict[str, Any]:
    """The settings of the run in `path`, or none where there is no run yet."""
    if path is None or not os.path.isfile(path):
        return {}
    with open_text(path) as file:
        return _fold(islice(filter(str.strip, file), 1), os.fspath(path))[0].settings


def stored_revision(path: Path | None, task: str) -> int | None:
    """The revision of the run in `path`, if it holds one of this task."""
    settings = stored_settings(path)
    revision = settings.get("revision") if settings.get("task") == task else None
    return revision if type(revision) is int else None


class Recorder:
    """Adds lines to a run's store, and first to its file if it has one."""

    def __init__(self, store: Store, file: io.FileIO | None = None) -> None:
        self.store, self._file = store, file

    def add(self, line: Line) -> None:
        """After a full disk or Ctrl-C the file is as it was, so more lines can follow."""
        if self._file is None:
            self.store.add(line)
            return
        data, end = memoryview(encode(line)), self._file.seek(0, os.SEEK_END)
        try:
            while data:
                data = data[self._file.write(data) :]
            self.store.add(line)
        except BaseException as error:
            self._file.truncate(end)
            if isinstance(error, OSError):
                error.filename = self._file.name
            raise

    def run(self) -> Run:
        return self.store.run(None if self._file is None else str(self._file.name))


@contextmanager
def recording(
    path: Path | None, settings: dict[str, Any], plan: dict[str, Any]
) -> Iterator[Recorder]:
    """Start or resume the run in `path`, which no other process can then do."""
    if path is None:
        yield Recorder(Store([RunLine.of(settings), PlanLine.of(plan)]))
        return
    name = os.fspath(path)
    if name == STDIN or (os.path.exists(name) and not os.path.isfile(name)):
        raise OptionError(f"a run is kept in a regular file, which {name} is not")
    with sole_writer(pathlib.Path(name)), io.FileIO(name, "a+") as file:
        store, cut_off = _resumable(name, settings)
        recorder = Recorder(store, file)
        if store.settings:
            _end_with_a_whole_line(file, name, cut_off)
        else:
            file.truncate(0)
            recorder.add(RunLine.of(settings))
        recorder.add(PlanLine.of(plan))
        try:
            yield recorder
        finally:
            os.fsync(file.fileno())


def resumable_store(path: Path | None, settings: dict[str, Any]) -> Store:
    """What `recording` would resume, read without changing the file."""
    if path is None or not os.path.isfile(path):
        return Store()
    return _resumable(os.fspath(path), settings)[0]


def _resumable(name: str, settings: dict[str, Any]) -> tuple[Store, bool]:
    with open_text(name) as file:
        store, cut_off = _fold(file, name)
    if not store.settings or not (changes := _changes(store.settings, settings)):
        return store, cut_off
    # A run that never got a reply has nothing to mix, and its settings are what needed mending.
    if not store.has_a_reply:
        return Store(), False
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
    start = end = 0
    # In Latin-1 a character is a byte, and the lines end just where the reader's do.
    with open(name, encoding="latin-1", newline="") as lines:
        for line in lines:
            if not end and "\0" in line[:4]:
                raise InputError(f"{name} was saved as UTF-16: save it as UTF-8 to resume it")
            start, end = end if line.strip() else start, end + len(line)
    if cut_off:
        file.truncate(start)
    elif not line.endswith(("\n", "\r")):
        file.write(b"\n")
