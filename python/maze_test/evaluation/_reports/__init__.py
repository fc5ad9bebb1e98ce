"""Summarises and compares runs, as tables, CSV or a page."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.evaluation._reports._csv import report_csv
    from maze_test.evaluation._reports._html import write_html
    from maze_test.evaluation._reports._report import report, run_notes, summarise
    from maze_test.evaluation._reports._tables import (
        Summary,
        Table,
        horizon_tables,
        report_notes,
        report_tables,
    )

__all__ = [
    "Summary",
    "Table",
    "horizon_tables",
    "report",
    "report_csv",
    "report_notes",
    "report_tables",
    "run_notes",
    "summarise",
    "write_html",
]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_csv": ("report_csv",),
        "_html": ("write_html",),
        "_report": ("report", "run_notes", "summarise"),
        "_tables": ("Summary", "Table", "horizon_tables", "report_notes", "report_tables"),
    },
)
