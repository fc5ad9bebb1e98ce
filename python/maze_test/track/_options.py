"""The options of `maze-track`, and its ladder."""

from typing import Any

from maze_test import _core
from maze_test._util.catalogue import Catalogues
from maze_test.task.options import Choice, Integer, Option, OptionSet, Switch, language_option

CATALOGUES = Catalogues(__file__)
RULES = ("walls", "health", "keys", "potions")
DEFAULT_LEGS = 4

_LENGTH = Integer(1, _core.TRACK_MAX_MOVES)
_SIDE = Integer(2, _core.TRACK_MAX_SIDE)
OPTIONS = OptionSet(
    Option("moves", _LENGTH, 200, "number of moves in the walk"),
    Option("rows", _SIDE, 9, "number of rows"),
    Option("cols", _SIDE, 9, "number of columns"),
    Option(
        "rules",
        Choice(*RULES),
        "keys",
        "which objects are on the map; each choice adds to the one before",
    ),
    Option(
        "legs",
        _LENGTH,
        None,
        f"number of times that the state is asked (default: {DEFAULT_LEGS}, or moves if fewer)",
    ),
    Option(
        "map_format",
        Choice("grid", "rows"),
        "grid",
        "the map as a grid of symbols, or row by row in words",
        presentation=True,
    ),
    language_option(CATALOGUES.languages),
    Option(
        "turns",
        Switch(),
        False,
        "send each leg in a message of its own, and ask for the state after it",
        presentation=True,
    ),
)

_MOST_LADDER_LEGS = 32
# Five lengths to each power of ten, each about 1.6 times the one before.
_LONG_WALKS = [step * 10**power // 10 for power in range(1, 6) for step in (16, 25, 40, 63, 100)]


def _rung(moves: int, side: int, rules: str) -> dict[str, Any]:
    legs = min(moves, _MOST_LADDER_LEGS)
    return {"moves": moves, "rows": side, "cols": side, "rules": rules, "legs": legs}


LADDER = (
    _rung(1, 4, "walls"),  # 3 by 3 has under 100 test items
    _rung(2, 4, "walls"),
    _rung(3, 5, "walls"),
    _rung(4, 5, "health"),
    _rung(6, 7, "health"),
    _rung(8, 7, "keys"),
    _rung(11, 9, "keys"),
    *(_rung(moves, 9, "potions") for moves in _LONG_WALKS),
)
