"""`maze-test suite`: runs a named, frozen set of tasks, whose result others can check."""

import argparse

from maze_test._util.extras import require_extra
from maze_test.cli._asking import add_budget_options, add_model_options
from maze_test.cli._parser import Parser
from maze_test.cli._reporting import print_report, print_sizes
from maze_test.evaluation import (
    ENDPOINT_KEYWORDS,
    QUICK,
    SET_SEED,
    SUITE,
    EndpointError,
    suite,
)

_DESCRIPTION = """\
Run a fixed set of tasks, and write a run file for each. The main result is the
horizon in turns: how many moves the model follows before its first mistake.
Compare folders with maze-test report, and check them with maze-test verify."""
_EXAMPLES = (
    "maze-test suite --dry-run",
    "maze-test suite --quick --model NAME --base-url http://localhost:8000/v1 -o runs/NAME",
    "maze-test suite --seed 738201945 --model NAME --base-url URL -o private/NAME",
)
_FROZEN = ("-n", "--samples", "--split", "--task", "--items", "--vary", "--paired")
_KEYWORDS = ["suite", "quick", "seed", "dry_run", "reader", "history", "thinking", "concurrency"]
_KEYWORDS += ["max_total_tokens", "prices"]


def run(argv: list[str]) -> int:
    parser = Parser("suite", _DESCRIPTION, _EXAMPLES)
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="the folder for the runs; the same command resumes it"
    )
    parser.add_option(SUITE, group="items")
    parser.add_option(QUICK, group="items")
    parser.add_option(
        SET_SEED, group="items", help="draw a private set of the same difficulty from this seed"
    )
    add_budget_options(parser)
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
        title = result["suite"] + " (quick)" * result["quick"]
        print_sizes(title, result, result["parts"], args)
        return 0
    print_report(result, args.format)
    for part in result["runs"]:
        if 0 < part["results"] == part["statuses"]["error"]:
            raise EndpointError(
                f"nothing in {part['file']} was scored: {', '.join(part['errors'])}"
            )
    return 0
