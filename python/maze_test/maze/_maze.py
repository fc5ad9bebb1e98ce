"""A maze, and the operations on one that lie below a trial."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from maze_test import _core
from maze_test.errors import OptionError
from maze_test.maze._options import (
    CONTENT_OPTIONS,
    MATERIALS,
    MECHANISMS,
    OPTIONS,
    POTION_KINDS,
    TREASURE_TYPES,
    mechanisms_json,
    move_times,
    recipe_of,
    resolve,
)
from maze_test.maze._pieces import (
    Cell,
    CellLike,
    Door,
    Piece,
    Trap,
    as_piece,
    core_text,
    numbered,
    parse_cell,
    pieces_of,
)
from maze_test.task.options import SEED, OptionSet, camel_case, describe

_CONTENT = OptionSet(*CONTENT_OPTIONS)


@dataclass(frozen=True)
class JsonRecord:
    def to_dict(self) -> dict[str, Any]:
        """Give a copy that is ready for JSON, with camelCase keys."""
        return {camel_case(name): _plain(value) for name, value in vars(self).items()}


def _plain(value: object) -> object:
    if isinstance(value, Cell):
        return value._asdict()
    return list(value) if isinstance(value, tuple) else copy(value)


@dataclass(frozen=True)
class Metrics(JsonRecord):
    total_cells: int
    wall_cells: int
    floor_cells: int
    connected_floor_cells: int
    connected: bool
    floor_adjacency_edges: int
    independent_cycles: int
    dead_ends: int
    junctions: int
    entry_goal_distance: int | None
    door_count: int
    gating_door_count: int
    object_counts: dict[str, int] = field(hash=False)


@dataclass(frozen=True)
class Maze:
    """Walls, an entry, a goal and pieces. Get one from a trial, `carve` or `build_maze`.

    `terrain` has `#` for wall and `.` for floor. `mechanisms` holds the options that chose the
    contents, and `seed` is the effective seed; a maze written by hand has no seeds.
    """

    terrain: tuple[str, ...]
    entry: Cell
    goal: Cell
    doors: tuple[Door, ...]
    objects: tuple[Piece, ...]
    mechanisms: dict[str, Any] = field(hash=False)
    braid: float | None = None
    seed: int | None = None
    requested_seed: int | None = None

    @property
    def rows(self) -> int:
        return len(self.terrain)

    @property
    def cols(self) -> int:
        return len(self.terrain[0])

    @cached_property
    def metrics(self) -> Metrics:
        measured = self._layout.measure()
        floor = measured["floor_cells"]
        return Metrics(
            **measured,
            total_cells=self.rows * self.cols,
            wall_cells=self.rows * self.cols - floor,
            connected=measured["connected_floor_cells"] == floor,
            independent_cycles=measured["floor_adjacency_edges"] - floor + 1,
            door_count=len(self.doors),
            object_counts=dict(Counter(piece.type for piece in self.objects)),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "schemaVersion": "solid-cell-maze-v4@1",
            "id": self._id,
            "seed": self.seed,
            "requestedSeed": self.requested_seed,
            "rows": self.rows,
            "cols": self.cols,
            "braid": self.braid,
            "coordinateSystem": {
                "origin": "top-left",
                "columns": "letters-left-to-right",
                "rows": "numbers-top-to-bottom",
            },
            "mechanisms": mechanisms_json(self.mechanisms),
            "terrain": list(self.terrain),
            "entry": self.entry._asdict(),
            "goal": self.goal._asdict(),
            "doors": [door.to_dict() for door in self.doors],
            "objects": [piece.to_dict() for piece in self.objects],
            "metrics": self.metrics.to_dict(),
        }

    def _repr_svg_(self) -> str | None:
        from maze_test.maze._scene import maze_scene
        from maze_test.task.drawing import notebook_svg

        return notebook_svg(maze_scene(self._layout))

    @property
    def _id(self) -> str:
        origin = "custom" if self.requested_seed is None else self.requested_seed
        return f"maze-test-{self.rows}x{self.cols}-{origin}"

    @cached_property
    def _pieces(self) -> tuple[Piece, ...]:
        """The doors and the objects, in the core's order."""
        return self.doors + self.objects

    @cached_property
    def _layout(self) -> _core.MazeLayout:
        pieces = [(piece.position.name, piece._traits()) for piece in self._pieces]
        times = list(move_times(self.mechanisms["complexity"]).values())
        return _core.MazeLayout(self.terrain, self.entry.name, self.goal.name, pieces, times)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_layout"}

    def __repr__(self) -> str:
        return (
            f"Maze(rows={self.rows}, cols={self.cols}, entry={self.entry}, goal={self.goal}, "
            f"doors={len(self.doors)}, objects={len(self.objects)}, seed={self.seed})"
        )


def maze_of(
    layout: _core.MazeLayout, options: Mapping[str, Any], seed: int | None, requested: int | None
) -> Maze:
    """Copy out of the core a maze that it made with these options."""
    return Maze(
        tuple(layout.draw().split("\n")),
        parse_cell(layout.entry),
        parse_cell(layout.goal),
        *_doors_and_objects(pieces_of(layout)),
        {name: options[name] for name in MECHANISMS},
        options["braid"],
        seed,
        requested,
    )


