"""The options of a maze trial: declarations, presets, profiles and their resolution."""

from __future__ import annotations

from collections.abc import Mapping
from math import isqrt
from typing import Any

from maze_test import _core
from maze_test._util.catalogue import Catalogues
from maze_test.errors import OptionError
from maze_test.task.options import (
    Choice,
    Integer,
    ListOf,
    Number,
    Option,
    OptionSet,
    Switch,
    camel_case,
    language_option,
)

CATALOGUES = Catalogues(__file__)
MATERIALS = ("copper", "silver", "gold")
TREASURE_TYPES = ("treasure", "coin", "gem", "relic")
POTION_KINDS = ("healing", "poison", "antidote", "haste", "slow")
SPEEDS = ("normal", "fast", "slow")
STRENGTH = Integer(1, 1_000_000)
"""Any damage, recovery, duration or number of treasures."""

MECHANISMS = (
    "complexity",
    "trap_damages",
    "potion_kinds",
    "key_materials",
    "treasure_types",
    "poison_damage",
    "poison_duration",
    "speed_duration",
)
"""The options that say how a maze's pieces act. JSON nests them under `mechanisms`."""

_COUNTS = ("doors", "chests", "traps", "potions")
_LISTS = ("trap_damages", "potion_kinds", "key_materials", "treasure_types")
_PRESETS: dict[str, tuple[Any, ...]] = {
    "basic": (1, 2, 2, 2, [1], ["healing"], [], ["treasure"]),
    "intermediate": (2, 3, 3, 3, [1, 2, 3], POTION_KINDS[:3], [], TREASURE_TYPES[1:]),
    "advanced": (3, 3, 3, 5, [1, 2, 3], POTION_KINDS, MATERIALS, TREASURE_TYPES[1:]),
}
"""What each complexity gives the options in `_COUNTS`, and then those in `_LISTS`."""
_CLASSIC = {"rows": 15, "cols": 15, "poison_damage": 1, "poison_duration": 3, "speed_duration": 4}
_PROFILES = {
    name: {"rows": side, "cols": side, "complexity": complexity, "scenario": scenario}
    for name, side, complexity, scenario in (
        ("quick", 21, "basic", "success"),
        ("advanced-rules", 21, "advanced", "mechanism-tour"),
        ("long-horizon", 51, "advanced", "mechanism-tour"),
        ("extreme", 101, "advanced", "mechanism-tour"),
    )
}
_WANDER_MOVES = 200
_WANDER_COUNTS = (5, 8, 7, 10)
"""Doors, chests, traps and potions at 200 moves."""

_FIRST_RUNG = {"rows": 11, "cols": 11, "complexity": "basic", "doors": 0, "chests": 0}
LADDER: tuple[dict[str, Any], ...] = (
    _FIRST_RUNG | {"moves": 10, "traps": 0, "potions": 0},
    _FIRST_RUNG | {"moves": 13, "traps": 3, "potions": 3},
    {"moves": 17, "rows": 13, "cols": 13, "complexity": "basic"},
    {"moves": 23, "rows": 15, "cols": 15, "complexity": "intermediate"},
    {"moves": 32, "rows": 17, "cols": 17},
    *({"moves": moves} for moves in (45, 65, 100, 140, 200, 300, 450, 700, 1000)),
    *({"moves": moves} for moves in (1500, 2000, 3000, 4500, 7000, 10_000)),
)
"""Walks of `wander`. The rules come in one at a time, and then only the length is set."""
OWN_SCENARIO = "custom"
"""What the item of a user's own maze has for its scenario."""

_SIDE = Integer(7, _core.MAX_SIDE, odd=True)
_COUNT = Integer(0, 100_000)
_SCENARIOS = ("wander", "success", "treasure-and-leave", "death-and-stop", "mechanism-tour")

