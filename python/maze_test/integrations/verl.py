"""A reward function for verl, over the rows that `maze-test dataset --layout verl` writes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from maze_test._registry import score
from maze_test.datasets import item_of_row
from maze_test.errors import InputError
from maze_test.integrations._item_set import MEASURE
from maze_test.integrations._scoring import figures
from maze_test.task import Reader
from maze_test.task.options import describe

__all__ = ["compute_score"]


def compute_score(
    data_source: str,
    solution_str: str | None,
    ground_truth: object,
    extra_info: Mapping[str, Any] | None = None,
    *,
    measure: str = "reward",
    reader: Reader = "strict",
    **_unused: Any,
) -> dict[str, float]:
    """`score` is the reward, or with `measure="correct"` all or nothing. verl logs the rest."""
    if not isinstance(extra_info, Mapping) or "task" not in extra_info:
        raise InputError(
            f"a row of {describe(data_source)} has no item in extra_info: "
            "write the rows with maze-test dataset --layout verl"
        )
    earned = figures(score(item_of_row(extra_info), solution_str, reader=reader))
    # verl's validation reports `acc` first, and has a `reward` of its own.
    return {
        "score": earned[MEASURE.check(measure)],
        "acc": earned["correct"],
        "completion": earned["completion"],
    }
