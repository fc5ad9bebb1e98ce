"""What the commands that ask a model share: their flags, and how a run ends."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.cli._parser import Parser, task_options
from maze_test.cli._vary import add_vary, varied_tasks
from maze_test.datasets import MODEL, SENT, read_items
from maze_test.evaluation import (
    CONCURRENCY,
    CONNECTION,
    COUNT,
    MAX_TOTAL_TOKENS,
    PRICE,
    SET_SEED,
    TOOLS,
    EndpointError,
    Evaluation,
    Model,
    Run,
    make_model,
    plan_evaluation,
    stored_revision,
    stored_settings,
)
from maze_test.task.options import HISTORY, READER, THINKING
from maze_test.task.registry import DEFAULT_TASK
from maze_test.task.sampling import SPLIT


def add_model_options(parser: Parser) -> None:
    """Add the flags that name a model, reach it, and say how its replies are played."""
    parser.add_option(MODEL, metavar="NAME", group="model")
    for option in (*SENT, TOOLS):
        parser.add_option(option, group="model")
    for option in (*CONNECTION, CONCURRENCY):
        parser.add_option(option, group="endpoint")
    parser.group("endpoint").add_argument(
        "--header",
        dest="headers",
        action="append",
        metavar="NAME=VALUE",
        help="a header for each request, kept as secret as the key; repeat it for several",
    )
    for option in (READER, HISTORY, THINKING):
        parser.add_option(option, group="play")


def add_run_options(parser: Parser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="the run file; the same command resumes it"
    )
    for option in (SET_SEED, SPLIT):
        parser.add_option(option, default=None, group="items")
    add_model_options(parser)
    parser.add_json()


def add_budget_options(parser: Parser) -> None:
    """Add the flags for `args.max_total_tokens`, `args.prices` and `args.dry_run`."""
    parser.add_option(MAX_TOTAL_TOKENS, group="cost")
    parser.add_option(PRICE, metavar="IN,OUT", group="cost")
    parser.group("cost").add_argument(
        "--dry-run", action="store_true", help="show the number and size of requests; send none"
    )


def peek(argv: Sequence[str], *flags: str) -> str | None:
    """Read the value of one flag, before the parser is whole."""
    ahead = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    ahead.add_argument(*flags, dest="value", nargs="?")
    value = ahead.parse_known_args(argv)[0].value
    return value if isinstance(value, str) else None


def add_stored_task(
    parser: Parser, argv: Sequence[str], run: Path | None = None, default: str = DEFAULT_TASK
) -> None:
    """Add `--task`, which by default is that of the run being resumed: `run`, or else `-o`."""
    task = stored_settings(run or peek(argv, "-o", "--output")).get("task")
    parser.add_task(argv, default=task if isinstance(task, str) else default)


def add_item_options(parser: Parser) -> None:
    """Add the flags that `evaluation_of` reads, beside the task's."""
    words = f"the number of items (default: {COUNT.default}, or all --items)"
    parser.add_option(COUNT, default=None, help=words, group="items")
    items = parser.group("items")
    items.add_argument("--items", metavar="FILE", help="ask the items of this dataset")
    items.add_argument(
        "--encoding", metavar="NAME", help="the encoding of --items, if it is not UTF-8"
    )
    add_vary(parser)


def evaluation_of(parser: Parser, args: argparse.Namespace, **keywords: Any) -> Evaluation:
    """Plan what the flags ask. `keywords` are those of `plan_evaluation`, `output` included."""
    if args.items is None:
        args.revision = args.revision or stored_revision(keywords["output"], args.task)
        return plan_evaluation(varied_tasks(args), paired=args.paired, **keywords)
    if task_options(args) or args.revision or args.vary or args.paired:
        parser.error("the items of --items have their options, so give none")
    return plan_evaluation(None, read_items(args.items, encoding=args.encoding), **keywords)


def run_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Give the keywords that `plan_evaluation` and `plan_horizon` share."""
    names = ("n", "seed", "split", "reader", "history", "thinking", "output")
    return {name: getattr(args, name) for name in names}


def endpoint_of(parser: Parser, args: argparse.Namespace) -> Model:
    """Make the model that the flags name, once they also name a file for its replies."""
    if args.model is None:
        parser.error("name the model with --model NAME")
    if not args.output:
        parser.error("name the file for the replies with -o FILE")
    require_extra("eval", parser.prog, "openai", "numpy", "scipy")
    return make_model(args.model, None, args.concurrency, vars(args))


def require_a_reply(run: Run) -> None:
    """Raise if every request failed, so that a script does not take the run for a success."""
    errors = [error for result in run.results if (error := result.response.error)]
    if errors and len(errors) == len(run.results):
        has_turns = any(result.turns for result in run.results)
        problem = "no episode was finished" if has_turns else "no request got a reply"
        raise EndpointError(
            f"{problem}; the last error was {errors[-1].cause} ({errors[-1].message})"
        )
