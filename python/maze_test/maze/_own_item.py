"""Items of a user's own maze. No seed gives one, so the item stores the maze and the moves."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from hashlib import blake2b
from typing import Any

from maze_test.errors import InputError, MazeTestError
from maze_test.maze._maze import build_maze
from maze_test.maze._options import OPTIONS, OWN_SCENARIO, TEXT_OPTIONS
from maze_test.maze._prompt import Setting, Writer
from maze_test.maze._walk import Walk, simulate
from maze_test.task import Item
from maze_test.task.options import OptionSet

_TEXT = OptionSet(*TEXT_OPTIONS, beside=("revision",))
_WORDED_BY = ("key_materials", "treasure_types")
"""A generated maze's question can name a material or a treasure that none of its pieces has."""


def setting_of(walk: Walk, text_options: Mapping[str, object], revision: int) -> Setting:
    """Read off a walk what the options of a generated trial would say about its text."""
    start, mechanisms = walk.initial_state, walk.maze.mechanisms
    held = [material for material, count in start.keys_by_material.items() if count]
    plain = ["treasure"] if start.treasures else []
    return Setting(
        **_TEXT.defaults() | _TEXT.check(text_options),
        complexity=mechanisms["complexity"],
        materials=(*mechanisms["key_materials"], *held),
        treasure_types=(*mechanisms["treasure_types"], *plain),
        kinds=frozenset(piece._traits().kind for piece in walk.maze._pieces),
        revision=revision,
    )


def own_item(walk: Walk, writer: Writer) -> Item:
    maze, setting = walk.maze, writer.setting
    options = {
        "scenario": OWN_SCENARIO,
        "rows": maze.rows,
        "cols": maze.cols,
        "complexity": setting.complexity,
        **{name: list(maze.mechanisms[name]) for name in _WORDED_BY},
        **{option.name: getattr(setting, option.name) for option in _TEXT},
    }
    stored = {
        "terrain": list(maze.terrain),
        "entry": maze.entry.name,
        "goal": maze.goal.name,
        "doors": [door.to_dict() for door in maze.doors],
        "objects": [piece.to_dict() for piece in maze.objects],
        "initialState": walk.initial_state.to_dict(),
        "moves": walk._native.moves(),
    }
    identity = json.dumps(["maze", setting.revision, options, stored], sort_keys=True)
    item_id = blake2b(identity.encode(), digest_size=16).hexdigest()
    prompt, answer, metadata = writer.item_parts(walk._native, 0)
    return Item(
        item_id, "maze", setting.revision, 0, options, prompt, answer, metadata | {"trial": stored}
    )


def stored_walk(item: Item) -> tuple[Walk, Setting]:
    """Read back what `own_item` stored."""
    try:
        stored, options = item.metadata["trial"], item.options
        maze = build_maze(
            *(stored[key] for key in ("terrain", "entry", "goal")),
            doors=stored["doors"],
            objects=stored["objects"],
            complexity=options["complexity"],
        )
        worded_by = {
            name: options[name] and OPTIONS[name].check(options[name]) for name in _WORDED_BY
        }
        maze = replace(maze, mechanisms=maze.mechanisms | worded_by)
        walk = simulate(maze, stored["moves"], stored["initialState"])
        text: dict[str, Any] = {option.name: options.get(option.name) for option in _TEXT}
        return walk, setting_of(walk, text, item.revision)
    except (KeyError, TypeError, MazeTestError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"the maze stored in item {item.id} cannot be read: {cause}") from None
