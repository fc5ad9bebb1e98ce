"""Rows as an Arrow table: the one that `Table.from_pylist` gives, in half the time."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any

from maze_test._core import text_buffers


def table_of(rows: Sequence[Mapping[str, Any]], blank: Mapping[str, Any]) -> Any:
    """`blank` is a row that shows the types: texts, integers, and lists and dicts of them."""
    import pyarrow as pa

    def flat(kind: Any, length: int, *buffers: object) -> Any:
        return pa.Array.from_buffers(kind, length, [None, *map(pa.py_buffer, buffers)])

    def column(values: Sequence[Any], example: object) -> Any:
        if isinstance(example, str):
            return flat(pa.string(), len(values), *text_buffers(values))
        if isinstance(example, Mapping):
            fields = [column([*map(itemgetter(name), values)], example[name]) for name in example]
            return pa.StructArray.from_arrays(fields, list(example))
        if isinstance(example, list):
            offsets = array("i", accumulate(map(len, values), initial=0))
            entries = column([*chain.from_iterable(values)], example[0])
            return pa.ListArray.from_arrays(flat(pa.int32(), len(offsets), offsets), entries)
        return flat(pa.int64(), len(values), array("q", values))

    return pa.Table.from_struct_array(column(rows, blank))
