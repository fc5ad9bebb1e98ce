"""Reads the items of a dataset back."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from maze_test.datasets._layouts import item_of_row
from maze_test.datasets._records import read_records
from maze_test.datasets._shards import files_to_read
from maze_test.errors import InputError
from maze_test.task import Item


def read_items(path: str | os.PathLike[str]) -> Iterator[Item]:
    """The items in a JSON Lines, Parquet or CSV file, or in a folder of shards, lazily."""
    path = os.path.expanduser(path)
    for file in files_to_read(Path(path)) if os.path.isdir(path) else [path]:
        for place, fields in read_records(file, [["id"], ["prompt"]]):
            try:
                _check_not_rounded(fields.get("seed"))
                yield item_of_row(fields)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None


def _check_not_rounded(seed: object) -> None:
    """A spreadsheet saves a long number as it shows it, and another seed is another item."""
    if isinstance(seed, str) and re.fullmatch(r"\d[.,]\d{1,9}[eE]\+?\d\d", seed.strip()):
        raise InputError(f"the seed was rounded to {seed}: use the file that maze-test wrote")
