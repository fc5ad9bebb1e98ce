"""Prints reports and horizons, for the commands that end with one."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Sequence

from maze_test._util.terminal import display_width, one_line, printable
from maze_test.cli._output import print_json
from maze_test.cli._parser import Parser
from maze_test.evaluation import (
    Summary,
    Table,
    report_csv,
    report_latex,
    report_notes,
    report_tables,
)

# What Markdown would read as markup, a link or HTML. An underscore inside a word is none.
_MARKUP = re.compile(r"[\\`*|<>&~$@]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]|:(?=//)|(?<=www)\.")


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
    elif form == "csv":
        print(printable(report_csv(report)), end="")
    elif form == "latex":
        print(report_latex(report), end="")
    else:
        tables, notes = report_tables(report), report_notes(report)
        print_tables(tables, notes, findings=report["findings"], markdown=form == "markdown")


def print_tables(
    tables: Sequence[Table],
    notes: Sequence[str],
    *,
    findings: Sequence[str] = (),
    markdown: bool = False,
) -> None:
    clean = _escaped if markdown else one_line
    blocks = [*map(clean, findings), *map(_markdown if markdown else _aligned, tables)]
    blocks += [f"Note: {clean(note)}" for note in notes]
    print("\n\n".join(blocks))


def _aligned(table: Table) -> str:
    rows = _cells(table, one_line)
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        space = " " * (widths[column] - display_width(cell))
        return cell + space if column < table.labels else space + cell

    lines = ("  " + "  ".join(padded(*cell) for cell in enumerate(row)) for row in rows)
    return "\n".join([table.title, *lines])


def _markdown(table: Table) -> str:
    header, *rows = _cells(table, _escaped)
    rule = ["---" if column < table.labels else "---:" for column in range(len(header))]
    lines = (f"| {' | '.join(row)} |" for row in [header, rule, *rows])
    return "\n".join([f"**{table.title}**", "", *lines])


def _cells(table: Table, clean: Callable[[str], str]) -> list[list[str]]:
    return [[clean(cell) for cell in row] for row in [table.header, *table.rows]]


def _escaped(text: str) -> str:
    entities = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
    return _MARKUP.sub(lambda found: entities.get(found[0], f"\\{found[0]}"), one_line(text))
