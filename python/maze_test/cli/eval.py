"""`maze-test eval`: evaluates a model behind an OpenAI-compatible endpoint."""

import argparse

from maze_test.cli._asking import add_run_options, endpoint_of, require_a_reply
from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser, many_items_task, task_options
from maze_test.cli._reporting import print_report
from maze_test.evaluation import COUNT, SAMPLES, Exam, dry_run, make_exam, report, sit

_EXAMPLES = (
    "maze-test eval -n 200 --model NAME --base-url http://localhost:8000/v1 -o a.jsonl",
    "maze-test eval --items test.parquet --samples 4 --model NAME --base-url URL -o b.jsonl",
    "maze-test eval --task pacman-path -n 500 --dry-run",
)


def run(argv: list[str]) -> int:
    parser = Parser("eval", "Ask a model a task's items, and score its replies.", _EXAMPLES)
    parser.add_option(
        COUNT, default=None, help=f"the number of items (default: {COUNT.default}, or all --items)"
    )
    parser.add_argument("--items", metavar="FILE", help="ask the items of this dataset")
    parser.add_option(SAMPLES)
    add_run_options(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="show the number and size of requests; send none"
    )
    parser.add_task(argv)
    args = parser.parse(argv)
    if args.items is not None and (task_options(args) or args.revision):
        parser.error("the items of --items have their options, so give none")
    if args.dry_run:
        _print_dry_run(args)
        return 0
    finished = sit(endpoint_of(parser, args), _exam(args), args.output)
    print_report(report([finished]), args.format)
    require_a_reply(finished)
    return 0


def _exam(args: argparse.Namespace) -> Exam:
    return make_exam(
        many_items_task(args) if args.items is None else None,
        args.items,
        n=args.n,
        seed=args.seed,
        split=args.split,
        samples=args.samples,
        reader=args.reader,
    )


def _print_dry_run(args: argparse.Namespace) -> None:
    size = dry_run(_exam(args), args.model, vars(args), args.output)
    if args.format == "json":
        print_json(size)
        return
    done = f", less {size['done']:,} already in {args.output}" if size["done"] else ""
    print(f"requests: {size['requests']:,} ({size['n']:,} items x {size['samples']:,}{done})")
    prompt = size["promptBytes"]
    print(
        f"prompt bytes: {prompt['total']:,} in all; "
        f"median {prompt['median']:,}, largest {prompt['max']:,}"
    )
    if size["maxReplyTokens"] is not None:
        print(f"reply tokens: at most {size['maxReplyTokens']:,} in all")
