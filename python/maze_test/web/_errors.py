"""Puts a refusal into the page's language, from the catalogues' templates."""

from __future__ import annotations

import re
from functools import cache

from maze_test._registry import task_classes
from maze_test.web._page import CATALOGUES

_LONGEST = 2000


def translated(message: str, language: str) -> str:
    """The message, and each part that fills its template, where a catalogue knows it."""
    if len(message) <= _LONGEST:
        for pattern, template in _templates(language):
            if found := pattern.fullmatch(message):
                return template.format(*(translated(part, language) for part in found.groups()))
    return message


@cache
def _templates(language: str) -> list[tuple[re.Pattern[str], str]]:
    """The fullest first, since a short one may also fit."""
    templates = dict(CATALOGUES[language]["errors"])
    for task in task_classes().values():
        templates |= task.form(language).errors
    return [
        (
            re.compile("(.+?)".join(map(re.escape, english.split("{}"))), re.DOTALL),
            templates[english],
        )
        for english in sorted(templates, key=len, reverse=True)
    ]
