"""Describes an item to the pictures, with its walk, a reply's mistakes and the answer's form."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, Literal

from maze_test import _core
from maze_test.errors import OptionError
from maze_test.task import Item, Score
from maze_test.task.drawing import image_of
from maze_test.task.scene import Blank, Cell, Event, Exchange, Fault, Look, Mark, Route, Scene, Step
from maze_test.track._diagnosis import cause_notes, event_types, leg_note, line_note
from maze_test.track._stored import stored_track, stored_warps, words_of

Words = Mapping[str, Any]

_ICONS = {
    "T": ("spikes", "red"),
    "H": ("heart", "pink"),
    "K": ("key", "gold"),
    "D": ("door", "brown"),
    "C": ("chest", "teal"),
    "P": ("skull", "purple"),
    "F": ("bolt", "blue"),
    "S": ("hourglass", "grey"),
}
_TONES: dict[str, Literal["good", "bad", "plain", "minor"]] = {
    "wall": "minor",
    "edge": "minor",
    "jump": "minor",
    "poison-tick": "minor",
    "trap": "bad",
    "poison": "bad",
    "healing": "good",
    "key": "good",
    "chest": "good",
}
_MOST_LEGS_WITH_BLANKS = 32
_MOVES_AT_A_TIME = 20_000


def track_image(item: Item) -> bytes:
    """Draw the map as a PNG. Like the grid of symbols, it leaves the start to the prompt."""
    stored_track(item)  # refuses damaged metadata
    return image_of(_map_scene(item, words_of(item)))


def track_scene(item: Item, score: Score | None) -> Scene:
    track, words = stored_track(item), words_of(item)
    scene, fields = _map_scene(item, words), list(track.start())
    start = _core.parse_cell_name(item.metadata["start"])
    route = Route(
        Look(words["scene"]["walker"], "@", "face", "indigo"),
        item.metadata["moves"],
        track.cells,
        [words["labels"][name] for name in fields],
        partial(_steps, track, item, words),
        jumps=bool(scene.texts),
    )
    return scene._replace(
        marks=[*scene.marks, Mark(start, Look(words["scene"]["start"], "*", "start", "green"))],
        route=route,
        faults=list(_faults(score, words)) if score else [],
        blanks=list(_blanks(fields, item.options["legs"], words)),
    )


def _map_scene(item: Item, words: Words) -> Scene:
    grid = item.metadata["grid"]
    rows, cols = range(len(grid)), range(len(grid[0]))
    return Scene(
        grid,
        [_core.cell_name(0, col)[:-1] for col in cols],
        list(_marks(item, words)),
        item.options["language"],
        texts=dict(zip(product(rows, cols), stored_warps(item), strict=False)),
    )


def episode_scene(item: Item, score: Score | None, legs_by_turn: Sequence[int]) -> Scene:
    """Describe an episode. `legs_by_turn` has the legs that were answered by each reply."""
    track, labels = stored_track(item), words_of(item)["labels"]
    turns = [Exchange("", "", track.leg(legs - 1)[1] if legs else 0) for legs in legs_by_turn]
    one_state = [_blank((name,), labels[name]) for name in track.start()]
    return track_scene(item, score)._replace(turns=turns, blanks=one_state)


def _marks(item: Item, words: Words) -> Iterator[Mark]:
    looks = {symbol: Look(words["names"][symbol], symbol, *icon) for symbol, icon in _ICONS.items()}
    details, numbers = words["scene"]["details"], item.metadata["numbers"]
    for row, symbols in enumerate(item.metadata["grid"]):
        for col, symbol in enumerate(symbols):
            if symbol in looks:
                yield Mark((row, col), looks[symbol], details.get(symbol, "").format_map(numbers))


def _steps(track: _core.Track, item: Item, words: Words) -> Iterator[Step]:
    numbers, legs = item.metadata["numbers"], item.options["legs"]
    leg, end = 1, track.leg(0)[1]
    yield Step(list(track.start().values()))
    for first in range(0, len(item.metadata["moves"]), _MOVES_AT_A_TIME):
        for move, moment in enumerate(track.moments(first, first + _MOVES_AT_A_TIME), first + 1):
            events = [
                Event(words["events"][kind].format_map(numbers), _TONES.get(kind, "plain"))
                for kind in event_types(moment)
            ]
            if move == end and legs > 1:
                events.append(Event(words["scene"]["leg ends"].format(leg=leg), "plain"))
                leg, end = leg + 1, track.leg(leg)[1]
            yield Step(list(moment["state"].values()), events)


def _faults(score: Score, words: Words) -> Iterator[Fault]:
    if not (error := score.first_error):
        return
    first, last = error["firstMove"], error["lastMove"]
    cell = _cell(error["given"].get("cell")) if "cell" in error["fields"] else None
    yield Fault(leg_note(error, words), first, last, cell, stretch=True)
    if line := error["line"]:
        yield Fault(line_note(line, words), line["move"], line["move"])
    for note, move in cause_notes(error, words):
        yield Fault(note, move or first, move or last)


def _cell(name: object) -> Cell | None:
    try:
        return _core.parse_cell_name(name) if isinstance(name, str) else None
    except OptionError:
        return None


def _blanks(fields: list[str], legs: int, words: Words) -> Iterator[Blank]:
    """Give the form's blanks for every leg, or none where there are too many legs."""
    if legs > _MOST_LEGS_WITH_BLANKS:
        return
    for leg in range(1, legs + 1):
        for name in fields:
            label = words["scene"]["blank"].format(leg=leg, field=words["labels"][name])
            yield _blank((f"leg {leg}", name), label)


def _blank(path: tuple[str, ...], label: str) -> Blank:
    return Blank(path, label, "text" if path[-1] == "cell" else "integer")
