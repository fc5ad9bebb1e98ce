"""Reward functions for TRL's trainers, over the rows that `maze-test dataset` writes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from maze_test.datasets import item_of_row
from maze_test.errors import InputError
from maze_test.integrations._scoring import score_reply
from maze_test.integrations._trl_completions import read_completions
from maze_test.task import Item, Reader, Score

__all__ = ["correct", "reward"]

_COLUMNS = (*(field.name for field in fields(Item)), "format_version", "extra_info")


def reward(
    prompts: Sequence[Any],
    completions: Sequence[Any],
    completion_ids: object = None,
    *,
    reader: Reader = "strict",
    thinking: bool | None = None,
    **columns: Any,
) -> list[float]:
    """Each completion's reward, from 0 to 1, with credit for the parts that are right.

    `thinking` says that the chat template opens the thought, so a completion that never closes it
    earns nothing. By default the prompt and the trainer's template decide.
    """
    scores = _scores(prompts, completions, completion_ids, columns, reader, thinking)
    return [earned.reward for earned in scores]


def correct(
    prompts: Sequence[Any],
    completions: Sequence[Any],
    completion_ids: object = None,
    *,
    reader: Reader = "strict",
    thinking: bool | None = None,
    **columns: Any,
) -> list[float]:
    """1 for each completion that is an exact match, and 0 for any other."""
    scores = _scores(prompts, completions, completion_ids, columns, reader, thinking)
    return [float(earned.correct) for earned in scores]


def _scores(
    prompts: Sequence[Any],
    completions: Sequence[Any],
    completion_ids: Any,
    given: Mapping[str, Any],
    reader: Reader,
    thinking: bool | None,
) -> list[Score]:
    # The trainer passes its own state beside the dataset's columns.
    columns = {name: given[name] for name in _COLUMNS if name in given} | {"prompt": prompts}
    if len(columns) == 1:
        raise InputError(
            "the reward function got none of the dataset's columns: keep them all, "
            "and leave remove_unused_columns off"
        )
    for name, column in columns.items():
        if len(column) != len(completions):
            raise InputError(f"{len(completions)} completions, but {len(column)} of {name}")
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    said = read_completions(prompts, completions, completion_ids, given, thinking)
    return [
        score_reply(item_of_row(row), it.text, reader, truncated=it.truncated, thinking=it.thinking)
        for row, it in zip(rows, said, strict=True)
    ]
