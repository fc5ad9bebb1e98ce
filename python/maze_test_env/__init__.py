"""The verifiers id `maze-test-env`: every task of maze-test."""

from typing import Any

from maze_test.integrations import EnvironmentId
from maze_test.task.registry import DEFAULT_TASK, task_classes

__all__ = ["LocalEnv", "MazeTestTaskset", "OneReplyHarness"]


def load_environment(task_type: str = DEFAULT_TASK, **settings: Any) -> Any:
    """The environment for verifiers 0.3. `task_type` is a task's name."""
    return _every_task().classic_environment({"task_type": task_type} | settings)


def _every_task() -> EnvironmentId:
    return EnvironmentId({name: name for name in task_classes()}, DEFAULT_TASK, {})


def __getattr__(name: str) -> Any:
    return _every_task().v1_class(name, globals())
