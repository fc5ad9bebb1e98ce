"""Maze trials, and the level below them: carve, furnish, build, measure and walk a maze."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.maze._cell import Cell, cell_name, parse_cell
    from maze_test.maze._generate import generate_answer, generate_question, generate_trial
    from maze_test.maze._maze import Maze, Metrics, build_maze
    from maze_test.maze._pieces import Chest, Door, Key, Medicine, Potion, Trap
    from maze_test.maze._state import Answers, InitialState, State
    from maze_test.maze._task import MazeTask
    from maze_test.maze._tools import (
        build_trial,
        carve,
        draw,
        furnish,
        measure,
        shortest_path,
        validate,
    )
    from maze_test.maze._trial import Trial
    from maze_test.maze._walk import Step, Walk, simulate

__all__ = [
    "Answers",
    "Cell",
    "Chest",
    "Door",
    "InitialState",
    "Key",
    "Maze",
    "MazeTask",
    "Medicine",
    "Metrics",
    "Potion",
    "State",
    "Step",
    "Trap",
    "Trial",
    "Walk",
    "build_maze",
    "build_trial",
    "carve",
    "cell_name",
    "draw",
    "furnish",
    "generate_answer",
    "generate_question",
    "generate_trial",
    "measure",
    "parse_cell",
    "shortest_path",
    "simulate",
    "validate",
]
# Printing a question needs none of the lower level.
__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_cell": ("Cell", "cell_name", "parse_cell"),
        "_generate": ("generate_answer", "generate_question", "generate_trial"),
        "_maze": ("Maze", "Metrics", "build_maze"),
        "_pieces": ("Chest", "Door", "Key", "Medicine", "Potion", "Trap"),
        "_state": ("Answers", "InitialState", "State"),
        "_task": ("MazeTask",),
        "_tools": (
            "build_trial",
            "carve",
            "draw",
            "furnish",
            "measure",
            "shortest_path",
            "validate",
        ),
        "_trial": ("Trial",),
        "_walk": ("Step", "Walk", "simulate"),
    },
)
