"""Brings a board to the core: a user's, a model's, or one from an item's stored metadata."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from maze_test import _core
from maze_test._core import PACMAN_MAX_SIDE, PacmanBrief, PacmanDesign
from maze_test._util.files import STDIN, read_text
from maze_test.errors import InputError, OptionError
from maze_test.task import Item
from maze_test.task.options import Integer, describe

BoardSource = str | Sequence[str] | os.PathLike[str]

FENCE = re.compile(r"^[ \t]*(?:```|~~~)[`~]*[\w-]*[ \t]*$", re.MULTILINE)
_FILE_NAME = re.compile(r"[^#\r\n]+\.[a-z]{2,4}")
_MOST_CHARACTERS = 4 * _core.PACMAN_MAX_SIDE**2


def plain_text(text: str) -> str:
    """With one kind of line end, and without the lone surrogates that the core cannot take."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else text.encode(errors="replace").decode()


def find_symbol(rows: Sequence[str], symbol: str) -> tuple[int, int]:
    """Its first row and column, counted from 0."""
    return divmod("".join(rows).index(symbol), len(rows[0]))


def board_text(board: object) -> str:
    """The text of a `BoardSource`."""
    if isinstance(board, str):
        return board
    if isinstance(board, os.PathLike):
        return _file_text(os.fspath(board))
    if isinstance(board, Sequence) and all(isinstance(row, str) for row in board):
        return "\n".join(row.rstrip("\r\n") for row in board)
    raise OptionError(f"a board is a text, a list of rows or a path, not {describe(board)}")


def _file_text(path: str) -> str:
    try:
        return read_text(path, _MOST_CHARACTERS)
    except InputError as error:
        raise OptionError(str(error)) from None


def solve_board(board: object) -> _core.PacmanSolved:
    """Read and solve a `BoardSource`."""
    if isinstance(board, os.PathLike):
        return solve_file(os.fspath(board))
    text = board_text(board)
    if _FILE_NAME.fullmatch(text):
        raise OptionError(f"{describe(text)} is not a board: give a file as a pathlib.Path")
    # Fences are blanked, not removed, so that a message has the text's own line number.
    return _core.pacman_solve(FENCE.sub("", plain_text(text).lstrip("\ufeff")))


def solve_file(path: str) -> _core.PacmanSolved:
    text = _file_text(path)
    try:
        return solve_board(text)
    except OptionError as error:
        raise OptionError(f"{'standard input' if path == STDIN else path}: {error}") from None


T = TypeVar("T")

_COUNT = Integer(0, PACMAN_MAX_SIDE**2)


def with_board(item: Item, use: Callable[[str], T], key: str = "board") -> T:
    """What `use` makes of a stored board, which the core refuses if it is malformed."""
    try:
        return use(plain_text("\n".join(item.metadata[key])))
    except (KeyError, TypeError, OptionError) as error:
        raise InputError(f"the item's metadata has no usable {key}: {error}") from None


def build_metadata(design: PacmanDesign, strict: bool) -> dict[str, Any]:
    """All that the prompt asks for."""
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
    """The checks of an item of `pacman-build`."""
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
