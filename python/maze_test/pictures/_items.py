"""Asks an item's task for its scene."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from maze_test.errors import OptionError
from maze_test.pictures._plan import MOST_CELLS
from maze_test.task import Item, Reader
from maze_test.task.options import READER
from maze_test.task.registry import task_class
from maze_test.task.scene import Scene


def scene_of(item: Item, reply: str | None = None, reader: Reader = "lenient") -> Scene | None:
    """None where the task has no map, or a reply that was to draw one did not."""
    check_size(item.options)
    return task_class(item.task).scene(item, reply, READER.check(reader) == "strict")


def check_size(options: Mapping[str, Any]) -> None:
    """Refuses a map that is too large to draw, before it is made."""
    rows, cols = options.get("rows"), options.get("cols")
    if isinstance(rows, int) and isinstance(cols, int) and rows * cols > MOST_CELLS:
        raise OptionError(
            f"a picture shows up to {MOST_CELLS:,} cells (1001 by 1001), "
            f"and this map has {rows * cols:,} ({rows} by {cols})"
        )
