"""Finds where a wrong reply first went astray, and which misreading would explain it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, islice
from typing import Any

from maze_test import _core
from maze_test.maze._fields import FIELD_TYPES
from maze_test.maze._map_scene import event_describer
from maze_test.maze._maze import pieces_of
from maze_test.maze._options import CATALOGUES
from maze_test.maze._pieces import events_of, parse_cell
from maze_test.maze._prompt import Problem
from maze_test.maze._scoring import Reading
from maze_test.replies import TrueStep, WrongLine, first_wrong_line
from maze_test.task import Diagnosis
from maze_test.task.scene import moved

Json = dict[str, Any]

_MOST_EVENTS = 1000
_MOST_TOLD = 20


def diagnose(problem: Problem, reading: Reading, reply: str) -> Diagnosis:
    walk, language = problem.walk, problem.writer.setting.language
    checkpoints, catalogue = problem.checkpoints(), CATALOGUES[language]
    given = {move: cell for move, cell in reading.checkpoints.items() if _is_attempt(cell)}
    missing = [int(move) for move in checkpoints if move not in given]
    error = _checkpoint_error(walk, checkpoints, given, missing)
    notes = list(_checkpoint_notes(walk, error, language)) if error else []
    if missing and reading.given:
        shown = _shortened(list(map(str, missing)), catalogue["punctuation"]["comma"], _MOST_TOLD)
        notes.append(catalogue["diagnosis"]["missing"].format(count=len(missing), moves=shown))

    # A line that the reply later mends is no cause of anything.
    is_wrong = bool(reading.given) and reading.given != problem.expected()
    if (error or is_wrong) and (line := _first_wrong_line(problem, reply)):
        found = line._asdict()
        error = (error or _line_error(walk, line)) | {"move": line.move, "line": found}
        notes.append(line_note(found, language))

    causes = tuple(dict.fromkeys(_likely_causes(walk, reading.given)))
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


def _is_attempt(given: object) -> bool:
    """Whether a value tries to name a cell, unlike a filler such as `null` or `?`."""
    return re.search(r"\d", str(given)) is not None


def _checkpoint_error(
    walk: _core.MazeWalk,
    checkpoints: Mapping[str, str],
    given: Mapping[str, Any],
    missing: Sequence[int],
) -> Json | None:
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


def _line_error(walk: _core.MazeWalk, line: WrongLine) -> Json:
    """The stretch of the line's one move. Its cell may be right, and a count wrong."""
    return _stretch(walk, line.move - 1, line.move, line.given if line.field == "cell" else None)


def _stretch(walk: _core.MazeWalk, right: int, wrong: int, given: object) -> Json:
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
    doors, objects = pieces_of(walk.layout())
    pieces = doors + objects
    for index in range(start, stop):
        step = walk.step(index)
        where = {"move": index + 1, "cell": step.after["finalPosition"]}
        if step.events.blocked:
            yield where | {"type": "blocked", "reason": step.events.blocked}
        yield from (where | event for event in events_of(step.events, pieces))


def _first_wrong_line(problem: Problem, reply: str) -> WrongLine | None:
    walk, outline = problem.walk, problem.walk.layout().outline()

    def true_step(move: int) -> TrueStep:
        step = walk.step(move - 1)
        before, after = step.before["finalPosition"], step.after
        row, col = moved(_core.parse_cell_name(before), step.direction)
        on_map = 0 <= row < outline.rows and 0 <= col < outline.cols
        target = _core.cell_name(row, col) if on_map else None
        counts = {name: after[name] for name in problem.writer.asked}
        return TrueStep(after["finalPosition"], bool(step.events.blocked), target, counts)

    return first_wrong_line(reply, walk.moves(), true_step, _count_labels())


@cache
def _count_labels() -> dict[str, str]:
    """A count's JSON key and its label in each language. A line may be in any of them."""
    labels = {"hp": "health"}
    for language in CATALOGUES.languages:
        for name, words in CATALOGUES[language]["fields"].items():
            if name not in FIELD_TYPES:
                labels |= {name.lower(): name, words["label"].lower(): name}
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
