"""How the shards of a folder are named, and found again."""

from __future__ import annotations

import json
import logging
import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from maze_test.errors import InputError

MANIFEST = ".maze-test.json"
MOST_SHARDS = 1_000_000
_SHARD = re.compile(r"(train|validation|test|all)-\d{5,}-of-(\d{5,})\.(jsonl|parquet)")

_log = logging.getLogger("maze_test")


def shard_name(split: str, number: int, total: int, file_format: str) -> str:
    return f"{split}-{number:0{max(5, len(str(total)))}}-of-{total:05}.{file_format}"


def is_shard(name: str) -> bool:
    return _SHARD.fullmatch(name) is not None


def shard_rows(record: Mapping[str, Any]) -> int:
    """The rows of a full shard: the size that was asked for, unless a limit lowered it."""
    return int(record.get("shard_rows") or record["settings"]["shard_size"])


def listed_shards(record: Mapping[str, Any]) -> list[str]:
    """The names of the shards that a manifest or a plan stands for; none if it is damaged."""
    try:
        settings = record["settings"]
        total = max(1, -(-settings["n"] // shard_rows(record)))
        split, file_format = settings["split"], settings["shard_format"]
        names = (shard_name(split, n, total, file_format) for n in range(min(total, MOST_SHARDS)))
        return list(filter(is_shard, names))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return []


def load_record(path: Path) -> dict[str, Any]:
    """A manifest or a plan. Empty if it is missing or damaged."""
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def shards_in(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(os.listdir(folder)) if is_shard(name)]


def files_to_read(folder: Path) -> list[Path]:
    """The manifest's shards, or else all, or else the data files that another tool wrote."""
    shards, listed = shards_in(folder), set(listed_shards(load_record(folder / MANIFEST)))
    names = {shard.name for shard in shards}
    if listed and listed < names:
        _log.warning("%s is passed over: the manifest does not list it.", min(names - listed))
        shards = [shard for shard in shards if shard.name in listed]
    if shards:
        sets = Counter(found.groups() for path in shards if (found := _SHARD.fullmatch(path.name)))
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
