"""A maze and a trial, as the pictures take them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal

from maze_test import _core
from maze_test.errors import InputError, OptionError
from maze_test.maze._cell import parse_cell
from maze_test.maze._fields import FIELD_TYPES
from maze_test.maze._options import CATALOGUES
from maze_test.maze._scoring import score_trial
from maze_test.maze._trial import Trial
from maze_test.task import Item, Score
from maze_test.task.scene import Blank, Cell, Event, Fault, Look, Mark, Route, Scene, Step

if TYPE_CHECKING:
    from maze_test._core import _Happenings, _Traits

# Letters, shape, colour, and the tone of the event that uses it.
_KINDS: dict[str, tuple[str, str, str, Literal["good", "bad", "plain"]]] = {
    "door": ("D", "door", "brown", "plain"),
    "key": ("K", "key", "brown", "good"),
    "chest": ("C", "chest", "brown", "good"),
    "trap": ("T", "spikes", "red", "bad"),
    "medicine": ("M", "plus", "green", "good"),
    "healing": ("H", "heart", "pink", "good"),
    "poison": ("P", "skull", "purple", "bad"),
    "antidote": ("A", "flask", "teal", "good"),
    "haste": (">>", "bolt", "blue", "plain"),
    "slow": ("<<", "hourglass", "grey", "plain"),
}
_BADGES = {"copper": "circle", "silver": "square", "gold": "triangle"}
_MOST_CHECKPOINT_BLANKS = 50
_MOST_MOVES_SEARCHED = 250_000

Words = Mapping[str, Any]


def maze_scene(layout: _core.MazeLayout, language: str = "en") -> Scene:
    """The marks are the core's pieces in its order, and then the entry and the goal."""
    catalogue = CATALOGUES[language]
    words = catalogue["scene"]
    _, cols, _, entry, goal = layout.outline()
    marks = [_mark(cell, traits, catalogue) for cell, traits in layout.pieces(False)]
    marks.append(Mark(_cell(entry), Look(words["entry"], "S", "start", "green")))
    marks.append(Mark(_cell(goal), Look(words["goal"], "G", "flag", "green")))
    columns = [_core.cell_name(0, col)[:-1] for col in range(cols)]
    return Scene(layout.draw(False).split("\n"), columns, marks, language)


def trial_scene(trial: Trial, score: Score | None = None) -> Scene:
    walk, language = trial._walk, trial._writer.setting.language
    catalogue, scene = CATALOGUES[language], maze_scene(walk.layout(), language)
    labels = {name: catalogue["fields"][name]["label"] for name in trial._writer.asked}
    renamed = catalogue["scene"]["gauges"]
    route = Route(
        Look(catalogue["scene"]["walker"], "@", "face", "indigo"),
        walk.moves(),
        lambda: [scene.marks[-2].cell, *map(cache(_cell), walk.checkpoints(1))],
        [renamed.get(name, label) for name, label in labels.items()],
        partial(_steps, trial, scene, catalogue),
    )
    faults = list(_faults(trial, score, labels, catalogue)) if score else []
    return scene._replace(route=route, faults=faults, blanks=[*_blanks(trial, labels, catalogue)])


def item_scene(trial: Trial, item: Item, reply: str | None, strict: bool) -> Scene:
    """An item holds no map, so `trial` is the one that its options and seed give."""
    if trial._expected() != item.metadata.get("answers"):
        raise InputError(f"the key of item {item.id} is not that of its seed, so it has no picture")
    return trial_scene(trial, None if reply is None else score_trial(trial, reply, strict))


def _cell(name: str) -> Cell:
    return _core.parse_cell_name(name)


def _mark(cell: str, traits: _Traits, catalogue: Words) -> Mark:
    words = catalogue["scene"]
    kind, material, treasure, amount, duration = traits
    letters, shape, colour, _ = _KINDS[kind]
    wording = words["pieces"][kind]
    look = Look(wording["label"], letters, shape, colour)
    if material in _BADGES:
        label = wording["of"].format(material=words["materials"][material])
        look = Look(label, letters + material[0], shape, material, _BADGES[material])
    facts: dict[str, object] = {"amount": amount, "duration": duration}
    if treasure:
        forms = catalogue["counts"][treasure]
        facts["treasure"] = forms.get(str(amount), forms["n"]).format(n=amount)
    return Mark(_cell(cell), look, wording.get("detail", "").format(**facts))


def _steps(trial: Trial, scene: Scene, catalogue: Words) -> Iterator[Step]:
    walk, asked, values = trial._walk, trial._writer.asked, catalogue["values"]
    kinds = [traits[0] for _, traits in walk.layout().pieces(False)]
    worded = [at for at, name in enumerate(asked) if FIELD_TYPES.get(name, "cell") != "cell"]

    def readings(fields: Mapping[str, Any]) -> list[object]:
        found = [fields[name] for name in asked]
        for at in worded:
            found[at] = values[str(found[at]).lower()]
        return found

    @cache
    def events(happenings: _Happenings) -> list[Event]:
        return list(_events(happenings, scene, kinds, catalogue["scene"]))

    yield Step(readings(_prefix(walk, 0).fields()))
    for index in range(len(walk)):
        _, _, happenings, after = walk.step(index)
        yield Step(readings(after), events(happenings), happenings[1])


def _events(
    happenings: _Happenings, scene: Scene, kinds: list[str], words: Words
) -> Iterator[Event]:
    blocked, used, passed_chest, reached_goal, poison_damage, speed_expired, died = happenings
    told = words["events"]
    if blocked:
        yield Event(told[blocked], "plain" if "door" in blocked else "minor")
    if used is not None:
        _, look, detail = scene.marks[used]
        text = words["pieces"][kinds[used]]["used"].format(label=look.label, detail=detail)
        yield Event(text, _KINDS[kinds[used]][3])
    if passed_chest is not None:
        label = scene.marks[passed_chest].look.label
        yield Event(told["pass-closed-chest"].format(label=label), "plain")
    if reached_goal:
        yield Event(told["reach-goal"], "good")
    if poison_damage:
        yield Event(told["poison-tick"].format(amount=poison_damage), "minor")
    if speed_expired:
        yield Event(told["speed-expired"], "plain")
    if died:
        yield Event(told["die"], "bad")


def _faults(
    trial: Trial, score: Score, labels: Mapping[str, str], catalogue: Words
) -> Iterator[Fault]:
    words = catalogue["scene"]
    told, end = words["faults"], len(trial._walk)
    if error := score.first_error:
        first, wrong = error["lastRight"]["move"] + 1, error["firstWrong"]
        text = told["checkpoint"].format(**wrong)
        yield Fault(text, first, wrong["move"], _named_cell(wrong["given"]), stretch=True)
    for cause in score.likely_causes:
        move = _parting_move(trial._walk, cause, score)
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


def _prefix(walk: _core.MazeWalk, moves: int) -> _core.MazeWalk:
    return walk.layout().walk(walk.moves()[:moves], walk.start())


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
        part = _prefix(walk, moves)
        return part.misreadings()[forms[0]][1] != part.fields()

    return bisect_left(range(len(walk)), True, key=has_parted) if forms else len(walk)


def _blanks(trial: Trial, labels: Mapping[str, str], catalogue: Words) -> Iterator[Blank]:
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
    if interval := trial._writer.setting.checkpoints:
        for move in range(interval, len(trial._walk) + 1, interval)[:_MOST_CHECKPOINT_BLANKS]:
            label = catalogue["scene"]["checkpoint"].format(move=move)
            yield Blank(("checkpoints", str(move)), label, "text")
