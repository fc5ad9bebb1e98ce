"""The verifiers id `maze-test-env`: every task of maze-test."""

from typing import Any

from maze_test.integrations import EnvironmentId, classic_environment, v1_class
from maze_test.task.registry import TASK, task_classes

__all__ = ["LocalEnv", "MazeTestTaskset", "OneReplyHarness"]


def load_environment(task_type: str = TASK.default, **settings: Any) -> Any:
    """The environment for verifiers 0.3. `task_type` is a task's name."""
    return classic_environment(_every_task(), {"task_type": task_type} | settings)


def _every_task() -> EnvironmentId:
    return EnvironmentId({name: name for name in task_classes()}, {})


def __getattr__(name: str) -> Any:
    return v1_class(name, globals(), _every_task())
