"""Translates messages that were written in English, some of them by the core."""

import re
from collections.abc import Mapping

_LONGEST = 2000


class Translator:
    """`templates` go from English, where `{}` stands for a part, to a format of those parts.

    Each part is translated in turn. `words` are for parts that stand alone.
    """

    def __init__(self, templates: Mapping[str, str], words: Mapping[str, str] = {}) -> None:
        self._words = words
        # The fullest first, since a short one may also fit.
        self._templates = [
            (re.compile("(.+?)".join(map(re.escape, english.split("{}"))), re.DOTALL), template)
            for english, template in sorted(templates.items(), key=lambda it: -len(it[0]))
        ]

    def __call__(self, message: str) -> str:
        if len(message) <= _LONGEST:
            for pattern, template in self._templates:
                if found := pattern.fullmatch(message):
                    return template.format(*map(self, found.groups()))
        return self._words.get(message, message)
