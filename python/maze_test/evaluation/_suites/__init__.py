"""Named, frozen sets of runs. Their definitions are data, in `maze_test/suites`."""

from maze_test.evaluation._suites._folder import (
    QUICK,
    SUITE,
    Part,
    SuiteFolder,
    departure,
    listed_runs,
    run_files,
    suite_in,
)

__all__ = [
    "QUICK",
    "SUITE",
    "Part",
    "SuiteFolder",
    "departure",
    "listed_runs",
    "run_files",
    "suite_in",
]
