"""Writes a dataset: checks the request, finds workers, and sends the rows to their place."""

from __future__ import annotations

import logging
import os
import re
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from maze_test._util.disk import sole_writer, whole_file
from maze_test._util.extras import require_extra
from maze_test._util.terminal import progress_bar
from maze_test.datasets._coordinator import Recipe, source_of
from maze_test.datasets._folder import Folder, keeping_seed, resumed
from maze_test.datasets._formats import Encoded, FileFormat
from maze_test.datasets._layouts import LAYOUT, THINK, Layout, compact_json
from maze_test.datasets._manifest import MOST_SHARDS
from maze_test.datasets._requests import SENT, split_beside
from maze_test.datasets._workers import Workers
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
_SECRET_SEED_BITS = 53
_FORMAT_BY_SUFFIX: dict[str, FileFormat] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}

_log = logging.getLogger("maze_test")


class Written(list[Path]):
    """The files of a dataset, with the `split` and `seed` that it was drawn from."""

    def __init__(self, files: Iterable[Path], recipe: Recipe) -> None:
        super().__init__(files)
        mix = recipe.items if isinstance(recipe.items, Mix) else None
        self.split = recipe.split
        self.seed = mix.seed if mix else None
        self.tasks = mix.tasks if mix else ()


def write_dataset(
    task: Task | Sequence[Task] | Iterable[Item],
    path: str | os.PathLike[str],
    n: int | None = None,
    *,
    seed: int | None = None,
    split: str | None = None,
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
) -> Written:
    """Write `task.items(n, seed=seed, split=split)`, and return the files that hold them.

    `path` is a `.jsonl` or `.parquet` file, or a folder. Several tasks are mixed evenly, and
    `paired` gives them the same seeds. Items in place of a task are written as they are. The work
    runs in `workers` processes, on `executor`, or on the Dask cluster at `scheduler`, and the bytes
    are the same.

    `split` is by default `train` for the layouts `chat`, `sft` and `verl`, and otherwise `test`.
    `seed` is by default 0. With `answers=False` it is drawn at random, logged, and returned as the
    result's `seed`.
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
    recipe = _recipe(task, n, seed, split, paired, rows, file_format)
    shard_size = SHARD_SIZE.check(shard_size)
    if is_folder and recipe.n > shard_size * MOST_SHARDS:
        raise OptionError(f"that makes over {MOST_SHARDS:,} shards: raise --shard-size")
    who = Workers(None if workers is None else WORKERS.check(workers), executor, scheduler)
    if file_format == "parquet":
        require_extra("data", "writing Parquet", "pyarrow")
    if rows.is_batch and not model:
        _log.warning("The requests name no model, which OpenAI requires: add --model NAME.")
    if is_folder:
        unset = {key for key, value in (("seed", seed), ("split", split)) if value is None}
        recipe = resumed(Path(name), recipe, shard_size, unset)
    written = Written([], recipe)
    secret = written.seed if seed is None and not answers else None

    def tell_secret() -> None:
        if secret:
            _log.warning(
                "The secret seed is %d. Keep it: the same command with --seed %d in place of "
                "--no-answers writes the answers.",
                *(secret, secret),
            )

    def write(file: BinaryIO) -> None:
        tell_secret()
        _write_all(file, recipe, who, progress)

    if is_folder:
        with keeping_seed(Path(name), secret) if secret else nullcontext():
            folder = Folder(Path(name), recipe, shard_size, who, progress)
            written += folder.write(overwrite, tell_secret)
    elif name == STDOUT:
        write(sys.stdout.buffer)
    else:
        _write_file(Path(name), overwrite, write)
        written.append(Path(name))
        if rows.is_batch:
            split_beside(Path(name), overwrite)
    return written


def _recipe(
    given: object,
    n: int | None,
    seed: int | None,
    split: str | None,
    paired: bool,
    layout: Layout,
    file_format: FileFormat,
) -> Recipe:
    split = layout.default_split if split is None else SPLIT.check(split)
    listed: tuple[Any, ...] = tuple(given) if isinstance(given, Iterable) else (given,)
    if listed and all(isinstance(item, Item) for item in listed):
        if seed or paired:
            raise OptionError("items are written as they are, so they take no seed and no pairing")
        if n is not None and COUNT.check(n) > len(listed):
            raise OptionError(f"n is {n:,}, but only {len(listed):,} items are given")
        items = listed if n is None else listed[: COUNT.check(n)]
        has_images = any(item.has_images for item in items)
        layout = layout.fitted_to(_tasks_of_many_turns(items), has_images, file_format == "jsonl")
        return Recipe(items, split, layout, file_format)
    if not 1 <= len(listed) <= MOST_TASKS or not all(isinstance(task, Task) for task in listed):
        raise OptionError(
            f"task must be what load_task gives, a list of 1 to {MOST_TASKS:,} of them, "
            f"or a list of items, not {describe(given)}"
        )
    if seed is None:
        seed = 0 if layout.answers else secrets.randbits(_SECRET_SEED_BITS)
    has_images = any(task.has_images for task in listed)
    layout = layout.fitted_to(listed, has_images, file_format == "jsonl")
    return Recipe(Mix(listed, COUNT.check(n), seed, split, paired), split, layout, file_format)


def _tasks_of_many_turns(items: Iterable[Item]) -> Iterator[Task]:
    kinds = {(item.task, item.revision, compact_json(item.options)): item for item in items}
    for item in kinds.values():
        if item.multi_turn:
            yield task_class(item.task)(item.options, item.revision)


def _destination(name: str, layout: Layout, shard_format: str | None) -> tuple[bool, FileFormat]:
    """Tell whether the name stands for a folder, and the format of its files."""
    if not name:
        raise OptionError("the output's name is empty")
    if re.match(r"\w{2,}://", name):
        raise OptionError(f"{name} is an address: write to a local path, and then upload it")
    if blocker := next((above for above in Path(name).parents if above.is_file()), None):
        raise OptionError(f"cannot write {name}: {blocker} is a file, not a folder")
    suffix, is_batch = Path(name).suffix.lower(), layout.is_batch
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
    with sole_writer(path), whole_file(path, path.with_name(f".{path.name}.partial")) as file:
        write(file)
        check_free()


def _write_all(file: BinaryIO, recipe: Recipe, workers: Workers, show_progress: bool) -> None:
    source = source_of(recipe, workers)

    def contents() -> Iterator[Encoded]:
        for content, checkpoint in batches:
            yield content
            advance(checkpoint.items)

    with (
        progress_bar(recipe.n, "items", show=show_progress) as advance,
        closing(source.batches(max(1, recipe.n), None)) as batches,
    ):
        source.encoder.write(file, contents())
