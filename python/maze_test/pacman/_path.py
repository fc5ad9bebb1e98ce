"""Plays and scores a reply to `pacman-path`."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from maze_test import _core
from maze_test.replies import read_route
from maze_test.task import Diagnosis, Score

WEIGHTS = {"validity": 0.35, "dots": 0.25, "efficiency": 0.25, "format": 0.15}

_STEPS = {"U": ("up", -1, 0), "D": ("down", 1, 0), "L": ("left", 0, -1), "R": ("right", 0, 1)}


class Game(NamedTuple):
    """What moves did on a board. Cells are (row, column), counted from 1."""

    moves: str
    ending: str
    """`cherry`; `wall`, `ghost` or `edge`, which the next move hit; or `short`."""
    made: int
    cell: tuple[int, int]
    """Where Pac-Man stands after the `made` safe moves."""
    dots_eaten: int
    dots: int
    shortest: int


def play(board: str, moves: str) -> Game:
    return Game(moves, *_core.pacman_replay(board, moves))


def reference_reward(dots_eaten: int, dots: int) -> float:
    """What a shortest safe route earns in a clean block."""
    return _reward(1.0, dots_eaten / dots if dots else 1.0, 1.0, 1.0)


def score_moves(board: str, reply: str, prompt: str, strict: bool) -> Score:
    form, route = read_route(reply, prompt, strict)
    metrics = dict.fromkeys(WEIGHTS, 0.0)
    if form == "abstained":
        return Score("abstained", False, 0.0, metrics)
    if not route.runs:
        why = route.refusal or "The reply has no final answer with moves in it."
        return Score("no-answer", False, 0.0, metrics, notes=(why,))

    game = play(board, route.moves)
    valid = game.ending == "cherry"
    correct = valid and len(game.moves) == game.shortest
    notes = [] if correct else [_what_went_wrong(game)]
    if valid:
        metrics["validity"] = 1.0
        metrics["dots"] = game.dots_eaten / game.dots if game.dots else 1.0
        metrics["efficiency"] = game.shortest / len(game.moves)
    if form == "block" and route.clean:
        metrics["format"] = 1.0
    else:
        notes.append("The format asks for a closed <answer> block of moves and nothing else.")
    diagnose = partial(Diagnosis, _collision(game))
    return Score("complete", correct, _reward(**metrics), metrics, {}, tuple(notes), diagnose)


def _reward(validity: float, dots: float, efficiency: float, format: float) -> float:
    return (
        WEIGHTS["validity"] * validity
        + WEIGHTS["dots"] * dots
        + WEIGHTS["efficiency"] * efficiency
        + WEIGHTS["format"] * format
    )


def _collision(game: Game) -> dict[str, Any] | None:
    """The move that lost the game, and the cell that it tried to enter."""
    if game.ending in ("cherry", "short"):
        return None
    direction, down, right = _STEPS[game.moves[game.made]]
    return {
        "move": game.made + 1,
        "direction": direction,
        "row": game.cell[0] + down,
        "col": game.cell[1] + right,
        "hit": game.ending,
    }


def _what_went_wrong(game: Game) -> str:
    here = "row {}, column {}".format(*game.cell)
    if hit := _collision(game):
        move = f"Move {hit['move']} ({hit['direction']} from {here})"
        if game.ending == "edge":
            return f"{move} leaves the board."
        return f"{move} hits a {game.ending} at row {hit['row']}, column {hit['col']}."
    if game.ending == "short":
        return f"The route ends after move {game.made}, at {here}, without reaching the cherry."
    after = f", and goes on to move {len(game.moves)}" if len(game.moves) > game.made else ""
    return (
        f"The route reaches the cherry at move {game.made}{after}; "
        f"a shortest safe route ends at move {game.shortest}."
    )
