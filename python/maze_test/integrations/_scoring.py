"""Turns what a framework holds into a score, and a score into the figures that it reports."""

from __future__ import annotations

from collections.abc import Mapping

from maze_test.task import Item, Reader, Score, Task, require_single_turn, truncated_score
from maze_test.task.registry import task_class


def score_reply(
    item: Item, reply: str | None, reader: Reader, *, truncated: bool, thinking: bool = False
) -> Score:
    """For a trainer's reward function, which sees one reply."""
    task = task_class(item.task)
    if task.is_multi_turn(item.options):
        require_single_turn(task(item.options, item.revision), "a reward function")
    if truncated:
        return truncated_score(task, item)
    return task.score(item, reply, reader=reader, thinking=thinking)


def figures(earned: Score, measure: str = "reward") -> dict[str, float]:
    """What every framework reports for every task, and the `measure` if that is another."""
    usual = {
        "correct": float(earned.correct),
        "reward": earned.reward,
        "completion": float(earned.status == "complete"),
    }
    return usual if measure in usual else usual | {measure: earned.metrics[measure]}


def measured(earned: Score, measure: str) -> float:
    return figures(earned, measure)[measure]


def reward_weights(task: type[Task], measure: str) -> Mapping[str, float]:
    """The `figures` or metrics, with their weights, that add up to what the user chose."""
    return task.reward_weights if measure == "reward" and task.reward_weights else {measure: 1.0}
