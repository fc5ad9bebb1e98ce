"""Maze trials, and the level below them: carve, furnish, build, measure and walk a maze."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.maze._model.cell import Cell, cell_name, parse_cell
    from maze_test.maze._model.maze import Maze, Metrics, build_maze
    from maze_test.maze._model.pieces import Chest, Door, Key, Medicine, Potion, Trap
    from maze_test.maze._model.state import Answers, InitialState, State
    from maze_test.maze._model.tools import (
        carve,
        draw,
        furnish,
        measure,
        shortest_path,
        validate,
    )
    from maze_test.maze._model.walk import Step, Walk, simulate
    from maze_test.maze._trials.generate import generate_answer, generate_question, generate_trial
    from maze_test.maze._trials.own_maze import build_trial
    from maze_test.maze._trials.task import MazeTask
    from maze_test.maze._trials.trial import Trial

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
        "_model.cell": ("Cell", "cell_name", "parse_cell"),
        "_trials.generate": ("generate_answer", "generate_question", "generate_trial"),
        "_model.maze": ("Maze", "Metrics", "build_maze"),
        "_model.pieces": ("Chest", "Door", "Key", "Medicine", "Potion", "Trap"),
        "_model.state": ("Answers", "InitialState", "State"),
        "_trials.own_maze": ("build_trial",),
        "_trials.task": ("MazeTask",),
        "_model.tools": (
            "carve",
            "draw",
            "furnish",
            "measure",
            "shortest_path",
            "validate",
        ),
        "_trials.trial": ("Trial",),
        "_model.walk": ("Step", "Walk", "simulate"),
    },
)
