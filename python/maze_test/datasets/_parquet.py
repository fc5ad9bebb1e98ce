"""Joins Parquet row groups that other processes compressed into one file.

pyarrow cannot append a finished row group. So a worker writes a whole small file and takes it
apart, and the coordinator copies its pages and moves the offsets in its footer. The result is the
file that pyarrow would have written alone. The footer is a Thrift struct in the compact protocol;
the numbers of its fields are those of `parquet.thrift`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pickle import PickleBuffer
from typing import Any, BinaryIO, NamedTuple, SupportsIndex

from maze_test.datasets._arrow import Tables

_MAGIC = b"PAR1"
_NUM_ROWS, _ROW_GROUPS = 3, 4
# Within a row group: its own offset, a column's, and those of a column's three kinds of page.
_OFFSETS = {(5,), (1, 2), (1, 3, 9), (1, 3, 10), (1, 3, 11)}
_ORDINAL = (7,)  # optional, and the last field; only encrypted files need it
_BYTE, _DOUBLE, _BINARY, _LIST, _STRUCT = 3, 7, 8, 9, 12
_INTEGERS = (4, 5, 6)
_BOOLEANS = (1, 2)


class RowGroups(NamedTuple):
    """A file taken apart. `entries` is the footer's list of groups, with offsets as numbers."""

    pages: bytes | memoryview
    rows: int
    groups: int
    entries: list[bytes | int]
    footer_head: bytes
    footer_tail: bytes

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        """A `PickleBuffer` can travel beside the pickle, which saves a copy at each end."""
        pages = PickleBuffer(self.pages) if int(protocol) >= 5 else bytes(self.pages)
        return RowGroups, (pages, *self[1:])


def compress(
    rows: Iterable[Mapping[str, Any]], group_rows: int, blank: dict[str, Any]
) -> RowGroups:
    """`blank` is a row with the columns' types."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    source, tables, file = iter(rows), Tables(blank), pa.BufferOutputStream()
    # Dictionaries and statistics of texts that never repeat would only cost time.
    with pq.ParquetWriter(
        file,
        tables.of([]).schema,
        compression="zstd",
        use_dictionary=["task", "options", "revision", "format_version"],
        write_statistics=["task", "revision", "seed"],
        write_page_index=False,
    ) as writer:
        while group := tables.of(islice(source, group_rows)):
            writer.write_table(group)
            del group
    return _take_apart(memoryview(file.getvalue()))


def join(file: BinaryIO, parts: Iterable[RowGroups]) -> None:
    """Write one file from one or more parts."""
    file.write(_MAGIC)
    entries, shift, rows, groups = bytearray(), 0, 0, 0
    for part in parts:
        file.write(part.pages)
        for piece in part.entries:
            entries += piece if isinstance(piece, bytes) else _varint(2 * (piece + shift))
        shift, rows, groups = shift + len(part.pages), rows + part.rows, groups + part.groups
    length = bytes([min(groups, 15) << 4 | _STRUCT]) + (_varint(groups) if groups >= 15 else b"")
    next_field = bytes([1 << 4 | _LIST])
    footer = part.footer_head + _varint(2 * rows) + next_field + length + entries + part.footer_tail
    file.write(footer + len(footer).to_bytes(4, "little") + _MAGIC)


def _take_apart(file: memoryview) -> RowGroups:
    start = len(file) - 8 - int.from_bytes(file[-8:-4], "little")
    footer = _Footer(bytes(file[start:-8]))
    for field, kind, _ in footer.fields():
        if field == _ROW_GROUPS:
            break
        if field == _NUM_ROWS:
            head, rows = footer.cut(), footer.varint() // 2
        else:
            footer.skip(kind)
    groups, _ = footer.list_header()
    footer.cut()
    entries = [piece for _ in range(groups) for piece in footer.pieces(_STRUCT, ())]
    entries.append(footer.cut())
    return RowGroups(file[len(_MAGIC) : start], rows, groups, entries, head, footer.rest())


class _Footer:
    """Walks through Thrift values, and cuts the bytes that it has passed into pieces."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at, self._cut_at = data, 0, 0

    def cut(self, end: int | None = None) -> bytes:
        start, self._cut_at = self._cut_at, self._at
        return self._data[start : self._at if end is None else end]

    def rest(self) -> bytes:
        return self._data[self._at :]

    def varint(self) -> int:
        number, shift = 0, 0
        while (byte := self._byte()) > 127:
            number, shift = number | (byte & 127) << shift, shift + 7
        return number | byte << shift

    def list_header(self) -> tuple[int, int]:
        length, kind = divmod(self._byte(), 16)
        return self.varint() if length == 15 else length, kind

    def fields(self) -> Iterator[tuple[int, int, int]]:
        """Each field's number, kind and start. The caller passes its value."""
        field = 0
        while header := self._byte():
            start, (step, kind) = self._at - 1, divmod(header, 16)
            field = field + step if step else self.varint() // 2
            yield field, kind, start

    def skip(self, kind: int) -> None:
        for _ in self.pieces(kind, (0,)):
            pass

    def pieces(self, kind: int, path: tuple[int, ...]) -> Iterator[bytes | int]:
        """Pass a value, and give each offset in it after the bytes that lead up to it."""
        if kind == _STRUCT:
            for field, inner, start in self.fields():
                if (*path, field) == _ORDINAL:
                    self.varint()
                    yield self.cut(start)
                elif inner not in _BOOLEANS:  # a field's header holds those
                    yield from self.pieces(inner, (*path, field))
        elif kind == _LIST:
            length, inner = self.list_header()
            for _ in range(length):
                yield from self.pieces(inner, path)
        elif kind in _INTEGERS:
            start, number = self._at, self.varint() // 2
            if number and path in _OFFSETS:  # 0 stands for none
                yield from (self.cut(start), number)
        else:
            size = self.varint() if kind == _BINARY else {1: 1, 2: 1, _BYTE: 1, _DOUBLE: 8}[kind]
            self._at += size

    def _byte(self) -> int:
        self._at += 1
        return self._data[self._at - 1]


def _varint(number: int) -> bytes:
    """Seven bits a byte. Thrift doubles a signed number that is not negative."""
    digits = bytearray()
    while number > 127:
        digits.append(number & 127 | 128)
        number >>= 7
    digits.append(number)
    return bytes(digits)
