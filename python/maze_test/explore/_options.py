"""The options of `maze-explore`, and its ladder."""

from __future__ import annotations

from typing import Any

from maze_test._util.catalogue import Catalogues
from maze_test.errors import OptionError
from maze_test.task.options import Integer, Option, OptionSet, Switch, language_option

CATALOGUES = Catalogues(__file__)

_SIDE = Integer(5, 201)

OPTIONS = OptionSet(
    Option("rows", _SIDE, 14, "number of rows, with the outer wall"),
    Option("cols", _SIDE, 14, "number of columns, with the outer wall"),
    Option("doors", Integer(0, 30), None, "locked doors (default: 5, or fewer in a small maze)"),
    Option("traps", Integer(0, 500), None, "traps (default: 3, or fewer in a small maze)"),
    Option("view", Integer(1, 50), 2, "how many cells are visible in each direction"),
    Option("full_map", Switch(), False, "show the whole map, and take the route in one reply"),
    Option(
        "fade",
        Switch(),
        False,
        "never show a cell again once it has left the view (default: on, from revision 2)",
        later=True,
    ),
    Option("moves_per_turn", Integer(1, 1000), 8, "the most moves that one reply can make"),
    Option("coordinates", Switch(), True, "tell the model its row and column"),
    language_option(CATALOGUES.languages),
)

LADDER = tuple(
    {"rows": side, "cols": side, "doors": doors, "traps": traps}
    for side, doors, traps in (
        (8, 0, 0),
        (8, 1, 0),
        (9, 2, 0),
        (10, 2, 1),
        (11, 3, 1),
        (12, 4, 2),
        (14, 5, 3),
        (15, 6, 3),
        (17, 6, 4),
        (19, 7, 5),
        (22, 8, 7),
        (26, 9, 9),
        (31, 10, 12),
        (37, 12, 17),
    )
)


def resolve(given: dict[str, Any]) -> dict[str, Any]:
    """Fill in the doors and traps that suit the maze's size, and refuse more than fit."""
    options = OPTIONS.defaults() | given
    rows, cols = options["rows"], options["cols"]
    inner = (rows - 2) * (cols - 2)
    # A narrow maze has few side branches to lock, however long it is.
    most_doors = min(inner // 20, 5 + min(rows, cols) // 3)
    usual = {"doors": min(5, inner // 28), "traps": min(3, inner // 40)}
    for name, most in (("doors", max(1, most_doors)), ("traps", max(1, inner // 16))):
        if options[name] is None:
            options[name] = usual[name]
        elif options[name] > most:
            raise OptionError(
                f"{name} must be at most {most} in a maze of {rows} rows and {cols} columns, "
                f"not {options[name]}"
            )
    return options
