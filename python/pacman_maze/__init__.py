"""The verifiers id `alala/pacman-maze`: maze-test's two Pac-Man tasks."""

from typing import Any

from maze_test.integrations import EnvironmentId, classic_environment, v1_class

__all__ = ["LocalEnv", "OneReplyHarness", "PacmanTaskset"]

_ID = EnvironmentId(
    {"pathfinding": "pacman-path", "generation": "pacman-build"}, {"num_samples": 20, "seed": 42}
)


def load_environment(
    task_type: str = "pathfinding", num_samples: int = 20, seed: int = 42, **settings: Any
) -> Any:
    """The environment for verifiers 0.3. `task_type` is `pathfinding` or `generation`."""
    given = {"task_type": task_type, "num_samples": num_samples, "seed": seed}
    return classic_environment(_ID, given | settings)


def __getattr__(name: str) -> Any:
    return v1_class(name, globals(), _ID)
