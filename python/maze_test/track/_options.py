"""The options of `maze-track`, and its ladder."""

from collections.abc import Mapping
from typing import Any

from maze_test import _core
from maze_test._util.catalogue import Catalogues
from maze_test.errors import OptionError
from maze_test.task.options import Choice, Integer, Option, OptionSet, Switch, language_option

CATALOGUES = Catalogues(__file__)
RULES = ("walls", "health", "keys", "potions")
"""Each adds to the one before."""
WARPS = "warps"
_DEFAULT_LEGS = 4
_WARPS_SIDE = 5

_LENGTH = Integer(1, _core.TRACK_MAX_MOVES)
_SIDE = Integer(2, _core.TRACK_MAX_SIDE)
OPTIONS = OptionSet(
    Option("moves", _LENGTH, 200, "number of moves in the walk"),
    Option("rows", _SIDE, 9, f"number of rows; {_WARPS_SIDE} under warps"),
    Option("cols", _SIDE, 9, f"number of columns; {_WARPS_SIDE} under warps"),
    Option(
        "rules",
        Choice(*RULES, WARPS),
        "keys",
        "what is on the map; each choice adds to the one before, but warps stands alone",
    ),
    Option(
        "legs",
        _LENGTH,
        None,
        f"number of times that the state is asked (default: {_DEFAULT_LEGS}, or moves if fewer)",
    ),
    Option(
        "map_format",
        Choice("grid", "rows", "image"),
        "grid",
        "the map as a grid of symbols, row by row in words, or as an image",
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
    Option(
        "schedule",
        Choice("even", "growing"),
        "even",
        "growing legs come in turns, drop older turns and end at the first mistake",
        later=True,
    ),
    Option(
        "direct",
        Switch(),
        False,
        "ask for the last state with no working; a reply with any earns nothing",
        later=True,
        presentation=True,
    ),
)


def resolve(given: dict[str, Any]) -> dict[str, Any]:
    """Fill in the options that follow from others, and refuse those that clash."""
    grows = is_growing(given)
    size = {"rows": _WARPS_SIDE, "cols": _WARPS_SIDE} if given.get("rules") == WARPS else {}
    options = OPTIONS.defaults() | size | {"turns": grows} | given
    if options["direct"] and (options["turns"] or grows):
        raise OptionError("direct asks for one state in one reply: leave out turns and schedule")
    if not (grows or options["direct"]):
        return options | {"legs": options["legs"] or min(_DEFAULT_LEGS, options["moves"])}
    legs = len(_core.track_leg_ends(options["moves"], None)) if grows else 1
    if options["legs"] not in (None, legs):
        raise OptionError(
            "a growing schedule sets legs by itself: leave out legs, or set schedule to even"
            if grows
            else f"direct sets legs to {legs}, not {options['legs']}: leave out legs"
        )
    return options | {"legs": legs}


def is_growing(options: Mapping[str, Any]) -> bool:
    return options.get("schedule") == "growing"


def even_legs(options: Mapping[str, Any]) -> int | None:
    """Give the number of legs as the core takes it, which is None where they grow."""
    return None if is_growing(options) else options["legs"]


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
