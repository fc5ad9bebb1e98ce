"""Players that keep no map. They set the guess floor."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from random import Random

from maze_test._core import ExploreMap
from maze_test.explore._solution import answer_block
from maze_test.explore._stored import Puzzle, Setting
from maze_test.task import Item, Shortcut

_HABITS = ("random", "left-hand", "right-hand", "either-hand", "no-turning-back")


def shortcuts(setting: Setting) -> dict[str, Shortcut]:
    weights = json.loads(Path(__file__).with_name("weights.json").read_bytes())
    if setting.fades:  # a habit needs a view that does not fade
        return {
            "random": _at_random,
            "no-map": partial(_without_a_map, weights["fading"], False),
            "no-map-with-trail": partial(_without_a_map, weights["fading-with-trail"], True),
        }
    found: dict[str, Shortcut] = {habit: partial(_by_habit, habit, None) for habit in _HABITS}
    found |= {f"{habit}-with-view": partial(_by_habit, habit, setting.reach) for habit in _HABITS}
    found["no-map"] = partial(_without_a_map, weights["lasting"], False)
    if setting.full_map:
        found["ignore-walls"] = _as_the_crow_flies
        if setting.doors:
            found["ignore-keys"] = _straight_to_the_goal
    return found


def _by_habit(habit: str, view: int | None, item: Item) -> str | list[str]:
    puzzle = Puzzle.of(item)
    return _replies(puzzle.setting, puzzle.map.mindless(habit, view, puzzle.budget, item.seed))


def _without_a_map(weights: list[list[float]], trail: bool, item: Item) -> str | list[str]:
    puzzle = Puzzle.of(item)
    moves = puzzle.start(1).without_a_map(radius=2, trail=trail, weights=weights, seed=item.seed)
    return _replies(puzzle.setting, moves)


def _at_random(item: Item) -> list[str]:
    """Play whole turns of random letters."""
    puzzle, draw, replies = Puzzle.of(item), Random(item.seed), []
    size = puzzle.setting.moves_per_turn
    play = puzzle.start(size)
    while not play.ending:
        replies.append(answer_block(play.take_turn(0, "".join(draw.choices("UDLR", k=size)))))
    return replies


def _replies(setting: Setting, moves: str) -> str | list[str]:
    """Cut into replies the moves of a player that looks round after each."""
    if setting.full_map:
        return answer_block(moves)
    # Without fading it is never blocked, so longer turns earn the same, and sooner.
    size = 1 if setting.fades else setting.moves_per_turn
    return [answer_block(moves[at : at + size]) for at in range(0, len(moves), size)]


def _straight_to_the_goal(item: Item) -> str:
    without_locks = str.maketrans("csgCSG", "......")
    return answer_block(
        ExploreMap([row.translate(without_locks) for row in item.metadata["map"]]).route()
    )


def _as_the_crow_flies(item: Item) -> str:
    cells, width = "".join(item.metadata["map"]), item.options["cols"]
    (row, col), (to_row, to_col) = (divmod(cells.index(symbol), width) for symbol in "@*")
    down, right = to_row - row, to_col - col
    moves = [*"D" * down, *"U" * -down, *"R" * right, *"L" * -right]
    Random(item.seed).shuffle(moves)
    return answer_block("".join(moves))
