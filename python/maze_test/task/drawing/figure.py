"""Lays a scene out as boxes, icons and texts, in whole pixels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

from maze_test._util.catalogue import Catalogues
from maze_test._util.terminal import display_width
from maze_test.errors import OptionError
from maze_test.task.drawing.icons import COLOURS, FLOOR, GRID, GUIDE, INK, ROUTE, STRETCH, WALL_FILL
from maze_test.task.scene import OFFSETS, WALL, Cell, Look, Mark, Route, Scene

LEGEND_WORDS = Catalogues(__file__)
MOST_CELLS = 1001 * 1001
MOST_MOVES_DRAWN = 1_000_000

# Vision models cut an image into patches, often of 32 pixels. No patch straddles two cells.
_PATCH = 32
_MOST_LARGE_CELLS = 15
_MOST_PIXELS_A_SIDE = 4000
_LEAST_RULED_CELL = 12
_WALL_RUN = re.compile(f"{WALL}+")

Box = tuple[int, int, int, int]
"""The left, the top, the right and the bottom."""


class Boxes(NamedTuple):
    boxes: Sequence[Box]
    colour: str


class Icon(NamedTuple):
    look: Look
    left: int
    top: int
    size: int
    mark: Mark | None = None


class Text(NamedTuple):
    """A line whose capitals are `size` high, and whose middle is at `y`."""

    text: str
    x: int
    y: int
    size: int
    centred: bool = True
    colour: str = INK


Part = Boxes | Icon | Text


class Figure(NamedTuple):
    """A picture, whose parts are painted in order on white. `cell` is the side of a map's cell."""

    width: int
    height: int
    cell: int
    parts: list[Part]


class _Grid(NamedTuple):
    left: int
    top: int
    cell: int

    @property
    def text_size(self) -> int:
        return 16 if self.cell > _PATCH else 12

    def centre(self, cell: Cell) -> tuple[int, int]:
        half = self.cell // 2
        return self.left + cell[1] * self.cell + half, self.top + cell[0] * self.cell + half

    def bar(self, start: Cell, end: Cell, share: float) -> Box:
        """Join two cells' centres by a straight line that is `share` of a cell thick."""
        (left, top), (right, bottom) = sorted(map(self.centre, (start, end)))
        reach = max(1, round(self.cell * share / 2))
        return left - reach, top - reach, right + reach, bottom + reach


def check_size(options: Mapping[str, Any]) -> None:
    """Refuse a map that is too large to draw, before it is made."""
    rows, cols = options.get("rows"), options.get("cols")
    if isinstance(rows, int) and isinstance(cols, int) and rows * cols > MOST_CELLS:
        raise OptionError(
            f"a picture shows up to {MOST_CELLS:,} cells (1001 by 1001), "
            f"and this map has {rows * cols:,} ({rows} by {cols})"
        )


def figure_of(scene: Scene, with_route: bool, with_legend: bool = True) -> Figure:
    rows, cols = len(scene.terrain), len(scene.columns)
    grid = _grid_of(scene)
    right, bottom = grid.left + cols * grid.cell, grid.top + rows * grid.cell
    cells = route_cells(scene.route if with_route else None)
    marks, lines = still_marks(scene, cells), list(_lines(scene, cells, grid))
    parts: list[Part] = [*_ground(scene, grid, right, bottom), *_labels(scene, grid)]
    parts += [boxes for _, bands in lines for boxes in bands]
    parts += _icons(scene, marks, grid)
    if with_legend:
        entries: list[tuple[str, Look | list[Boxes]]] = [(k.label, k) for k in legend_of(marks)]
        legend, right, bottom = _legend([*entries, *lines], grid, right, bottom)
        parts += legend
    return Figure(right + _PATCH, bottom + _PATCH, grid.cell, parts)


