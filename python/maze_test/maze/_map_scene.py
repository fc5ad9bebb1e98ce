"""A maze and a walk, as the pictures take them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, Literal

from maze_test import _core
from maze_test._core import parse_cell_name
from maze_test.maze._fields import FIELD_TYPES
from maze_test.maze._options import CATALOGUES
from maze_test.maze._phrases import counted
from maze_test.task.scene import Event, Look, Mark, Route, Scene, Step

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
_BADGES = {"copper": "diamond", "silver": "square", "gold": "triangle"}

Words = Mapping[str, Any]


def maze_scene(layout: _core.MazeLayout, language: str = "en") -> Scene:
    """The marks are the core's pieces in its order, and then the entry and the goal."""
    catalogue = CATALOGUES[language]
    words = catalogue["scene"]
    outline = layout.outline()
    marks = [_mark(cell, traits, catalogue) for cell, traits in layout.pieces(False)]
    marks.append(Mark(parse_cell_name(outline.entry), Look(words["entry"], "S", "start", "green")))
    marks.append(Mark(parse_cell_name(outline.goal), Look(words["goal"], "G", "flag", "green")))
    columns = [_core.cell_name(0, col)[:-1] for col in range(outline.cols)]
    return Scene(layout.draw().split("\n"), columns, marks, language)


def walk_scene(walk: _core.MazeWalk, asked: Sequence[str], language: str) -> Scene:
    """The maze with the walk's route, and a gauge for each asked field."""
    language = CATALOGUES.language_in({"language": language})  # another task may have more
    catalogue, scene = CATALOGUES[language], maze_scene(walk.layout(), language)
    renamed = catalogue["scene"]["gauges"]
    route = Route(
        Look(catalogue["scene"]["walker"], "@", "face", "indigo"),
        walk.moves(),
        lambda: [scene.marks[-2].cell, *map(cache(parse_cell_name), walk.checkpoints(1))],
        [renamed.get(name, catalogue["fields"][name]["label"]) for name in asked],
        partial(_steps, walk, asked, language),
    )
    return scene._replace(route=route)


def event_describer(
    layout: _core.MazeLayout, language: str
) -> Callable[[_core.StepEvents], list[Event]]:
    """Puts what happened in a move into words that the prompt's reader knows."""
    pieces, catalogue = layout.pieces(False), CATALOGUES[language]
    return cache(lambda step: list(_events(step, pieces, catalogue)))


def _mark(cell: str, traits: _core.PieceTraits, catalogue: Words) -> Mark:
    words = catalogue["scene"]
    kind, material, treasure, amount = traits.kind, traits.material, traits.treasure, traits.amount
    letters, shape, colour, _ = _KINDS[kind]
    wording = words["pieces"][kind]
    look = Look(wording["label"], letters, shape, colour)
    if material in _BADGES:
        label = wording["of"].format(material=words["materials"][material])
        look = Look(label, letters + material[0], shape, material, _BADGES[material])
    facts: dict[str, object] = {"amount": amount, "duration": traits.duration}
    if treasure:
        facts["treasure"] = counted(catalogue["counts"][treasure], amount)
    return Mark(parse_cell_name(cell), look, wording.get("detail", "").format(**facts))


def _steps(walk: _core.MazeWalk, asked: Sequence[str], language: str) -> Iterator[Step]:
    values, events = CATALOGUES[language]["values"], event_describer(walk.layout(), language)
    worded = [at for at, name in enumerate(asked) if FIELD_TYPES.get(name, "cell") != "cell"]

    def readings(fields: Mapping[str, Any]) -> list[object]:
        found = [fields[name] for name in asked]
        for at in worded:
            found[at] = values[str(found[at]).lower()]
        return found

    yield Step(readings(walk.layout().walk("", walk.start()).fields()))
    for index in range(len(walk)):
        step = walk.step(index)
        yield Step(readings(step.after), events(step.events), step.events.used)


def _events(
    step: _core.StepEvents, pieces: Sequence[tuple[str, _core.PieceTraits]], catalogue: Words
) -> Iterator[Event]:
    blocked, words = step.blocked, catalogue["scene"]
    told = words["events"]
    if blocked:
        yield Event(told[blocked], "plain" if "door" in blocked else "minor")
    if step.used is not None:
        cell, traits = pieces[step.used]
        _, look, detail = _mark(cell, traits, catalogue)
        text = words["pieces"][traits.kind]["used"].format(label=look.label, detail=detail)
        yield Event(text, _KINDS[traits.kind][3])
    if step.passed_chest is not None:
        label = _mark(*pieces[step.passed_chest], catalogue).look.label
        yield Event(told["pass-closed-chest"].format(label=label), "plain")
    if step.reached_goal:
        yield Event(told["reach-goal"], "good")
    if step.poison_damage:
        yield Event(told["poison-tick"].format(amount=step.poison_damage), "minor")
    if step.speed_expired:
        yield Event(told["speed-expired"], "plain")
    if step.died:
        yield Event(told["die"], "bad")
