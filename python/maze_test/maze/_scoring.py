"""Compares what a reply gives with what a question asks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from maze_test.errors import InputError
from maze_test.maze._reading import Reading, read_reply
from maze_test.task import Diagnosis, FieldScore, Item, Score

if TYPE_CHECKING:
    from maze_test.maze._task import MazeTask
    from maze_test.maze._trial import Trial


def score_trial(trial: Trial, reply: str, strict: bool) -> Score:
    expected, checkpoints = trial._expected(), trial._checkpoints()
    reading = read_reply(reply, trial.question, tuple(expected), strict, checkpoints)
    return _score(reading, expected, checkpoints, partial(_diagnose_trial, trial, reading))


def score_item(item: Item, reply: str, strict: bool, task: type[MazeTask]) -> Score:
    """Needs only the stored key. The trial is generated again only for a diagnosis."""
    expected, checkpoints = item.metadata.get("answers"), item.metadata.get("checkpoints") or {}
    if not expected or not isinstance(expected, dict) or not isinstance(checkpoints, dict):
        raise InputError(f"the metadata of item {item.id} holds no answers to score against")
    reading = read_reply(reply, item.prompt, tuple(expected), strict, checkpoints)
    return _score(reading, expected, checkpoints, partial(_diagnose_item, task, item, reading))


def _score(
    reading: Reading,
    expected: Mapping[str, Any],
    checkpoints: Mapping[str, str],
    diagnose: Callable[[], Diagnosis],
) -> Score:
    given, fields, right_count = reading.given, {}, 0
    for name, value in expected.items():
        answer = given.get(name)
        right = answer == value and type(answer) is type(value)
        right_count += right
        fields[name] = FieldScore(value, answer, right)
    reward = right_count / len(fields)
    metrics = {"fields": reward}
    if checkpoints:
        hits = sum(reading.checkpoints.get(move) == cell for move, cell in checkpoints.items())
        metrics["checkpoints"] = hits / len(checkpoints)
    return Score(reading.status, right_count == len(fields), reward, metrics, fields, (), diagnose)


def _diagnose_trial(trial: Trial, reading: Reading) -> Diagnosis:
    from maze_test.maze._diagnosis import diagnose

    return diagnose(trial, reading)


def _diagnose_item(task: type[MazeTask], item: Item, reading: Reading) -> Diagnosis:
    if not reading.given and not reading.checkpoints:
        return Diagnosis()
    trial = task(item.options, item.revision)._trial(item.seed)
    if trial._expected() != item.metadata["answers"]:
        return Diagnosis(notes=("The item's key is not that of its seed, so no cause is sought.",))
    return _diagnose_trial(trial, reading)
