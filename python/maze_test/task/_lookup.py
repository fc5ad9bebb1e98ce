"""Finds a task's class by its name. It lies below `Task`, so that an `Item` can find its own."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from maze_test.errors import OptionError
from maze_test.task.options import Kind, Option, describe, suggestion

if TYPE_CHECKING:
    from maze_test.task._task import Task

TaskClass = TypeVar("TaskClass", bound="type[Task]")

ENTRY_POINT_GROUP = "maze_test.tasks"
BUILT_IN = {
    "maze": "maze_test.maze:MazeTask",
    "maze-track": "maze_test.track:TrackTask",
    "maze-explore": "maze_test.explore:ExploreTask",
    "pacman-path": "maze_test.pacman:PathTask",
    "pacman-build": "maze_test.pacman:BuildTask",
    "pangram": "maze_test.pangram:PangramTask",
}
DEFAULT_TASK = "maze-track"
"""What everything that measures or trains serves, since it cannot be guessed."""
AGENT_TASK = "maze-explore"
"""What agents are served, since code cannot solve it from the prompt alone."""
CLASSIC_TASK = "maze"
"""What the commands on one trial serve, as the tool that they come from does."""
_NAME = r"[a-z][a-z0-9]*(-[a-z0-9]+)*"
_classes: dict[str, type[Task]] = {}


def list_tasks() -> list[str]:
    """The names of the built-in tasks, then of those installed or registered."""
    return [*BUILT_IN, *sorted({*_installed(), *_classes} - BUILT_IN.keys())]


def register_task(task: TaskClass) -> TaskClass:
    """Serve a subclass of `Task` under its `name`, in this process. Also works as a decorator."""
    name = _checked_name(task)
    if name in _classes or name in BUILT_IN:
        holder = task_class(name)
        # Running a notebook's cell again makes a new class in the same place.
        if _place(holder) != _place(task):
            raise OptionError(f"the task name {name} is taken by {_place(holder)}")
    _classes[name] = task
    return task


def task_class(name: str) -> type[Task]:
    if type(name) is str and name in _classes:
        return _classes[name]
    name = TASK.check(name)
    if name not in _classes:
        _classes[name] = _import(BUILT_IN[name]) if name in BUILT_IN else _import_plugin(name)
    return _classes[name]


class _TaskName(Kind):
    metavar = "NAME"

    @property
    def allowed(self) -> str:  # type: ignore[override]
        return f"one of {', '.join(list_tasks())}"

    def check(self, value: object) -> str:
        if not isinstance(value, str):
            raise ValueError
        name = _spelt_as_a_name(value)
        # Reading the entry points takes as long as the rest of a command's start.
        if name not in BUILT_IN and name not in _classes and name not in _installed():
            raise ValueError(suggestion(name, list_tasks()))
        return name


TASK = Option("task", _TaskName(), DEFAULT_TASK, f"{', '.join(BUILT_IN)}, or an installed task")


def _spelt_as_a_name(text: str) -> str:
    return text.strip().lower().replace("_", "-")


@cache
def _installed() -> dict[str, list[str]]:
    """Each installed name, with the `module:Class` of every package that claims it."""
    from importlib.metadata import entry_points

    targets: dict[str, list[str]] = {}
    for point in entry_points(group=ENTRY_POINT_GROUP):
        targets.setdefault(_spelt_as_a_name(point.name), []).append(point.value)
    return targets


def _import(target: str) -> Any:
    module, _, attribute = target.partition(":")
    return getattr(import_module(module.strip()), attribute.strip())


def _import_plugin(name: str) -> type[Task]:
    target, *rivals = sorted(set(_installed()[name]))
    if rivals:
        raise OptionError(f"both {target} and {rivals[0]} are installed as the task {name}")
    try:
        task: type[Task] = _import(target)
    except Exception as error:
        raise OptionError(
            f"the task {name} cannot be loaded from {target}: {type(error).__name__}: {error}"
        ) from error
    if _checked_name(task) != name:
        raise OptionError(f"{target} is installed as the task {name}, but its name is {task.name}")
    return task


def _checked_name(task: Any) -> str:
    if not (isinstance(task, type) and hasattr(task, "declared_options")):
        raise OptionError(f"a task's class is a subclass of Task, not {describe(task)}")
    if missing := " and ".join(sorted(getattr(task, "__abstractmethods__", ()))):
        raise OptionError(f"{_place(task)} does not define {missing}")
    name = getattr(task, "name", None)
    if not isinstance(name, str) or not re.fullmatch(_NAME, name):
        raise OptionError(
            f"the name of {_place(task)} must be lower-case words joined by hyphens, "
            f"not {describe(name)}"
        )
    return name


def _place(task: type) -> str:
    return f"{task.__module__}.{task.__qualname__}"
