"""The adapter for verifiers: `classic` has the interface of 0.3, and `v1` that of 0.4.

An id becomes a top-level import, so each id has a small package that leads here. Each version
of verifiers lacks what the other's module imports, so those are imported on use.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from maze_test.integrations._settings import TRAINING, ItemSet
from maze_test.task.options import Choice, Option


@dataclass(frozen=True)
class EnvironmentId:
    """What an id serves: our task for each `task_type`, and its defaults over `TRAINING`."""

    tasks: Mapping[str, str]
    default_type: str
    defaults: Mapping[str, Any]

    @property
    def task_type(self) -> Option:
        return Option("task_type", Choice(*self.tasks), self.default_type, "the task")

    def item_set(self, given: Mapping[str, object]) -> ItemSet:
        """Give the items of these settings, where None counts as not given."""
        given = {name: value for name, value in given.items() if value is not None}
        task_type = self.task_type.check(given.pop("task_type", self.default_type))
        return ItemSet.of(self.tasks[task_type], given, {**TRAINING, **self.defaults})

    def classic_environment(self, given: Mapping[str, object]) -> Any:
        """Make the environment for verifiers 0.3. Without a `split`, it has `train` and `test`."""
        training = evaluation = self.item_set(given)
        if given.get("split") is None:
            training, evaluation = (replace(training, split=it) for it in ("train", "test"))
        return import_module(f"{__name__}.classic").environment(training, evaluation)

    def v1_class(self, name: str, package: dict[str, Any]) -> Any:
        """Give a class that `verifiers.v1` looks up in the id's `package`, which is its globals.

        The taskset and its config are made for this id on first use. All ids share the others.
        """
        taskset = next(export for export in package["__all__"] if export.endswith("Taskset"))
        config = taskset.replace("Taskset", "Config")
        if name not in (config, *package["__all__"]):
            raise AttributeError(name)
        v1 = import_module(f"{__name__}.v1")
        if name not in (taskset, config):
            return getattr(v1, name)
        package |= v1.taskset_classes(taskset, config, package["__name__"], self)
        return package[name]
