"""The explorer before, during and after a walk."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from typing import Any

from maze_test._core import MazeStart
from maze_test.errors import OptionError
from maze_test.maze._model.cell import Cell
from maze_test.maze._model.fields import TREASURE_FIELDS
from maze_test.maze._options import MATERIALS
from maze_test.task.options import Integer, Option, OptionSet, camel_case, describe

_HEALTH, _AMOUNT = Integer(1, 10**15), Integer(0, 10**12)
_START = OptionSet(
    Option("health", _HEALTH, 10, ""),
    Option("health_max", _HEALTH, None, "", flags=("--max-health", "--maxHealth")),
    Option("keys", _AMOUNT, 0, ""),
    Option("treasures", _AMOUNT, 0, ""),
    beside=("keysByMaterial",),
)
_KEYS = OptionSet(*(Option(material, _AMOUNT, 0, "") for material in MATERIALS))


@dataclass(frozen=True)
class _Record:
    def to_dict(self) -> dict[str, Any]:
        """JSON-ready, with camelCase keys."""
        return {camel_case(name): _plain(value) for name, value in vars(self).items()}


def _plain(value: object) -> object:
    if isinstance(value, Cell):
        return value._asdict()
    return list(value) if isinstance(value, tuple) else copy(value)


@dataclass(frozen=True)
class InitialState(_Record):
    """`keys` counts the ordinary keys only."""

    health: int
    health_max: int
    keys: int
    keys_by_material: dict[str, int] = field(hash=False)
    treasures: int


@dataclass(frozen=True)
class State(_Record):
    """The explorer between two moves. `keys` counts the ordinary keys only."""

    position: Cell
    health: int
    health_max: int
    keys: int
    keys_by_material: dict[str, int] = field(hash=False)
    treasures: int
    treasures_by_type: dict[str, int] = field(hash=False)
    elapsed_time: int
    speed: str
    speed_remaining: int
    poison_damage: int
    poison_remaining: int
    alive: bool
    reached_goal: bool
    opened_doors: tuple[str, ...]
    collected_keys: tuple[str, ...]
    opened_chests: tuple[str, ...]
    triggered_traps: tuple[str, ...]
    used_medicines: tuple[str, ...]
    used_potions: tuple[str, ...]


@dataclass(frozen=True)
class Answers(_Record):
    """The end of a walk. `keys` and `treasures` count all kinds together."""

    final_position: str
    keys: int
    keys_by_material: dict[str, int] = field(hash=False)
    treasures: int
    treasures_by_type: dict[str, int] = field(hash=False)
    health: int
    alive: bool
    reached_goal: bool
    opened_doors: int
    opened_chests: int
    triggered_traps: int
    used_medicines: int
    used_potions: int
    elapsed_time: int
    final_speed: str
    speed_remaining: int
    poison_damage: int
    poison_remaining: int
    blocked_moves: int
    blocked_after_death: int


def record_values(record: type[_Record], values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a record's attributes that the core's fields give under the same name."""
    values = {
        **values,
        "keysByMaterial": {material: values[f"{material}Keys"] for material in MATERIALS},
        "treasuresByType": {kind: values[name] for kind, name in TREASURE_FIELDS.items()},
    }
    keys = {declared.name: camel_case(declared.name) for declared in fields(record)}
    return {name: values[key] for name, key in keys.items() if key in values}


def checked_start(
    start: InitialState | Mapping[str, Any] | None,
) -> MazeStart:
    """A user's starting state, as the core takes it."""
    if isinstance(start, InitialState):
        start = start.to_dict()
    if not isinstance(start, Mapping | None):
        raise OptionError(f"the start is a mapping such as {{'health': 10}}, not {describe(start)}")
    given = dict(start or {})
    by_material = given.pop("keysByMaterial", None) or given.pop("keys_by_material", None) or {}
    if not isinstance(by_material, Mapping):
        raise OptionError(f"keysByMaterial is a mapping of counts, not {describe(by_material)}")
    values = _START.defaults() | _START.check(given)
    health, maximum = values["health"], values["health_max"] or values["health"]
    if health > maximum:
        raise OptionError(f"health ({health}) must not be above healthMax ({maximum})")
    keys = _KEYS.defaults() | _KEYS.check(by_material)
    held = [values["keys"], *keys.values()]
    return MazeStart(health=health, max_health=maximum, keys=held, treasures=values["treasures"])
