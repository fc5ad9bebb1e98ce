"""Rows as Arrow tables: those that `Table.from_pylist` gives, without keeping the rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from maze_test._core import ArrowColumns


class Tables:
    """`blank` is a row that shows the types: texts, integers, and lists and dicts of them."""

    def __init__(self, blank: dict[str, Any]) -> None:
        self._blank, self._columns = blank, ArrowColumns(blank)

    def of(self, rows: Iterable[Mapping[str, Any]]) -> Any:
        """Quickest once the last table is gone, whose memory it then takes."""
        import pyarrow as pa

        filled = self._columns.buffers(rows)
        buffers = (pa.foreign_buffer(it.address, it.size, base=it) for it in filled)
        return pa.Table.from_struct_array(_column(self._blank, buffers))


def _column(example: object, buffers: Iterator[Any]) -> Any:
    import pyarrow as pa

    if isinstance(example, dict):
        fields = [_column(value, buffers) for value in example.values()]
        return pa.StructArray.from_arrays(fields, list(example))
    first = next(buffers)
    if isinstance(example, str):
        return pa.Array.from_buffers(pa.string(), first.size // 4 - 1, [None, first, next(buffers)])
    if isinstance(example, list):
        offsets = pa.Array.from_buffers(pa.int32(), first.size // 4, [None, first])
        return pa.ListArray.from_arrays(offsets, _column(example[0], buffers))
    return pa.Array.from_buffers(pa.int64(), first.size // 8, [None, first])
