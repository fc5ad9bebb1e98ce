"""Writes rows as JSON Lines or Parquet. The bytes depend on the rows alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import Any, BinaryIO, Literal

import msgspec

from maze_test.datasets._layouts import Row, compact_json

FileFormat = Literal["jsonl", "parquet"]
Encoded = Any
"""Rows as finished bytes, or as an Arrow table that is still to be compressed."""

ROW_GROUP_BYTES = 8 * 2**20
_BYTES_BESIDE_THE_TEXT = 1000
_ROWS_AT_ONCE = 256
_DECODED_BY_DATASETS = {"info": {"features": {"images": [{"_type": "Image"}]}}}


@dataclass(frozen=True)
class Encoder:
    """Writes rows in one format. `blank` shows the columns, and `group_rows` fill a row group."""

    file_format: FileFormat
    blank: Row
    group_rows: int
    pyarrow_version: str | None

    @classmethod
    def fitted(cls, file_format: FileFormat, examples: Sequence[Row], blank: Row) -> Encoder:
        size = sum(map(_size, examples)) // max(1, len(examples))
        group_rows = max(1, ROW_GROUP_BYTES // (size + _BYTES_BESIDE_THE_TEXT))
        version = _pyarrow_version() if file_format == "parquet" else None
        return cls(file_format, blank, group_rows, version)

    @property
    def is_the_same_here(self) -> bool:
        """Whether this machine writes the same bytes, which another version of pyarrow does not."""
        return self.file_format == "jsonl" or _pyarrow_version() == self.pyarrow_version

    def encode(self, rows: Iterable[Row]) -> Encoded:
        """Encode rows a few at a time, so that the next ones reuse their memory."""
        chunks = _in_lists(iter(rows), _ROWS_AT_ONCE)
        if self.file_format == "jsonl":
            return b"".join(map(_lines, chunks))
        import pyarrow as pa

        kind = pa.infer_type([self.blank])
        structs = pa.chunked_array([pa.array(chunk, kind) for chunk in chunks], kind)
        table = pa.Table.from_arrays(structs.flatten(), schema=pa.schema(kind))
        if "images" not in self.blank:
            return table
        return table.replace_schema_metadata({"huggingface": compact_json(_DECODED_BY_DATASETS)})

    def write_rows(self, file: BinaryIO, rows: Iterator[Row]) -> None:
        self.write(file, map(self.encode, _in_lists(rows, min(self.group_rows, _ROWS_AT_ONCE))))

    def write(self, file: BinaryIO, batches: Iterable[Encoded]) -> None:
        """Write one whole file, from any number of tables or of pieces of its bytes."""
        batches = iter(batches)
        if (first := next(batches, None)) is None:
            first = self.encode([])
        if isinstance(first, bytes):
            file.writelines(chain([first], batches))
            return
        import pyarrow.parquet as pq

        # Dictionaries and statistics of texts that never repeat would only cost time.
        with pq.ParquetWriter(
            file,
            first.schema,
            compression="zstd",
            use_dictionary=["task", "options", "revision", "format_version"],
            write_statistics=["task", "revision", "seed"],
        ) as writer:
            for group in self._row_groups(first, batches):
                # Pages would otherwise end where the batches did.
                writer.write_table(group.combine_chunks())

    def _row_groups(self, waiting: Any, tables: Iterator[Any]) -> Iterator[Any]:
        import pyarrow as pa

        for table in chain([waiting[:0]], tables):
            waiting = pa.concat_tables([waiting, table])
            while len(waiting) >= self.group_rows:
                yield waiting[: self.group_rows]
                waiting = waiting[self.group_rows :]
        if len(waiting):
            yield waiting


def _size(row: Row) -> int:
    files = [image["bytes"] for image in row.get("images", ()) if isinstance(image, dict)]
    return len(compact_json(row | {"images": []} if files else row)) + sum(map(len, files))


def _in_lists(rows: Iterator[Row], length: int) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, length)), [])


def _lines(rows: list[Row]) -> bytes:
    try:
        return msgspec.json.Encoder().encode_lines(rows)
    except UnicodeError:  # a lone surrogate, which becomes its JSON escape
        return "".join(f"{compact_json(row)}\n" for row in rows).encode(errors="backslashreplace")


@cache
def _pyarrow_version() -> str | None:
    """Find pyarrow's version without importing it, which is slow."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("pyarrow")
    except PackageNotFoundError:
        return None
