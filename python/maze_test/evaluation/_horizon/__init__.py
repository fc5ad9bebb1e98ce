"""Searches for the length of item at which a model starts to fail."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.evaluation._horizon._audit import audit
    from maze_test.evaluation._horizon._design import lengths_between, next_lengths, rounds
    from maze_test.evaluation._horizon._search import Search, measure_horizon, plan_search
    from maze_test.evaluation._horizon._summary import (
        Attempt,
        attempt_of,
        horizon_of,
        horizon_ratio,
        outcome_of,
        points_from,
        summarise_horizon,
    )

__all__ = [
    "Attempt",
    "Search",
    "attempt_of",
    "audit",
    "horizon_of",
    "horizon_ratio",
    "lengths_between",
    "measure_horizon",
    "next_lengths",
    "outcome_of",
    "plan_search",
    "points_from",
    "rounds",
    "summarise_horizon",
]
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_audit": ("audit",),
        "_design": ("lengths_between", "next_lengths", "rounds"),
        "_search": ("Search", "measure_horizon", "plan_search"),
        "_summary": (
            "Attempt",
            "attempt_of",
            "horizon_of",
            "horizon_ratio",
            "outcome_of",
            "points_from",
            "summarise_horizon",
        ),
    },
)
