"""Keeps the long texts and scores of a large run in a temporary file, to be read on demand.

The run file itself would not do: it may be a pipe, or change while a `Run` is still in use.
"""

from __future__ import annotations

import os
import pickle
import sys
import tempfile
import threading
import weakref
from dataclasses import fields
from typing import IO, Any, ClassVar, TypeVar

from maze_test.evaluation._models import Response
from maze_test.evaluation._runs._records import Result
from maze_test.task import Item

Record = TypeVar("Record", Item, Response, Result)

_MOST_IN_MEMORY = 4 * 2**20


class _OnDisk:
    """A field that is read from the spool at each use."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, record: _Spooled, owner: type) -> Any:
        return record._spool.read(record._start, record._size)[self._name]


class _Spooled:
    """Passes for the plain record: it compares, copies and pickles as one."""

    _plain: ClassVar[Any]
    _spool: Spool
    _start: int
    _size: int

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._plain

    def __reduce__(self) -> tuple[Any, ...]:
        return self._plain, tuple(getattr(self, field.name) for field in fields(self._plain))


class _SpooledItem(_Spooled, Item):
    _plain = Item
    prompt: Any = _OnDisk()
    answer: Any = _OnDisk()
    metadata: Any = _OnDisk()


class _SpooledResponse(_Spooled, Response):
    _plain = Response
    reply: Any = _OnDisk()
    reasoning: Any = _OnDisk()
    usage: Any = _OnDisk()


class _SpooledResult(_Spooled, Result):
    _plain = Result
    score: Any = _OnDisk()


class Spool:
    """Leaves records as they are until they add up to megabytes, or if the disk has no room."""

    def __init__(self) -> None:
        self._seen = self._end = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    @property
    def in_use(self) -> bool:
        return self._seen >= _MOST_IN_MEMORY

    def item(self, item: Item) -> Item:
        return self._spooled(item, _SpooledItem)

    def response(self, response: Response) -> Response:
        return self._spooled(response, _SpooledResponse)

    def result(self, result: Result) -> Result:
        return self._spooled(result, _SpooledResult)

    def _spooled(self, record: Record, kind: type[Record]) -> Record:
        values = {field.name: getattr(record, field.name) for field in fields(record)}
        data = pickle.dumps({name: values.pop(name) for name in vars(kind) if name in values})
        self._seen += len(data)
        if not self.in_use or (start := self._append(data)) is None:
            return record
        spooled = object.__new__(kind)
        for name, value in (values | {"_spool": self, "_start": start, "_size": len(data)}).items():
            object.__setattr__(spooled, name, value)
        return spooled

    def _append(self, data: bytes) -> int | None:
        with self._lock:
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                self._file.seek(start := self._end)
                if self._file.write(data) < len(data):
                    return None
            except OSError:
                return None
            self._end += len(data)
            return start

    def read(self, start: int, size: int) -> Any:
        assert self._file is not None
        if sys.platform == "win32":
            with self._lock:
                self._file.seek(start)
                return pickle.loads(self._file.read(size))
        # Forked workers share the file's position, which this call leaves alone.
        return pickle.loads(os.pread(self._file.fileno(), size, start))
