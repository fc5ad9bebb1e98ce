"""The JSON of trials and mazes. Its keys are those of `ziioai/maze-test`, with a few more."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from typing import TYPE_CHECKING, Any

from maze_test.errors import OptionError
from maze_test.maze._maze import MECHANISMS, Maze
from maze_test.maze._options import OPTIONS, movement_time
from maze_test.task.options import camel_case

if TYPE_CHECKING:
    from maze_test.maze._trial import Trial

_SCHEMA = "maze-test-trial@2"
_BEFORE_MECHANISMS = ("rows", "cols", "braid", "doors", "chests", "traps", "potions")
_AFTER_MECHANISMS = ("scenario", "language", "style", "min_distance", "max_attempts")
# Each step lists the id of every piece used so far, and weighs as much as 200 ids without them.
_STEP_COST = 200
_TRACE_BUDGET = 20_000_000


def question_json(trial: Trial) -> dict[str, Any]:
    return _header(trial, "question") | {
        "maze": _maze_summary(trial.maze) | {"metrics": trial.maze.metrics.to_dict()},
        "sections": trial.sections._asdict(),
        "question": trial.question,
    }


def answer_json(trial: Trial, trace: bool) -> dict[str, Any]:
    result = _header(trial, "answer") | {
        "maze": _maze_summary(trial.maze),
        "answers": trial.answers.to_dict(),
        "actionCount": len(trial.trace),
        "answer": trial.answer,
    }
    return result | _checkpoints(trial) | _trace(trial, trace)


def trial_json(trial: Trial, trace: bool) -> dict[str, Any]:
    start = trial.initial_state.to_dict()
    if not trial._writer.setting.materials:
        del start["keysByMaterial"]
    state, answers = trial._result.state.to_dict(), trial.answers.to_dict()
    return {
        "schemaVersion": _SCHEMA,
        "options": _options_json(trial.options),
        "maze": maze_json(trial.maze),
        "initialState": start,
        "actions": list(trial.actions),
        "sections": trial.sections._asdict(),
        "question": trial.question,
        "answer": trial.answer,
        "result": {
            "state": state,
            **_trace(trial, trace),
            "answers": answers,
            **_checkpoints(trial),
        },
    }


def maze_json(maze: Maze) -> dict[str, Any]:
    return {
        "schemaVersion": "solid-cell-maze-v4@1",
        "id": _maze_summary(maze)["id"],
        "seed": maze.seed,
        "requestedSeed": maze.requested_seed,
        "rows": maze.rows,
        "cols": maze.cols,
        "braid": maze.braid,
        "coordinateSystem": {
            "origin": "top-left",
            "columns": "letters-left-to-right",
            "rows": "numbers-top-to-bottom",
        },
        "mechanisms": _mechanisms_json(maze.mechanisms),
        "terrain": list(maze.terrain),
        "entry": maze.entry._asdict(),
        "goal": maze.goal._asdict(),
        "doors": [door.to_dict() for door in maze.doors],
        "objects": [piece.to_dict() for piece in maze.objects],
        "metrics": maze.metrics.to_dict(),
    }


def _header(trial: Trial, kind: str) -> dict[str, Any]:
    return {"schemaVersion": _SCHEMA, "kind": kind, "options": _options_json(trial.options)}


def _maze_summary(maze: Maze) -> dict[str, Any]:
    origin = "custom" if maze.requested_seed is None else maze.requested_seed
    return {
        "id": f"maze-test-{maze.rows}x{maze.cols}-{origin}",
        "requestedSeed": maze.requested_seed,
        "effectiveSeed": maze.seed,
    }


def _options_json(options: Mapping[str, Any]) -> dict[str, Any]:
    def keyed(*names: str) -> dict[str, Any]:
        return {OPTIONS[name].json_key: options[name] for name in names}

    if "seed" not in options:
        return keyed(*options)
    return {
        "seed": options["seed"],
        **keyed(*_BEFORE_MECHANISMS),
        "mechanisms": _mechanisms_json(options),
        **keyed(*_AFTER_MECHANISMS),
        **keyed(*(name for name in options if name not in ("seed", *MECHANISMS))),
    }


def _mechanisms_json(options: Mapping[str, Any]) -> dict[str, Any]:
    mechanisms = {camel_case(name): copy(options[name]) for name in MECHANISMS}
    return mechanisms | {"movementTime": movement_time(options["complexity"])}


def _checkpoints(trial: Trial) -> dict[str, Any]:
    cells = trial._checkpoints()
    return {"checkpoints": cells} if cells else {}


def _trace(trial: Trial, wanted: bool) -> dict[str, Any]:
    if not wanted:
        return {}
    most = _TRACE_BUDGET // (_STEP_COST + len(trial._walk.uses()))
    if len(trial.trace) > most:
        raise OptionError(
            f"a trace of {len(trial.trace):,} moves is too large for JSON, where the limit with "
            f"this many objects is {most:,}; in Python, trial.trace gives any step of it"
        )
    return {"trace": [step.to_dict() for step in trial.trace]}
