"""Runs a model on items, keeps its replies in a run file, and summarises runs."""

from maze_test.evaluation._evaluate import evaluate
from maze_test.evaluation._report import report
from maze_test.evaluation._run import Result, Run
from maze_test.evaluation._run_file import read_run

__all__ = ["Result", "Run", "evaluate", "read_run", "report"]
