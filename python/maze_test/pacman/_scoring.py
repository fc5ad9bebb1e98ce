"""Scores a route for `pacman-path`, and a drawn board for `pacman-build`."""

from __future__ import annotations

from functools import partial
from typing import Any

from maze_test._core import PacmanBrief, PacmanFault, PacmanGame, PacmanSolved, pacman_replay
from maze_test.pacman._prompt import CATALOGUES
from maze_test.replies import Board, read_answer, read_route
from maze_test.task import Diagnosis, Score

BOARD = Board("#PCG.O", required="PC", names=("board", "maze", "grid", "rows", "棋盘", "地图"))

PATH_WEIGHTS = {"validity": 0.35, "dots": 0.25, "efficiency": 0.25, "format": 0.15}

_ROUTE_CAUSES = {
    "wall": "hit-wall",
    "ghost": "hit-ghost",
    "edge": "left-board",
    "short": "stopped-short",
    "cherry": "too-long",
}
"""Why a route that is not correct failed, by how it ended."""
_DIRECTIONS = {"U": ("up", -1, 0), "D": ("down", 1, 0), "L": ("left", 0, -1), "R": ("right", 0, 1)}


def reference_reward(solved: PacmanSolved) -> float:
    """Work out what a shortest safe route earns in a clean block."""
    return _reward(1.0, _share_eaten(solved), 1.0, 1.0)


def score_moves(board: str, reply: str, prompt: str, strict: bool, language: str) -> Score:
    form, route = read_route(reply, prompt, strict)
    metrics, words = dict.fromkeys(PATH_WEIGHTS, 0.0), CATALOGUES[language]["notes"]["path"]
    if form == "abstained":
        return Score("abstained", False, 0.0, metrics)
    if not route.runs:
        why = route.refusal_in(language) or words["noMoves"]
        return Score("no-answer", False, 0.0, metrics, notes=(why,))

    game, given = pacman_replay(board, route.moves), route.length
    valid = game.ending == "cherry"
    correct = valid and given == game.shortest
    notes = [] if correct else [_what_went_wrong(game, words)]
    if valid:
        metrics["validity"] = 1.0
        metrics["dots"] = _share_eaten(game)
        metrics["efficiency"] = game.shortest / given
    if form == "block" and route.clean:
        metrics["format"] = 1.0
    else:
        notes.append(words["format"])
    reward = _reward(**metrics)
    # Moves after the cherry waste none before it, so they must count here, or padding earns 1.
    metrics["progress"] = game.direct / (given if valid else game.shortest)
    causes = () if correct else (_ROUTE_CAUSES[game.ending],)
    diagnose = partial(Diagnosis, _collision(game), causes)
    return Score("complete", correct, reward, metrics, {}, tuple(notes), diagnose)


def _share_eaten(route: PacmanSolved | PacmanGame) -> float:
    return route.dots_eaten / route.dots if route.dots else 1.0


def _reward(validity: float, dots: float, efficiency: float, format: float) -> float:
    # `sum` rounds differently from Python 3.12 on, and items store the reference reward.
    return (
        PATH_WEIGHTS["validity"] * validity
        + PATH_WEIGHTS["dots"] * dots
        + PATH_WEIGHTS["efficiency"] * efficiency
        + PATH_WEIGHTS["format"] * format
    )


def _collision(game: PacmanGame) -> dict[str, Any] | None:
    """Name the move that lost the game, if any, and the cell that it tried to enter."""
    if game.ending in ("cherry", "short"):
        return None
    direction, down, right = _DIRECTIONS[game.moves[game.made]]
    return {
        "move": game.made + 1,
        "direction": direction,
        "row": game.row + down,
        "col": game.col + right,
        "hit": game.ending,
    }


def _what_went_wrong(game: PacmanGame, words: dict[str, Any]) -> str:
    if hit := _collision(game):
        hit["direction"] = words["directions"][hit["direction"]]
        return str(words[game.ending].format(game=game, **hit))
    given = len(game.moves)
    key = "short" if game.ending == "short" else "padded" if given > game.made else "long"
    return str(words[key].format(game=game, given=given))


BUILD_WEIGHTS = {"validity": 0.80, "format": 0.20}

_PLAIN_CHECKS = 4
_BOARD_CAUSES = {
    "size": "wrong-size",
    "border": "open-border",
    "pieces": "wrong-pieces",
    "route": "no-route",
    "ghosts": "wrong-pieces",
    "pellets": "wrong-pieces",
    "route length": "wrong-length",
    "inner walls": "too-few-walls",
    "reachable dots": "unreachable-dots",
    "given cells": "given-cell-changed",
}


def score_drawing(
    brief: PacmanBrief, reply: str, prompt: str, strict: bool, language: str
) -> Score:
    answer = read_answer(reply, prompt, BOARD, strict)
    form, board = answer.form, answer.value
    metrics, words = dict.fromkeys(BUILD_WEIGHTS, 0.0), CATALOGUES[language]["notes"]["build"]
    if form == "abstained":
        return Score("abstained", False, 0.0, metrics)
    if not board:
        return Score("no-answer", False, 0.0, metrics, notes=(words["noBoard"],))

    failed: dict[str, list[PacmanFault]] = {}
    for fault in brief.check(board):
        failed.setdefault(fault.check, []).append(fault)
    notes = [_note(check, faults, words) for check, faults in failed.items()]
    # Only the plain mode gives part of the credit, and only for a board of the right size.
    if not failed or not (brief.is_strict or "size" in failed):
        metrics["validity"] = 1 - len(failed) / _PLAIN_CHECKS
    if form == "block":
        metrics["format"] = 1.0
    else:
        notes.append(words["format"])
    reward = sum(weight * metrics[name] for name, weight in BUILD_WEIGHTS.items())
    # One fault often fails the later checks too, so the first check that fails is the cause.
    causes = tuple(_BOARD_CAUSES[check] for check in failed)[:1]
    diagnose = partial(Diagnosis, None, causes)
    return Score("complete", not failed, reward, metrics, {}, tuple(notes), diagnose)


def _note(check: str, faults: list[PacmanFault], words: dict[str, Any]) -> str:
    reasons = (words["reasons"][fault.reason].format_map(fault.values) for fault in faults)
    why = words["joiner"].join(reasons)
    return str(words["failed"].format(check=words["checks"][check], why=why))
