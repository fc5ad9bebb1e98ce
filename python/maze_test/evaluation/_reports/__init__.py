"""Summarises and compares runs, as data, tables, a page or a figure."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.evaluation._reports._csv import report_csv
    from maze_test.evaluation._reports._findings import report_notes
    from maze_test.evaluation._reports._latex import report_latex
    from maze_test.evaluation._reports._notes import run_notes
    from maze_test.evaluation._reports._report import MEASURE, figure, report, summarise
    from maze_test.evaluation._reports._tables import Table, horizon_tables, report_tables
    from maze_test.evaluation._reports._words import Summary

__all__ = [
    "MEASURE",
    "Summary",
    "Table",
    "figure",
    "horizon_tables",
    "report",
    "report_csv",
    "report_latex",
    "report_notes",
    "report_tables",
    "run_notes",
    "summarise",
]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_csv": ("report_csv",),
        "_findings": ("report_notes",),
        "_latex": ("report_latex",),
        "_notes": ("run_notes",),
        "_report": ("MEASURE", "figure", "report", "summarise"),
        "_tables": ("Table", "horizon_tables", "report_tables"),
        "_words": ("Summary",),
    },
)
