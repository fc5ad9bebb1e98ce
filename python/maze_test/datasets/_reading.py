"""Reads the items of a dataset back."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from maze_test.datasets._cells import nested_value
from maze_test.datasets._layouts import item_of_row
from maze_test.datasets._records import read_records
from maze_test.datasets._shards import files_to_read
from maze_test.errors import InputError
from maze_test.task import Item

_COLUMNS = (("id", "extra_info"), ("prompt", "messages"))
_SAVED_MESSAGES = re.compile(r"""\s*\[\s*\{\s*['"]?(role|content)\b""")
_LONGEST_EXCEL_CELL = 32_767
_ADVICE = "use the file that maze-test wrote"


def read_items(path: str | os.PathLike[str], *, encoding: str | None = None) -> Iterator[Item]:
    """The items in a JSON Lines, JSON, Parquet or CSV file, or in a folder of shards, lazily.

    `encoding` is that of a text file that is neither UTF-8 nor UTF-16.
    """
    path = os.path.expanduser(path)
    for file in files_to_read(Path(path)) if os.path.isdir(path) else [path]:
        for place, fields in read_records(file, _COLUMNS, encoding):
            try:
                _check_not_rounded(fields.get("seed"))
                item = item_of_row(_with_nested_values(fields))
                _check_prompt(item, fields.get("format_version"))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            yield item


def _with_nested_values(fields: dict[str, Any]) -> dict[str, Any]:
    """A table saves a list or a mapping as text."""
    for name in ("extra_info", "messages", "options", "metadata", "prompt"):
        cell = fields.get(name)
        if cell == "":
            del fields[name]
        elif isinstance(cell, str) and (name != "prompt" or _SAVED_MESSAGES.match(cell)):
            fields[name] = nested_value(cell)
            if fields[name] is cell and name not in ("options", "metadata"):
                raise InputError(f"its {name} is text that cannot be read back: {_ADVICE}")
    return fields


def _check_not_rounded(seed: object) -> None:
    """A spreadsheet saves a long number as it shows it, and another seed is another item."""
    if isinstance(seed, str) and re.fullmatch(r"\d[.,]\d{1,9}[eE]\+?\d\d", seed.strip()):
        raise InputError(f"the seed was rounded to {seed}: {_ADVICE}")


def _check_prompt(item: Item, version: object) -> None:
    """What a spreadsheet does to a text without a word. Only in a table is the version text."""
    if isinstance(version, str) and len(item.prompt) == _LONGEST_EXCEL_CELL:
        raise InputError(f"a spreadsheet cut the prompt short: {_ADVICE}")
    is_chinese = item.options.get("language") == "zh" and "????" in item.prompt
    if is_chinese and not re.search("[\u4e00-\u9fff]", item.prompt):
        raise InputError(f"the prompt's Chinese was saved as question marks: {_ADVICE}")
