"""The tasks by name. A task's package is imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from maze_test._options import Choice, Option
from maze_test._task import Reader, Task, as_item

if TYPE_CHECKING:
    from maze_test.task import Item, Score

_TASKS = {
    "maze": "maze_test.maze._task:MazeTask",
    "pacman-path": "maze_test.pacman._task:PathTask",
    "pacman-build": "maze_test.pacman._task:BuildTask",
    "pangram": "maze_test.pangram._task:PangramTask",
}
TASK_NAMES = tuple(_TASKS)
TASK = Option("task", Choice(*TASK_NAMES), "maze", "the task")


def task_class(name: str) -> type[Task]:
    return _import_task(TASK.check(name))


@cache
def _import_task(name: str) -> type[Task]:
    module, class_name = _TASKS[name].split(":")
    found: type[Task] = getattr(import_module(module), class_name)
    return found


def load_task(name: str = "maze", *, revision: int | None = None, **options: Any) -> Task:
    """The task of this name with these options, at its latest revision unless told."""
    return task_class(name)(options, revision)


def score(
    item: Item | Mapping[str, Any], reply: str | None, *, reader: Reader = "lenient"
) -> Score:
    """Score a reply to an item of any task, or to a stored row of one."""
    item = as_item(item)
    return task_class(item.task).score(item, reply, reader=reader)
