"""Lays a scene out as lines, icons and labels, so that its SVG and its PNG are one picture."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import Literal, NamedTuple

from maze_test._util.terminal import display_width
from maze_test.pictures._icons import COLOURS, FAINT, GUIDE, INK, ROUTE, STRETCH, WALL
from maze_test.pictures._plan import (
    WALL_WIDTH,
    Point,
    legend_of,
    mark_title,
    route_cells,
    still_marks,
    wall_lines,
    words_in,
)
from maze_test.task.scene import OFFSETS, Cell, Look, Mark, Scene

_MARGIN, _AXIS_TEXT, _LEGEND_TEXT, _LEGEND_ICON, _LEGEND_ROW = 16, 11, 13, 20, 26


class Lines(NamedTuple):
    """Polylines with round ends."""

    lines: Iterable[Sequence[Point]]
    colour: str
    width: float


class Icon(NamedTuple):
    look: Look
    centre: Point
    size: int
    title: str = ""


class Labels(NamedTuple):
    """Texts, each at a point on its baseline."""

    texts: Sequence[tuple[Point, str]]
    size: int
    colour: str
    anchor: Literal["start", "middle", "end"]


Part = Lines | Icon | Labels


class Figure(NamedTuple):
    """Lengths are in CSS pixels. `floor` is the map's left, top, width and height."""

    title: str
    width: int
    height: int
    floor: tuple[int, int, int, int]
    parts: list[Part]


class _Grid(NamedTuple):
    left: int
    top: int
    cell: int

    def at(self, x: float, y: float) -> Point:
        return self.left + (x + 0.5) * self.cell, self.top + (y + 0.5) * self.cell

    def centre(self, cell: Cell) -> Point:
        return self.at(cell[1], cell[0])


