"""Asks a model, and keeps what it replies in a run file."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports
from maze_test.evaluation._runs._file import read_run, save_run
from maze_test.evaluation._runs._recorder import Recorder
from maze_test.evaluation._runs._records import Result, Run
from maze_test.evaluation._runs._scoring import replay, rescore, rescore_result

if TYPE_CHECKING:
    from maze_test.evaluation._runs._dry_run import dry_run
    from maze_test.evaluation._runs._evaluate import Exam, evaluate, make_exam, sit
    from maze_test.evaluation._runs._runner import Request, running

__all__ = [
    "Exam",
    "Recorder",
    "Request",
    "Result",
    "Run",
    "dry_run",
    "evaluate",
    "make_exam",
    "read_run",
    "replay",
    "rescore",
    "rescore_result",
    "running",
    "save_run",
    "sit",
]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_dry_run": ("dry_run",),
        "_evaluate": ("Exam", "evaluate", "make_exam", "sit"),
        "_runner": ("Request", "running"),
    },
)
