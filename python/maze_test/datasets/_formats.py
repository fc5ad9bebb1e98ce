"""Writes rows as JSON Lines or Parquet. The bytes depend on the rows alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import BinaryIO, Literal

from maze_test.datasets._drafts import Draft
from maze_test.datasets._layouts import Row, compact_json
from maze_test.datasets._parquet import RowGroups, compress, join

FileFormat = Literal["jsonl", "parquet"]
Encoded = bytes | RowGroups | list[Row]
"""Finished lines or row groups, or loose rows that are only a part of a row group."""

_ROW_GROUP_BYTES = 8 * 2**20
_BYTES_BESIDE_THE_TEXT = 1000


@dataclass(frozen=True)
class Encoding:
    """A file is made of groups of `group_rows` rows, each of which a worker can finish alone."""

    file_format: FileFormat
    group_rows: int
    blank: Row
    pyarrow_version: str | None

    @classmethod
    def fitted(cls, file_format: FileFormat, examples: Sequence[Row], blank: Row) -> Encoding:
        if file_format == "jsonl":
            return cls(file_format, 1, blank, None)
        size = sum(len(compact_json(row)) for row in examples) // max(1, len(examples))
        group_rows = max(1, _ROW_GROUP_BYTES // (size + _BYTES_BESIDE_THE_TEXT))
        return cls(file_format, group_rows, blank, _pyarrow_version())

    @property
    def is_the_same_here(self) -> bool:
        """Another machine's pyarrow would write other bytes."""
        return self.file_format == "jsonl" or _pyarrow_version() == self.pyarrow_version

    def encode(self, rows: Iterable[Row], *, whole_groups: bool) -> Encoded:
        if self.file_format == "jsonl":
            return b"".join(map(_line, rows))
        return self._compress(rows) if whole_groups and self.is_the_same_here else list(rows)

    def write_rows(self, file: BinaryIO, rows: Iterable[Row]) -> None:
        """A whole file. Lines are written as they come, since they take far more memory."""
        self.write(
            file, map(_line, rows) if self.file_format == "jsonl" else [self._compress(rows)]
        )

    def write(self, file: BinaryIO, parts: Iterable[Encoded]) -> None:
        if self.file_format == "parquet":
            join(file, self._row_groups(parts))
            return
        for part in parts:
            assert isinstance(part, bytes)
            file.write(part)

    def _row_groups(self, parts: Iterable[Encoded]) -> Iterator[RowGroups]:
        loose: list[Row] = []
        part = None
        for part in parts:
            if isinstance(part, RowGroups):
                yield part
                continue
            assert isinstance(part, list)
            loose += part
            if len(loose) >= self.group_rows:  # a part never reaches into a group it cannot end
                yield self._compress(loose)
                loose = []
        if loose or part is None:
            yield self._compress(loose)

    def _compress(self, rows: Iterable[Row]) -> RowGroups:
        return compress(rows, self.group_rows, self.blank)


def _line(row: Row) -> bytes:
    """A lone surrogate becomes its JSON escape."""
    return f"{compact_json(row)}\n".encode(errors="backslashreplace")


def size_of(part: Encoded | Draft) -> int:
    """About how many bytes it takes, or would take, to send."""
    if isinstance(part, Draft):
        return part.size
    if isinstance(part, list):
        return len(compact_json(part[:1])) * len(part)
    return len(part if isinstance(part, bytes) else part.pages)


@cache
def _pyarrow_version() -> str | None:
    """Without loading it, which a coordinator seldom needs to."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("pyarrow")
    except PackageNotFoundError:
        return None
