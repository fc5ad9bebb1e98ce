"""Prints reports and horizons, for the commands that end with one."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser
from maze_test.evaluation import Summary, report_text


def parse_with_runs(parser: Parser, argv: Sequence[str]) -> argparse.Namespace:
    """Adds the files and folders to read, which may stand anywhere among the flags."""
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
