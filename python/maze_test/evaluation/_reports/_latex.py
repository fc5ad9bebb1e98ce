"""A report's leading tables as LaTeX. They need no package, and use booktabs if it is loaded."""

from __future__ import annotations

import re

from maze_test._util.terminal import one_line
from maze_test.evaluation._reports._findings import report_notes
from maze_test.evaluation._reports._tables import Table, leading_tables
from maze_test.evaluation._reports._words import Summary, with_labels

_ESCAPES = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # After a row's end, these would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
} | {letter: f"\\{letter}" for letter in "#$%&_{}"}
_LIGATURE = re.compile(r"([-',])(?=\1)")
_RULES = "".join(rf"\providecommand{{\{name}rule}}{{\hline}}" for name in ("top", "mid", "bottom"))


def report_latex(report: Summary) -> str:
    notes = [f"% Note: {one_line(note)}" for note in report_notes(report)]
    return "\n".join([*notes, *map(_table, leading_tables(with_labels(report)))]) + "\n"


def _table(table: Table) -> str:
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    # Beside their figures, the intervals of a wide table would not fit a page.
    is_wide = len(table.header) > 5
    header = [_stacked(name) if is_wide else _escaped(name) for name in table.header]
    rows = [line for row in table.rows for line in _lines(row, table.labels, is_wide)]
    lines = [
        r"\begin{table}",
        rf"\centering\small\setlength{{\tabcolsep}}{{4pt}}{_RULES}",
        rf"\caption{{{_escaped(table.title)}.}}\smallskip",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _joined(header),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _lines(row: list[str], labels: int, is_wide: bool) -> list[str]:
    names = [*map(_escaped, row[:labels])]
    split = [re.split(r" (?=[\[(])", cell, maxsplit=1) for cell in row[labels:]]
    figures = ["--" if cell[0] == "-" else _escaped(cell[0]) for cell in split]
    intervals = [rf"{{\scriptsize {_escaped(cell[1])}}}" if cell[1:] else "" for cell in split]
    if is_wide and any(intervals):
        return [_joined([*names, *figures]) + "[-2pt]", _joined([*[""] * labels, *intervals])]
    return [
        _joined([*names, *(f"{a} {b}".strip() for a, b in zip(figures, intervals, strict=True))])
    ]


def _joined(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _stacked(name: str) -> str:
    words = [*map(_escaped, name.split(" "))]
    return words[0] if len(words) == 1 else r"\shortstack[r]{" + r"\\".join(words) + "}"


def _escaped(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", "".join(_ESCAPES.get(c, c) for c in one_line(text)))
