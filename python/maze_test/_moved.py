"""Lets a pickle from an earlier release find the private modules that it names."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED: dict[str, tuple[str, ...]] = {
    "maze_test._item": ("maze_test.task._item",),
    "maze_test._score": ("maze_test.task._score",),
    "maze_test._task": ("maze_test.task._task",),
    "maze_test.evaluation._run": (
        "maze_test.evaluation._models._response",
        "maze_test.evaluation._runs._records",
    ),
    "maze_test.maze._cell": ("maze_test.maze._model.cell",),
    "maze_test.maze._maze": ("maze_test.maze._model.maze",),
    "maze_test.maze._pieces": ("maze_test.maze._model.pieces",),
    "maze_test.maze._state": ("maze_test.maze._model.state",),
    "maze_test.maze._walk": ("maze_test.maze._model.walk",),
    "maze_test.maze._scoring": ("maze_test.maze._trials.task", "maze_test.maze._trials.trial"),
    "maze_test.maze._task": ("maze_test.maze._trials.task",),
    "maze_test.maze._text": ("maze_test.maze._prompt.writer",),
    "maze_test.maze._trial": ("maze_test.maze._trials.trial",),
}
"""Each module that is gone, with those that now hold its names."""


class _MovedModules:
    """An import hook. It comes last, so it sees only the modules that do not exist."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in _MOVED[module.__name__]:
            names = vars(import_module(home))
            vars(module).update({name: names[name] for name in names if not name.startswith("__")})


def serve_moved_modules() -> None:
    sys.meta_path.append(_MovedModules())
