"""A trial as the pictures take it: its walk, a reply's mistakes, and the form to answer in."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any

from maze_test import _core
from maze_test.errors import OptionError
from maze_test.maze._diagnosis import line_note
from maze_test.maze._fields import FIELD_TYPES
from maze_test.maze._map_scene import Words, walk_scene
from maze_test.maze._options import CATALOGUES
from maze_test.maze._pieces import parse_cell
from maze_test.maze._prompt import Problem
from maze_test.task import Score
from maze_test.task.scene import Blank, Cell, Fault, Scene

_MOST_CHECKPOINT_BLANKS = 50
_MOST_MOVES_SEARCHED = 250_000


def trial_scene(problem: Problem, score: Score | None = None) -> Scene:
    asked, language = problem.writer.asked, problem.writer.setting.language
    catalogue = CATALOGUES[language]
    labels = {name: catalogue["fields"][name]["label"] for name in asked}
    return walk_scene(problem.walk, asked, language)._replace(
        faults=list(_faults(problem, score, labels, catalogue)) if score else [],
        blanks=list(_blanks(problem, labels, catalogue)),
    )


def _faults(
    problem: Problem, score: Score, labels: Mapping[str, str], catalogue: Words
) -> Iterator[Fault]:
    words = catalogue["scene"]
    told, end = words["faults"], len(problem.walk)
    error = score.first_error or {}
    if line := error.get("line"):
        cell = _named_cell(line["given"]) if line["field"] == "cell" else None
        yield Fault(
            line_note(line, problem.writer.setting.language), line["move"], line["move"], cell
        )
    elif error:
        wrong, is_placed = error["firstWrong"], not error["missing"]
        first = error["lastRight"]["move"] + 1 if is_placed else wrong["move"]
        text = told["checkpoint"].format(**wrong)
        yield Fault(text, first, wrong["move"], _named_cell(wrong["given"]), stretch=is_placed)
    for cause in score.likely_causes:
        move = _parting_move(problem.walk, cause, score)
        text = told["cause"].format(cause=words["causes"].get(cause, cause))
        yield Fault(text, move, move)
    if score.status not in ("complete", "partial"):
        return
    expected, given, right = score.fields["finalPosition"]
    if not right and given is not None:
        text = told["position"].format(expected=expected, given=given)
        yield Fault(text, end, end, _named_cell(given))
    if others := [
        labels[name]
        for name, field in score.fields.items()
        if not field.right and (name != "finalPosition" or given is None)
    ]:
        yield Fault(
            told["fields"].format(fields=catalogue["punctuation"]["comma"].join(others)), end, end
        )


def _named_cell(given: Any) -> Cell | None:
    try:
        row, col = parse_cell(given)
    except OptionError:
        return None
    return row - 1, col - 1


def _parting_move(walk: _core.MazeWalk, cause: str, score: Score) -> int:
    """A move before which the misreading gives the true state, and after which it does not.

    The last move where there is none, as when only the answer's row and column were swapped.
    """
    if len(walk) > _MOST_MOVES_SEARCHED:
        return len(walk)
    given = {name: field.given for name, field in score.fields.items() if field.given is not None}
    # Two forms of a misreading can share a name, so the one that gives the reply is picked.
    forms = [
        form
        for form, (name, fields) in enumerate(walk.misreadings())
        if name == cause and given.items() <= fields.items()
    ]

    def has_parted(moves: int) -> bool:
        part = walk.layout().walk(walk.moves()[:moves], walk.start())
        return part.misreadings()[forms[0]][1] != part.fields()

    return bisect_left(range(len(walk)), True, key=has_parted) if forms else len(walk)


def _blanks(problem: Problem, labels: Mapping[str, str], catalogue: Words) -> Iterator[Blank]:
    choices: dict[str, tuple[object, ...]] = {
        "boolean": (True, False),
        "speed": ("normal", "fast", "slow"),
    }
    for name, label in labels.items():
        if values := choices.get(FIELD_TYPES.get(name, "")):
            named = [(value, catalogue["values"][str(value).lower()]) for value in values]
            yield Blank((name,), label, "choice", named)
        else:
            yield Blank((name,), label, "text" if name in FIELD_TYPES else "integer")
    if interval := problem.writer.setting.checkpoints:
        for move in range(interval, len(problem.walk) + 1, interval)[:_MOST_CHECKPOINT_BLANKS]:
            label = catalogue["scene"]["checkpoint"].format(move=move)
            yield Blank(("checkpoints", str(move)), label, "text")
