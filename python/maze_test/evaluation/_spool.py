"""Collections that read each value when it is asked for, so that a large run fits in memory."""

from __future__ import annotations

import os
import pickle
import sys
import tempfile
import threading
import weakref
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, TypeVar

_MOST_IN_MEMORY = 4 * 2**20

K = TypeVar("K")
V = TypeVar("V")


class LazyTuple(Sequence[V]):
    """A sequence that loads each value from its entry. It compares and pickles as a tuple."""

    _entries: list[Any]

    @abstractmethod
    def _load(self, entry: Any) -> V: ...

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, at: Any) -> Any:
        found = self._entries[at]
        return tuple(map(self._load, found)) if isinstance(at, slice) else self._load(found)

    def __iter__(self) -> Iterator[V]:
        return map(self._load, self._entries)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, (tuple, LazyTuple)) or len(self) != len(other):
            return False
        return all(ours == theirs for ours, theirs in zip(self, other, strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __add__(self, other: Iterable[V]) -> tuple[V, ...]:
        return (*self, *other)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (list(self),)

    def __repr__(self) -> str:
        return repr(tuple(self))


class Spool(LazyTuple[V]):
    """A sequence that pickles its values, and after the first megabytes puts them in a file.

    The file is temporary, and where there is no room for it the values stay in memory. A run's own
    file would not do: it may be a pipe, or change while a `Run` is still in use.
    """

    def __init__(self, values: Iterable[V] = ()) -> None:
        self._entries: list[bytes | tuple[int, int]] = []
        """Each value's pickle, or else its start and size in the file."""
        self._size = self._file_size = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        for value in values:
            self.append(value)

    def append(self, value: V) -> None:
        data = pickle.dumps(value)
        self._size += len(data)
        span = self._write(data) if self._size > _MOST_IN_MEMORY else None
        self._entries.append(span or data)

    def _load(self, entry: bytes | tuple[int, int]) -> V:
        value: V = pickle.loads(entry if isinstance(entry, bytes) else self._read(*entry))
        return value

    def _write(self, data: bytes) -> tuple[int, int] | None:
        with self._lock:
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                self._file.seek(start := self._file_size)
                if self._file.write(data) < len(data):
                    return None
            except OSError:
                return None
            self._file_size += len(data)
            return start, len(data)

    def _read(self, start: int, size: int) -> bytes:
        assert self._file is not None
        if sys.platform == "win32":
            with self._lock:
                self._file.seek(start)
                return self._file.read(size)
        # Forked workers share the file's position, which this call leaves alone.
        return os.pread(self._file.fileno(), size, start)


class LazyMapping(Mapping[K, V]):
    """A mapping that loads each value from its key."""

    def __init__(self, keys: Collection[K], load: Callable[[K], V]) -> None:
        self._keys, self._load = keys, load

    def __getitem__(self, key: K) -> V:
        if key not in self._keys:
            raise KeyError(key)
        return self._load(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[K]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
