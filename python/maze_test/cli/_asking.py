"""What the commands that ask a model share: their flags, and how a run ends."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.cli._parser import Parser
from maze_test.evaluation import (
    CONCURRENCY,
    CONNECTION,
    MAX_TOTAL_TOKENS,
    MODEL,
    PRICE,
    SENT,
    SET_SEED,
    TOOLS,
    Endpoint,
    EndpointError,
    Run,
    stored_settings,
)
from maze_test.task.options import HISTORY, READER, THINKING
from maze_test.task.registry import DEFAULT_TASK
from maze_test.task.sampling import SPLIT


def add_model_options(parser: Parser) -> None:
    """The flags that name a model, reach it, and say how its replies are played."""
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
        parser.add_option(option, default=None)
    add_model_options(parser)
    parser.add_json()


def add_budget_options(parser: Parser) -> None:
    """They give `args.max_total_tokens` and `args.prices`, which a runner takes."""
    parser.add_option(MAX_TOTAL_TOKENS, group="cost")
    parser.add_option(PRICE, metavar="IN,OUT", group="cost")


def add_stored_task(parser: Parser, argv: Sequence[str]) -> None:
    """Add `--task`, which by default is that of the run that `-o` resumes."""
    ahead = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    ahead.add_argument("-o", "--output", nargs="?")
    task = stored_settings(ahead.parse_known_args(argv)[0].output).get("task")
    parser.add_task(argv, default=task if isinstance(task, str) else DEFAULT_TASK)


def run_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords that `plan_evaluation` and `plan_horizon` share."""
    names = ("n", "seed", "split", "reader", "history", "thinking", "output")
    return {name: getattr(args, name) for name in names}


def endpoint_of(parser: Parser, args: argparse.Namespace) -> Endpoint:
    if args.model is None:
        parser.error("name the model with --model NAME")
    if not args.output:
        parser.error("name the file for the replies with -o FILE")
    require_extra("eval", parser.prog, "openai", "numpy", "scipy")
    return Endpoint(args.model, vars(args), args.concurrency)


def require_a_reply(run: Run) -> None:
    """A script must not take a run of nothing but errors for a success."""
    errors = [error for result in run.results if (error := result.response.error)]
    if errors and len(errors) == len(run.results):
        problem = "no episode was finished" if run.has_a_reply else "no request got a reply"
        raise EndpointError(
            f"{problem}; the last error was {errors[-1].cause} ({errors[-1].message})"
        )
