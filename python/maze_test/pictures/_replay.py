"""A scene as the data that `assets/replay.js` plays."""

from __future__ import annotations

from typing import Any

from maze_test.errors import OptionError
from maze_test.pictures._page import WORDS, shortened
from maze_test.task.drawing import icons
from maze_test.task.drawing.figure import (
    LEGEND_WORDS,
    MOST_CELLS,
    fault_marks,
    legend_of,
    wall_runs,
)
from maze_test.task.scene import Event, Route, Scene

MOST_MOVES = 250_000
_MOST_CHARACTERS_A_TURN = 4_000


def replay_of(scene: Scene, most_moves: int = MOST_MOVES, most_cells: int = MOST_CELLS) -> Any:
    """Turn a scene into JSON-ready data, in which a cell is its number in reading order."""
    rows, cols, route = len(scene.terrain), len(scene.columns), scene.route
    sizes = {"cells": (rows * cols, most_cells), "moves": (route and len(route.moves), most_moves)}
    for unit, (size, most) in sizes.items():
        if size and size > most:
            raise OptionError(f"this replay can have up to {most:,} {unit}, not {size:,}")
    crosses = fault_marks(scene)
    looks = legend_of([*scene.marks, *crosses])
    if route and route.walker not in looks:
        looks.append(route.walker)
    places = {look: place for place, look in enumerate(looks)}

    def number(cell: tuple[int, int]) -> int:
        return cell[0] * cols + cell[1]

    first, words = scene.seen_at_first, WORDS[scene.language]["replay"]
    if scene.in_view is not None and route is None:
        words = words | {"unseen": words["outOfView"]}
    data = {
        "words": LEGEND_WORDS[scene.language] | words,
        "rows": rows,
        "columns": list(scene.columns),
        "walls": [value for run in wall_runs(scene.terrain) for value in run],
        "texts": [[number(cell), text] for cell, text in scene.texts.items()],
        "style": _STYLE,
        "looks": [
            {"label": k.label, "shape": k.shape, "icon": icons.icon_of(k), "turns": k.turns}
            for k in looks
        ],
        "marks": [[number(cell), places[look], detail] for cell, look, detail in scene.marks],
        "crosses": [[number(cell), places[look], detail] for cell, look, detail in crosses],
        "faults": [
            {"text": text, "first": first, "last": last, "stretch": stretch}
            for text, first, last, _, stretch in scene.faults
        ],
        "guide": list(map(number, scene.guide)),
        "route": None,
        "seenAtFirst": None if first is None else list(map(number, first)),
        "turns": [
            {
                "reply": shortened(turn.reply, _MOST_CHARACTERS_A_TURN, scene.language),
                "observation": turn.observation,
                "moves": turn.moves,
                "revealed": list(map(number, turn.revealed)),
                "faded": list(map(number, turn.faded)),
            }
            for turn in scene.turns
        ],
    }
    if route:
        cells = list(map(number, route.cells()))
        walk = {"walker": places[route.walker], "moves": route.moves, "cells": cells}
        data["route"] = walk | {"jumps": route.jumps} | _timeline(route)
    return data


_STYLE = {
    "floor": icons.FLOOR,
    "grid": icons.GRID,
    "walker": icons.COLOURS["indigo"][0],
    "stretch": icons.STRETCH,
    "wall": icons.WALL_FILL,
    "ink": icons.INK,
    "text": icons.COLOURS["navy"][0],
    "guide": icons.GUIDE,
    "route": icons.ROUTE,
    "fault": icons.COLOURS["red"][0],
    "fog": "#aab1bfcc",
    "veil": "#b9a6e080",
}


def _timeline(route: Route) -> dict[str, Any]:
    """List only what changes, each with its move. The page finds any state by bisection."""
    gauges: list[dict[str, Any]] = [{"label": g, "moves": [], "values": []} for g in route.gauges]
    before: Any = [None] * len(gauges)
    kinds: dict[Event, int] = {}
    events: dict[str, list[int]] = {"moves": [], "kinds": []}
    spent = {}
    for move, step in enumerate(route.steps()):
        for gauge, old, new in zip(gauges, before, step.readings, strict=True):
            if old != new:
                gauge["moves"].append(move)
                gauge["values"].append(new)
        before = step.readings
        for event in step.events:
            events["moves"].append(move)
            events["kinds"].append(kinds.setdefault(event, len(kinds)))
        if step.spent is not None:
            spent[step.spent] = move
    return {"gauges": gauges, "events": events, "eventKinds": list(kinds), "spent": spent}
