"""A task's wording: one JSON file a language, in the `locales` folder of its package."""

import json
import os
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

_LONGEST_TRANSLATED = 2000


class Catalogues:
    """Loads the wording in the `locales` folder beside a module. Adding a file adds a language.

    A `part` is a folder inside `locales`, for words that a prompt does not need to load.
    """

    def __init__(self, module_file: str, part: str = "") -> None:
        self._folder = os.path.join(os.path.dirname(module_file), "locales", part)
        files = sorted(os.listdir(self._folder))
        self.languages = tuple(name[:-5] for name in files if name.endswith(".json"))

    def __getitem__(self, language: object) -> dict[str, Any]:
        """Return the catalogue of a language, or the English one where there is none."""
        return _load(self._folder, language if language in self.languages else "en")

    def language_in(self, options: Mapping[str, Any]) -> str:
        """Return the language of an item's options, or English where it has no catalogue."""
        language: str = options.get("language", "en")
        return language if language in self.languages else "en"


class Translator:
    """Translates a finished English message, by finding the template that it was made from.

    `templates` map English, with `{}` for each part that varies, to a translation. The parts are
    translated in turn, and `words` has those that match no template.
    """

    def __init__(self, templates: Mapping[str, str], words: Mapping[str, str] = {}) -> None:
        self._words = words
        # The longest first, since a short one may also fit.
        self._templates = [
            (re.compile("(.+?)".join(map(re.escape, english.split("{}"))), re.DOTALL), template)
            for english, template in sorted(templates.items(), key=lambda it: -len(it[0]))
        ]

    def __call__(self, message: str) -> str:
        if len(message) <= _LONGEST_TRANSLATED:
            for pattern, template in self._templates:
                if found := pattern.fullmatch(message):
                    return template.format(*map(self, found.groups()))
        return self._words.get(message, message)


def form_words(module_file: str, task: str, language: str) -> dict[str, Any]:
    """Load a task's words for the playground, from `locales/form` beside a module."""
    words: dict[str, Any] = Catalogues(module_file, "form")[language][task]
    return words


@cache
def _load(folder: str, language: str) -> dict[str, Any]:
    with open(os.path.join(folder, f"{language}.json"), encoding="utf-8") as file:
        catalogue: dict[str, Any] = json.load(file)
    return catalogue
