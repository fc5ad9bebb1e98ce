"""The maps that the page may show before the answer: no more than a player knows."""

from __future__ import annotations

from typing import Any

from maze_test.errors import OptionError
from maze_test.pictures import replay_of
from maze_test.task.scene import Mark, Scene

_MOST_MOVES = 50_000
_MOST_CELLS = 301 * 301


def whole_replay(scene: Scene) -> Any:
    return replay_of(scene, _MOST_MOVES, _MOST_CELLS)


def bare_map(scene: Scene | None, *, with_walker: bool = False) -> Any:
    """Without the route, which is the key. `with_walker` puts the walker at its start, on top."""
    if scene is None or (scene.is_answer and scene.seen_at_first is None):
        return None
    bare = Scene(scene.terrain, scene.columns, scene.marks, scene.language)
    if scene.seen_at_first is not None:
        bare = _as_seen(scene)
    elif with_walker and (route := scene.route):
        others = [mark for mark in scene.marks if mark.look != route.walker]
        bare = bare._replace(marks=[*others, Mark(route.cells()[0], route.walker)])
    try:
        return whole_replay(bare)
    except OptionError:  # too large to draw
        return None


def _as_seen(scene: Scene) -> Scene:
    """Only the cells that the turns so far have shown, with the walker where it stands."""
    seen = {*(scene.seen_at_first or ()), *(cell for turn in scene.turns for cell in turn.revealed)}
    terrain = [
        "".join(symbol if (row, col) in seen else " " for col, symbol in enumerate(line))
        for row, line in enumerate(scene.terrain)
    ]
    route = scene.route
    spent = {step.spent for step in route.steps()} if route else set()
    marks = [it for place, it in enumerate(scene.marks) if it.cell in seen and place not in spent]
    if route:
        marks.append(Mark(route.cells()[-1], route.walker))
    return Scene(terrain, scene.columns, marks, scene.language, seen_at_first=sorted(seen))
