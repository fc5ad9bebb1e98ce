"""Writes a report as terminal text, Markdown, LaTeX or CSV. A name stays text in each."""

from __future__ import annotations

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from maze_test._util.terminal import one_line, printable
from maze_test.evaluation._reports._findings import report_notes
from maze_test.evaluation._reports._tables import Table, leading_tables, report_tables
from maze_test.evaluation._reports._wording import NOTHING, Report, Summary, value_text

# What Markdown would read as markup, a link or HTML. An underscore inside a word is none.
_MARKUP = re.compile(r"[\\`*|<>&~$@]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[:]|:(?=//)|(?<=www)\.")

_LATEX_ESCAPES = {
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
_MINUS = re.compile(r"(?<![^\[ ])-(?=\d)")
# The narrowest common column and page, in ems of 8-point type, and the lines that a page holds.
_COLUMN_EMS, _PAGE_EMS, _GAP_EMS = 25.5, 40.5, 0.8
_PAGE_LINES = 44
_LETTER_EMS = {
    **dict.fromkeys(".,:;[]il", 0.28),
    **dict.fromkeys(" -()fjrt", 0.38),
    **dict.fromkeys("mw%+&#@<>MW", 0.85),
}
_LABEL_WIDTHS, _HEADING_WIDTH = (None, 24, 14), 12

_NOT_FIGURES = {"file", "model", "models", "tasks", "a", "b", "settings", "value", "notes"}
_NOT_FIGURES |= {"groups", "groupPairs", "pairedBy", "byLength", "byTurn"}
# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TEXT = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r\n]|[\d\s.,:/%eE+-]+$")
_NUMBER = re.compile(r"(0|[1-9]\d*)(\.\d+)?", re.ASCII)


def report_text(data: Summary, form: str) -> str:
    """Write a report as `text`, `markdown`, `latex` or `csv`."""
    report = Report(data)
    if form == "csv":
        return printable(_csv(report))
    notes = report_notes(report)
    if form == "latex":
        comments = [f"% Note: {one_line(note)}\n" for note in notes]
        floats = [text for table in leading_tables(report) for text in _latex_floats(table)]
        return "".join(comments + floats)
    return tables_text(report_tables(report), notes, report.findings, form == "markdown")


def tables_text(
    tables: Sequence[Table],
    notes: Sequence[str],
    findings: Sequence[str] = (),
    markdown: bool = False,
) -> str:
    from tabulate import tabulate

    clean: Callable[[str], str] = _markdown_escaped if markdown else one_line
    blocks = [*map(clean, findings)]
    for table in tables:
        header, *rows = ([*map(clean, row)] for row in (table.header, *table.rows))
        sides = ["left" if at < table.labels else "right" for at in range(len(header))]
        style = "pipe" if markdown else "plain"
        grid = tabulate(
            rows, header, style, disable_numparse=True, colalign=sides if rows else None
        )
        title = clean(table.title)
        blocks.append(
            f"**{title}**\n\n{grid}" if markdown else f"{title}\n{textwrap.indent(grid, '  ')}"
        )
    return "\n\n".join([*blocks, *(f"Note: {clean(note)}" for note in notes)]) + "\n"


def _markdown_escaped(text: str) -> str:
    entities = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
    return _MARKUP.sub(lambda found: entities.get(found[0], f"\\{found[0]}"), one_line(text))


# A LaTeX table is a list of columns, a column a list of cells, and a cell a list of lines.
_Column = list[list[str]]


def _latex_floats(table: Table) -> Iterator[str]:
    """Fit a table to a column if possible, or else to a page, or else to several floats.

    The floats need no package, and use booktabs if it is loaded.
    """
    layouts = [_columns(table, width) for width in _LABEL_WIDTHS]
    for room in (_COLUMN_EMS, _PAGE_EMS):
        if fitting := [columns for columns in layouts if _width(columns) <= room]:
            pieces = fitting[:1]
            break
    else:
        folded = layouts[-1]
        labels, pieces = folded[: table.labels], []
        for column in folded[table.labels :]:
            if not pieces or _width([*pieces[-1], column]) > _PAGE_EMS:
                pieces.append([*labels])
            pieces[-1].append(column)
    caption = table.title
    for columns in pieces:
        header, *rows = zip(*columns, strict=True)
        step = max(1, _PAGE_LINES // max(len(cell) for row in rows for cell in row))
        for start in range(0, len(rows), step):
            yield _latex_float(
                caption, table.labels, _width(columns), header, rows[start : start + step]
            )
            caption = f"{table.title} (continued)"


def _columns(table: Table, label_width: int | None) -> list[_Column]:
    """Break cells into lines. With a `label_width`, names wrap and intervals get their own."""

    def lines(text: str, row: int, column: int) -> list[str]:
        if label_width is None:
            return [one_line(text)]
        if row and column >= table.labels:
            return re.split(r" (?=[\[(])|(?<=,) (?=at )", text)
        longest = label_width if column < table.labels else _HEADING_WIDTH
        # A line ends after a space or a mark, and within a word only if a name is far too long.
        pieces = re.findall(
            rf".{{1,{longest}}}(?:$|(?<=[ /_-]))|[^ ]{{1,{_LABEL_WIDTHS[1]}}} ?", one_line(text)
        )
        return [piece.strip() for piece in pieces] or [""]

    return [
        [lines(text, row, column) for row, text in enumerate(cells)]
        for column, cells in enumerate(zip(table.header, *table.rows, strict=True))
    ]


def _width(columns: Sequence[_Column]) -> float:
    """Estimate a table's width in ems, on the wide side, from Computer Modern's letters."""

    def ems(line: str) -> float:
        letters = sum(
            _LETTER_EMS.get(letter, 0.75 if letter.isupper() else 0.51) for letter in line
        )
        return letters + 0.45 * len(_MINUS.findall(line))

    widest = (max(ems(line) for cell in cells for line in cell) for cells in columns)
    return sum(widest) + _GAP_EMS * (len(columns) - 1)


def _latex_float(
    caption: str,
    labels: int,
    width: float,
    header: Sequence[list[str]],
    rows: Sequence[Sequence[list[str]]],
) -> str:
    def typeset(cells: Sequence[list[str]]) -> list[str]:
        lines = zip_longest(*cells, fillvalue="")
        return [" & ".join(map(_latex_cell, line)) + r" \\" for line in lines]

    kind = "table" if width <= _COLUMN_EMS else "table*"
    gap = "[0.4ex]" if any(len(cell) > 1 for row in rows for cell in row) else ""
    lines = [
        rf"\begin{{{kind}}}",
        rf"\centering\caption{{{_latex_escaped(caption)}.}}\smallskip",
        rf"\fontsize{{8}}{{9.5}}\selectfont\setlength{{\tabcolsep}}{{{_GAP_EMS / 2}em}}{_RULES}",
        rf"\begin{{tabular}}{{@{{}}{'l' * labels}{'r' * (len(header) - labels)}@{{}}}}",
        r"\toprule",
        *reversed(typeset([cell[::-1] for cell in header])),
        r"\midrule",
        *("\n".join(typeset(row)) + gap for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _latex_cell(text: str) -> str:
    if text == NOTHING:
        return "--"
    return "$-$".join(map(_latex_escaped, _MINUS.split(text)))


def _latex_escaped(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", "".join(_LATEX_ESCAPES.get(c, c) for c in one_line(text)))


def _csv(report: Report) -> str:
    """Write one table, with a row for each run, each pair, and each group of either."""
    rows: list[dict[str, Any]] = []
    for run in report.runs:
        labels = {"kind": "run", "file": run["file"], "model": run["model"]}
        rows += _csv_rows(labels, run.summary, report)
    for (first, second), pair in report.pairs.items():
        labels = {"kind": "pair", "file": first["file"], "model": first["model"]}
        labels |= {"minusFile": second["file"], "minusModel": second["model"]}
        rows += _csv_rows(labels, pair, report)
    header = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    writer.writerows([_csv_cell(row.get(name)) for name in header] for row in rows)
    return text.getvalue()


def _csv_rows(labels: dict[str, Any], summary: Summary, report: Report) -> Iterator[dict[str, Any]]:
    names = [f"group.{name}" if len(report.by) > 1 else "group" for name in report.by]
    for values, group in report.with_groups(summary):
        cells = (json.loads(t) if _NUMBER.fullmatch(t) else t for t in map(value_text, values))
        figures = {key: group[key] for key in group if key not in _NOT_FIGURES}
        if horizon := figures.pop("horizon", None):
            figures |= {key: horizon[key] for key in ("horizon50", "horizon80")}
        yield labels | dict(zip(names, cells, strict=True)) | dict(_flat(figures))


def _flat(figures: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in figures.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif value is not None or prefix:
            yield prefix + key, value


def _csv_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _NOT_TEXT.match(value) else value
