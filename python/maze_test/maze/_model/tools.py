"""Operations on mazes, below the level of a generated trial."""

from __future__ import annotations

from typing import Any

from maze_test import _core
from maze_test.maze._model.cell import Cell, CellLike, parse_cell
from maze_test.maze._model.maze import Maze, Metrics, mechanisms_of
from maze_test.maze._model.walk import checked_maze
from maze_test.maze._options import CONTENT_OPTIONS, OPTIONS, recipe_of, resolve
from maze_test.task.options import SEED, OptionSet

_CONTENT = OptionSet(*CONTENT_OPTIONS)
_SYMBOLS = {"door": "D", "key": "K", "chest": "C", "trap": "T", "medicine": "M", "potion": "P"}


def carve(rows: int = 15, cols: int = 15, *, seed: int = 1, braid: float = 0.0) -> Maze:
    """Walls with an entry and a goal, as a trial with this effective seed has them."""
    rows, cols = OPTIONS["rows"].check(rows), OPTIONS["cols"].check(cols)
    seed, braid = SEED.check(seed), OPTIONS["braid"].check(braid)
    layout = _core.MazeLayout.carve(rows, cols, braid, seed)
    return Maze._of(layout, mechanisms_of((), None) | {"braid": braid}, seed, seed)


def furnish(maze: Maze, *, seed: int | None = None, **options: Any) -> Maze:
    """The maze with new doors and objects, placed as the classic scenarios place them.

    `options` are those of `generate_trial` that choose contents. `seed` defaults to the maze's.
    """
    maze = checked_maze(maze)
    if seed is None:
        seed = SEED.default if maze.seed is None else maze.seed
    resolved = resolve(OPTIONS, _CONTENT.check(options) | {"scenario": "success"})
    layout = recipe_of(resolved).furnish(maze._layout, SEED.check(seed))
    return Maze._of(layout, resolved | {"braid": maze.braid}, maze.seed, maze.requested_seed)


def validate(maze: Maze) -> list[str]:
    """Each condition of a classic maze that this one breaks. It can be walked all the same."""
    return checked_maze(maze)._layout.problems()


def measure(maze: Maze) -> Metrics:
    return checked_maze(maze).metrics


def draw(maze: Maze) -> str:
    """`S` entry, `G` goal, `D` door, `K` key, `C` chest, `T` trap, `M` medicine, `P` potion."""
    rows = [bytearray(row.encode()) for row in checked_maze(maze).terrain]
    marks = [(piece.position, _SYMBOLS[piece.type]) for piece in maze._pieces]
    for (row, col), symbol in [(maze.entry, "S"), (maze.goal, "G"), *marks]:
        rows[row - 1][col - 1] = ord(symbol)
    return b"\n".join(rows).decode()


def shortest_path(
    maze: Maze, start: CellLike | None = None, end: CellLike | None = None
) -> list[Cell] | None:
    """The cells from `start` (the entry) to `end` (the goal), ignoring doors; None if cut off."""
    maze = checked_maze(maze)
    first = maze.entry if start is None else parse_cell(start)
    last = maze.goal if end is None else parse_cell(end)
    cells = maze._layout.route(first.name, last.name)
    return None if cells is None else [Cell(row + 1, col + 1) for row, col in cells]
