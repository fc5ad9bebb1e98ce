"""What each environment id serves, and its defaults."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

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


def v1_class(name: str, package: dict[str, Any], env_id: EnvironmentId) -> Any:
    """A class for `verifiers.v1` in the `package` of an id, given as its globals.

    It is made late, so that versions without that interface can load the id.
    """
    taskset = next(export for export in package["__all__"] if export.endswith("Taskset"))
    if name in (taskset, taskset.replace("Taskset", "Config")):
        tasksets = import_module(f"{__package__}.tasksets")
        package |= tasksets.taskset_classes(taskset, package["__name__"], env_id)
        return package[name]
    if name not in package["__all__"]:
        raise AttributeError(name)
    return getattr(import_module(f"{__package__}.runner"), name)


def classic_environment(env_id: EnvironmentId, given: Mapping[str, object]) -> Any:
    """The environment for verifiers 0.3, whose interface later versions lack."""
    return import_module(f"{__package__}.classic").environment(env_id, given)
