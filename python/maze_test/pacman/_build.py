"""Scores the board in a reply to `pacman-build`."""

from __future__ import annotations

from typing import Any

from maze_test._core import PacmanBrief, PacmanFault
from maze_test.pacman._prompts import CATALOGUES
from maze_test.pacman._reading import read_board
from maze_test.task import Score

WEIGHTS = {"validity": 0.80, "format": 0.20}

_PLAIN_CHECKS = 4


def score_drawing(
    brief: PacmanBrief, reply: str, prompt: str, strict: bool, language: str
) -> Score:
    form, board = read_board(reply, prompt, strict)
    metrics, words = dict.fromkeys(WEIGHTS, 0.0), CATALOGUES[language]["notes"]["build"]
    if form == "abstained":
        return Score("abstained", False, 0.0, metrics)
    if not board:
        return Score("no-answer", False, 0.0, metrics, notes=(words["noBoard"],))

    failed: dict[str, list[PacmanFault]] = {}
    for fault in brief.check(board):
        failed.setdefault(fault.check, []).append(fault)
    notes = [_note(check, faults, words) for check, faults in failed.items()]
    if not (failed and (brief.is_strict or "size" in failed)):
        metrics["validity"] = 1 - len(failed) / _PLAIN_CHECKS
    if form == "block":
        metrics["format"] = 1.0
    else:
        notes.append(words["format"])
    reward = sum(weight * metrics[name] for name, weight in WEIGHTS.items())
    return Score("complete", not failed, reward, metrics, notes=tuple(notes))


def _note(check: str, faults: list[PacmanFault], words: dict[str, Any]) -> str:
    reasons = (words["reasons"][fault.reason].format_map(fault.values) for fault in faults)
    why = words["joiner"].join(reasons)
    return str(words["failed"].format(check=words["checks"][check], why=why))
