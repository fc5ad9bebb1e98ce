"""Lets a package list its names without loading them, which keeps the command's start short."""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any


def lazy_exports(
    namespace: dict[str, Any], *modules: str, private: Collection[str] = ()
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Make the `__getattr__` and `__dir__` of the package whose globals are `namespace`.

    A name in its `__all__` or in `private` comes from the first of `modules` that has it, so list
    the light ones first.
    """
    package = namespace["__name__"]

    def load(name: str) -> Any:
        if name in modules:
            return import_module(f"{package}.{name}")
        if name not in namespace["__all__"] and name not in private:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        loaded = (import_module(f"{package}.{module}") for module in modules)
        namespace[name] = next(getattr(it, name) for it in loaded if hasattr(it, name))
        return namespace[name]

    return load, lambda: list(namespace["__all__"])
