"""The options and ladders of both tasks."""

from __future__ import annotations

from maze_test._core import PACMAN_MAX_SIDE
from maze_test.pacman._own_board import solve_board, solve_file
from maze_test.pacman._prompt import LANGUAGES
from maze_test.task.options import (
    Choice,
    Integer,
    Kind,
    Number,
    Option,
    OptionSet,
    Switch,
    language_option,
)


class _Board(Kind):
    """A user's board. Its value is the rows, so that its items need the file no more."""

    metavar = "FILE"
    allowed = "a file's path, a board's text or a list of its rows"
    reads_files = True

    def check(self, value: object) -> list[str]:
        if isinstance(value, str) and "\n" not in value and "\r" not in value:
            return solve_file(value).text.split("\n")
        return solve_board(value).text.split("\n")


_ODD_SIDE = Integer(5, PACMAN_MAX_SIDE, odd=True)
_SIDE = Integer(5, PACMAN_MAX_SIDE)
_PIECES = Integer(0, PACMAN_MAX_SIDE**2)
_LANGUAGE = language_option(LANGUAGES)

GENERATION_OPTIONS = (
    Option("rows", _ODD_SIDE, 11, "the board's height, an odd number"),
    Option("cols", _ODD_SIDE, 13, "the board's width, an odd number"),
    Option("ghosts", _PIECES, 1, "the number of ghosts"),
    Option("pellets", _PIECES, 1, "the number of power pellets"),
    Option("braid", Number(0, 1), 0.6, "the chance that a dead end is opened into a loop"),
    Option("dot_density", Number(0, 1), 1.0, "the chance that a free cell has a dot"),
    Option(
        "deceptive",
        Switch(),
        False,
        "use only boards where wall following and greedy search miss the shortest route",
        later=True,
    ),
)

PATH_OPTIONS = OptionSet(
    *GENERATION_OPTIONS,
    _LANGUAGE,
    Option("board", _Board(), None, "your own board, in place of a generated one"),
    Option(
        "map_format",
        Choice("grid", "image"),
        "grid",
        "the board as a grid of symbols, or as an image",
        later=True,
        presentation=True,
    ),
)
PATH_LADDER = (
    {"rows": 5, "cols": 7},
    {"rows": 7, "cols": 7},
    {"rows": 7, "cols": 9},
    {"rows": 9, "cols": 11, "deceptive": True},
    {"rows": 11, "cols": 13, "deceptive": True},
    {"rows": 13, "cols": 15, "ghosts": 2, "deceptive": True},
    {"rows": 17, "cols": 17, "ghosts": 3, "deceptive": True},
    {"rows": 21, "cols": 21, "ghosts": 4, "deceptive": True},
    {"rows": 25, "cols": 27, "ghosts": 6, "deceptive": True},
    {"rows": 31, "cols": 33, "ghosts": 8, "deceptive": True},
)

BUILD_OPTIONS = OptionSet(
    Option("rows", _SIDE, None, "the board's height (default: drawn per item, from 7 to 21)"),
    Option("cols", _SIDE, None, "the board's width (default: drawn per item, from 7 to 21)"),
    Option("strict", Switch(), False, "ask for pieces, walls and a long route; exact adds to it"),
    Option(
        "exact",
        Switch(),
        False,
        "give some cells, and ask for a route of an exact length (default: on, from revision 2)",
        later=True,
    ),
    _LANGUAGE,
)
BUILD_LADDER = tuple(
    {"rows": rows, "cols": cols, "exact": True}
    for rows, cols in ((7, 7), (7, 9), (9, 9), (9, 11), (11, 13), (13, 15), (17, 17), (21, 21))
)
