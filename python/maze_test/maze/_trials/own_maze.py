"""Trials on a maze and moves of the user's own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from maze_test.maze._model.maze import Maze
from maze_test.maze._model.state import InitialState
from maze_test.maze._model.walk import simulate
from maze_test.maze._trials.own_item import setting_of
from maze_test.maze._trials.task import MazeTask
from maze_test.maze._trials.trial import Trial, trial_of


def build_trial(
    maze: Maze,
    moves: str | Iterable[str],
    start: InitialState | Mapping[str, Any] | None = None,
    **options: Any,
) -> Trial:
    """A question and its key for your own moves.

    `options` are `language`, `style`, `map_format`, `move_format` and `checkpoints`.
    """
    revision = MazeTask(revision=options.pop("revision", None)).revision
    walk = simulate(maze, moves, start)
    return trial_of(walk, setting_of(walk, options, revision))
