"""The prompts of both tasks. Their wording is in `locales`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from maze_test._util.catalogue import Catalogues

_CATALOGUES = Catalogues(__file__)
LANGUAGES = _CATALOGUES.languages


@cache
def _template(language: str, *parts: str) -> str:
    catalogue = _CATALOGUES[language]
    return "\n\n".join("\n".join(catalogue[part]) for part in parts)


@cache
def _round_the_board(language: str) -> list[str]:
    return _template(language, "path.task", "symbols", "rules", "path.reply").split("{board}")


def path_prompt(board: str, language: str) -> str:
    return board.join(_round_the_board(language))


def build_prompt(asked: Mapping[str, int], language: str, strict: bool) -> str:
    """`asked` is the item's metadata."""
    checks = "build.strict" if strict else "build.plain"
    parts = ("build.task", "symbols", "rules", "build.checks", checks, "build.reply")
    return _template(language, *parts).format_map(asked)
