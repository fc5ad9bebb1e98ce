"""Measures the length at which a model starts to fail: by a search, or in turns by survival."""

from maze_test.evaluation._horizon._estimate import (
    EXTENDING,
    Attempt,
    crossing_of,
    horizon_ratio,
    rounded,
    search_summary,
    survival_summary,
)
from maze_test.evaluation._horizon._plan import Plan, plan_horizon
from maze_test.evaluation._horizon._run import audit, horizon_size, is_finished, measure_horizon
from maze_test.evaluation._horizon._search import attempt_of
from maze_test.evaluation._horizon._survival import walk_of

__all__ = [
    "EXTENDING",
    "Attempt",
    "Plan",
    "attempt_of",
    "audit",
    "crossing_of",
    "horizon_ratio",
    "horizon_size",
    "is_finished",
    "measure_horizon",
    "plan_horizon",
    "rounded",
    "search_summary",
    "survival_summary",
    "walk_of",
]
