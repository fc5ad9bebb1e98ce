"""Writes a dataset: checks the request, finds workers, and sends the rows to their place."""

from __future__ import annotations

import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from maze_test._util.disk import sole_writer, whole_file
from maze_test._util.extras import require_extra
from maze_test._util.terminal import progress_bar
from maze_test.datasets._batch import split_beside
from maze_test.datasets._coordinator import Coordinator
from maze_test.datasets._folder import write_folder
from maze_test.datasets._formats import FileFormat
from maze_test.datasets._given import GivenItems
from maze_test.datasets._layouts import LAYOUT, THINK, Layout
from maze_test.datasets._pool import Workers
from maze_test.datasets._recipe import Recipe, Source, write_parts
from maze_test.datasets._requests import SENT
from maze_test.datasets._shards import MOST_SHARDS
from maze_test.errors import OptionError
from maze_test.task import Item, Task
from maze_test.task.options import Choice, Integer, Option, describe
from maze_test.task.registry import task_class
from maze_test.task.sampling import COUNT, MOST_TASKS, SPLIT, Mix

STDOUT = "-"
WORKERS = Option(
    "workers", Integer(1, 1024), None, "number of processes (default: one per available core)"
)
SHARD_SIZE = Option("shard_size", Integer(1, 10**7), 10_000, "items in each shard of a folder")
SHARD_FORMAT = Option(
    "shard_format",
    Choice("parquet", "jsonl"),
    None,
    "file format of the shards; by default Parquet",
)
_FORMAT_BY_SUFFIX: dict[str, FileFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}

_log = logging.getLogger("maze_test")


