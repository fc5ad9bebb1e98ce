"""Maze trials, and the level below them: carve, furnish, build, measure and walk a maze."""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.maze._maze import (
        Maze,
        Metrics,
        build_maze,
        carve,
        draw,
        furnish,
        measure,
        shortest_path,
        validate,
    )
    from maze_test.maze._pieces import (
        Cell,
        Chest,
        Door,
        Key,
        Medicine,
        Potion,
        Trap,
        cell_name,
        parse_cell,
    )
    from maze_test.maze._scene import walk_scene
    from maze_test.maze._task import (
        MazeTask,
        build_trial,
        generate_answer,
        generate_question,
        generate_trial,
    )
    from maze_test.maze._trial import Trial
    from maze_test.maze._walk import Answers, InitialState, State, Step, Walk, simulate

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
    "walk_scene",
]
# Printing a question needs none of the lower level.
__getattr__, __dir__ = lazy_exports(globals(), "_task", "_pieces", "_maze", "_walk", "_scene")
