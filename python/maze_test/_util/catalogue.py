"""A task's wording: one JSON file a language, in the `locales` folder of its package."""

import json
import os
from functools import cache
from typing import Any


class Catalogues:
    """The languages found beside a module. Adding a file adds a language.

    A `part` is a folder inside `locales`, for words that a prompt does not need to load.
    """

    def __init__(self, module_file: str, part: str = "") -> None:
        self._folder = os.path.join(os.path.dirname(module_file), "locales", part)
        files = sorted(os.listdir(self._folder))
        self.languages = tuple(name[:-5] for name in files if name.endswith(".json"))

    def __getitem__(self, language: str) -> dict[str, Any]:
        return _load(self._folder, language)

    def or_english(self, language: object) -> dict[str, Any]:
        """For a language that some other catalogue offers, and this one may lack."""
        return self[language if isinstance(language, str) and language in self.languages else "en"]


@cache
def _load(folder: str, language: str) -> dict[str, Any]:
    with open(os.path.join(folder, f"{language}.json"), encoding="utf-8") as file:
        catalogue: dict[str, Any] = json.load(file)
    return catalogue
