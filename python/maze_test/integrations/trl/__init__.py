"""Rewards, an environment and a curriculum for TRL, over the rows of `maze-test dataset`."""

from __future__ import annotations

from typing import Any

from maze_test._util.extras import require_extra
from maze_test.integrations._settings import MEASURE
from maze_test.integrations.trl._rewards import Environment, correct, progress, reward
from maze_test.task import Reader
from maze_test.task.options import READER
from maze_test.training import Curriculum

__all__ = ["Environment", "correct", "curriculum_arguments", "progress", "reward"]


def curriculum_arguments(
    curriculum: Curriculum,
    *,
    measure: str = "progress",
    reader: Reader = "strict",
    thinking: bool | None = None,
) -> dict[str, Any]:
    """Give a `GRPOTrainer` the `train_dataset`, `reward_funcs` and `callbacks` of a curriculum.

    The dataset is endless, so set `max_steps`.
    """
    require_extra("trl", "A curriculum in TRL", "trl")
    from maze_test.integrations.trl._curriculum import trainer_arguments  # loads PyTorch

    return trainer_arguments(curriculum, MEASURE.check(measure), READER.check(reader), thinking)
