"""The verifiers id `alala/pacman-maze`: maze-test's two Pac-Man tasks."""

from typing import Any

from maze_test.integrations import EnvironmentId

__all__ = ["LocalEnv", "OneReplyHarness", "PacmanTaskset"]

# Results have been published under this id, so it keeps its items and its weights.
_PUBLISHED = {"revision": 1, "split": "test", "reader": "lenient", "measure": "reward"}
_ID = EnvironmentId(
    {"pathfinding": "pacman-path", "generation": "pacman-build"},
    "pathfinding",
    {"num_samples": 20, "seed": 42} | _PUBLISHED,
)


def load_environment(
    task_type: str = "pathfinding", num_samples: int = 20, seed: int = 42, **settings: Any
) -> Any:
    """The environment for verifiers 0.3. `task_type` is `pathfinding` or `generation`."""
    given = {"task_type": task_type, "num_samples": num_samples, "seed": seed}
    return _ID.classic_environment(given | settings)


def __getattr__(name: str) -> Any:
    return _ID.v1_class(name, globals())