def _grid_of(scene: Scene) -> _Grid:
    side = max(len(scene.terrain), len(scene.columns))
    largest = 2 * _PATCH if side <= _MOST_LARGE_CELLS or scene.texts else _PATCH
    cell = max(2, min(largest, _MOST_PIXELS_A_SIDE // side))
    return _Grid(_PATCH if len(scene.terrain) < 100 else 2 * _PATCH, _PATCH, cell)


def wall_runs(terrain: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yield each run of walls: its row, its first column and the column after its last."""
    for row, line in enumerate(terrain):
        for run in _WALL_RUN.finditer(line):
            yield row, run.start(), run.end()


def _ground(scene: Scene, grid: _Grid, right: int, bottom: int) -> Iterator[Boxes]:
    left, top, cell = grid
    yield Boxes([(left, top, right, bottom)], FLOOR)
    walls = [
        (left + start * cell, top + row * cell, left + end * cell, top + (row + 1) * cell)
        for row, start, end in wall_runs(scene.terrain)
    ]
    yield Boxes(walls, WALL_FILL)
    if cell >= _LEAST_RULED_CELL:  # over the walls too, so that their cells can be counted
        upright = [(x - 1, top - 1, x + 1, bottom + 1) for x in range(left, right + 1, cell)]
        level = [(left - 1, y - 1, right + 1, y + 1) for y in range(top, bottom + 1, cell)]
        yield Boxes(upright + level, GRID)


def _labels(scene: Scene, grid: _Grid) -> Iterator[Text]:
    """Yield the axes' labels, every n-th only where they would touch, and the cells' texts."""
    size = grid.text_size
    across = ceil((len(scene.columns[-1]) * size + 4) / grid.cell)
    for col in range(across > 1, len(scene.columns), across):
        yield Text(scene.columns[col], grid.centre((0, col))[0], grid.top // 2, size)
    down = ceil((size + 6) / grid.cell)
    for row in range(down > 1, len(scene.terrain), down):
        yield Text(str(row + 1), grid.left // 2 - 1, grid.centre((row, 0))[1], size - 2 * (row > 8))
    size = min(20, grid.cell * 7 // 8 // max(map(len, scene.texts.values()), default=1))
    for cell, text in scene.texts.items():
        yield Text(text, *grid.centre(cell), size, colour=COLOURS["navy"][0])


def route_cells(route: Route | None) -> Sequence[Cell]:
    if route is None:
        return ()
    if len(route.moves) > MOST_MOVES_DRAWN:
        raise OptionError(
            f"a picture shows a route of up to {MOST_MOVES_DRAWN:,} moves, "
            f"and this one has {len(route.moves):,}"
        )
    return route.cells()


def _lines(scene: Scene, cells: Sequence[Cell], grid: _Grid) -> Iterator[tuple[str, list[Boxes]]]:
    """Yield each kind of line on the map with its name, from the bottom layer up."""
    if not cells or scene.route is None or scene.route.jumps:
        return
    words = LEGEND_WORDS[scene.language]

    def trail(cells: Sequence[Cell], colour: str, share: float = 0.25) -> Boxes:
        # Each straight once, since a reply that is stuck in a loop may repeat it without end.
        straights = dict.fromkeys(pairwise(_corners(cells)))
        return Boxes([grid.bar(start, end, share) for start, end in straights], colour)

    bounds = pairwise((len(cells) - 1) * band // len(ROUTE) for band in range(len(ROUTE) + 1))
    bands = zip(bounds, ROUTE, strict=True)
    yield words["route"], [trail(cells[first : last + 1], tint) for (first, last), tint in bands]
    if stretches := [cells[it.first - 1 : it.last + 1] for it in scene.faults if it.stretch]:
        yield words["stretch"], [trail(stretch, STRETCH) for stretch in stretches]
    if ticks := _ticks(cells, scene.route.moves, grid):
        yield words["blocked"], [Boxes(ticks, COLOURS["red"][0])]
    if scene.guide:
        yield words["guide"], [trail(scene.guide, GUIDE, 0.08)]


def _corners(cells: Sequence[Cell]) -> list[Cell]:
    """List the ends of a route, and the cells where it turns."""
    corners, heading = [cells[0]], None
    for before, after in pairwise(cells):
        if before != after:
            direction = (after[0] - before[0], after[1] - before[1])
            if direction == heading:
                corners.pop()
            corners.append(after)
            heading = direction
    return corners


def _ticks(cells: Sequence[Cell], moves: str, grid: _Grid) -> list[Box]:
    """Put a short bar on each side of a cell at which a move was blocked."""
    steps = zip(pairwise(cells), moves, strict=True)
    thin, long = max(1, grid.cell // 20), max(1, grid.cell // 5)
    ticks = []
    for cell, move in dict.fromkeys((a, move) for (a, b), move in steps if a == b):
        (x, y), (down, right) = grid.centre(cell), OFFSETS[move]
        x, y = x + right * (grid.cell // 2), y + down * (grid.cell // 2)
        across, high = (thin, long) if right else (long, thin)
        ticks.append((x - across, y - high, x + across, y + high))
    return ticks


def fault_marks(scene: Scene) -> list[Mark]:
    look = Look(LEGEND_WORDS[scene.language]["mistake"], "X", "cross", "red")
    return [
        Mark(fault.cell, look, fault.text)
        for fault in scene.faults
        if fault.cell is not None and scene.holds(fault.cell)
    ]


def still_marks(scene: Scene, cells: Sequence[Cell]) -> list[Mark]:
    """List the marks of a picture that does not move, from the bottom layer up."""
    walker = [Mark(cells[-1], scene.route.walker)] if scene.route and cells else []
    marks = list(scene.marks)
    if walker:  # a walker that is also a mark has left its cell
        start = Look(LEGEND_WORDS[scene.language]["start"], "S", "start", "green")
        marks = [m._replace(look=start) if m.look == walker[0].look else m for m in marks]
    return [*marks, *walker, *fault_marks(scene)]


def _icons(scene: Scene, marks: Sequence[Mark], grid: _Grid) -> Iterator[Icon]:
    """Place each mark's icon. One that would hide a text or another goes in a corner, smaller."""
    size, small = max(6, grid.cell * 7 // 8), max(6, grid.cell * (3 if scene.texts else 5) // 8)
    half, held = grid.cell // 2, dict.fromkeys(scene.texts, 1)
    for mark in marks:
        (x, y), shape = grid.centre(mark.cell), mark.look.shape
        others = 0 if shape == "cross" and not scene.texts else held.get(mark.cell, 0)
        if others:
            left = x + half - small if others % 2 else x - half
            yield Icon(mark.look, left, y + half - small, small, mark)
        else:
            yield Icon(mark.look, x - size // 2, y - size // 2, size, mark)
        held[mark.cell] = others + (shape != "dot")


def legend_of(marks: Sequence[Mark]) -> list[Look]:
    """List each look once, with those of one shape together."""
    looks = list(dict.fromkeys(mark.look for mark in marks))
    shapes = [look.shape for look in looks]
    return sorted(looks, key=lambda look: (shapes.index(look.shape), look.badge))


def _legend(
    entries: Sequence[tuple[str, Look | list[Boxes]]], grid: _Grid, right: int, bottom: int
) -> tuple[list[Part], int, int]:
    """Lay the legend out in columns beside the map, and return the new right and bottom too."""
    size = grid.text_size - 2
    icon, pitch = size * 5 // 2, size * 3
    per_column = max(8, (bottom - grid.top) // pitch)
    parts: list[Part] = []
    for first in range(0, len(entries), per_column):
        column, left = entries[first : first + per_column], right + 2 * size
        for place, (label, sample) in enumerate(column):
            y = grid.top + place * pitch + pitch // 2
            if isinstance(sample, Look):
                parts.append(Icon(sample, left, y - icon // 2, icon))
            else:
                for at, band in enumerate(sample):
                    box = left + icon * at // len(sample), y - 3, left + icon, y + 3
                    parts.append(Boxes([box], band.colour))
            parts.append(
                Text(label[:1].upper() + label[1:], left + icon + size, y, size, centred=False)
            )
        right = left + icon + size * (1 + max(display_width(label) for label, _ in column))
        bottom = max(bottom, grid.top + len(column) * pitch)
    return parts, right, bottom
