"""A simulated walk, and its trace."""

from __future__ import annotations

import operator
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, overload

from maze_test import _core
from maze_test.errors import OptionError
from maze_test.maze._model.cell import core_text, parse_cell
from maze_test.maze._model.events import events_of
from maze_test.maze._model.maze import Maze
from maze_test.maze._model.state import Answers, InitialState, State, checked_start, record_values
from maze_test.maze._options import MATERIALS
from maze_test.task.options import describe

DIRECTIONS = {"U": "up", "D": "down", "L": "left", "R": "right"}
_LETTERS = {word: letter for letter, name in DIRECTIONS.items() for word in (name, letter.lower())}
_USED_LISTS = {
    "door": "opened_doors",
    "key": "collected_keys",
    "chest": "opened_chests",
    "trap": "triggered_traps",
    "medicine": "used_medicines",
    "potion": "used_potions",
}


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
    """What `simulate` gives."""

    def __init__(self, native: _core.MazeWalk, make_maze: Callable[[], Maze]) -> None:
        self._native, self._make_maze = native, make_maze

    @cached_property
    def maze(self) -> Maze:
        return self._make_maze()

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(map(DIRECTIONS.__getitem__, self._native.moves()))

    @cached_property
    def initial_state(self) -> InitialState:
        start = self._native.start()
        ordinary, *others = start.keys
        by_material = dict(zip(MATERIALS, others, strict=True))
        return InitialState(start.health, start.max_health, ordinary, by_material, start.treasures)

    @cached_property
    def answers(self) -> Answers:
        return Answers(**record_values(Answers, self._native.fields()))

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
            direction=DIRECTIONS[step.direction],
            before=self._state(step.before, index),
            moved=step.events.blocked is None,
            reason=step.events.blocked,
            events=tuple(events_of(step.events, self.maze._pieces)),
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
        shared = record_values(State, values)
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
    native = checked_maze(maze)._layout.walk(_letters(moves), checked_start(start))
    return Walk(native, lambda: maze)


def checked_maze(maze: object) -> Maze:
    if not isinstance(maze, Maze):
        raise OptionError(
            f"expected a Maze, as build_maze or trial.maze gives, not {describe(maze)}"
        )
    return maze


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