def figure_of(scene: Scene, with_route: bool) -> Figure:
    rows, cols, words = len(scene.terrain), len(scene.columns), words_in(scene.language)
    side = max(rows, cols)
    cell = max(min(36, 600 // side), min(20, 4000 // side), 2) // 2 * 2
    grid = _Grid(_MARGIN + _text_width(str(rows), _AXIS_TEXT) + 6, _MARGIN + _AXIS_TEXT + 4, cell)
    walls = ([grid.at(*start), grid.at(*end)] for start, end in wall_lines(scene.terrain))
    parts: list[Part] = [Lines(walls, WALL, WALL_WIDTH * cell), *_axes(scene, grid)]

    cells = route_cells(scene.route if with_route else None)
    swatches: list[tuple[str, Callable[[Point], list[Part]]]] = []
    if cells and scene.route:
        parts += _route(cells, grid)
        swatches.append((words["route"], _route_swatch))
        for fault in filter(lambda fault: fault.stretch, scene.faults):
            parts.append(_trail(cells[fault.first - 1 : fault.last + 1], STRETCH, grid))
            swatches.append((words["stretch"], _line_swatch(STRETCH, 6)))
        if ticks := _ticks(cells, scene.route.moves, grid):
            parts.append(Lines(ticks, COLOURS["red"][0], cell / 12))
            swatches.append((words["blocked"], _swatch(Look("", "", "tick", "red"))))
    if cells and scene.guide:
        parts.append(Lines([list(map(grid.centre, scene.guide))], GUIDE, cell / 12))
        swatches.append((words["guide"], _line_swatch(GUIDE, 2.5)))
    marks = still_marks(scene, cells)
    parts += _icons(scene, marks, grid)

    entries = [(look.label, _swatch(look)) for look in legend_of(marks)] + swatches
    right, bottom = grid.left + cols * cell, grid.top + rows * cell
    legend, width, height = _legend(entries, (right + 20, grid.top), rows * cell)
    return Figure(
        words["mapOf"].format(rows=rows, cols=cols),
        right + width + _MARGIN,
        max(bottom, grid.top + height) + _MARGIN,
        (grid.left, grid.top, cols * cell, rows * cell),
        parts + legend,
    )


def _text_width(text: str, size: int) -> int:
    """Enough for the widest of the usual sans-serif fonts."""
    return ceil(size * 0.56 * display_width(text))


def _axes(scene: Scene, grid: _Grid) -> Iterator[Labels]:
    """Where labels would touch, only every n-th is kept, starting at the second cell."""
    across = ceil((len(scene.columns[-1]) * 0.8 * _AXIS_TEXT + 2) / grid.cell)
    down = ceil((_AXIS_TEXT + 2) / grid.cell)
    columns = list(enumerate(scene.columns))[across > 1 :: across]
    tops = [((grid.at(x, 0)[0], grid.top - 5), name) for x, name in columns]
    yield Labels(tops, _AXIS_TEXT, FAINT, "middle")
    rows = range(down > 1, len(scene.terrain), down)
    sides = [((grid.left - 6, grid.at(0, y)[1] + 4), str(y + 1)) for y in rows]
    yield Labels(sides, _AXIS_TEXT, FAINT, "end")


def _icons(scene: Scene, marks: Sequence[Mark], grid: _Grid) -> Iterator[Icon]:
    """A walker that would hide something stands aside, smaller."""
    size, walker = max(6, round(grid.cell * 0.94)), scene.route and scene.route.walker
    last_walker = next((mark for mark in reversed(marks) if mark.look == walker), None)
    for mark in marks:
        (row, col), look = mark.cell, mark.look
        if mark is last_walker and any(_is_hidden_by(mark, other) for other in marks):
            centre = grid.at(col + 0.36, row + 0.36)
            yield Icon(look, centre, round(size * 0.72), mark_title(scene, mark))
        else:
            title = "" if look.shape == "dot" else mark_title(scene, mark)
            yield Icon(look, grid.at(col, row), size, title)


def _is_hidden_by(walker: Mark, mark: Mark) -> bool:
    return mark.cell == walker.cell and mark.look.shape not in ("dot", "cross", walker.look.shape)


def _route(cells: Sequence[Cell], grid: _Grid) -> Iterator[Lines]:
    """A line for each colour, later over earlier."""
    moves = len(cells) - 1
    bounds = [moves * band // len(ROUTE) for band in range(len(ROUTE) + 1)]
    for colour, (first, last) in zip(ROUTE, pairwise(bounds), strict=True):
        if (trail := _trail(cells[first : last + 1], colour, grid)).lines:
            yield trail


def _trail(cells: Sequence[Cell], colour: str, grid: _Grid) -> Lines:
    """Each straight once, since a reply that is stuck in a loop may repeat it without end."""
    lines: list[list[Point]] = []
    reached = None
    for start, end in dict.fromkeys(pairwise(_corners(cells))):
        if start != reached:
            lines.append([grid.centre(start)])
        lines[-1].append(grid.centre(end))
        reached = end
    return Lines(lines, colour, max(1, grid.cell * 0.3))


def _corners(cells: Sequence[Cell]) -> list[Cell]:
    """The ends of a route, and the cells where it turns."""
    corners, heading = [cells[0]], None
    for before, after in pairwise(cells):
        if before != after:
            turned = (after[0] - before[0], after[1] - before[1])
            corners[len(corners) - (turned == heading) :] = [after]
            heading = turned
    return corners


def _ticks(cells: Sequence[Cell], moves: str, grid: _Grid) -> list[list[Point]]:
    """A short bar on the side of a cell at which a move was blocked."""
    steps = zip(pairwise(cells), moves, strict=True)
    ticks = []
    for (row, col), move in dict.fromkeys((a, move) for (a, b), move in steps if a == b):
        down, right = OFFSETS[move]
        x, y = col + 0.58 * right, row + 0.58 * down
        ticks.append([grid.at(x + end * down, y + end * right) for end in (-0.17, 0.17)])
    return ticks


def _swatch(look: Look) -> Callable[[Point], list[Part]]:
    return lambda centre: [Icon(look, centre, _LEGEND_ICON)]


def _route_swatch(centre: Point) -> list[Part]:
    x, y = centre
    return [
        Lines([[(x - 9 + 3 * at, y), (x - 6 + 3 * at, y)]], colour, 6)
        for at, colour in enumerate(ROUTE)
    ]


def _line_swatch(colour: str, width: float) -> Callable[[Point], list[Part]]:
    return lambda at: [Lines([[(at[0] - 9, at[1]), (at[0] + 9, at[1])]], colour, width)]


def _legend(
    entries: Sequence[tuple[str, Callable[[Point], list[Part]]]], corner: Point, room: int
) -> tuple[list[Part], int, int]:
    """Columns beside the map, with the width that they add to it and their height."""
    if not entries:
        return [], 0, 0
    per_column = ceil(len(entries) / ceil(len(entries) / max(8, room // (_LEGEND_ROW - 3))))
    pitch = max(_LEGEND_ROW - 3, min(_LEGEND_ROW, room // per_column))
    parts: list[Part] = []
    texts, width = [], 0
    for first in range(0, len(entries), per_column):
        column = entries[first : first + per_column]
        for row, (label, swatch) in enumerate(column):
            x, y = corner[0] + width + _LEGEND_ICON // 2, corner[1] + row * pitch + pitch // 2
            parts += swatch((x, y))
            texts.append(((x + 19, y + 4.5), label))
        width += 40 + max(_text_width(label, _LEGEND_TEXT) for label, _ in column)
    return [*parts, Labels(texts, _LEGEND_TEXT, INK, "start")], width, per_column * pitch
