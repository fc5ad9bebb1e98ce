"""Writes an item's metadata, and reads it back from a stored row that may be damaged."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from maze_test._core import PACMAN_MAX_SIDE, PacmanBrief, PacmanDesign
from maze_test.errors import InputError, OptionError
from maze_test.replies import with_plain_breaks
from maze_test.task import Item
from maze_test.task.options import Integer

T = TypeVar("T")

_COUNT = Integer(0, PACMAN_MAX_SIDE**2)


def plain_text(text: str) -> str:
    """Unify the line ends, and replace the lone surrogates that the core cannot take."""
    text = with_plain_breaks(text)
    return text if text.isascii() else text.encode(errors="replace").decode()


def with_board(item: Item, use: Callable[[str], T], key: str = "board") -> T:
    """Call `use` on the text of a stored board, and blame the item if the core refuses it."""
    try:
        return use(plain_text("\n".join(item.metadata[key])))
    except (KeyError, TypeError, OptionError) as error:
        raise InputError(f"the item's metadata has no usable {key}: {error}") from None


def build_metadata(design: PacmanDesign, strict: bool) -> dict[str, Any]:
    """Write the metadata of `pacman-build`, which is all that its prompt asks for."""
    asked: dict[str, Any] = {"rows": design.rows, "cols": design.cols}
    if strict:
        asked |= {
            "ghosts": design.ghosts,
            "pellets": design.pellets,
            "routeLength" if design.given else "minRouteLength": design.route,
            "minInnerWalls": design.min_walls,
            "minInnerWallPercent": design.wall_percent,
        }
    if design.given:
        asked["given"] = design.given.split("\n")
    return asked


def brief_of(item: Item) -> PacmanBrief:
    """Read the checks of an item of `pacman-build` from its metadata."""
    plain = PacmanBrief(_count(item, "rows"), _count(item, "cols"))
    if not item.options.get("strict"):
        return plain

    def strict(given: str | None) -> PacmanBrief:
        return plain.requiring(
            ghosts=_count(item, "ghosts"),
            pellets=_count(item, "pellets"),
            route=_count(item, "minRouteLength" if given is None else "routeLength"),
            min_walls=_count(item, "minInnerWalls"),
            given=given,
        )

    return with_board(item, strict, "given") if item.options.get("exact") else strict(None)


def _count(item: Item, key: str) -> int:
    try:
        return _COUNT.check(item.metadata.get(key))
    except ValueError:
        raise InputError(f"the item's metadata has no usable {key}") from None
