"""Solves and scores Pac-Man boards of your own. `load_task` makes the tasks' items."""

from maze_test.pacman._own_board import check_board, score_route, solve
from maze_test.pacman._task import BuildTask, PathTask

__all__ = ["BuildTask", "PathTask", "check_board", "score_route", "solve"]
