"""Finds where a wrong reply first went astray, and which misreading would explain it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby, islice
from typing import Any

from maze_test.maze._cell import parse_cell
from maze_test.maze._events import events_of
from maze_test.maze._options import CATALOGUES
from maze_test.maze._reading import Reading
from maze_test.maze._trial import Trial
from maze_test.task import Diagnosis

_CAUSES = CATALOGUES["en"]["scene"]["causes"]
_MOST_EVENTS = 1000
_MOST_TOLD = 20


def diagnose(trial: Trial, reading: Reading) -> Diagnosis:
    first_error = _first_error(trial, reading.checkpoints)
    causes = tuple(dict.fromkeys(_likely_causes(trial, reading.given)))
    notes = list(_first_error_in_words(first_error)) if first_error else []
    notes += [
        f"Likely cause ({cause}): the reply is right if {_CAUSES[cause]}." for cause in causes
    ]
    return Diagnosis(first_error, causes, tuple(notes))


def _likely_causes(trial: Trial, given: Mapping[str, Any]) -> Iterator[str]:
    def gives(fields: Mapping[str, Any]) -> bool:
        return all(repr(fields[name]) == repr(value) for name, value in given.items())

    truth = trial._walk.fields()
    if gives(truth):
        return
    yield from (cause for cause, fields in trial._walk.misreadings() if gives(fields))
    row, col = parse_cell(truth["finalPosition"])
    if gives(truth | {"finalPosition": parse_cell((col, row)).name}):
        yield "row-column-swapped"


def _first_error(trial: Trial, given: Mapping[str, Any]) -> dict[str, Any] | None:
    """A checkpoint that the reply leaves out is passed over: it shows neither right nor wrong."""
    *_, entry, _ = trial._walk.layout().outline()
    right_move, right_cell = 0, entry
    for number, cell in trial._checkpoints().items():
        move, answer = int(number), given.get(number)
        if answer == cell:
            right_move, right_cell = move, cell
        elif answer is not None:
            return {
                "lastRight": {"move": right_move, "cell": right_cell},
                "firstWrong": {"move": move, "expected": cell, "given": answer},
                "moves": trial._walk.moves()[right_move:move],
                "events": list(islice(_events(trial, right_move, move), _MOST_EVENTS)),
            }
    return None


def _events(trial: Trial, start: int, stop: int) -> Iterator[dict[str, Any]]:
    for index in range(start, stop):
        _, _, happenings, after = trial._walk.step(index)
        where = {"move": index + 1, "cell": after["finalPosition"]}
        if happenings[0]:
            yield where | {"type": "blocked", "reason": happenings[0]}
        yield from (where | event for event in events_of(happenings, trial.maze._pieces))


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
