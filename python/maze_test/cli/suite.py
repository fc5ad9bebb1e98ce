"""`maze-test suite`: runs a named, frozen set of tasks, whose result others can check."""

import argparse
from collections.abc import Mapping
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.cli._asking import add_model_options
from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser
from maze_test.cli._reporting import print_report
from maze_test.evaluation import (
    ENDPOINT_KEYWORDS,
    QUICK,
    SET_SEED,
    SUITE,
    EndpointError,
    Table,
    suite,
    tables_text,
)

_DESCRIPTION = """\
Run a fixed set of tasks, and write a run file for each. The main result is the
horizon: the number of moves at which half of the replies are an exact match.
Compare folders with maze-test report, and check them with maze-test verify."""
_EXAMPLES = (
    "maze-test suite --dry-run",
    "maze-test suite --quick --model NAME --base-url http://localhost:8000/v1 -o runs/NAME",
    "maze-test suite --seed 738201945 --model NAME --base-url URL -o private/NAME",
)
_FROZEN = ("-n", "--samples", "--split", "--task", "--items", "--vary", "--paired")
_KEYWORDS = ("suite", "quick", "seed", "dry_run", "reader", "history", "thinking", "concurrency")


def run(argv: list[str]) -> int:
    parser = Parser("suite", _DESCRIPTION, _EXAMPLES)
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="the folder for the runs; the same command resumes it"
    )
    parser.add_option(SUITE)
    parser.add_option(QUICK)
    parser.add_option(SET_SEED, help="draw a private set of the same difficulty from this seed")
    parser.add_argument(
        "--dry-run", action="store_true", help="show the number and size of requests; send none"
    )
    add_model_options(parser)
    parser.add_json()
    for flag in _FROZEN:
        parser.add_argument(
            flag, dest="frozen", action="append_const", const=flag, help=argparse.SUPPRESS
        )
    if frozen := parser.parse_known_args(argv)[0].frozen:
        parser.error(f"a suite's items are frozen, so it takes no {frozen[0]}; use eval for that")
    args = parser.parse(argv)
    if not args.dry_run:
        if args.model is None:
            parser.error("name the model with --model NAME")
        if not args.output:
            parser.error("name the folder for the runs with -o DIR")
        require_extra("eval", parser.prog, "openai")
    keywords = {name: getattr(args, name) for name in (*_KEYWORDS, *ENDPOINT_KEYWORDS)}
    result = suite(args.model, args.output, **keywords)
    if args.dry_run:
        (print_json if args.format == "json" else _print_size)(result)
        return 0
    print_report(result, args.format)
    for part in result["runs"]:
        if part["results"] == part["statuses"]["error"]:
            raise EndpointError(
                f"nothing in {part['file']} was scored: {', '.join(part['errors'])}"
            )
    return 0


def _print_size(size: Mapping[str, Any]) -> None:
    rows = [
        [
            part["name"],
            *(f"{part[key]:,}" for key in ("n", "done", "requests")),
            f"{part['promptTokens']['total']:,}" if part["promptTokens"] else "by the horizon",
            "-" if part["maxReplyTokens"] is None else f"{part['maxReplyTokens']:,}",
        ]
        for part in size["parts"]
    ]
    header = ["part", "items", "done", "requests", "prompt tokens", "most reply tokens"]
    title = (
        f"{size['suite']}{' (quick)' * size['quick']}: about {size['requests']:,} requests to make"
    )
    note = (
        "A search is counted at its most, and an episode as its worked solution plays it. "
        "A model that makes one move a turn can take five times as many requests or more."
    )
    print(tables_text([Table(title, header, rows)], [note]), end="")
