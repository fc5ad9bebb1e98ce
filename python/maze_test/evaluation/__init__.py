"""Runs a model on items, keeps its replies in a run file, and summarises runs.

`__all__` is the public interface. The other names serve the commands and the integrations.
"""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.evaluation._horizon import Search as Search
    from maze_test.evaluation._horizon import measure_horizon as measure_horizon
    from maze_test.evaluation._horizon import summarise_horizon as summarise_horizon
    from maze_test.evaluation._models import Endpoint as Endpoint
    from maze_test.evaluation._models import EndpointError as EndpointError
    from maze_test.evaluation._reports import MEASURE as MEASURE
    from maze_test.evaluation._reports import Summary as Summary
    from maze_test.evaluation._reports import Table as Table
    from maze_test.evaluation._reports import figure, report
    from maze_test.evaluation._reports import horizon_tables as horizon_tables
    from maze_test.evaluation._reports import report_csv as report_csv
    from maze_test.evaluation._reports import report_latex as report_latex
    from maze_test.evaluation._reports import report_notes as report_notes
    from maze_test.evaluation._reports import report_tables as report_tables
    from maze_test.evaluation._reports import run_notes as run_notes
    from maze_test.evaluation._runs import Exam as Exam
    from maze_test.evaluation._runs import Result, Run, evaluate, read_run
    from maze_test.evaluation._runs import dry_run as dry_run
    from maze_test.evaluation._runs import make_exam as make_exam
    from maze_test.evaluation._runs import rescore as rescore
    from maze_test.evaluation._runs import save_run as save_run
    from maze_test.evaluation._runs import sit as sit
    from maze_test.evaluation._settings import CONCURRENCY as CONCURRENCY
    from maze_test.evaluation._settings import CONNECTION as CONNECTION
    from maze_test.evaluation._settings import COUNT as COUNT
    from maze_test.evaluation._settings import MODEL as MODEL
    from maze_test.evaluation._settings import SAMPLES as SAMPLES
    from maze_test.evaluation._settings import SENT as SENT
    from maze_test.evaluation._settings import SET_SEED as SET_SEED
    from maze_test.evaluation._verify import mend_keys as mend_keys
    from maze_test.evaluation._verify import verdict as verdict

__all__ = ["Result", "Run", "evaluate", "figure", "read_run", "report"]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_horizon": ("Search", "measure_horizon", "summarise_horizon"),
        "_models": ("Endpoint", "EndpointError"),
        "_reports": (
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
        ),
        "_runs": (
            "Exam",
            "Result",
            "Run",
            "dry_run",
            "evaluate",
            "make_exam",
            "read_run",
            "rescore",
            "save_run",
            "sit",
        ),
        "_settings": ("CONCURRENCY", "CONNECTION", "COUNT", "MODEL", "SAMPLES", "SENT", "SET_SEED"),
        "_verify": ("mend_keys", "verdict"),
    },
)
