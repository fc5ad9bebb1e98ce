"""Writes rows as JSON Lines or Parquet. The bytes depend on the rows alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO, Literal

from maze_test.datasets._layouts import Layout, Row, compact_json
from maze_test.task import Item

FileFormat = Literal["jsonl", "parquet"]
Encoded = tuple[int, Any]
"""A row's rough size, and the row as far prepared as a worker can: a line, or a `Row`."""

_ROW_GROUP_BYTES = 8 * 2**20
_BYTES_BESIDE_THE_TEXT = 1000
_BLANK = Item("", "", 0, 0, {}, "", "", {})


def encode(item: Item, layout: Layout, file_format: FileFormat) -> Encoded:
    row = layout.row(item)
    if file_format == "parquet":
        return len(item.prompt) + len(item.answer) + _BYTES_BESIDE_THE_TEXT, row
    # A lone surrogate becomes its JSON escape.
    line = f"{compact_json(row)}\n".encode(errors="backslashreplace")
    return len(line), line


def write_rows(
    file: BinaryIO, rows: Iterable[Encoded], layout: Layout, file_format: FileFormat
) -> None:
    if file_format == "parquet":
        _write_parquet(file, rows, layout)
    else:
        file.writelines(line for _, line in rows)


def _write_parquet(file: BinaryIO, rows: Iterable[Encoded], layout: Layout) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.Table.from_pylist([layout.row(_BLANK)]).schema
    # Dictionaries and statistics of texts that never repeat would only cost time.
    writer = pq.ParquetWriter(
        file,
        schema,
        compression="zstd",
        use_dictionary=["task", "options", "revision", "format_version"],
        write_statistics=["task", "revision", "seed"],
    )
    try:
        for group in _row_groups(rows):
            writer.write_table(pa.Table.from_pylist(group, schema))
    except BaseException:
        with suppress(OSError, pa.ArrowException):  # it would hide the first failure
            writer.close()
        writer.is_open = False
        raise
    writer.close()


def _row_groups(rows: Iterable[Encoded]) -> Iterator[list[Row]]:
    group, total = [], 0
    for size, row in rows:
        group.append(row)
        total += size
        if total >= _ROW_GROUP_BYTES:
            yield group
            group, total = [], 0
    if group:
        yield group
