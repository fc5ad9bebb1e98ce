"""Writes a dataset: checks the request, finds workers, and sends the rows to their place."""

from __future__ import annotations

import logging
import os
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from maze_test._util.disk import sole_writer, whole_file
from maze_test._util.extras import require_extra
from maze_test._util.processes import Processes, available_cores
from maze_test._util.progress import progress_bar
from maze_test.datasets._folder import Producer, Rows, write_folder
from maze_test.datasets._formats import Encoded, FileFormat, write_rows
from maze_test.datasets._layouts import LAYOUT, Layout
from maze_test.datasets._parallel import Pool, examined_ahead
from maze_test.datasets._recipe import Recipe
from maze_test.datasets._shards import MOST_SHARDS
from maze_test.errors import OptionError
from maze_test.task import Task
from maze_test.task.options import SEED, Choice, Integer, Option, describe
from maze_test.task.sampling import COUNT, SPLIT, Selection

STDOUT = "-"
MOST_TASKS = 1000
WORKERS = Option("workers", Integer(1, 1024), None, "processes (default: the cores available)")
SHARD_SIZE = Option("shard_size", Integer(1, 10**7), 10_000, "items in each shard of a folder")
SHARD_FORMAT = Option(
    "shard_format", Choice("parquet", "jsonl"), None, "a folder's files, by default Parquet"
)
_FORMAT_BY_SUFFIX: dict[str, FileFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}

_log = logging.getLogger("maze_test")


def write_dataset(
    task: Task | Sequence[Task],
    path: str | os.PathLike[str],
    n: int,
    *,
    seed: int = 0,
    split: str = "test",
    layout: str = "default",
    answers: bool = True,
    model: str | None = None,
    shard_size: int = SHARD_SIZE.default,
    shard_format: str | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> list[Path]:
    """Write `task.items(n, seed=seed, split=split)`, and return the files that hold them.

    `path` is a `.jsonl` or `.parquet` file, or a folder. Several tasks are mixed evenly. The work
    runs in `workers` processes, on `executor`, or on the Dask cluster at `scheduler`, and the bytes
    are the same.
    """
    rows = Layout(LAYOUT.check(layout), answers, model)
    name = os.path.expanduser(path)
    is_folder, file_format = _destination(name, rows, shard_format)
    recipe = Recipe(
        _tasks(task), COUNT.check(n), SEED.check(seed), SPLIT.check(split), rows, file_format
    )
    shard_size = SHARD_SIZE.check(shard_size)
    if is_folder and recipe.n > shard_size * MOST_SHARDS:
        raise OptionError(f"that makes over {MOST_SHARDS:,} shards: raise --shard-size")
    workers = None if workers is None else WORKERS.check(workers)
    if scheduler is not None and (workers or executor):
        raise OptionError("a scheduler brings its own workers: give one or the other")
    if executor is not None and not hasattr(executor, "submit"):
        raise OptionError(f"executor must be a concurrent.futures one, not {describe(executor)}")
    if file_format == "parquet":
        require_extra("data", "writing Parquet", "pyarrow")
    if rows.name == "openai-batch" and not model:
        _log.warning("The requests name no model, which OpenAI requires: add --model NAME.")

    produce = partial(_produce, recipe.n, workers, executor, scheduler, progress)
    if is_folder:
        return write_folder(Path(name), recipe, shard_size, overwrite, produce)
    if name == STDOUT:
        _write_all(sys.stdout.buffer, recipe, produce)
        return []
    _write_file(Path(name), recipe, overwrite, produce)
    return [Path(name)]


def _tasks(given: Task | Sequence[Task]) -> tuple[Task, ...]:
    tasks = tuple(given) if isinstance(given, Sequence) else (given,)
    if not 1 <= len(tasks) <= MOST_TASKS or not all(isinstance(task, Task) for task in tasks):
        raise OptionError(
            f"task must be what load_task gives, or a list of 1 to {MOST_TASKS:,} of them, "
            f"not {describe(given)}"
        )
    return tasks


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
        raise OptionError("only a folder has a shard format: a file's extension decides its own")
    elif name == STDOUT or suffix in _FORMAT_BY_SUFFIX:
        file_format = _FORMAT_BY_SUFFIX.get(suffix, "jsonl")
    else:
        raise OptionError(
            f"cannot write a {suffix} file: end the name in .jsonl, .parquet, or / for a folder"
        )
    if is_batch and file_format != "jsonl":
        raise OptionError("an OpenAI batch is JSON Lines, not Parquet")
    return is_folder, file_format


def _write_file(path: Path, recipe: Recipe, overwrite: bool, produce: Producer) -> None:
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
        _write_all(file, recipe, produce)
        check_free()


def _write_all(file: BinaryIO, recipe: Recipe, produce: Producer) -> None:
    with produce(Selection(recipe.streams())) as rows:
        write_rows(file, (row for _, row in rows), recipe.layout, recipe.file_format)


@contextmanager
def _produce(
    n: int,
    workers: int | None,
    executor: Executor | None,
    scheduler: str | None,
    progress: bool,
    selection: Selection[Encoded],
) -> Iterator[Rows]:
    with ExitStack() as stack:
        pool = None
        if scheduler is not None:
            from maze_test.datasets._cluster import dask_pool  # asyncio is slow to import

            pool = stack.enter_context(dask_pool(scheduler))
        elif executor is not None:
            width = workers or getattr(executor, "_max_workers", None) or available_cores()
            pool = Pool(executor.submit, lambda: width)
        elif (width := min(workers or available_cores(), n - selection.found)) > 1:
            pool = Pool(stack.enter_context(closing(Processes(width))).submit, lambda: width)
        lanes = range(len(selection.streams))
        ahead = [examined_ahead(selection, lane, pool) for lane in lanes] if pool else []
        advance = stack.enter_context(progress_bar(n, "items", done=selection.found, show=progress))

        def counted() -> Rows:
            for row in selection.take(n, ahead):
                advance(1)
                yield row

        yield counted()
