"""The task `maze-explore`: reach the goal of a maze that is seen only a few cells at a time."""

from maze_test.explore._task import ExploreTask

__all__ = ["ExploreTask"]
