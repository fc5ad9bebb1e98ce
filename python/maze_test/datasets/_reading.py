"""Reads the items of a dataset back."""

from __future__ import annotations

import os
from collections.abc import Iterator

from maze_test.datasets._layouts import item_of_row
from maze_test.datasets._records import read_records
from maze_test.errors import InputError
from maze_test.task import Item


def read_items(path: str | os.PathLike[str]) -> Iterator[Item]:
    """The items in a JSON Lines, Parquet or CSV file, or in a folder of shards, lazily."""
    for file in _shards(path) if os.path.isdir(path) else [path]:
        for place, fields in read_records(file, [["id"], ["prompt"]]):
            try:
                yield item_of_row(fields)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None


def _shards(folder: str | os.PathLike[str]) -> list[str]:
    names = sorted(
        name
        for name in os.listdir(folder)
        if name.lower().endswith((".jsonl", ".parquet")) and not name.startswith(".")
    )
    if not names:
        raise InputError(f"the folder {os.fspath(folder)} holds no .jsonl or .parquet file")
    return [os.path.join(folder, name) for name in names]
