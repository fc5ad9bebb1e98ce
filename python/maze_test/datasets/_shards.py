"""How the shards of a folder are named, and found again."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from maze_test.errors import InputError

MOST_SHARDS = 1_000_000
_SHARD = re.compile(r"(train|validation|test|all)-\d{5,}-of-(\d{5,})\.(jsonl|parquet)")


def shard_name(split: str, number: int, total: int, file_format: str) -> str:
    return f"{split}-{number:0{max(5, len(str(total)))}}-of-{total:05}.{file_format}"


def is_shard(name: str) -> bool:
    return _SHARD.fullmatch(name) is not None


def listed_shards(record: Mapping[str, Any]) -> list[str]:
    """The names of the shards that a manifest or a plan stands for. None, if it is damaged."""
    try:
        settings = record["settings"]
        total = max(1, -(-settings["n"] // settings["shard_size"]))
        split, file_format = settings["split"], settings["shard_format"]
        numbers = range(min(total, MOST_SHARDS))
        return [shard_name(split, number, total, file_format) for number in numbers]
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return []


def shards_in(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(os.listdir(folder)) if is_shard(name)]


def files_to_read(folder: Path) -> list[Path]:
    """All the shards, or else the data files of a folder that another tool wrote."""
    if shards := shards_in(folder):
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
