"""Maze trials, and the level below them: carve, furnish, build, measure and walk a maze."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from maze_test.maze._cell import Cell, cell_name, parse_cell
    from maze_test.maze._maze import Maze, Metrics, build_maze
    from maze_test.maze._pieces import Chest, Door, Key, Medicine, Potion, Trap
    from maze_test.maze._state import Answers, InitialState, State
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
    "measure",
    "parse_cell",
    "shortest_path",
    "simulate",
    "validate",
]
_MODULES = ("_cell", "_pieces", "_maze", "_state", "_walk", "_tools")


def __getattr__(name: str) -> Any:
    """Loads the lower level on first use, since printing a question needs none of it."""
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                globals()[name] = found
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
