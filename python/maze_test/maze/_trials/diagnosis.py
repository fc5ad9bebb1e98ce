"""Finds where a wrong reply first went astray, and which misreading would explain it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any

from maze_test.maze._model.cell import parse_cell
from maze_test.maze._model.events import events_of
from maze_test.maze._model.maze import pieces_of
from maze_test.maze._model.pieces import Piece
from maze_test.maze._options import CATALOGUES
from maze_test.maze._reading import Reading
from maze_test.maze._trials.problem import Problem
from maze_test.task import Diagnosis

_CAUSES = CATALOGUES["en"]["scene"]["causes"]
_MOST_EVENTS = 1000
_MOST_TOLD = 20


def diagnose(problem: Problem, reading: Reading) -> Diagnosis:
    pieces = sum(pieces_of(problem.walk.layout()), ())
    first_error = _first_error(problem, pieces, reading.checkpoints)
    causes = tuple(dict.fromkeys(_likely_causes(problem, reading.given)))
    notes = list(_first_error_in_words(first_error)) if first_error else []
    notes += [
        f"Likely cause ({cause}): the reply is right if {_CAUSES[cause]}." for cause in causes
    ]
    return Diagnosis(first_error, causes, tuple(notes))


def _likely_causes(problem: Problem, given: Mapping[str, Any]) -> Iterator[str]:
    def gives(fields: Mapping[str, Any]) -> bool:
        return all(repr(fields[name]) == repr(value) for name, value in given.items())

    truth = problem.walk.fields()
    if gives(truth):
        return
    yield from (cause for cause, fields in problem.walk.misreadings() if gives(fields))
    row, col = parse_cell(truth["finalPosition"])
    if gives(truth | {"finalPosition": parse_cell((col, row)).name}):
        yield "row-column-swapped"


def _first_error(
    problem: Problem, pieces: Sequence[Piece], given: Mapping[str, Any]
) -> dict[str, Any] | None:
    """A checkpoint that the reply leaves out is passed over: it shows neither right nor wrong."""
    right_move, right_cell = 0, problem.walk.layout().outline().entry
    for number, cell in problem.checkpoints().items():
        move, answer = int(number), given.get(number)
        if answer == cell:
            right_move, right_cell = move, cell
        elif answer is not None:
            return {
                "lastRight": {"move": right_move, "cell": right_cell},
                "firstWrong": {"move": move, "expected": cell, "given": answer},
                "moves": problem.walk.moves()[right_move:move],
                "events": list(islice(_events(problem, pieces, right_move, move), _MOST_EVENTS)),
            }
    return None


def _events(
    problem: Problem, pieces: Sequence[Piece], start: int, stop: int
) -> Iterator[dict[str, Any]]:
    for index in range(start, stop):
        step = problem.walk.step(index)
        where = {"move": index + 1, "cell": step.after["finalPosition"]}
        if step.events.blocked:
            yield where | {"type": "blocked", "reason": step.events.blocked}
        yield from (where | event for event in events_of(step.events, pieces))


def _first_error_in_words(error: Mapping[str, Any]) -> Iterator[str]:
    right, wrong = error["lastRight"], error["firstWrong"]
    before = f"checkpoint {right['move']}" if right["move"] else "the start"
    yield (
        f"First error: right at {before} ({right['cell']}), but after move {wrong['move']} "
        f"the explorer is on {wrong['expected']}, not {wrong['given']}."
    )
    runs = [f"{letter}{len(list(run))}" for letter, run in groupby(error["moves"])]
    shown = " ".join(runs[: 5 * _MOST_TOLD]) + (" …" if len(runs) > 5 * _MOST_TOLD else "")
    yield f"Moves {right['move'] + 1} to {wrong['move']}: {shown}"
    events = [event for event in error["events"] if event["type"] != "poison-tick"]
    for event in events[:_MOST_TOLD]:
        about = event.get("reason") or event.get("id")
        what = event["type"].replace("-", " ") + (f" ({about})" if about else "")
        yield f"  move {event['move']}, on {event['cell']}: {what}"
    if len(events) > _MOST_TOLD:
        yield "  …"
