"""`maze-test dataset`: writes many distinct items to a file or a folder."""

import argparse
import os
import signal
import sys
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
    Written,
    earlier_default_task,
    write_dataset,
)
from maze_test.task.options import SEED
from maze_test.task.registry import DEFAULT_TASK
from maze_test.task.sampling import COUNT, SPLIT

_EXAMPLES = (
    "maze-test dataset -n 1000 -o test.jsonl",
    "maze-test dataset -n 1000000 --split train -o train.parquet",
    "maze-test dataset --vary moves=20,50,200 --split train -o train/",
    "maze-test dataset --vary language=en,zh --paired -o pairs.jsonl",
    "maze-test dataset --layout sft --think -o sft.parquet",
    "maze-test dataset --task pangram -n 500 --layout openai-batch --model NAME -o batch.jsonl",
)
_SCALE = "shards and workers"
_PRINTS = ("-h", "--help")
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
    _report(args, files)
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = Parser("dataset", "Write a dataset of distinct items, all from one split.", _EXAMPLES)
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        default=STDOUT,
        help="a .jsonl or .parquet file, or a folder (default: JSON Lines on standard output)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an existing dataset")
    parser.add_json()
    _add_choice_of_items(parser)
    _add_shape_of_rows(parser)
    for option in (SHARD_SIZE, SHARD_FORMAT, WORKERS):
        parser.add_option(option, group=_SCALE)
    parser.group(_SCALE).add_argument(
        "--scheduler", metavar="ADDRESS", help="work on this Dask cluster"
    )
    output = parser.parse_known_args([word for word in argv if word not in _PRINTS])[0].output
    parser.add_task(argv, default=earlier_default_task(output) or DEFAULT_TASK)
    return parser.parse(argv)


def _add_choice_of_items(parser: Parser) -> None:
    group = "the items"
    parser.add_option(COUNT, group=group, default=100, help="the number of items (default: 100)")
    seed = "the seed of the whole set (default: 0, or a secret one with --no-answers)"
    parser.add_option(SEED, group=group, default=None, help=seed)
    split = "train, validation, test or all (default: train for sft, chat and verl, else test)"
    parser.add_option(SPLIT, group=group, default=None, help=split)
    add_vary(parser)


def _add_shape_of_rows(parser: Parser) -> None:
    parser.add_option(LAYOUT, group="the rows")
    rows = parser.group("the rows")
    rows.add_argument("--think", action="store_true", help=THINK.help)
    rows.add_argument(
        "--no-answers", dest="answers", action="store_false", help="write only id, task and prompt"
    )
    for option in (MODEL, *SENT):
        parser.add_option(option, group="requests, with --layout openai-batch")


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C, so that a job that its scheduler ends cleans up."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _report(args: argparse.Namespace, files: Written) -> None:
    items = f"{args.n:,} item{'s' * (args.n != 1)}"
    drawn_from = f"split {files.split}, seed {files.seed}"
    size = sum(file.stat().st_size for file in files)
    if not files:
        sys.stdout.flush()
        tell(f"Wrote {items} ({drawn_from}).")
    elif args.format == "text":
        is_folder = files != [Path(os.path.expanduser(args.output))]
        shards = f" in {len(files):,} shard{'s' * (len(files) > 1)}" if is_folder else ""
        tell(f"{args.output} holds {items}{shards} ({drawn_from}, {size / 1e6:,.1f} MB).")
    else:
        tasks = [
            {"task": t.name, "revision": t.revision, "options": t.options} for t in files.tasks
        ]
        print_json(
            {"output": args.output, "n": args.n, "seed": files.seed, "split": files.split}
            | {"layout": args.layout, "paired": args.paired}
            | {"files": list(map(str, files)), "bytes": size, "tasks": tasks}
        )