def write_dataset(
    task: Task | Sequence[Task] | Iterable[Item],
    path: str | os.PathLike[str],
    n: int | None = None,
    *,
    seed: int = 0,
    split: str = "test",
    paired: bool = False,
    layout: str = "default",
    answers: bool = True,
    think: bool = False,
    model: str | None = None,
    system: str | None = None,
    max_tokens: int | None = None,
    temperature: float | None = None,
    reasoning_effort: str | None = None,
    extra_body: Mapping[str, Any] | None = None,
    shard_size: int = SHARD_SIZE.default,
    shard_format: str | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> list[Path]:
    """Write `task.items(n, seed=seed, split=split)`, and return the files that hold them.

    `path` is a `.jsonl` or `.parquet` file, or a folder. Several tasks are mixed evenly, and
    `paired` gives them the same seeds. Items in place of a task are written as they are. The work
    runs in `workers` processes, on `executor`, or on the Dask cluster at `scheduler`, and the bytes
    are the same.
    """
    sent = {
        "system": system,
        "max_tokens": max_tokens,
        "temperature": temperature,
        "reasoning_effort": reasoning_effort,
        "extra_body": extra_body,
    }
    rows = Layout(LAYOUT.check(layout), answers, model, THINK.check(think), SENT.check(sent))
    name = os.path.expanduser(path)
    is_folder, file_format = _destination(name, rows, shard_format)
    items = _items(task, n, seed, split, paired, rows)
    count = items.n if isinstance(items, Mix) else len(items)
    recipe = Recipe(items, count, SPLIT.check(split), rows, file_format)
    shard_size = SHARD_SIZE.check(shard_size)
    if is_folder and recipe.n > shard_size * MOST_SHARDS:
        raise OptionError(f"that makes over {MOST_SHARDS:,} shards: raise --shard-size")
    who = Workers(None if workers is None else WORKERS.check(workers), executor, scheduler)
    if file_format == "parquet":
        require_extra("data", "writing Parquet", "pyarrow")
    if recipe.is_batch and not model:
        _log.warning("The requests name no model, which OpenAI requires: add --model NAME.")

    def start() -> Source:
        if isinstance(items, Mix):
            return Coordinator(recipe, items, who)
        return GivenItems(recipe, items)

    if is_folder:
        return write_folder(Path(name), recipe, shard_size, overwrite, start, progress)
    write = partial(_write_all, recipe, start, progress)
    if name == STDOUT:
        write(sys.stdout.buffer)
        return []
    _write_file(Path(name), overwrite, write)
    if recipe.is_batch:
        split_beside(Path(name), overwrite)
    return [Path(name)]


def _items(
    given: object, n: int | None, seed: int, split: str, paired: bool, layout: Layout
) -> Mix | tuple[Item, ...]:
    listed: tuple[Any, ...] = tuple(given) if isinstance(given, Iterable) else (given,)
    if listed and all(isinstance(item, Item) for item in listed):
        if seed or paired:
            raise OptionError("items are written as they are, so they take no seed and no pairing")
        n = len(listed) if n is None else COUNT.check(n)
        if n > len(listed):
            raise OptionError(f"n is {n:,}, but only {len(listed):,} items are given")
        for item in listed[:n] if layout.asks_once else ():
            if (kind := task_class(item.task)).is_multi_turn(item.options):
                layout.check_task(kind(item.options, item.revision))
        return listed[:n]
    if not 1 <= len(listed) <= MOST_TASKS or not all(isinstance(task, Task) for task in listed):
        raise OptionError(
            f"task must be what load_task gives, a list of 1 to {MOST_TASKS:,} of them, "
            f"or a list of items, not {describe(given)}"
        )
    for task in listed:
        layout.check_task(task)
    return Mix(listed, COUNT.check(n), seed, split, paired)


def _destination(name: str, layout: Layout, shard_format: str | None) -> tuple[bool, FileFormat]:
    """Whether the name stands for a folder, and the format of its files."""
    if not name:
        raise OptionError("the output's name is empty")
    if re.match(r"\w{2,}://", name):
        raise OptionError(f"{name} is an address: write to a local path, and then upload it")
    if blocker := next((above for above in Path(name).parents if above.is_file()), None):
        raise OptionError(f"cannot write {name}: {blocker} is a file, not a folder")
    suffix, is_batch = Path(name).suffix.lower(), layout.name == "openai-batch"
    is_folder = name != STDOUT and (
        name.endswith(("/", os.sep)) or os.path.isdir(name) or not suffix
    )
    file_format: FileFormat
    if is_folder:
        if os.path.lexists(Path(name)) and not os.path.isdir(name):
            raise OptionError(f"{name} exists and is not a folder")
        file_format = SHARD_FORMAT.check(shard_format or ("jsonl" if is_batch else "parquet"))
    elif shard_format is not None:
        raise OptionError("a shard format is only for a folder; a file's format is its extension")
    elif name == STDOUT or suffix in _FORMAT_BY_SUFFIX:
        file_format = _FORMAT_BY_SUFFIX.get(suffix, "jsonl")
    else:
        raise OptionError(
            f"cannot write a {suffix} file: end the name in .jsonl, .parquet, or / for a folder"
        )
    if is_batch and file_format != "jsonl":
        raise OptionError("an OpenAI batch is JSON Lines, not Parquet")
    return is_folder, file_format


def _write_file(path: Path, overwrite: bool, write: Callable[[BinaryIO], None]) -> None:
    def check_free() -> None:
        if path.exists() and not path.is_file():
            raise OptionError(f"{path} exists and is not a plain file")
        if path.exists() and not overwrite:
            raise OptionError(f"{path} exists: choose another name, or replace it with --overwrite")

    check_free()
    if path.is_symlink():  # the data belongs on the disk that the link points to
        path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        sole_writer(path, path.with_name(f".{path.name}.lock")),
        whole_file(path, path.with_name(f".{path.name}.partial")) as file,
    ):
        write(file)
        check_free()


def _write_all(recipe: Recipe, start: Callable[[], Source], progress: bool, file: BinaryIO) -> None:
    source = start()
    with (
        progress_bar(recipe.n, "items", show=progress) as advance,
        closing(source.parts(max(1, recipe.n))) as parts,
    ):
        write_parts(file, source, parts, lambda it: advance(it.rows))
