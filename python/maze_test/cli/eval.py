"""`maze-test eval`: evaluates a model behind an OpenAI-compatible endpoint."""

import argparse
from collections.abc import Iterator
from typing import Any

from maze_test.cli._asking import (
    add_budget_options,
    add_item_options,
    add_run_options,
    add_stored_task,
    endpoint_of,
    evaluation_of,
    require_a_reply,
    run_keywords,
)
from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser
from maze_test.cli._reporting import cost_line, print_report
from maze_test.evaluation import SAMPLES, dry_run, report, run_evaluation

_EXAMPLES = (
    "maze-test eval --model NAME --base-url http://localhost:8000/v1 -o a.jsonl",
    "maze-test eval --task maze-explore --history 8 -n 50 --max-tokens 8000 --dry-run",
    "maze-test eval --items test.parquet --samples 4 --model NAME --base-url URL -o b.jsonl",
    "maze-test eval --vary language=en,zh --paired --price 2.5,10 --dry-run",
)


def run(argv: list[str]) -> int:
    parser = Parser(
        "eval", "Evaluate a model: send it a task's items, and score its replies.", _EXAMPLES
    )
    add_item_options(parser)
    parser.add_option(SAMPLES, group="items")
    add_run_options(parser)
    add_budget_options(parser)
    add_stored_task(parser, argv)
    args = parser.parse(argv)
    model = None if args.dry_run else endpoint_of(parser, args)
    evaluation = evaluation_of(parser, args, samples=args.samples, **run_keywords(args))
    if model is None:
        size = dry_run(evaluation, args.model, vars(args), args.output)
        if args.format == "json":
            print_json(size)
        else:
            print("\n".join(_dry_run_lines(size, args)))
        return 0
    budget, prices = args.max_total_tokens, args.prices
    finished = run_evaluation(model, evaluation, args.output, True, budget, prices)
    print_report(report([finished], prices=prices), args.format)
    require_a_reply(finished)
    return 0


def _dry_run_lines(size: dict[str, Any], args: argparse.Namespace) -> Iterator[str]:
    done = f", less {size['done']:,} already in {args.output}" if size["done"] else ""
    yield f"requests: {size['requests']:,} ({size['n']:,} items x {size['samples']:,}{done})"
    spread = "{total:,} in all; median {median:,}, largest {max:,}".format
    if size["turns"]["max"] > 1:
        yield f"turns, if played as the worked solution is: {spread(**size['turns'])}"
    yield f"prompt bytes: {spread(**size['promptBytes'])}"
    yield f"prompt tokens: about {spread(**size['promptTokens'])}"
    if size["maxReplyTokens"] is not None:
        yield f"reply tokens: at most {size['maxReplyTokens']:,} in all"
    worst = size["worstCase"]
    words = "worst case: {requests:,} requests, about {promptTokens:,} prompt tokens".format(
        **worst
    )
    if worst["replyTokens"] is None:
        yield f"{words}, and more with long replies, which only --max-tokens bounds"
    else:
        yield f"{words} and {worst['replyTokens']:,} reply tokens"
    if args.prices:
        yield cost_line([size], args.prices)
