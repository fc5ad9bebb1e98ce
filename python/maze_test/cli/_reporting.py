"""Prints reports and horizons, for the commands that end with one."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Sequence

from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser
from maze_test.evaluation import Summary, Table, cost_of, report_text, tables_text


def parse_with_runs(parser: Parser, argv: Sequence[str]) -> argparse.Namespace:
    """Parse the flags, and the runs to read, which may stand anywhere among the flags."""
    parser.usage = "%(prog)s RUN... [options]"
    parser.add_argument("runs", nargs="*", metavar="RUN", help="a run file, or a suite's folder")
    args, rest = parser.parse_known_args(argv)
    # argparse gives `runs` only the first unbroken row of names.
    args.runs += parser.parse(rest).runs
    if not args.runs:
        parser.error("name a run file")
    return args


def print_report(report: Summary, form: str) -> None:
    if form == "json":
        print_json(report)
    else:
        print(report_text(report, form), end="")


def cost_line(parts: Sequence[Summary], prices: Sequence[float]) -> str:
    """Say what the parts of a dry run cost together, as far as their tokens are known."""

    def cost(prompts: Iterable[int | None], replies: Iterable[int | None] = ()) -> str:
        tokens = {"prompt": sum(filter(None, prompts)), "completion": sum(filter(None, replies))}
        return f"{cost_of(tokens, prices):,.2f}"

    worst = [part["worstCase"] for part in parts]
    prompts = [part["promptTokens"] and part["promptTokens"]["total"] for part in parts]
    but = "; a search's prompts are not counted" * (None in prompts)
    if any(case["replyTokens"] is None for case in worst):
        return (
            f"cost: about {cost(prompts)} without the replies, which only --max-tokens bounds{but}"
        )
    most = ([case[kind] for case in worst] for kind in ("promptTokens", "replyTokens"))
    return f"cost: at most about {cost(*most)}{but}"


def print_sizes(
    title: str, size: Summary, parts: Sequence[Summary], args: argparse.Namespace
) -> None:
    """Print the dry run of a horizon or a suite, with a row for each part."""
    if args.format == "json":
        print_json(size)
        return
    rows = []
    for part in parts:
        tokens = part["promptTokens"] and part["promptTokens"]["total"]
        worst = part["worstCase"]
        figures = [part["n"], part["done"], part["requests"], worst["requests"]]
        figures += [tokens, worst["promptTokens"], part["maxReplyTokens"], worst["replyTokens"]]
        rows.append([part["name"], *("-" if n is None else f"{n:,}" for n in figures)])
    header = ["part", "items", "done", "requests", "at worst", "prompt tokens", "at worst"]
    header += ["most reply tokens", "at worst"]
    table = Table(f"{title}: about {size['requests']:,} requests to make", header, rows)
    note = (
        "A horizon is counted at its most, for a model that never fails. In moves, a run costs "
        "about its items times the model's horizon. --max-total-tokens sets a budget."
    )
    print(tables_text([table], [note]), end="")
    if args.prices:
        print(f"\n{cost_line(parts, args.prices)}")
