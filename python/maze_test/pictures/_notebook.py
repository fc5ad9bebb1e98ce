"""What a notebook shows. None makes it print the repr alone."""

from __future__ import annotations

from maze_test.errors import MazeTestError
from maze_test.pictures._items import scene_of
from maze_test.pictures._svg import svg_of
from maze_test.task import Item
from maze_test.task.scene import Scene

# A larger picture would bloat the notebook's file, and be too small to read.
_MOST_CELLS = 201 * 201
_MOST_MOVES = 50_000


def scene_svg(scene: Scene | None) -> str | None:
    if scene is None or len(scene.terrain) * len(scene.columns) > _MOST_CELLS:
        return None
    return svg_of(scene, bool(scene.route and len(scene.route.moves) <= _MOST_MOVES))


def item_svg(item: Item) -> str | None:
    try:
        return scene_svg(scene_of(item))
    except MazeTestError:  # an item that was edited, or made by a newer version
        return None
