"""A simulated walk: the explorer's states, and the trace between them."""

from __future__ import annotations

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import islice
from typing import Any, overload

from maze_test import _core
from maze_test._core import MazeStart
from maze_test.errors import OptionError
from maze_test.maze._events import events_json
from maze_test.maze._maze import JsonRecord, Maze, checked_maze
from maze_test.maze._options import MATERIALS
from maze_test.maze._pieces import Cell, core_text, parse_cell
from maze_test.maze._prompt import TREASURE_FIELDS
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
_DIRECTIONS = {"U": "up", "D": "down", "L": "left", "R": "right"}
_LETTERS = {word: letter for letter, name in _DIRECTIONS.items() for word in (name, letter.lower())}
_USED_LISTS = {
    "door": "opened_doors",
    "key": "collected_keys",
    "chest": "opened_chests",
    "trap": "triggered_traps",
    "medicine": "used_medicines",
    "potion": "used_potions",
}
"""The attribute of a `State` that lists the used pieces of each type."""


@dataclass(frozen=True)
class InitialState(JsonRecord):
    """What the explorer sets out with. `keys` counts the ordinary keys only."""

    health: int
    health_max: int
    keys: int
    keys_by_material: dict[str, int] = field(hash=False)
    treasures: int


@dataclass(frozen=True)
class State(JsonRecord):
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
class Answers(JsonRecord):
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


def _record_values(record: type[JsonRecord], values: Mapping[str, Any]) -> dict[str, Any]:
    """Pick out of the core's fields those that a record has, under the record's names."""
    values = {
        **values,
        "keysByMaterial": {material: values[f"{material}Keys"] for material in MATERIALS},
        "treasuresByType": {kind: values[name] for kind, name in TREASURE_FIELDS.items()},
    }
    keys = {declared.name: camel_case(declared.name) for declared in fields(record)}
    return {name: values[key] for name, key in keys.items() if key in values}


@dataclass(frozen=True)
class Step:
    """One move. `step` counts from 1, and `reason` says why a move was blocked."""

    step: int
    direction: str
    before: State = field(repr=False)
    moved: bool
    reason: str | None
    events: tuple[dict[str, Any], ...] = field(hash=False)
    after: State = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        states = {"before": self.before.to_dict(), "after": self.after.to_dict()}
        return vars(self) | states | {"events": [dict(event) for event in self.events]}


class Walk:
    """Moves that were made in a maze, and where they led. Each part is made on first use."""

    def __init__(self, native: _core.MazeWalk, make_maze: Callable[[], Maze]) -> None:
        self._native, self._make_maze = native, make_maze

    @cached_property
    def maze(self) -> Maze:
        return self._make_maze()

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(map(_DIRECTIONS.__getitem__, self._native.moves()))

    @cached_property
    def initial_state(self) -> InitialState:
        start = self._native.start()
        ordinary, *others = start.keys
        by_material = dict(zip(MATERIALS, others, strict=True))
        return InitialState(start.health, start.max_health, ordinary, by_material, start.treasures)

    @cached_property
    def answers(self) -> Answers:
        return Answers(**_record_values(Answers, self._native.fields()))

    @cached_property
    def state(self) -> State:
        """The final state."""
        return self._state(self._native.fields(), len(self._native))

    @property
    def trace(self) -> Trace:
        return Trace(self)

    def _step(self, index: int) -> Step:
        step = self._native.step(index)
        return Step(
            step=index + 1,
            direction=_DIRECTIONS[step.direction],
            before=self._state(step.before, index),
            moved=step.events.blocked is None,
            reason=step.events.blocked,
            events=tuple(events_json(step.events, self.maze._pieces)),
            after=self._state(step.after, index + 1),
        )

    @cached_property
    def _uses(self) -> dict[str, tuple[list[int], list[str]]]:
        """For each list of a state, the moves that used its pieces, and their ids."""
        uses: dict[str, tuple[list[int], list[str]]] = {
            name: ([], []) for name in _USED_LISTS.values()
        }
        for move, place in self._native.uses():
            piece = self.maze._pieces[place]
            moves, ids = uses[_USED_LISTS[piece.type]]
            moves.append(move)
            ids.append(piece.id)
        return uses

    def _state(self, values: Mapping[str, Any], moves_made: int) -> State:
        shared = _record_values(State, values)
        for name, (moves, ids) in self._uses.items():
            shared[name] = tuple(ids[: bisect_left(moves, moves_made)])
        shared["keys"] -= sum(shared["keys_by_material"].values())
        return State(
            position=parse_cell(values["finalPosition"]),
            health_max=self.initial_state.health_max,
            speed=values["finalSpeed"],
            **shared,
        )

    def _arguments(self) -> tuple[Maze, str, InitialState]:
        return self.maze, self._native.moves(), self.initial_state

    def __reduce__(self) -> tuple[Any, ...]:
        return simulate, self._arguments()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Walk) and self._arguments() == other._arguments()

    def __hash__(self) -> int:
        return hash(self._arguments())

    def __repr__(self) -> str:
        return f"Walk(moves={len(self._native)}, answers={self.answers})"


@dataclass(frozen=True, repr=False)
class Trace(Sequence[Step]):
    """The steps of a walk, each built when it is asked for."""

    _walk: Walk

    def __len__(self) -> int:
        return len(self._walk._native)

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            return list(map(self._walk._step, range(len(self))[index]))
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"the trace has {len(self)} steps, and no index {describe(index)}")
        return self._walk._step(operator.index(index) % len(self))

    def __repr__(self) -> str:
        return f"Trace({len(self)} steps)"


def simulate(
    maze: Maze,
    moves: str | Iterable[str],
    start: InitialState | Mapping[str, Any] | None = None,
) -> Walk:
    """Make `moves`, a string over `UDLR` or a list of directions, from the maze's entry.

    `start` has the keys of `initialState`. By default the explorer has health 10 and no keys.
    """
    native = checked_maze(maze)._layout.walk(_letters(moves), _checked_start(start))
    return Walk(native, lambda: maze)


def _checked_start(start: InitialState | Mapping[str, Any] | None) -> MazeStart:
    """Check a user's starting state, and give it as the core takes it."""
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


def _letters(moves: object) -> str:
    most = _core.MAX_MAZE_MOVES
    if isinstance(moves, str):
        letters = core_text(moves[: 2 * most + 1]).translate(dict.fromkeys(b" \t\r\n,")).upper()
        too_long = len(moves) > 2 * most
    elif isinstance(moves, Iterable) and not isinstance(moves, bytes | Mapping | set):
        letters, too_long = "".join(map(_letter, islice(moves, most + 1))), False
    else:
        raise OptionError(f"moves are a string over UDLR or a list, not {describe(moves)}")
    if too_long or len(letters) > most:
        raise OptionError(f"there are more than {most:,} moves, which is the limit")
    return letters


def _letter(move: object) -> str:
    letter = _LETTERS.get(move.lower()) if isinstance(move, str) else None
    if letter is None:
        raise OptionError(f"a move is up, down, left, right or U, D, L, R, not {describe(move)}")
    return letter
