"""Rewards, an environment and a curriculum for TRL, over the rows of `maze-test dataset`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.datasets import item_of_row
from maze_test.errors import InputError
from maze_test.integrations._item_set import MEASURE
from maze_test.integrations._scoring import score_reply
from maze_test.integrations._trl_completions import read_completions
from maze_test.integrations._trl_environment import Environment
from maze_test.task import Item, Reader, Score
from maze_test.task.options import READER
from maze_test.training import Curriculum

__all__ = ["Environment", "correct", "curriculum_arguments", "progress", "reward"]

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
    return [earned.reward for _, earned in scores]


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
    return [float(earned.correct) for _, earned in scores]


def progress(
    prompts: Sequence[Any],
    completions: Sequence[Any],
    completion_ids: object = None,
    *,
    reader: Reader = "strict",
    thinking: bool | None = None,
    **columns: Any,
) -> list[float]:
    """How far each completion got before its first mistake, from 0 to 1."""
    scores = _scores(prompts, completions, completion_ids, columns, reader, thinking)
    return [earned.metrics["progress"] for _, earned in scores]


def curriculum_arguments(
    curriculum: Curriculum,
    *,
    measure: str = "progress",
    reader: Reader = "strict",
    thinking: bool | None = None,
) -> dict[str, Any]:
    """The `train_dataset`, `reward_funcs` and `callbacks` of a `GRPOTrainer` that follows it.

    The dataset is endless, so set `max_steps`.
    """
    require_extra("trl", "A curriculum in TRL", "trl")
    from maze_test.integrations._trl_curriculum import trainer_arguments  # loads PyTorch

    def scored(prompts: Any, completions: Any, **given: Any) -> list[tuple[Item, Score]]:
        return _scores(prompts, completions, given.get("completion_ids"), given, reader, thinking)

    READER.check(reader)
    return trainer_arguments(curriculum, MEASURE.check(measure), scored)


def _scores(
    prompts: Sequence[Any],
    completions: Sequence[Any],
    completion_ids: Any,
    given: Mapping[str, Any],
    reader: Reader,
    thinking: bool | None,
) -> list[tuple[Item, Score]]:
    environments = given.get("environments")
    if environments and all(isinstance(environment, Environment) for environment in environments):
        return [(it.episode.item, it.episode.score()) for it in environments]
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
        (item, score_reply(item, text, reader, truncated=truncated, thinking=opened))
        for item, (text, opened, truncated) in zip(map(item_of_row, rows), said, strict=True)
    ]
