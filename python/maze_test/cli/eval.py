"""`maze-test eval`: evaluates a model behind an OpenAI-compatible endpoint."""

import argparse

from maze_test.cli._asking import (
    add_budget_options,
    add_run_options,
    add_stored_task,
    endpoint_of,
    require_a_reply,
    run_keywords,
)
from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser, task_options
from maze_test.cli._reporting import print_report
from maze_test.cli._vary import add_vary, varied_tasks
from maze_test.datasets import read_items
from maze_test.evaluation import (
    COUNT,
    SAMPLES,
    Evaluation,
    dry_run,
    plan_evaluation,
    report,
    run_evaluation,
    stored_revision,
)

_EXAMPLES = (
    "maze-test eval --task maze-track --model NAME --base-url http://localhost:8000/v1 -o a.jsonl",
    "maze-test eval --task maze-explore --history 8 -n 50 --dry-run",
    "maze-test eval --items test.parquet --samples 4 --model NAME --base-url URL -o b.jsonl",
    "maze-test eval --task maze-track --vary language=en,zh --paired --dry-run",
)


def run(argv: list[str]) -> int:
    parser = Parser(
        "eval", "Evaluate a model: send it a task's items, and score its replies.", _EXAMPLES
    )
    parser.add_option(
        COUNT, default=None, help=f"the number of items (default: {COUNT.default}, or all --items)"
    )
    parser.add_argument("--items", metavar="FILE", help="ask the items of this dataset")
    parser.add_argument(
        "--encoding", metavar="NAME", help="the encoding of --items, if it is not UTF-8"
    )
    add_vary(parser)
    parser.add_option(SAMPLES)
    add_run_options(parser)
    add_budget_options(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="show the number and size of requests; send none"
    )
    add_stored_task(parser, argv)
    args = parser.parse(argv)
    if args.items is not None and (task_options(args) or args.revision or args.vary or args.paired):
        parser.error("the items of --items have their options, so give none")
    if args.dry_run:
        _print_dry_run(args)
        return 0
    model, budget = endpoint_of(parser, args), args.max_total_tokens
    finished = run_evaluation(model, _evaluation(args), args.output, True, budget, args.prices)
    print_report(report([finished], prices=args.prices), args.format)
    require_a_reply(finished)
    return 0


def _evaluation(args: argparse.Namespace) -> Evaluation:
    tasks = None
    if args.items is None:
        args.revision = args.revision or stored_revision(args.output, args.task)
        tasks = varied_tasks(args)
    items = None if args.items is None else read_items(args.items, encoding=args.encoding)
    return plan_evaluation(
        tasks, items, paired=args.paired, samples=args.samples, **run_keywords(args)
    )


def _print_dry_run(args: argparse.Namespace) -> None:
    size = dry_run(_evaluation(args), args.model, vars(args), args.output)
    if args.format == "json":
        print_json(size)
        return
    done = f", less {size['done']:,} already in {args.output}" if size["done"] else ""
    print(f"requests: {size['requests']:,} ({size['n']:,} items x {size['samples']:,}{done})")
    spread = "{total:,} in all; median {median:,}, largest {max:,}".format
    if size["turns"]["max"] > 1:
        print(f"turns, if played as the worked solution is: {spread(**size['turns'])}")
    print(f"prompt bytes: {spread(**size['promptBytes'])}")
    print(f"prompt tokens: about {spread(**size['promptTokens'])}")
    if size["maxReplyTokens"] is not None:
        print(f"reply tokens: at most {size['maxReplyTokens']:,} in all")
