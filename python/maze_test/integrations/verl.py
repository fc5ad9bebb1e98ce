"""A reward function for verl, over the rows that `maze-test dataset --layout verl` writes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from maze_test.datasets import item_of_row
from maze_test.errors import InputError
from maze_test.integrations._item_set import MEASURE
from maze_test.integrations._scoring import figures, score_reply
from maze_test.task import Reader
from maze_test.task.options import describe

__all__ = ["compute_score"]

# verl decodes a rollout without special tokens, so a turn starts with the bare name of its role.
_OTHER_TURN = r"(?s)(?<![ \w])(?:{})\n.*?(?:(?<! )assistant\n|\nmodel\n|\Z)"
_TOOLS = "tool|ipython"


def compute_score(
    data_source: str,
    solution_str: str | None,
    ground_truth: object,
    extra_info: Mapping[str, Any] | None = None,
    *,
    measure: str = "reward",
    reader: Reader = "strict",
    thinking: bool = False,
    **_unused: Any,
) -> dict[str, float]:
    """`score` is the `measure`: `reward`, `correct` or `progress`. verl logs the rest.

    `thinking` says that the chat template opens the thought, so a rollout that never closes it
    earns nothing. verl shows a reward neither the prompt nor the finish reason.
    """
    if not isinstance(extra_info, Mapping) or "task" not in extra_info:
        raise InputError(
            f"a row of {describe(data_source)} has no item in extra_info: "
            "write the rows with maze-test dataset --layout verl"
        )
    said = _own_turns(solution_str, extra_info.get("num_turns"))
    score = score_reply(item_of_row(extra_info), said, reader, truncated=False, thinking=thinking)
    measure = MEASURE.check(measure)
    earned = figures(score, measure)
    # verl's validation reports `acc` first, and has a `reward` of its own.
    return {
        "score": earned[measure],
        "acc": earned["correct"],
        "completion": earned["completion"],
    }


def _own_turns(rollout: str | None, turns: int | None) -> str | None:
    """The model's part of a rollout. Only more than two `turns` show a user's to be real."""
    if not isinstance(rollout, str) or (turns is not None and turns <= 2):
        return rollout
    roles = _TOOLS if turns is None else f"{_TOOLS}|user"
    return re.sub(_OTHER_TURN.format(roles), "\n", rollout)
