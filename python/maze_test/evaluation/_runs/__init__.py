"""Asks a model, and keeps what it replies in a run file."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports
from maze_test.evaluation._runs._cut_prompts import PromptCheck
from maze_test.evaluation._runs._file import Path, parse_run, read_run, save_run, stored_revision
from maze_test.evaluation._runs._recorder import resumable_run
from maze_test.evaluation._runs._records import Result, Run
from maze_test.evaluation._runs._scoring import replay, rescore, rescore_result
from maze_test.evaluation._runs._store import Store

if TYPE_CHECKING:
    from maze_test.evaluation._runs._cut_prompts import PromptCheck
    from maze_test.evaluation._runs._dry_run import dry_run
    from maze_test.evaluation._runs._evaluate import evaluate, run_evaluation
    from maze_test.evaluation._runs._evaluation import (
        Evaluation,
        Request,
        evaluation_items,
        plan_evaluation,
    )
    from maze_test.evaluation._runs._runner import running

__all__ = [
    "Evaluation",
    "Path",
    "PromptCheck",
    "Request",
    "Result",
    "Run",
    "Store",
    "dry_run",
    "evaluate",
    "evaluation_items",
    "parse_run",
    "plan_evaluation",
    "read_run",
    "replay",
    "rescore",
    "rescore_result",
    "resumable_run",
    "run_evaluation",
    "running",
    "save_run",
    "stored_revision",
]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_cut_prompts": ("PromptCheck",),
        "_dry_run": ("dry_run",),
        "_evaluate": ("evaluate", "run_evaluation"),
        "_evaluation": ("Evaluation", "Request", "evaluation_items", "plan_evaluation"),
        "_runner": ("running",),
    },
)
