"""Describes a game to the pictures."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from maze_test.explore._solution import Position, answer_block
from maze_test.explore._stored import Puzzle
from maze_test.maze import walk_scene
from maze_test.task.scene import Cell, Control, Exchange, Fault, Scene, Step

_CONTROLS = tuple(
    Control(f"Arrow{name}", answer_block(name[0])) for name in ("Up", "Down", "Left", "Right")
)


def play_scene(puzzle: Puzzle, moves: str, mistakes: Sequence[Mapping[str, Any]]) -> Scene:
    """Describe the moves as a walk in a maze, with this game's gauges and numbered columns."""
    setting = puzzle.setting
    scene = walk_scene(puzzle.map.walk(moves), ("keys", "health"), setting.language)
    route = scene.route
    assert route is not None

    *always, strikes, left = setting.words["gauges"]
    gauges = [*always, *[strikes] * setting.fades, left]

    def steps() -> Iterator[Step]:
        for made, ((row, col), step) in enumerate(zip(route.cells(), route.steps(), strict=True)):
            struck = sum(at["kind"] == "strike" and at["move"] <= made for at in mistakes)
            counts = *[struck] * setting.fades, puzzle.budget - made
            readings = f"({row + 1}, {col + 1})", *step.readings, *counts
            yield step._replace(readings=readings)

    notes = setting.words["notes"]
    return scene._replace(
        language=setting.language,
        columns=[str(col + 1) for col in range(len(scene.columns))],
        route=route._replace(gauges=gauges, steps=steps),
        faults=[
            Fault(
                notes[at["kind"]].format(**at),
                at["move"],
                at["move"],
                (at["row"] - 1, at["col"] - 1),
            )
            for at in mistakes
        ],
        is_answer=not setting.full_map,
    )


def with_turns(scene: Scene, puzzle: Puzzle, turns: Sequence[str]) -> Scene:
    """Add the views that the model was shown, turn by turn. `turns` has each reply's moves."""
    play, exchanges, fades = puzzle.start(puzzle.budget), [], puzzle.setting.fades
    at_first = in_view = _cells(play.seen(0))
    made, known, gone = 0, len(at_first), set[Cell]()
    for number, moves in enumerate(turns, 1):
        play.take_turn(number, moves)
        # The last observation has no view, so it reveals nothing, and nothing fades.
        revealed, faded = [] if play.ending else _cells(play.seen(known)), []
        if fades and not play.ending:
            before, in_view = in_view, _cells(play.shown())
            # The player's own cell is in view even if it has faded before.
            faded = sorted({*before} - {*in_view} - gone)
            gone.update(faded)
        made, known = made + len(moves), known + len(revealed)
        exchanges.append(Exchange("", "", made, revealed, faded))
    scene = scene._replace(turns=exchanges, seen_at_first=at_first, controls=_CONTROLS)
    return scene._replace(in_view=[] if play.ending else in_view) if fades else scene


def _cells(positions: Sequence[Position]) -> list[Cell]:
    return [(row - 1, col - 1) for row, col in positions]
