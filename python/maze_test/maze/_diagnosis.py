"""Finds where a wrong reply first went astray, and which misreading would explain it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, islice
from typing import Any

from maze_test import _core
from maze_test.maze._events import event_describer, events_json
from maze_test.maze._options import CATALOGUES
from maze_test.maze._pieces import parse_cell, pieces_of
from maze_test.maze._prompt import FIELD_TYPES, Writer, field_labels
from maze_test.maze._scoring import Reading
from maze_test.replies import TrueStep, WrongLine, first_wrong_line
from maze_test.task import Diagnosis

Json = dict[str, Any]

_MOST_EVENTS = 1000
"""`first_error` keeps this many, and the notes tell `_MOST_TOLD`."""
_MOST_TOLD = 20


def diagnose(walk: _core.MazeWalk, writer: Writer, reading: Reading) -> Diagnosis:
    language, checkpoints = writer.setting.language, writer.checkpoints(walk)
    catalogue = CATALOGUES[language]
    # A value without a digit, such as `null` or `?`, is no attempt to name a cell.
    given = {move: it for move, it in reading.checkpoints.items() if re.search(r"\d", str(it))}
    missing = [int(move) for move in checkpoints if move not in given]
    error = _checkpoint_error(walk, checkpoints, given, missing)
    notes = list(_checkpoint_notes(walk, error, language)) if error else []
    if missing and reading.fields:
        shown = _shortened(list(map(str, missing)), catalogue["punctuation"]["comma"], _MOST_TOLD)
        notes.append(catalogue["diagnosis"]["missing"].format(count=len(missing), moves=shown))

    # A line that the reply later mends is no cause of anything.
    is_wrong = bool(reading.fields) and reading.fields != writer.values(walk)
    if (error or is_wrong) and (line := _first_wrong_line(walk, writer.asked, reading.reply)):
        cell = line.given if line.field == "cell" else None  # or else a count is wrong
        error = error or _stretch(walk, line.move - 1, line.move, cell)
        error |= {"move": line.move, "line": line._asdict()}
        notes.append(line_note(error["line"], language))

    causes = tuple(dict.fromkeys(_likely_causes(walk, reading.fields)))
    sentence, words = catalogue["diagnosis"]["cause"], catalogue["scene"]["causes"]
    notes += [sentence.format(kind=cause, cause=words[cause]) for cause in causes]
    return Diagnosis(error, causes, tuple(notes))


def _likely_causes(walk: _core.MazeWalk, given: Mapping[str, Any]) -> Iterator[str]:
    def gives(fields: Mapping[str, Any]) -> bool:
        return all(repr(fields[name]) == repr(value) for name, value in given.items())

    truth = walk.fields()
    if gives(truth):
        return
    yield from (cause for cause, fields in walk.misreadings() if gives(fields))
    row, col = parse_cell(truth["finalPosition"])
    if gives(truth | {"finalPosition": parse_cell((col, row)).name}):
        yield "row-column-swapped"


def _checkpoint_error(
    walk: _core.MazeWalk,
    checkpoints: Mapping[str, str],
    given: Mapping[str, Any],
    missing: Sequence[int],
) -> Json | None:
    """Describe the stretch that ends at the first wrong checkpoint, if there is one."""
    right = 0
    for number, cell in checkpoints.items():
        if given.get(number) == cell:
            right = int(number)
        elif number in given:
            wrong = int(number)
            between = [move for move in missing if right < move < wrong]
            error = _stretch(walk, right, wrong, given[number])
            return error | {"move": None if between else wrong, "missing": between[:_MOST_EVENTS]}
    return None


def _stretch(walk: _core.MazeWalk, right: int, wrong: int, given: object) -> Json:
    """Describe the moves after the last that is known to be `right`, up to a `wrong` one."""
    expected = walk.step(wrong - 1).after["finalPosition"]
    return {
        "lastRight": {"move": right, "cell": walk.step(right).before["finalPosition"]},
        "firstWrong": {"move": wrong, "expected": expected, "given": given},
        "moves": walk.moves()[right:wrong],
        "events": list(islice(_events(walk, right, wrong), _MOST_EVENTS)),
        "moveCount": len(walk),
        "missing": [],
        "line": None,
    }


def _events(walk: _core.MazeWalk, start: int, stop: int) -> Iterator[Json]:
    pieces = pieces_of(walk.layout())
    for index in range(start, stop):
        step = walk.step(index)
        where = {"move": index + 1, "cell": step.after["finalPosition"]}
        if step.events.blocked:
            yield where | {"type": "blocked", "reason": step.events.blocked}
        yield from (where | event for event in events_json(step.events, pieces))


def _first_wrong_line(walk: _core.MazeWalk, asked: Sequence[str], reply: str) -> WrongLine | None:
    def true_step(move: int) -> TrueStep:
        step = walk.step(move - 1)
        after = step.after
        counts = {name: after[name] for name in asked}
        return TrueStep(after["finalPosition"], bool(step.events.blocked), step.target, counts)

    return first_wrong_line(reply, walk.moves(), true_step, _count_labels())


@cache
def _count_labels() -> dict[str, str]:
    """Map each lower-case word that names a count, in any language, to that count."""
    labels = {"hp": "health"}
    for language in CATALOGUES.languages:
        for name, label in field_labels(language).items():
            if name not in FIELD_TYPES:
                labels |= {name.lower(): name, label.lower(): name}
    return labels


def _checkpoint_notes(walk: _core.MazeWalk, error: Json, language: str) -> Iterator[str]:
    words, right, wrong = CATALOGUES[language]["diagnosis"], error["lastRight"], error["firstWrong"]
    before = words["checkpoint" if right["move"] else "start"].format(move=right["move"])
    yield words["firstError"].format(before=before, cell=right["cell"], **wrong)
    if error["missing"]:
        yield words["unplaced"]
        return
    runs = [f"{letter}{len(list(run))}" for letter, run in groupby(error["moves"])]
    shown = _shortened(runs, " ", 5 * _MOST_TOLD)
    yield words["moves"].format(first=right["move"] + 1, last=wrong["move"], runs=shown)
    describe_events = event_describer(walk.layout(), language)
    comma = CATALOGUES[language]["punctuation"]["details"]
    eventful = [event["move"] for event in error["events"] if event["type"] != "poison-tick"]
    moves = list(dict.fromkeys(eventful))
    for move in moves[:_MOST_TOLD]:
        step = walk.step(move - 1)
        what = comma.join(event.text for event in describe_events(step.events))
        yield words["event"].format(move=move, cell=step.after["finalPosition"], what=what)
    if len(moves) > _MOST_TOLD:
        yield "  …"


def line_note(line: Mapping[str, Any], language: str) -> str:
    words, fields = CATALOGUES[language]["diagnosis"], CATALOGUES[language]["fields"]
    field = line["field"] if line["field"] in fields else words[line["field"]]
    # As JSON text, a model's words cannot steer a terminal.
    text = json.dumps(line["text"], ensure_ascii=False)
    note: str = words["line"].format_map({**line, "text": text, "field": field})
    return note


def _shortened(parts: Sequence[str], separator: str, most: int) -> str:
    return separator.join(parts[:most]) + " …" * (len(parts) > most)
