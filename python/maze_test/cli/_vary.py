"""`--vary` and `--paired`: one command's items come from several settings of a task."""

import argparse
from itertools import product
from math import prod
from typing import Any

from maze_test.cli._output import tell
from maze_test.cli._parser import Parser, many_items_task, task_flags, task_options
from maze_test.errors import OptionError
from maze_test.task import Task
from maze_test.task.options import ListOf, describe
from maze_test.task.registry import task_class
from maze_test.task.sampling import MOST_TASKS, PAIRED

_MOST_VALUES_SHOWN = 8


def add_vary(parser: Parser) -> None:
    parser.add_argument(
        "--vary",
        metavar="OPTION=A,B,...",
        action="append",
        help="mix these values evenly; repeat it for every combination of several options",
    )
    parser.add_argument("--paired", action="store_true", help=PAIRED.help)


def varied_tasks(args: argparse.Namespace) -> list[Task]:
    """Make a task for each combination, or the one task without `--vary`, and tell which."""
    if not args.vary:
        if args.paired:
            raise OptionError("--paired needs --vary, such as --vary language=en,zh")
        return [many_items_task(args)]
    kind, fixed, values = task_class(args.task), task_options(args), varied_values(args)
    if prod(map(len, values.values())) > MOST_TASKS:
        raise OptionError(f"--vary gives more than {MOST_TASKS:,} combinations")
    # Each is resolved alone, since the default of one option can follow from another.
    tasks = [
        kind(fixed | dict(zip(values, combination, strict=True)), args.revision)
        for combination in product(*values.values())
    ]
    tell(_summary(tasks, fixed, values, args.paired))
    return tasks


def varied_values(args: argparse.Namespace) -> dict[str, list[Any]]:
    """Parse the values of each option that `--vary` names, by keyword."""
    declared, fixed = task_class(args.task).declared_options, task_options(args)
    values: dict[str, list[Any]] = {}
    for text in args.vary or ():
        spelling, _, listed = text.partition("=")
        if not listed.strip(",; "):
            raise OptionError(
                f"--vary takes OPTION=A,B,... as in language=en,zh, not {describe(text)}"
            )
        spelling = spelling.strip().removeprefix("--")
        if spelling in ("task", "seed", "split"):
            raise OptionError(f"--vary takes a task's option: write a set for each {spelling}")
        option = declared[spelling]
        if option.name in fixed or option.name in values:
            raise OptionError(f"{option.name} is given twice: with --vary, do not set it again")
        separator = ";" if isinstance(option.kind, ListOf) and ";" in listed else ","
        parts = filter(None, map(str.strip, listed.split(separator)))
        values[option.name] = [option.parse(part, f"--vary {spelling}") for part in parts]
    return values


def _summary(
    tasks: list[Task], fixed: dict[str, Any], values: dict[str, list[Any]], paired: bool
) -> str:
    first, varied = tasks[0], []
    for name, listed in values.items():
        kind = first.declared_options[name].kind
        shown = ["…" if kind.reads_files else kind.format(value) for value in listed]
        if len(shown) > _MOST_VALUES_SHOWN:
            shown[3:-1] = ["…"]
        varied.append(f"{name}={(';' if isinstance(kind, ListOf) else ',').join(shown)}")
    return (
        f"Using {' '.join(task_flags(first, fixed))} with {len(tasks):,}{' paired' * paired} "
        f"setting{'s' * (len(tasks) > 1)}: {' '.join(varied)}"
    )
