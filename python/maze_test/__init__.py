"""Reasoning tasks for language models, generated fast and scored exactly."""

from importlib import import_module
from typing import TYPE_CHECKING

from maze_test._core import VERSION
from maze_test._registry import load_task, score
from maze_test._task import Task
from maze_test.errors import GenerationError, InputError, MazeTestError, OptionError
from maze_test.maze._generate import generate_answer, generate_question, generate_trial
from maze_test.maze._trial import Trial

if TYPE_CHECKING:
    from maze_test.evaluation import evaluate
    from maze_test.task import Item, Score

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
_LOADED_ON_USE = {"Item": "task", "Score": "task", "evaluate": "evaluation"}
"""They bring `dataclasses` and `asyncio`, which printing a question does not need."""


def __getattr__(name: str) -> object:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_LOADED_ON_USE[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