TEXT_OPTIONS = (
    language_option(CATALOGUES.languages),
    Option(
        "style",
        Integer(0, 2**53 - 1),
        0,
        "changes the wording, but not the maze or the answer",
        presentation=True,
    ),
    Option(
        "map_format",
        Choice("rows", "grid"),
        "rows",
        "rows describes the map in words; grid draws it with # and .",
        presentation=True,
    ),
    Option(
        "move_format",
        Choice("prose", "compact"),
        "prose",
        "prose gives the moves in sentences; compact as R4 D2",
        presentation=True,
    ),
    Option(
        "checkpoints",
        Integer(0, _core.MAX_MAZE_MOVES),
        0,
        "also ask for the cell after every N-th move; 0 asks for none",
    ),
)
CONTENT_OPTIONS = (
    Option(
        "complexity",
        Choice(*_PRESETS),
        None,
        "which rules and objects to use (default: basic; wander: advanced)",
    ),
    Option("doors", _COUNT, None, "number of doors", json_key="doorCount"),
    Option("chests", _COUNT, None, "number of chests", json_key="chestCount"),
    Option("traps", _COUNT, None, "number of traps", json_key="trapCount"),
    Option("potions", _COUNT, None, "number of potions", json_key="potionCount"),
    Option(
        "medicines",
        _COUNT,
        None,
        "another name for --potions",
        json_key="medicineCount",
        shorthand=True,
    ),
    Option(
        "trap_damages",
        ListOf(STRENGTH),
        None,
        "damage of each trap; the list repeats if there are more traps",
        flags=("--trap-damage", "--trap-damages"),
    ),
    Option(
        "potion_kinds", ListOf(Choice(*POTION_KINDS)), None, "kind of each potion; the list repeats"
    ),
    Option(
        "key_materials",
        ListOf(Choice(*MATERIALS), shortest=0),
        None,
        "materials of keys and locks; with none, any key fits any lock",
    ),
    Option(
        "treasure_types", ListOf(Choice(*TREASURE_TYPES)), None, "types of treasure in the chests"
    ),
    Option(
        "poison_damage",
        STRENGTH,
        None,
        "health lost to poison in each move (default: 1; wander: random)",
    ),
    Option(
        "poison_duration",
        STRENGTH,
        None,
        "number of moves that poison lasts (default: 3; wander: random)",
    ),
    Option(
        "speed_duration",
        STRENGTH,
        None,
        "number of moves that haste or slow lasts (default: 4; wander: random)",
    ),
)
OPTIONS = OptionSet(
    Option(
        "scenario",
        Choice(*_SCENARIOS),
        None,
        "how the walk is chosen; all but wander can be answered without the map",
    ),
    Option(
        "profile",
        Choice(*_PROFILES),
        None,
        "a preset of size, complexity and classic scenario",
        shorthand=True,
    ),
    Option(
        "moves", Integer(10, 1_000_000), None, "number of moves in a wander walk (default: 200)"
    ),
    Option(
        "rows", _SIDE, None, "number of rows; must be odd (default: 15; wander chooses its own)"
    ),
    Option(
        "cols", _SIDE, None, "number of columns; must be odd (default: 15; wander chooses its own)"
    ),
    Option("braid", Number(0, 1), 0.0, "chance that a dead end is opened into a loop"),
    *CONTENT_OPTIONS,
    Option("min_distance", Integer(0, 2**31), 0, "minimum number of moves from entry to goal"),
    Option("max_attempts", Integer(1, 1_000_000), 500, "number of mazes to try before giving up"),
    *TEXT_OPTIONS,
    Option(
        "show_seed",
        Switch(),
        False,
        "put the seed in the question, which can leak the key",
        presentation=True,
    ),
    common=("scenario", "profile", "moves", "rows", "cols", "complexity"),
    beside=("seed", "revision"),
)


def with_scenario(given: dict[str, Any], default: str) -> dict[str, Any]:
    """Spell out the shorthands in checked options, and name their scenario."""
    options = {**_PROFILES.get(given.get("profile", ""), {}), **given}
    options.pop("profile", None)
    if "medicines" in options:
        options.setdefault("potions", options.pop("medicines"))
    return {"scenario": "wander" if "moves" in given else default} | options


def over_rung(given: dict[str, Any], difficulty: int) -> dict[str, Any]:
    """Lay checked options over those that a difficulty stands for."""
    given = with_scenario(given, "wander")
    if given["scenario"] != "wander":
        raise OptionError(
            f"difficulty belongs to the scenario wander; {given['scenario']} sets its own length"
        )
    return LADDER[difficulty] | given


