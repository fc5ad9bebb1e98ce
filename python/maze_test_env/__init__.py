"""The verifiers id `maze-test-env`: every task of maze-test."""

from typing import Any

from maze_test.integrations._verifiers.ids import EVERY_TASK, v1_class

__all__ = ["LocalEnv", "MazeTestTaskset", "OneReplyHarness"]


def load_environment(task_type: str = "maze", **settings: Any) -> Any:
    """The environment for verifiers 0.3. `task_type` is a task's name."""
    from maze_test.integrations._verifiers.classic import environment

    return environment(EVERY_TASK, {"task_type": task_type} | settings)


def __getattr__(name: str) -> Any:
    return v1_class(name, __all__)
