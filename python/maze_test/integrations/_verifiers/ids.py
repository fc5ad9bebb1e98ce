"""What each environment id serves, and its defaults."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from maze_test._registry import list_tasks
from maze_test.integrations._item_set import ItemSet
from maze_test.task.options import Choice, Option


@dataclass(frozen=True)
class EnvironmentId:
    tasks: Mapping[str, str]
    """Our name for each `task_type`. The first is the default."""
    defaults: Mapping[str, Any]

    @property
    def task_type(self) -> Option:
        return Option("task_type", Choice(*self.tasks), next(iter(self.tasks)), "the task")

    def item_set(self, given: Mapping[str, object]) -> ItemSet:
        given = {name: value for name, value in given.items() if value is not None}
        task_type = self.task_type.check(given.pop("task_type", self.task_type.default))
        return ItemSet.of(self.tasks[task_type], {**self.defaults, **given})


EVERY_TASK = EnvironmentId({name: name for name in list_tasks()}, {})
PACMAN = EnvironmentId(
    {"pathfinding": "pacman-path", "generation": "pacman-build"}, {"num_samples": 20, "seed": 42}
)


def v1_class(name: str, exported: Collection[str]) -> Any:
    """A class for `verifiers.v1`, imported late so that versions without it can load an id."""
    if name not in exported:
        raise AttributeError(name)
    module = "tasksets" if name.endswith("Taskset") else "runner"
    return getattr(import_module(f"{__package__}.{module}"), name)
