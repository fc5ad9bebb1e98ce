"""Reads the items of a dataset back."""

from __future__ import annotations

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from maze_test.datasets._cells import nested_value
from maze_test.datasets._layouts import item_of_row
from maze_test.datasets._manifest import MANIFEST, SHARD_NAME, Manifest
from maze_test.datasets._tables import LONGEST_EXCEL_CELL, read_table
from maze_test.errors import InputError
from maze_test.task import Item

_COLUMNS = (("id", "extra_info"), ("prompt", "messages"))
_SAVED_MESSAGES = re.compile(r"""\s*\[\s*\{\s*['"]?(role|content)\b""")
_ADVICE = "use the file that maze-test wrote"

_log = logging.getLogger("maze_test")


def read_items(path: str | os.PathLike[str], *, encoding: str | None = None) -> Iterator[Item]:
    """Read the items of a JSON Lines, JSON, Parquet or CSV file, or of a folder, lazily.

    `encoding` is that of a text file that is neither UTF-8 nor UTF-16.
    """
    path, last_id = os.path.expanduser(path), None
    for file in _files_in(Path(path)) if os.path.isdir(path) else [path]:
        for place, fields in read_table(file, _COLUMNS, encoding):
            try:
                _check_not_rounded(fields.get("seed"))
                item = item_of_row(_with_nested_values(fields))
                _check_prompt(item, fields.get("format_version"))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            if "turn" not in fields or item.id != last_id:  # an item may have a row a turn
                yield item
            last_id = item.id


def _files_in(folder: Path) -> list[Path]:
    """List the manifest's shards, or else all shards, or else another tool's data files."""
    shards = [folder / name for name in sorted(os.listdir(folder)) if SHARD_NAME.fullmatch(name)]
    listed = set(manifest.shards()) if (manifest := Manifest.load(folder / MANIFEST)) else set()
    names = {shard.name for shard in shards}
    if listed and listed < names:
        _log.warning("%s is passed over: the manifest does not list it.", min(names - listed))
        shards = [shard for shard in shards if shard.name in listed]
    if shards:
        sets = Counter(SHARD_NAME.findall(shard.name)[0] for shard in shards)
        for (_, total, _), present in sets.items():
            if present < int(total):
                raise InputError(
                    f"{folder} holds only {present} of its {int(total)} shards: "
                    "run the command that wrote it again, to finish it"
                )
        return shards
    files = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in (".jsonl", ".parquet") and not path.name.startswith(".")
    ]
    if not files:
        raise InputError(f"the folder {folder} holds no .jsonl or .parquet file")
    return files


def _with_nested_values(fields: dict[str, Any]) -> dict[str, Any]:
    """Read back the lists and mappings that a table saved as text."""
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
    """Refuse a seed that a spreadsheet has rounded, since it names another item."""
    if isinstance(seed, str) and re.fullmatch(r"\d[.,]\d{1,9}[eE]\+?\d\d", seed.strip()):
        raise InputError(f"the seed was rounded to {seed}: {_ADVICE}")


def _check_prompt(item: Item, version: object) -> None:
    """Refuse a prompt that a spreadsheet cut or garbled. Only a table has `version` as text."""
    if isinstance(version, str) and len(item.prompt) == LONGEST_EXCEL_CELL:
        raise InputError(f"a spreadsheet cut the prompt short: {_ADVICE}")
    is_chinese = item.options.get("language") == "zh" and "????" in item.prompt
    if is_chinese and not re.search("[\u4e00-\u9fff]", item.prompt):
        raise InputError(f"the prompt's Chinese was saved as question marks: {_ADVICE}")
