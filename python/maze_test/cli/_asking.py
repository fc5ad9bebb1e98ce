"""What `eval` and `horizon` share: the flags that reach a model, and how a run ends."""

from __future__ import annotations

import argparse

from maze_test._util.extras import require_extra
from maze_test.cli._parser import Parser
from maze_test.evaluation import (
    CONCURRENCY,
    CONNECTION,
    MODEL,
    SENT,
    SET_SEED,
    Endpoint,
    EndpointError,
    Run,
)
from maze_test.task.options import READER
from maze_test.task.sampling import SPLIT


def add_run_options(parser: Parser) -> None:
    parser.add_option(MODEL, metavar="NAME")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="the run file; the same command resumes it"
    )
    for option in (SET_SEED, SPLIT):
        parser.add_option(option, default=None)
    for option in (*SENT, *CONNECTION, CONCURRENCY, READER):
        parser.add_option(option)
    parser.add_json()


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
        raise EndpointError(
            f"no request got a reply; the last error was {errors[-1].cause} ({errors[-1].message})"
        )
