"""Finds tasks by name. A task's package is imported when it is first asked for.

An `Item` finds its own task here, so this module imports `Task` only for its annotations.
"""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from maze_test.errors import OptionError
from maze_test.task.options import Kind, Option, as_name, describe, suggestion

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
"""The default for measuring and training, since it cannot be guessed."""
AGENT_TASK = "maze-explore"
"""The default for agents, since code cannot solve it from the prompt alone."""
CLASSIC_TASK = "maze"
"""The default of the commands on one item, as in the tool that they come from."""
_classes: dict[str, type[Task]] = {}


def list_tasks() -> list[str]:
    """List the names of the built-in tasks, then of those installed or registered."""
    return [*BUILT_IN, *sorted({*_installed(), *_classes} - BUILT_IN.keys())]


def load_task(name: str = DEFAULT_TASK, *, revision: int | None = None, **options: Any) -> Task:
    """Make the task of this name with these options, at its latest revision unless told."""
    return task_class(name)(options, revision)


def register_task(task: TaskClass) -> TaskClass:
    """Serve a subclass of `Task` under its `name`, in this process. Also works as a decorator."""
    name = _checked_name(task)
    if name in _classes or name in BUILT_IN:
        holder = _full_name(task_class(name))
        # Running a notebook's cell again makes a new class of the same full name.
        if holder != _full_name(task):
            raise OptionError(f"the task name {name} is taken by {holder}")
    _classes[name] = task
    return task


def audit(task: Task | str, n: int = 500, *, seed: int = 0) -> dict[str, Any]:
    """Measure what guessers earn on `n` items. The result is the JSON of `maze-test audit`."""
    from maze_test.task.audit import audit_task

    return audit_task(as_task(task), n, seed)


def as_task(task: Task | str) -> Task:
    """Load a name with the default options, or register the class of a task that is given."""
    if isinstance(task, str):
        return load_task(task)
    if not _is_task_class(type(task)):
        raise OptionError(f"a task is a name or what load_task gives, not {describe(task)}")
    register_task(type(task))
    return task


def task_class(name: str) -> type[Task]:
    """Find the class of a task, and import it if this is its first use."""
    if type(name) is str and name in _classes:
        return _classes[name]
    name = TASK.check(name)
    if name not in _classes:
        _classes[name] = _import(BUILT_IN[name]) if name in BUILT_IN else _import_plugin(name)
    return _classes[name]


def task_classes() -> dict[str, type[Task]]:
    """Load every task's class. One that fails is left out, so that it spoils no other."""
    classes = {}
    for name in list_tasks():
        with suppress(OptionError):
            classes[name] = task_class(name)
    return classes


class _TaskName(Kind):
    metavar = "NAME"

    @property
    def allowed(self) -> str:  # type: ignore[override]
        return f"one of {', '.join(list_tasks())}"

    def check(self, value: object) -> str:
        name = as_name(value)
        # Reading the entry points takes as long as the rest of a command's start.
        if name not in BUILT_IN and name not in _classes and name not in _installed():
            raise ValueError(suggestion(name, list_tasks()))
        return name


TASK = Option("task", _TaskName(), DEFAULT_TASK, f"{', '.join(BUILT_IN)}, or an installed task")


@cache
def _installed() -> dict[str, set[str]]:
    """Map each installed task's name to the `module:Class` of every package that claims it."""
    from importlib.metadata import entry_points

    targets: dict[str, set[str]] = {}
    for point in entry_points(group=ENTRY_POINT_GROUP):
        targets.setdefault(as_name(point.name), set()).add(point.value)
    return targets


def _import(target: str) -> Any:
    module, _, attribute = target.partition(":")
    return getattr(import_module(module.strip()), attribute.strip())


def _import_plugin(name: str) -> type[Task]:
    target, *rivals = sorted(_installed()[name])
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


def _is_task_class(value: object) -> bool:
    return isinstance(value, type) and hasattr(value, "declared_options")


def _checked_name(task: Any) -> str:
    """Return the name of a task's class, and refuse a class that cannot be served."""
    if not _is_task_class(task):
        raise OptionError(f"a task's class is a subclass of Task, not {describe(task)}")
    if missing := " and ".join(sorted(getattr(task, "__abstractmethods__", ()))):
        raise OptionError(f"{_full_name(task)} does not define {missing}")
    name = getattr(task, "name", None)
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise OptionError(
            f"the name of {_full_name(task)} must be lower-case words joined by hyphens, "
            f"not {describe(name)}"
        )
    return name


def _full_name(task: type) -> str:
    return f"{task.__module__}.{task.__qualname__}"
