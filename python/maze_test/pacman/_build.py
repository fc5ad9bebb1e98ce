"""Scores the board in a reply to `pacman-build`."""

from __future__ import annotations

from maze_test import _core
from maze_test.pacman._reading import read_board
from maze_test.task import Score

WEIGHTS = {"validity": 0.80, "format": 0.20}

_PLAIN_CHECKS = 4


def score_drawing(
    rows: int,
    cols: int,
    requirements: tuple[int, int, int, int] | None,
    reply: str,
    prompt: str,
    strict: bool,
) -> Score:
    form, board = read_board(reply, prompt, strict)
    metrics = dict.fromkeys(WEIGHTS, 0.0)
    if form == "abstained":
        return Score("abstained", False, 0.0, metrics)
    if not board:
        why = "The reply has no final answer with a board in it."
        return Score("no-answer", False, 0.0, metrics, notes=(why,))

    failed = dict(_core.pacman_check(board, rows, cols, requirements))
    notes = [f"The {check} check failed: {why}." for check, why in failed.items()]
    if not (failed and (requirements or "size" in failed)):
        metrics["validity"] = 1 - len(failed) / _PLAIN_CHECKS
    if form == "block":
        metrics["format"] = 1.0
    else:
        notes.append("The format asks for a closed <answer> block that holds the board.")
    reward = sum(weight * metrics[name] for name, weight in WEIGHTS.items())
    return Score("complete", not failed, reward, metrics, notes=tuple(notes))
