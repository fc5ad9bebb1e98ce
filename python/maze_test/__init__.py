"""Reasoning tasks for language models, generated fast and scored exactly."""

from maze_test._core import VERSION
from maze_test._registry import load_task, score
from maze_test.errors import GenerationError, InputError, MazeTestError, OptionError
from maze_test.task import Item, Score, Task

__version__ = VERSION
__all__ = [
    "GenerationError",
    "InputError",
    "Item",
    "MazeTestError",
    "OptionError",
    "Score",
    "Task",
    "load_task",
    "score",
]
