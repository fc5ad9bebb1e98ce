"""`maze-test dataset`: writes many distinct items to a file or a folder."""

import argparse
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from maze_test.cli._output import print_json, tell
from maze_test.cli._parser import Parser
from maze_test.cli._vary import add_vary, varied_tasks
from maze_test.datasets import (
    LAYOUT,
    MODEL,
    SENT,
    SHARD_FORMAT,
    SHARD_SIZE,
    STDOUT,
    THINK,
    WORKERS,
    write_dataset,
)
from maze_test.task import Task
from maze_test.task.options import SEED
from maze_test.task.sampling import COUNT, SPLIT

_EXAMPLES = (
    "maze-test dataset --task maze-track -n 1000 -o test.jsonl",
    "maze-test dataset --task maze-track -n 1000000 --split train -o train.parquet",
    "maze-test dataset --task maze-track --vary moves=20,50,200 --split train -o train/",
    "maze-test dataset --task maze-track --vary language=en,zh --paired -o pairs.jsonl",
    "maze-test dataset --task maze-track --split train --layout sft --think -o sft.parquet",
    "maze-test dataset --task pangram -n 500 --layout openai-batch --model NAME -o batch.jsonl",
)
_KEYWORDS = (
    *("seed", "split", "paired", "layout", "answers", "think", "model"),
    *(option.name for option in SENT),
    *("shard_size", "shard_format", "overwrite", "workers", "scheduler"),
)


def run(argv: list[str]) -> int:
    args = _parse(argv)
    tasks, keywords = varied_tasks(args), {name: getattr(args, name) for name in _KEYWORDS}
    with _termination_as_interrupt():
        files = write_dataset(tasks, args.output, args.n, **keywords)
    if files:
        _report(args, tasks, files)
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("dataset", "Write a dataset of distinct items, all from one split.", _EXAMPLES)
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
    add_vary(parser)
    parser.add_option(LAYOUT)
    parser.add_argument("--think", action="store_true", help=THINK.help)
    parser.add_argument(
        "--no-answers", dest="answers", action="store_false", help="write only id, task and prompt"
    )
    for option in (MODEL, *SENT):
        parser.add_option(option, help=f"with --layout openai-batch, {option.help}")
    parser.add_option(SHARD_SIZE)
    parser.add_option(SHARD_FORMAT)
    parser.add_argument("--overwrite", action="store_true", help="replace an existing dataset")
    parser.add_option(WORKERS)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
    parser.add_json()
    parser.add_task(argv)
    return parser.parse(argv)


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
    if args.format == "text":
        shards = f" in {len(files):,} shard{'s' * (len(files) > 1)}" if is_folder else ""
        tell(
            f"{args.output} holds {args.n:,} item{'s' * (args.n != 1)}{shards} "
            f"(split {args.split}, seed {args.seed}, {sum(sizes) / 1e6:,.1f} MB)."
        )
        return
    print_json(
        {name: getattr(args, name) for name in ("output", "n", "seed", "split", "layout", "paired")}
        | {"files": list(map(str, files)), "bytes": sum(sizes)}
        | {"tasks": [{"task": t.name, "revision": t.revision, "options": t.options} for t in tasks]}
    )
