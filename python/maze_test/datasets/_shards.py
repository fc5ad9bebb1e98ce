"""How the shards of a folder are named, and found again."""

from __future__ import annotations

import os
import re
from collections import Counter
from pathlib import Path

from maze_test.errors import InputError

_SHARD = re.compile(r"(train|validation|test|all)-\d{5,}-of-(\d{5,})\.(jsonl|parquet)")


def shard_name(split: str, number: int, total: int, file_format: str) -> str:
    return f"{split}-{number:0{max(5, len(str(total)))}}-of-{total:05}.{file_format}"


def shards_in(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(os.listdir(folder)) if _SHARD.fullmatch(name)]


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
