"""What every kind of picture takes from a scene: its walls, its legend and its words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from maze_test._util.catalogue import Catalogues
from maze_test.errors import OptionError
from maze_test.task.scene import WALL, Cell, Look, Mark, Route, Scene

MOST_CELLS = 1001 * 1001
MOST_MOVES_DRAWN = 1_000_000
WALL_WIDTH = 0.5
"""Walls are lines through the middles of their cells, this many cells thick."""

Point = tuple[float, float]
"""Across, and then down."""

_CATALOGUES = Catalogues(__file__)
LANGUAGES = _CATALOGUES.languages
_RUN = re.compile(f"{WALL}{{2,}}")
_LONE = re.compile(f"(?<!{WALL}){WALL}(?!{WALL})")


def words_in(language: object) -> dict[str, Any]:
    """A task may speak a language that the pictures do not."""
    return _CATALOGUES.or_english(language)


def shortened(text: str, most: int, language: object) -> str:
    """Without its middle where it has over `most` characters: a reply's answer is at its end."""
    if len(text) <= most:
        return text
    gap = words_in(language)["page"]["cut"].format(n=f"{len(text) - most:,}")
    return f"{text[: most // 2]}\n\n{gap}\n\n{text[-(most // 2) :]}"


def wall_lines(terrain: Sequence[str]) -> Iterator[tuple[Point, Point]]:
    """Lines that cover the walls, in cells."""
    for y, row in enumerate(terrain):
        above, below = (terrain[at] if 0 <= at < len(terrain) else "" for at in (y - 1, y + 1))
        for run in _RUN.finditer(row):
            start, end = run.span()
            yield (start, y), (end - 1, y)
            # A solid block would otherwise show a hole between every four cells.
            for block in _RUN.finditer(below, start, end):
                yield (block.start(), y + 0.5), (block.end() - 1, y + 0.5)
        for lone in _LONE.finditer(row):
            x = lone.start()
            if WALL not in (above[x : x + 1], below[x : x + 1]):
                yield (x, y), (x, y)
    for x, column in enumerate(zip(*terrain, strict=True)):
        for run in _RUN.finditer("".join(column)):
            yield (x, run.start()), (x, run.end() - 1)


def route_cells(route: Route | None) -> Sequence[Cell]:
    if route is None:
        return ()
    if len(route.moves) > MOST_MOVES_DRAWN:
        raise OptionError(
            f"a picture shows a route of up to {MOST_MOVES_DRAWN:,} moves, "
            f"and this one has {len(route.moves):,}"
        )
    return route.cells()


def fault_marks(scene: Scene) -> list[Mark]:
    look = Look(words_in(scene.language)["mistake"], "X", "cross", "red")
    return [
        Mark(fault.cell, look, fault.text)
        for fault in scene.faults
        if fault.cell is not None and scene.holds(fault.cell)
    ]


def still_marks(scene: Scene, cells: Sequence[Cell]) -> list[Mark]:
    """The marks of a picture that does not move, from the bottom up."""
    walker = [Mark(cells[-1], scene.route.walker)] if scene.route and cells else []
    marks = list(scene.marks)
    if walker:  # a walker that is also a mark has left its cell
        start = Look(words_in(scene.language)["start"], "S", "start", "green")
        marks = [m._replace(look=start) if m.look == walker[0].look else m for m in marks]
    return [*marks, *walker, *fault_marks(scene)]


def legend_of(marks: Sequence[Mark]) -> list[Look]:
    """Each look once, with those of one shape together."""
    looks = list(dict.fromkeys(mark.look for mark in marks))
    shapes = [look.shape for look in looks]
    return sorted(looks, key=lambda look: (shapes.index(look.shape), look.badge))


def mark_title(scene: Scene, mark: Mark) -> str:
    return " · ".join(filter(None, (scene.cell_name(mark.cell), mark.look.label, mark.detail)))
