"""Reads a run's lines from its file, and appends to it. docs/evaluation.md has the format."""

from __future__ import annotations

import dataclasses
import io
import json
import os
import pathlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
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
"""Format 1 needs no migration: it only lacks the settings that its reader would get wrong."""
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
    """Write a line in ASCII, so that lone surrogates survive and a cut splits no character."""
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
    """Check a line's JSON and make its record. A later release's kind of line gives None."""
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


class RunFile(Store):
    """The store of a run's file. Lines can be added only while `recording` has it open."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.cut_line: int | None = None
        """The number of a last line that was not written whole."""
        self.file: io.FileIO | None = None

    def read(self, most: int | None = None) -> RunFile:
        """Read the file's lines, or only the first `most`."""
        with open_text(str(self.path)) as file:
            texts = ((number, text) for number, text in enumerate(file, 1) if not text.isspace())
            for number, text in islice(texts, most):
                self._read_line(number, text)
        return self

    def _read_line(self, number: int, text: str) -> None:
        record, stripped = None, text.strip()
        with suppress(ValueError, RecursionError):
            record = json.loads(stripped)
        if not self.settings and not _opens_a_run(stripped, record):
            raise InputError(f"{self.path} is not a run file, such as eval writes")
        is_whole = stripped.endswith("}") and text.endswith("\n")
        if self.cut_line or (record is None and is_whole):
            raise self._error(self.cut_line or number, "not JSON; mend or delete that line")
        try:
            if record is None:
                self.cut_line = number
            elif line := _decode(record):
                self._fold(line, number)
        except (InputError, msgspec.ValidationError, UnicodeError, RecursionError) as problem:
            raise self._error(number, problem) from None

    def _error(self, number: int, problem: object) -> InputError:
        kind = DamagedRunError if self.settings else InputError
        return kind(f"{self.path}, line {number}: {problem}")

    def add(self, line: Line) -> None:
        """Append a line. After a full disk or Ctrl-C the file is as it was, so more can follow."""
        assert self.file is not None
        data, end = memoryview(encode(line)), self.file.seek(0, os.SEEK_END)
        try:
            while data:
                data = data[self.file.write(data) :]
            super().add(line)
        except BaseException as error:
            self.file.truncate(end)
            if isinstance(error, OSError):
                error.filename = self.path
            raise


def _opens_a_run(text: str, record: object) -> bool:
    if record is None:
        return _OPENING.startswith(text[: len(_OPENING)])
    return isinstance(record, dict) and record.get("kind") == "run"


def read_store(path: Path) -> Store:
    store = RunFile(os.fspath(path)).read()
    if not store.settings:
        raise InputError(f"{store.path} holds no run yet")
    return store


def read_run(path: Path) -> Run:
    """Read a run file, finished or not."""
    return read_store(path).run()


def save_run(run: Run, path: Path) -> None:
    """Write a run to a new file, which appears only when it is whole."""
    require_new(path)
    with whole_file(path) as file:
        file.writelines(map(encode, lines_of(run)))


def require_new(path: Path) -> None:
    if os.path.exists(path):
        raise OptionError(f"{os.fspath(path)} exists: name a new file")


def stored_settings(path: Path | None) -> dict[str, Any]:
    """Read the settings of the run in `path`. They are empty where there is no run yet."""
    if path is None or not os.path.isfile(path):
        return {}
    return RunFile(os.fspath(path)).read(1).settings


def stored_revision(path: Path | None, task: str) -> int | None:
    """Read the revision of the run in `path`, if it holds one of this task."""
    settings = stored_settings(path)
    revision = settings.get("revision") if settings.get("task") == task else None
    return revision if type(revision) is int else None


@contextmanager
def recording(path: Path | None, settings: dict[str, Any], plan: dict[str, Any]) -> Iterator[Store]:
    """Start or resume the run in `path`, which no other process can then do."""
    with nullcontext(Store()) if path is None else _opened(os.fspath(path), settings) as store:
        if not store.settings:
            store.add(RunLine.of(settings))
        store.add(PlanLine.of(plan))
        yield store


@contextmanager
def _opened(name: str, settings: dict[str, Any]) -> Iterator[Store]:
    if name == STDIN or (os.path.exists(name) and not os.path.isfile(name)):
        raise OptionError(f"a run is kept in a regular file, which {name} is not")
    with sole_writer(pathlib.Path(name)), io.FileIO(name, "a+") as file:
        store = _resumable(name, settings)
        store.file = file
        if store.settings:
            _end_with_a_whole_line(file, name, store.cut_line)
        else:
            file.truncate(0)
        try:
            yield store
        finally:
            os.fsync(file.fileno())


def resumable_store(path: Path | None, settings: dict[str, Any]) -> Store:
    """Read what `recording` would resume, without changing the file."""
    if path is None or not os.path.isfile(path):
        return Store()
    return _resumable(os.fspath(path), settings)


def _resumable(name: str, settings: dict[str, Any]) -> RunFile:
    store = RunFile(name).read()
    if not store.settings or not (changes := _changes(store.settings, settings)):
        return store
    # A run that never got a reply has nothing to mix, and its settings are what needed mending.
    if not store.has_a_reply:
        return RunFile(name)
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


def _end_with_a_whole_line(file: io.FileIO, name: str, cut_line: int | None) -> None:
    """Drop the last line if it was cut, or else see that it has a line end."""
    start = end = 0
    # In Latin-1 a character is a byte, and the lines end just where the reader's do.
    with open(name, encoding="latin-1", newline="") as lines:
        for line in lines:
            if not end and "\0" in line[:4]:
                raise InputError(f"{name} was saved as UTF-16: save it as UTF-8 to resume it")
            start, end = end if line.strip() else start, end + len(line)
    if cut_line:
        file.truncate(start)
    elif not line.endswith(("\n", "\r")):
        file.write(b"\n")
