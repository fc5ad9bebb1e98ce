"""Worked solutions. The core searches and builds, and the catalogues word its steps."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from maze_test import _core
from maze_test.errors import InputError, OptionError
from maze_test.pacman._prompt import CATALOGUES
from maze_test.pacman._stored import brief_of, with_board
from maze_test.task import Item, Worked


def _wording(item: Item) -> Any:
    return CATALOGUES[item.options.get("language")]["solution"]


def path_solution(item: Item) -> Worked:
    search = with_board(item, _core.pacman_search)
    steps = "\n".join(_wording(item)["path"]).format(search=search)
    return Worked(steps, f"<answer>{search.moves}</answer>")


def build_solution(item: Item) -> Worked:
    try:
        built = brief_of(item).construct()
    except OptionError as error:
        raise InputError(f"no board meets the item's metadata: {error}") from None
    asked = {"ghosts": 1, "pellets": 1} | item.metadata
    steps = "\n".join(_build_steps(built, asked, _wording(item)["build"]))
    return Worked(steps, f"<answer>\n{built.board}\n</answer>")


def _build_steps(
    built: _core.PacmanConstruction, asked: dict[str, Any], words: dict[str, Any]
) -> Iterator[str]:
    """Lay the route out, fill the board in, and then check it by a search."""
    yield words["cells"]
    if built.rounds:  # walls are added until the shortest route is long enough
        for search in built.rounds:
            yield words["block"].format(walls=search.walls) if search.walls else words["open"]
            yield search.layers
            is_short = search.length < asked["routeLength"]
            yield words["short" if is_short else "enough"].format(length=search.length, asked=asked)
            yield search.shortest
        yield words["route"].format(route=built.route)
        yield from (words["branch"].format(cells=cells) for cells in built.branches)
    else:
        least = asked.get("minRouteLength", 1)
        lines = words["rows" if built.along_rows else "columns"]
        yield words["snake"].format(lines=lines, least=least, moves=built.length, asked=asked)
        yield built.route
    yield words["fill"].format(asked=asked, built=built)
    yield f"```\n{built.board}\n```"
    yield words["search"]
    yield built.layers
    yield words["found"].format(length=built.length)
    if "minInnerWalls" in asked:
        walls = [row[1:-1].count("#") for row in built.board.split("\n")[1:-1]]
        yield words["walls"].format(terms=" + ".join(map(str, walls)), sum=sum(walls), asked=asked)