def build_maze(
    terrain: str | Iterable[str],
    entry: CellLike,
    goal: CellLike,
    *,
    doors: Iterable[Door | Mapping[str, Any]] = (),
    objects: Iterable[Piece | Mapping[str, Any]] = (),
    complexity: str | None = None,
) -> Maze:
    """Make your own maze from rows of `#` and `.`, given as a list or as one string of lines.

    `complexity` defaults to the lowest that has all the objects; `advanced` adds time and speed.
    """
    pieces = [as_piece(door, "door") for door in _bounded(doors, "doors")]
    pieces += [as_piece(piece) for piece in _bounded(objects, "objects")]
    pieces = numbered(list(map(copy, pieces)))
    maze = Maze(
        _rows_of(terrain),
        parse_cell(entry),
        parse_cell(goal),
        *_doors_and_objects(pieces),
        _mechanisms_of(pieces, complexity),
    )
    maze._layout  # noqa: B018  # the core checks the rows and each position
    return maze


def _bounded(values: Any, name: str, most: int = _core.MAX_MAZE_PIECES) -> list[Any]:
    """List a user's values, and stop at the limit, since they may never end."""
    if isinstance(values, (str, Mapping)) or not isinstance(values, Iterable):
        raise OptionError(f"{name} must be a list, not {describe(values)}")
    taken = list(islice(values, most + 1))
    if len(taken) > most:
        raise OptionError(f"{name} has more than {most:,} entries, which is the limit")
    return taken


def _rows_of(terrain: str | Iterable[str]) -> tuple[str, ...]:
    if isinstance(terrain, str):
        terrain = terrain.strip().splitlines()
    rows = _bounded(terrain, "terrain", _core.MAX_SIDE)
    for row in rows:
        if not isinstance(row, str):
            raise OptionError(f"a row of terrain is text made of # and ., not {describe(row)}")
    if sum(map(len, rows)) > 2 * _core.MAX_CELLS:
        raise OptionError(f"terrain has more than {_core.MAX_CELLS:,} cells, which is the limit")
    return tuple(filter(None, (core_text(row).lstrip("\ufeff").strip() for row in rows)))


def _doors_and_objects(pieces: list[Piece]) -> tuple[tuple[Door, ...], tuple[Piece, ...]]:
    doors = tuple(piece for piece in pieces if isinstance(piece, Door))
    return doors, tuple(piece for piece in pieces if not isinstance(piece, Door))


def _mechanisms_of(pieces: list[Piece], complexity: str | None) -> dict[str, Any]:
    """Work out the options that would describe a user's own pieces."""
    words = {value for piece in pieces for value in vars(piece).values()}
    kinds = [kind for kind in POTION_KINDS if kind in words]
    timed = bool(words & {"haste", "slow"})
    least = "advanced" if timed else "intermediate" if kinds else "basic"
    complexity = least if complexity is None else OPTIONS["complexity"].check(complexity)
    if timed and complexity != "advanced":
        raise OptionError(f"haste and slow potions need complexity advanced, not {complexity}")
    return dict.fromkeys(MECHANISMS) | {
        "complexity": complexity,
        "trap_damages": [piece.damage for piece in pieces if isinstance(piece, Trap)],
        "potion_kinds": kinds,
        "key_materials": [material for material in MATERIALS if material in words],
        "treasure_types": [treasure for treasure in TREASURE_TYPES if treasure in words],
    }


def checked_maze(maze: object) -> Maze:
    if not isinstance(maze, Maze):
        raise OptionError(
            f"expected a Maze, as build_maze or trial.maze gives, not {describe(maze)}"
        )
    return maze


def carve(rows: int = 15, cols: int = 15, *, seed: int = 1, braid: float = 0.0) -> Maze:
    """Carve walls with an entry and a goal, as a trial with this effective seed has them."""
    rows, cols = OPTIONS["rows"].check(rows), OPTIONS["cols"].check(cols)
    seed, braid = SEED.check(seed), OPTIONS["braid"].check(braid)
    layout = _core.MazeLayout.carve(rows, cols, braid, seed)
    return maze_of(layout, _mechanisms_of([], None) | {"braid": braid}, seed, seed)


def furnish(maze: Maze, *, seed: int | None = None, **options: Any) -> Maze:
    """Give the maze new doors and objects, placed as the classic scenarios place them.

    `options` are those of `generate_trial` that choose contents. `seed` defaults to the maze's.
    """
    maze = checked_maze(maze)
    if seed is None:
        seed = SEED.default if maze.seed is None else maze.seed
    resolved = resolve(OPTIONS, _CONTENT.check(options) | {"scenario": "success"})
    layout = recipe_of(resolved).furnish(maze._layout, SEED.check(seed))
    return maze_of(layout, resolved | {"braid": maze.braid}, maze.seed, maze.requested_seed)


def validate(maze: Maze) -> list[str]:
    """Name each condition of a classic maze that this one breaks. It can still be walked."""
    return checked_maze(maze)._layout.problems()


def measure(maze: Maze) -> Metrics:
    return checked_maze(maze).metrics


def draw(maze: Maze) -> str:
    """Draw a maze with `S` for the entry, `G` for the goal, and each piece's initial."""
    rows = [bytearray(row.encode()) for row in checked_maze(maze).terrain]
    marks = [(piece.position, piece.type[0].upper()) for piece in maze._pieces]
    for (row, col), symbol in [(maze.entry, "S"), (maze.goal, "G"), *marks]:
        rows[row - 1][col - 1] = ord(symbol)
    return b"\n".join(rows).decode()


def shortest_path(
    maze: Maze, start: CellLike | None = None, end: CellLike | None = None
) -> list[Cell] | None:
    """Find the cells from `start` (the entry) to `end` (the goal), ignoring doors, or None."""
    maze = checked_maze(maze)
    first = maze.entry if start is None else parse_cell(start)
    last = maze.goal if end is None else parse_cell(end)
    cells = maze._layout.route(first.name, last.name)
    return None if cells is None else [Cell(row + 1, col + 1) for row, col in cells]
