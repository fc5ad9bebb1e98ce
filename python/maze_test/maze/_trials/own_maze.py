"""Trials on a maze and moves of the user's own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from maze_test.maze._model.maze import Maze
from maze_test.maze._model.state import InitialState
from maze_test.maze._model.walk import simulate
from maze_test.maze._options import TEXT_OPTIONS
from maze_test.maze._prompt.writer import Setting
from maze_test.maze._trials.trial import Trial, trial_of
from maze_test.task.options import OptionSet

_TEXT = OptionSet(*TEXT_OPTIONS)


def build_trial(
    maze: Maze,
    moves: str | Iterable[str],
    start: InitialState | Mapping[str, Any] | None = None,
    **options: Any,
) -> Trial:
    """A question and its key for your own moves.

    `options` are `language`, `style`, `map_format`, `move_format` and `checkpoints`.
    """
    text = _TEXT.defaults() | _TEXT.check(options)
    walk = simulate(maze, moves, start)
    held = [material for material, count in walk.initial_state.keys_by_material.items() if count]
    plain = ["treasure"] if walk.initial_state.treasures else []
    setting = Setting(
        **text,
        complexity=maze.mechanisms["complexity"],
        materials=(*maze.mechanisms["key_materials"], *held),
        treasure_types=(*maze.mechanisms["treasure_types"], *plain),
        kinds=frozenset(piece._traits().kind for piece in maze._pieces),
    )
    return trial_of(walk, setting)
