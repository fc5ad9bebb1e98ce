"""The verifiers id `alala/pacman-maze`: maze-test's two Pac-Man tasks."""

from typing import Any

from maze_test.integrations._verifiers.ids import PACMAN, v1_class

__all__ = ["LocalEnv", "OneReplyHarness", "PacmanTaskset"]


def load_environment(
    task_type: str = "pathfinding", num_samples: int = 20, seed: int = 42, **settings: Any
) -> Any:
    """The environment for verifiers 0.3. `task_type` is `pathfinding` or `generation`."""
    from maze_test.integrations._verifiers.classic import environment

    given = {"task_type": task_type, "num_samples": num_samples, "seed": seed}
    return environment(PACMAN, given | settings)


def __getattr__(name: str) -> Any:
    return v1_class(name, __all__)
