"""The tasks by name. A task's package is imported when it is first asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from maze_test.errors import OptionError
from maze_test.task import Reader, Task, as_item
from maze_test.task._lookup import (
    AGENT_TASK,
    BUILT_IN,
    CLASSIC_TASK,
    DEFAULT_TASK,
    TASK,
    list_tasks,
    register_task,
    task_class,
)
from maze_test.task.options import describe

if TYPE_CHECKING:
    from maze_test.task import Item, Score


__all__ = [
    "AGENT_TASK",
    "BUILT_IN",
    "CLASSIC_TASK",
    "DEFAULT_TASK",
    "TASK",
    "as_task",
    "audit",
    "list_tasks",
    "load_task",
    "register_task",
    "score",
    "task_class",
    "task_classes",
]


def task_classes() -> dict[str, type[Task]]:
    """Every task by name. One that cannot be loaded is left out, so that it spoils no other."""
    classes = {}
    for name in list_tasks():
        with suppress(OptionError):
            classes[name] = task_class(name)
    return classes


def load_task(name: str = DEFAULT_TASK, *, revision: int | None = None, **options: Any) -> Task:
    """The task of this name with these options, at its latest revision unless told."""
    return task_class(name)(options, revision)


def as_task(task: Task | str) -> Task:
    """A task, or a name's with the default options. A user's own class is registered."""
    if isinstance(task, str):
        return load_task(task)
    if not isinstance(task, Task):
        raise OptionError(f"a task is a name or what load_task gives, not {describe(task)}")
    register_task(type(task))
    return task


def score(
    item: Item | Mapping[str, Any],
    reply: str | Sequence[str | None] | None,
    *,
    reader: Reader = "lenient",
    thinking: bool = False,
) -> Score:
    """Score a reply, or an episode's replies, to an item of any task or to a stored row of one."""
    item = as_item(item)
    return task_class(item.task).score(item, reply, reader=reader, thinking=thinking)


def audit(task: Task | str, n: int = 500, *, seed: int = 0) -> dict[str, Any]:
    """What replies that skip the work earn on `n` items: the JSON of `maze-test audit`."""
    from maze_test.task.audit import audit_task

    return audit_task(as_task(task), n, seed)
