"""Optional libraries: advice when one is missing, and code that waits for one to be imported."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

from maze_test.errors import MissingExtraError


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Raise, with the install command, unless every top-level module can be imported."""
    for module in modules:
        if find_spec(module) is None:
            command = f'pip install "maze-test[{extra}]"'
            raise MissingExtraError(
                f"{feature} needs {module}, which is not installed: {command}, "
                f'or in a clone, pip install ".[{extra}]"'
            )


def when_imported(name: str, action: Callable[[ModuleType], None]) -> None:
    """Call `action` on the top-level module `name`: now if it is loaded, or else once it is."""
    if (module := sys.modules.get(name)) is not None:
        action(module)
    else:
        sys.meta_path.insert(0, _Watcher(name, action))


class _Watcher:
    def __init__(self, name: str, action: Callable[[ModuleType], None]) -> None:
        self._name, self._action = name, action

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self._name:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        found = (finder.find_spec(name, None) for finder in later)
        spec = next(filter(None, found), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_then_act(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:  # an archive's loader serves all its modules
                self._action(module)

        spec.loader.exec_module = execute_then_act  # type: ignore[method-assign]
        return spec
