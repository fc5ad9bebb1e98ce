"""The JSON of trials. Its keys are those of `ziioai/maze-test`, with a few more."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from maze_test.errors import OptionError
from maze_test.maze._maze import MECHANISMS, Maze, mechanisms_json
from maze_test.maze._prompt import Problem
from maze_test.maze._walk import Walk
from maze_test.task.options import OptionSet

_SCHEMA = "maze-test-trial@2"
_BEFORE_MECHANISMS = ("seed", "rows", "cols", "braid", "doors", "chests", "traps", "potions")
_AFTER_MECHANISMS = ("scenario", "language", "style", "min_distance", "max_attempts")
# Each step lists the id of every piece used so far, and weighs as much as 200 ids without them.
_STEP_COST = 200
_TRACE_BUDGET = 20_000_000

Json = dict[str, Any]


def question_json(problem: Problem, walk: Walk, options: Json) -> Json:
    return _header(options, "question") | {
        "maze": _maze_summary(walk.maze) | {"metrics": walk.maze.metrics.to_dict()},
        "sections": problem.sections()._asdict(),
        "question": problem.question(),
    }


def answer_json(problem: Problem, walk: Walk, options: Json, trace: bool) -> Json:
    result = _header(options, "answer") | {
        "maze": _maze_summary(walk.maze),
        "answers": walk.answers.to_dict(),
        "actionCount": len(walk.trace),
        "answer": problem.key(),
    }
    return result | _checkpoints(problem) | _trace(walk, trace)


def trial_json(problem: Problem, walk: Walk, options: Json, trace: bool) -> Json:
    start = walk.initial_state.to_dict()
    if not problem.writer.setting.materials:
        del start["keysByMaterial"]
    return {
        "schemaVersion": _SCHEMA,
        "options": options,
        "maze": walk.maze.to_dict(),
        "initialState": start,
        "actions": list(walk.actions),
        "sections": problem.sections()._asdict(),
        "question": problem.question(),
        "answer": problem.key(),
        "result": {
            "state": walk.state.to_dict(),
            **_trace(walk, trace),
            "answers": walk.answers.to_dict(),
            **_checkpoints(problem),
        },
    }


def options_json(options: Mapping[str, Any], declared: OptionSet) -> Json:
    keys = {option.name: option.json_key for option in declared}

    def keyed(*names: str) -> Json:
        return {keys.get(name, name): options[name] for name in names}

    if "seed" not in options:
        return keyed(*options)
    return {
        **keyed(*_BEFORE_MECHANISMS),
        "mechanisms": mechanisms_json(options),
        **keyed(*_AFTER_MECHANISMS),
        **keyed(*(name for name in options if name not in MECHANISMS)),
    }


def _header(options: Json, kind: str) -> Json:
    return {"schemaVersion": _SCHEMA, "kind": kind, "options": options}


def _maze_summary(maze: Maze) -> Json:
    return {"id": maze._id, "requestedSeed": maze.requested_seed, "effectiveSeed": maze.seed}


def _checkpoints(problem: Problem) -> Json:
    cells = problem.checkpoints()
    return {"checkpoints": cells} if cells else {}


def _trace(walk: Walk, wanted: bool) -> Json:
    if not wanted:
        return {}
    most = _TRACE_BUDGET // (_STEP_COST + len(walk._native.uses()))
    if len(walk.trace) > most:
        raise OptionError(
            f"a trace of {len(walk.trace):,} moves is too large for JSON, where the limit with "
            f"this many objects is {most:,}; in Python, trial.trace gives any step of it"
        )
    return {"trace": [step.to_dict() for step in walk.trace]}
