"""Summarises and compares runs, as data, tables, a page or a figure.

Nothing here loads NumPy or Matplotlib until a report is made.
"""

from maze_test.evaluation._reports._formats import report_text, tables_text
from maze_test.evaluation._reports._report import MEASURE, Prices, figure, report
from maze_test.evaluation._reports._tables import Table, horizon_tables
from maze_test.evaluation._reports._wording import Summary

__all__ = [
    "MEASURE",
    "Prices",
    "Summary",
    "Table",
    "figure",
    "horizon_tables",
    "report",
    "report_text",
    "tables_text",
]
