"""Reasoning tasks for language models, generated fast and scored exactly."""

from typing import TYPE_CHECKING

from maze_test._core import VERSION
from maze_test._registry import load_task, score
from maze_test.errors import GenerationError, InputError, MazeTestError, OptionError
from maze_test.maze._generate import generate_answer, generate_question, generate_trial
from maze_test.maze._trial import Trial
from maze_test.task import Item, Score, Task

if TYPE_CHECKING:
    from maze_test.evaluation import evaluate

__version__ = VERSION
__all__ = [
    "GenerationError",
    "InputError",
    "Item",
    "MazeTestError",
    "OptionError",
    "Score",
    "Task",
    "Trial",
    "evaluate",
    "generate_answer",
    "generate_question",
    "generate_trial",
    "load_task",
    "score",
]


def __getattr__(name: str) -> object:
    if name == "evaluate":  # it loads asyncio, which nothing else needs
        from maze_test.evaluation import evaluate

        return evaluate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
