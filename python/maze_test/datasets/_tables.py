"""Reads a table from JSON Lines, JSON, CSV or Parquet, as people and spreadsheets save them."""

from __future__ import annotations

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple, TextIO

from maze_test._util.extras import require_extra
from maze_test._util.files import MAX_CHARACTERS, STDIN, open_text
from maze_test.errors import InputError
from maze_test.task.options import describe

LONGEST_EXCEL_CELL = 32_767
_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 100
_PACKED = {
    b"PK\x03\x04": "a workbook or a zip archive: save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "a workbook: save it as CSV",
    b"\x1f\x8b": "compressed: unpack it first",
}


class TableRow(NamedTuple):
    """A row and its `place`, for messages. Its keys are in lower case, with underscores."""

    place: str
    fields: dict[str, Any]


def read_table(
    path: str | os.PathLike[str], columns: Sequence[Sequence[str]], encoding: str | None = None
) -> Iterator[TableRow]:
    """Read a file's rows. A CSV's header is the line with one name out of each of `columns`."""
    path = os.path.expanduser(path)
    name = "standard input" if path == STDIN else os.fspath(path)
    head = _first_bytes(path)
    if head == b"PAR1" or name.lower().endswith(".parquet"):
        yield from _parquet_rows(name)
        return
    for mark, advice in _PACKED.items():
        if head.startswith(mark):
            raise InputError(f"{name} is {advice}")
    with open_text(path, encoding, may_guess=True) as file:
        lines = _numbered_lines(file, name)
        first = next((line for line in lines if line[1].strip()), None)
        if first is None:
            return
        lines = chain([first], lines)
        if re.match(r'\s*(\[\s*)?(\{\s*("|$)|$)', first[1]) or name.lower().endswith(".jsonl"):
            yield from _json_rows(lines, name, columns)
        else:
            yield from _csv_rows(lines, name, columns)


def _first_bytes(path: str | os.PathLike[str]) -> bytes:
    """Read a file's signature, but nothing of a pipe, which can be read only once."""
    if path == STDIN or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    with open(path, "rb") as file:
        return file.read(4)


def _numbered_lines(file: TextIO, name: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_CHARACTERS), ""), 1):
        if len(line) == MAX_CHARACTERS:
            raise InputError(f"{name}, line {number} is longer than {MAX_CHARACTERS:,} characters")
        yield number, line.removeprefix("\ufeff")  # joined files have a mark at each seam


@lru_cache(maxsize=256)
def _key(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def _row(place: str, value: object) -> TableRow:
    if not isinstance(value, dict):
        raise InputError(f"{place} is not a JSON object: {describe(value)}")
    return TableRow(place, {_key(name): cell for name, cell in value.items()})


def _json_rows(
    lines: Iterator[tuple[int, str]], name: str, columns: Sequence[Sequence[str]]
) -> Iterator[TableRow]:
    for position, (number, line) in enumerate(lines):
        if not (text := line.strip()):
            continue
        if text == "{" or (position == 0 and text.startswith("[")):
            value = _indented_json(chain([(number, line)], lines), name, number)
        else:
            value = _parse_json(text, name, number)
        if position == 0 and (rows := _rows_of(value, columns)) is not None:
            yield from (_row(f"{name}, entry {at}", row) for at, row in enumerate(rows, 1))
        else:
            yield _row(f"{name}, line {number}", value)


def _indented_json(lines: Iterator[tuple[int, str]], name: str, start: int) -> object:
    """Read one value of several lines. Others may follow it, as in what `jq .` prints."""
    pieces, length, last_try = [], 0, 0
    for _, line in lines:
        pieces.append(line)
        length += len(line)
        if length > MAX_CHARACTERS:
            raise InputError(f"{name} is too large for one JSON value: save it as JSON Lines")
        if line.rstrip() in ("}", "]") and length > 2 * last_try:
            with suppress(InputError):
                return _parse_json("".join(pieces), name, start)
            last_try = length
    return _parse_json("".join(pieces), name, start)


def _rows_of(value: object, columns: Sequence[Sequence[str]]) -> Iterable[object] | None:
    """Find the rows of a table in one value, in any `orient` of pandas that names the columns."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    if isinstance(data := value.get("data"), list) and "schema" in value:
        return data
    if isinstance(data, list) and isinstance(names := value.get("columns"), list):
        if all(isinstance(row, list) and len(row) == len(names) for row in data):
            return (dict(zip(map(str, names), row, strict=True)) for row in data)
        return None
    if not value or not all(isinstance(cells, dict) for cells in value.values()):
        return None
    if not any(_key(name) in columns[0] for name in value):  # each row under its index
        return value.values()
    labels = dict.fromkeys(label for cells in value.values() for label in cells)
    return ({name: cells.get(label) for name, cells in value.items()} for label in labels)


def _parse_json(text: str, name: str, line: int) -> object:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        cause += f", near {error.doc[max(0, error.pos - 10) : error.pos + 20]!r}"
    except (ValueError, RecursionError):
        cause = "a number is too long, or the nesting too deep"
    raise InputError(f"{name}, line {line} is not JSON: {cause}")


def _csv_rows(
    lines: Iterator[tuple[int, str]], name: str, columns: Sequence[Sequence[str]]
) -> Iterator[TableRow]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    header_line, delimiter, header = _find_header(lines, name, columns)
    rows = csv.reader(
        (line for _, line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    while True:
        place = f"{name}, line {header_line + rows.line_num + 1}"
        try:
            cells = next(rows, None)
        except csv.Error as error:
            raise InputError(f"{place} is not valid CSV ({error}): check its quotes") from None
        if cells is None:
            return
        cells += [""] * (len(header) - len(cells))
        # Cells past the last heading are the pieces of a text that was not quoted.
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{place} has more cells than the header: put quotes round text with {delimiter!r}"
            )
        is_header = all(
            len(cell) < 200 and _key(cell) == key for cell, key in zip(cells, header, strict=False)
        )
        if not is_header and any(cell.strip() for cell in cells):
            yield TableRow(place, dict(zip(header, cells, strict=False)))


def _find_header(
    lines: Iterator[tuple[int, str]], name: str, columns: Sequence[Sequence[str]]
) -> tuple[int, str, list[str]]:
    for number, line in islice(lines, _MOST_TITLE_LINES):
        for delimiter in _DELIMITERS:
            text = line[:100_000].replace("\0", "")
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
            header = [_key(cell[:200]) for cell in cells]
            if all(set(names) & set(header) for names in columns):
                for key in chain(*columns):
                    if header.count(key) > 1:
                        raise InputError(f"{name}, line {number} has two columns named {key}")
                while not header[-1]:
                    header.pop()
                return number, delimiter, header
    wanted = " and ".join(names[0] for names in columns)
    raise InputError(f"{name} is not JSON Lines, and has no header with the columns {wanted}")


def _parquet_rows(name: str) -> Iterator[TableRow]:
    require_extra("data", "reading Parquet", "pyarrow")
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # An open file, since pyarrow would take some names for addresses on the network.
        with open(name, "rb") as file:
            table = pq.ParquetFile(file, pre_buffer=False, buffer_size=2**20)
            batches = table.iter_batches(batch_size=64, use_threads=False)
            rows = chain.from_iterable(batch.to_pylist() for batch in batches)
            for number, row in enumerate(rows, 1):
                yield _row(f"{name}, row {number}", row)
    except (OSError, pa.ArrowException, UnicodeDecodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {name} as Parquet: {cause}") from None
