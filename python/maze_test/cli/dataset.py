"""`maze-test dataset`: writes many distinct items to a file or a folder."""

import argparse
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from maze_test._registry import task_class
from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser, many_items_task, task_flags, task_options
from maze_test.datasets import (
    LAYOUT,
    MOST_TASKS,
    SHARD_FORMAT,
    SHARD_SIZE,
    STDOUT,
    WORKERS,
    write_dataset,
)
from maze_test.errors import OptionError
from maze_test.task import Task
from maze_test.task.options import SEED, ListOf, describe
from maze_test.task.sampling import COUNT, SPLIT

_EXAMPLES = (
    "maze-test dataset -n 1000 -o test.jsonl",
    "maze-test dataset --moves 200 -n 1000000 --split train -o train.parquet",
    "maze-test dataset --vary moves=20,50,200 -n 30000 --split train --layout chat -o train/",
    "maze-test dataset --task pangram -n 500 --layout openai-batch --model NAME -o batch.jsonl",
)
_OPENAI_BATCH_REQUESTS = 50_000
_OPENAI_BATCH_BYTES = 200_000_000


def run(argv: list[str]) -> int:
    args = _parse(argv)
    tasks = _varied_tasks(args) if args.vary else [many_items_task(args)]
    with _termination_as_interrupt():
        files = write_dataset(
            tasks,
            args.output,
            args.n,
            seed=args.seed,
            split=args.split,
            layout=args.layout,
            answers=args.answers,
            model=args.model,
            shard_size=args.shard_size,
            shard_format=args.shard_format,
            overwrite=args.overwrite,
            workers=args.workers,
            scheduler=args.scheduler,
        )
    if files:
        _report(args, tasks, files)
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("dataset", "Write distinct items of one split.", _EXAMPLES)
    parser.add_option(COUNT, default=100, help="the number of items (default: 100)")
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        default=STDOUT,
        help="a .jsonl or .parquet file, or a folder (default: JSON Lines on standard output)",
    )
    parser.add_option(SEED, default=0, help="the seed of the whole set (default: 0)")
    parser.add_option(SPLIT)
    parser.add_argument(
        "--vary",
        metavar="OPTION=A,B,...",
        action="append",
        help="mix these values evenly; repeat it for every combination of several options",
    )
    parser.add_option(LAYOUT)
    parser.add_argument(
        "--no-answers", dest="answers", action="store_false", help="write only id, task and prompt"
    )
    parser.add_argument("--model", metavar="NAME", help="the model that openai-batch asks")
    parser.add_option(SHARD_SIZE)
    parser.add_option(SHARD_FORMAT)
    parser.add_argument("--overwrite", action="store_true", help="replace an existing dataset")
    parser.add_option(WORKERS)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
    parser.add_json()
    parser.add_task(argv)
    return parser.parse(argv)


def _varied_tasks(args: argparse.Namespace) -> list[Task]:
    """Each is resolved alone, since the default of one option can follow from another."""
    kind, fixed = task_class(args.task), task_options(args)
    values: dict[str, list[Any]] = {}
    for text in args.vary:
        spelling, _, listed = text.partition("=")
        if not listed.strip(", "):
            raise OptionError(
                f"--vary takes OPTION=A,B,... as in moves=20,50, not {describe(text)}"
            )
        spelling = spelling.strip().removeprefix("--")
        if spelling in ("task", "seed", "split"):
            raise OptionError(f"--vary takes a task's option: write a set for each {spelling}")
        option = kind.declared_options[spelling]
        if option.name in fixed or option.name in values:
            raise OptionError(f"{option.name} is given twice: --vary must be its only mention")
        separator = ";" if isinstance(option.kind, ListOf) and ";" in listed else ","
        parts = filter(None, map(str.strip, listed.split(separator)))
        values[option.name] = [option.parse(part, f"--vary {spelling}") for part in parts]
    if prod(map(len, values.values())) > MOST_TASKS:
        raise OptionError(f"--vary gives more than {MOST_TASKS:,} combinations")
    tasks = [
        kind(fixed | dict(zip(values, combination, strict=True)), args.revision)
        for combination in product(*values.values())
    ]
    for task in tasks:
        tell(f"Using {' '.join(task_flags(task))}")
    return tasks


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """A job that its scheduler ends should clean up as it does after Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _report(args: argparse.Namespace, tasks: list[Task], files: list[Path]) -> None:
    sizes = [file.stat().st_size for file in files]
    is_folder = files != [Path(os.path.expanduser(args.output))]
    most_rows = min(args.n, args.shard_size) if is_folder else args.n
    if args.layout == "openai-batch" and (
        most_rows > _OPENAI_BATCH_REQUESTS or max(sizes) > _OPENAI_BATCH_BYTES
    ):
        tell(
            f"OpenAI takes up to {_OPENAI_BATCH_REQUESTS:,} requests and "
            f"{_OPENAI_BATCH_BYTES // 10**6} MB a file: write a folder, with a lower --shard-size."
        )
    if args.format == "text":
        shards = f" in {len(files):,} shard{'s' * (len(files) > 1)}" if is_folder else ""
        tell(
            f"{args.output} holds {args.n:,} item{'s' * (args.n != 1)}{shards} "
            f"(split {args.split}, seed {args.seed}, {sum(sizes) / 1e6:,.1f} MB)."
        )
        return
    print_json(
        {name: getattr(args, name) for name in ("output", "n", "seed", "split", "layout")}
        | {"files": list(map(str, files)), "bytes": sum(sizes)}
        | {"tasks": [{"task": t.name, "revision": t.revision, "options": t.options} for t in tasks]}
    )