def resolve(declared: OptionSet, given: dict[str, Any]) -> dict[str, Any]:
    """Fill in every option, with `wander` as the default scenario, and refuse those that clash."""
    given = with_scenario(given, "wander")
    wandering = given["scenario"] == "wander"
    complexity = given.get("complexity", "advanced" if wandering else "basic")
    preset = dict(zip(_COUNTS + _LISTS, _PRESETS[complexity], strict=True))
    preset |= {name: list(preset[name]) for name in _LISTS}
    preset |= _wander_defaults(given) if wandering else _CLASSIC
    options = declared.defaults() | preset | given | {"complexity": complexity}
    _check_mechanisms(options)
    _check_scenario(options)
    return options


def _wander_defaults(given: dict[str, Any]) -> dict[str, Any]:
    """Choose about one floor cell a move, and enough objects that any slip changes the end."""
    moves = given.get("moves", _WANDER_MOVES)
    side = max(21, (isqrt(2 * moves) + 1) | 1)
    rows, cols = given.get("rows", side), given.get("cols", side)
    # The counts follow the 3/4 power of the length, in integers so that machines agree.
    room = min(max(moves, 100), 2 * (rows // 2) * (cols // 2) + 1)
    percent = isqrt(isqrt(room**3 * 100**4 // _WANDER_MOVES**3))
    percent = min(percent, room)  # keeps half of a small maze's floor free
    counts = [max(1, count * percent // 100) for count in _WANDER_COUNTS]
    return {"moves": moves, "rows": rows, "cols": cols, **dict(zip(_COUNTS, counts, strict=True))}


def _check_mechanisms(options: dict[str, Any]) -> None:
    advanced = options["complexity"] == "advanced"
    for kind in ("haste", "slow"):
        if kind in options["potion_kinds"] and not advanced:
            raise OptionError(
                f"potion_kinds has {kind}, which needs complexity advanced, "
                f"not {options['complexity']}"
            )
    if advanced and not options["key_materials"]:
        raise OptionError(
            f"complexity advanced needs at least one of {', '.join(MATERIALS)} in key_materials"
        )


def _check_scenario(options: dict[str, Any]) -> None:
    scenario, moves = options["scenario"], options["moves"]
    if scenario != "wander" and moves is not None:
        raise OptionError(f"moves belongs to the scenario wander; {scenario} sets its own length")
    if scenario == "wander" and options["checkpoints"] > moves:
        raise OptionError(
            f"checkpoints must be at most moves ({moves}), not {options['checkpoints']}"
        )
    if scenario == "treasure-and-leave" and "healing" not in options["potion_kinds"]:
        raise OptionError("the scenario treasure-and-leave needs healing among potion_kinds")
    lists = dict(zip(("traps", "potions", "doors", "chests"), _LISTS, strict=True))
    least = {
        "treasure-and-leave": {"chests": 1, "potions": 1},
        "death-and-stop": {"traps": 1},
        "mechanism-tour": {count: len(options[entries]) for count, entries in lists.items()},
    }
    for name, needed in least.get(scenario, {}).items():
        if options[name] < needed:
            why = f", one for each entry of {lists[name]}" if scenario == "mechanism-tour" else ""
            raise OptionError(
                f"{name} must be at least {needed} in the scenario {scenario}{why}, "
                f"not {options[name]}"
            )


def move_times(complexity: str) -> dict[str, int]:
    """Give the time that a move takes at each speed."""
    times = (2, 1, 3) if complexity == "advanced" else (1, 1, 1)
    return dict(zip(SPEEDS, times, strict=True))


def mechanisms_json(options: Mapping[str, Any]) -> dict[str, Any]:
    values = {camel_case(name): options[name] for name in MECHANISMS}
    copies = {key: value.copy() for key, value in values.items() if isinstance(value, list)}
    return values | copies | {"movementTime": move_times(options["complexity"])}


def recipe_of(options: dict[str, Any], revision: int = 1) -> _core.MazeRecipe:
    """Hand resolved options to the core's generator."""
    complexity = options["complexity"]
    medicine_rooms = complexity == "basic" and options["potion_kinds"] == ["healing"]
    return _core.MazeRecipe(options, revision, medicine_rooms, [*move_times(complexity).values()])
