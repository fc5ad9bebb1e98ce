"""The prompts of both tasks. Their wording is in `locales`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from maze_test._util.catalogue import Catalogues

CATALOGUES = Catalogues(__file__)
LANGUAGES = CATALOGUES.languages


@cache
def _template(language: str, *parts: str) -> str:
    catalogue = CATALOGUES[language]
    return "\n\n".join("\n".join(catalogue[part]) for part in parts)


@cache
def _round_the_board(language: str) -> list[str]:
    """Return the texts before and after the board in the prompt of `pacman-path`."""
    parts = ("path.task", "symbols", "rules", "path.reply")
    return _template(language, *parts).split("{board}")


def path_prompt(board: str, language: str) -> str:
    return board.join(_round_the_board(language))


def image_prompt(language: str) -> str:
    """Write the prompt of `pacman-path` for a board in an image. It is the same for every board."""
    return _template(language, "path.image", "rules", "path.reply")


def build_prompt(asked: Mapping[str, Any], language: str) -> str:
    """Write the prompt of `pacman-build` from the item's metadata."""
    checks = "build.strict" if "ghosts" in asked else "build.plain"
    if "given" in asked:
        checks, asked = "build.exact", {**asked, "given": "\n".join(asked["given"])}
    parts = ("build.task", "symbols", "rules", "build.checks", checks, "build.reply")
    return _template(language, *parts).format_map(asked)
