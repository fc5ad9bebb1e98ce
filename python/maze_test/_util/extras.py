"""Turns a missing optional library into advice."""

from importlib.util import find_spec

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
