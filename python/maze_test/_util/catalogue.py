"""A task's wording: one JSON file a language, in the `locales` folder of its package."""

import json
import os
from functools import cache
from typing import Any


class Catalogues:
    """The languages found beside a module. Adding a file adds a language."""

    def __init__(self, module_file: str) -> None:
        self._folder = os.path.join(os.path.dirname(module_file), "locales")
        files = sorted(os.listdir(self._folder))
        self.languages = tuple(name[:-5] for name in files if name.endswith(".json"))

    def __getitem__(self, language: str) -> dict[str, Any]:
        return _load(self._folder, language)


@cache
def _load(folder: str, language: str) -> dict[str, Any]:
    with open(os.path.join(folder, f"{language}.json"), encoding="utf-8") as file:
        catalogue: dict[str, Any] = json.load(file)
    return catalogue
