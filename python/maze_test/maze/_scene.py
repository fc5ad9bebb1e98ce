"""Describes a maze to the pictures, with its walk, a reply's mistakes and the answer's form."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from maze_test import _core
from maze_test._core import parse_cell_name
from maze_test.errors import OptionError
from maze_test.maze._diagnosis import line_note
from maze_test.maze._events import event_describer, piece_words
from maze_test.maze._options import CATALOGUES
from maze_test.maze._pieces import parse_cell
from maze_test.maze._prompt import FIELD_CHOICES, FIELD_TYPES, Writer, field_labels
from maze_test.task.scene import Blank, Cell, Fault, Look, Mark, Route, Scene, Step

if TYPE_CHECKING:
    from maze_test.maze._trial import Trial
    from maze_test.task import Score

_LOOKS = {
    "door": ("D", "door", "brown"),
    "key": ("K", "key", "brown"),
    "chest": ("C", "chest", "brown"),
    "trap": ("T", "spikes", "red"),
    "medicine": ("M", "plus", "green"),
    "healing": ("H", "heart", "pink"),
    "poison": ("P", "skull", "purple"),
    "antidote": ("A", "flask", "teal"),
    "haste": (">>", "bolt", "blue"),
    "slow": ("<<", "hourglass", "grey"),
}
_BADGES = {"copper": "diamond", "silver": "square", "gold": "triangle"}
_MOST_CHECKPOINT_BLANKS = 50
_MOST_MOVES_SEARCHED = 250_000


def maze_scene(layout: _core.MazeLayout, language: str = "en") -> Scene:
    """Describe a maze. Its marks are the core's pieces in order, the entry and the goal."""
    words = CATALOGUES[language]["scene"]
    marks = [_mark(cell, traits, language) for cell, traits in layout.pieces()]
    marks.append(Mark(parse_cell_name(layout.entry), Look(words["entry"], "S", "start", "green")))
    marks.append(Mark(parse_cell_name(layout.goal), Look(words["goal"], "G", "flag", "green")))
    columns = [_core.cell_name(0, col)[:-1] for col in range(layout.cols)]
    return Scene(layout.draw().split("\n"), columns, marks, language)


def walk_scene(walk: _core.MazeWalk, asked: Sequence[str], language: str) -> Scene:
    """Describe a maze with the walk's route, and a gauge for each asked field."""
    language = CATALOGUES.language_in({"language": language})  # another task may have more
    words, layout = CATALOGUES[language]["scene"], walk.layout()
    route = Route(
        Look(words["walker"], "@", "face", "indigo"),
        walk.moves(),
        lambda: list(map(cache(parse_cell_name), [layout.entry, *walk.checkpoints(1)])),
        [words["gauges"].get(name, field_labels(language)[name]) for name in asked],
        partial(_steps, walk, asked, language),
    )
    return maze_scene(layout, language)._replace(route=route)


def trial_scene(trial: Trial, score: Score | None = None) -> Scene:
    walk, writer, language = trial._walk, trial._writer, trial._writer.setting.language
    return walk_scene(walk, writer.asked, language)._replace(
        faults=list(_faults(walk, score, language)) if score else [],
        blanks=list(_blanks(walk, writer)),
    )


def _mark(cell: str, traits: _core.PieceTraits, language: str) -> Mark:
    (label, detail), material = piece_words(traits, language), traits.material
    letters, shape, colour = _LOOKS[traits.kind]
    look = Look(label, letters, shape, colour)
    if material in _BADGES:
        look = Look(label, letters + material[0], shape, material, _BADGES[material])
    return Mark(parse_cell_name(cell), look, detail)


def _steps(walk: _core.MazeWalk, asked: Sequence[str], language: str) -> Iterator[Step]:
    values, events = CATALOGUES[language]["values"], event_describer(walk.layout(), language)
    worded = [at for at, name in enumerate(asked) if name in FIELD_CHOICES]

    def readings(state: Mapping[str, Any]) -> list[object]:
        found = [state[name] for name in asked]
        for at in worded:
            found[at] = values[str(found[at]).lower()]
        return found

    yield Step(readings(walk.layout().walk("", walk.start()).fields()))
    for step in map(walk.step, range(len(walk))):
        yield Step(readings(step.after), events(step.events), step.events.used)


def _faults(walk: _core.MazeWalk, score: Score, language: str) -> Iterator[Fault]:
    words, comma = CATALOGUES[language]["scene"], CATALOGUES[language]["punctuation"]["comma"]
    told, end = words["faults"], len(walk)
    error = score.first_error or {}
    if line := error.get("line"):
        cell = _named_cell(line["given"]) if line["field"] == "cell" else None
        yield Fault(line_note(line, language), line["move"], line["move"], cell)
    elif error:
        wrong, is_placed = error["firstWrong"], not error["missing"]
        first = error["lastRight"]["move"] + 1 if is_placed else wrong["move"]
        text = told["checkpoint"].format(**wrong)
        yield Fault(text, first, wrong["move"], _named_cell(wrong["given"]), stretch=is_placed)
    for cause in score.likely_causes:
        move = _parting_move(walk, cause, score)
        text = told["cause"].format(cause=words["causes"].get(cause, cause))
        yield Fault(text, move, move)
    if score.status not in ("complete", "partial"):
        return
    wrong_fields = [name for name, field in score.fields.items() if not field.right]
    expected, given, right = score.fields["finalPosition"]
    if not right and given is not None:
        wrong_fields.remove("finalPosition")
        text = told["position"].format(expected=expected, given=given)
        yield Fault(text, end, end, _named_cell(given))
    if labels := [field_labels(language)[name] for name in wrong_fields]:
        yield Fault(told["fields"].format(fields=comma.join(labels)), end, end)


def _named_cell(given: Any) -> Cell | None:
    try:
        row, col = parse_cell(given)
    except OptionError:
        return None
    return row - 1, col - 1


def _parting_move(walk: _core.MazeWalk, cause: str, score: Score) -> int:
    """Find a move before which the misreading gives the true state, and after which it does not.

    Where there is none, as when only the answer's row and column were swapped, give the last.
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


def _blanks(walk: _core.MazeWalk, writer: Writer) -> Iterator[Blank]:
    catalogue, labels = CATALOGUES[writer.setting.language], field_labels(writer.setting.language)
    for name in writer.asked:
        if choices := FIELD_CHOICES.get(name):
            named = [(value, catalogue["values"][str(value).lower()]) for value in choices]
            yield Blank((name,), labels[name], "choice", named)
        else:
            yield Blank((name,), labels[name], "text" if name in FIELD_TYPES else "integer")
    if interval := writer.setting.checkpoints:
        for move in range(interval, len(walk) + 1, interval)[:_MOST_CHECKPOINT_BLANKS]:
            label = catalogue["scene"]["checkpoint"].format(move=move)
            yield Blank(("checkpoints", str(move)), label, "text")
