"""Finds the first wrong leg of a reply, its first wrong line, and what would explain it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from maze_test import _core
from maze_test.errors import InputError
from maze_test.replies import TrueStep, first_wrong_line
from maze_test.task import Diagnosis, Item
from maze_test.track._stored import State, stored_states, stored_track, words_of

Words = Mapping[str, Any]

_MOST_MOVES_KEPT = 1000
"""Of the wrong leg, in `first_error`."""
_MOST_MOVES_TOLD, _MOST_EVENTS_TOLD, _MOST_PLACES = 100, 20, 20
_MOVES_AT_A_TIME = 4096
_ACTS = {"T": "trap", "H": "healing", "K": "key", "D": "door", "C": "chest"}
_ACTS |= {"P": "poison", "F": "fast", "S": "slow"}


def diagnose(item: Item, given: list[State], reply: str, labels: Mapping[str, str]) -> Diagnosis:
    """Explain the first wrong leg. `labels` maps the words of a reply's lines to fields."""
    key, words = stored_states(item), words_of(item)
    wrong = next((leg for leg, state in enumerate(given) if state != key[leg]), None)
    if wrong is None or not any(given):
        return Diagnosis()
    try:
        track = stored_track(item)
    except InputError:
        track = None
    if track is None or track.states() != key:
        return Diagnosis(notes=(words["notes"]["other key"],))

    causes, is_too_long = _causes(track, given)
    line = _first_wrong_line(track, item, reply, labels)
    (start, stop), moves = track.leg(wrong), item.metadata["moves"]
    kept = min(stop, start + _MOST_MOVES_KEPT)
    places = [move for cause in causes for move in cause["moves"]]
    if line and line["move"] <= stop:
        places = [line["move"]]
    error = {
        "leg": wrong + 1,
        "fields": [name for name, value in key[wrong].items() if given[wrong].get(name) != value],
        "expected": key[wrong],
        "given": given[wrong],
        "move": min(places, default=stop if stop == start + 1 else None),
        "moves": len(moves),
        "firstMove": start + 1,
        "lastMove": stop,
        "legMoves": moves[start:kept],
        "events": [
            {"move": move, "cell": moment["state"]["cell"], "type": kind}
            for move, moment in enumerate(track.moments(start, kept), start + 1)
            for kind in event_types(moment)
        ],
        "causes": causes,
        "line": line,
    }
    notes = [*_in_words(error, words, item.metadata["numbers"])]
    notes += [words["notes"]["too long"]] * is_too_long
    return Diagnosis(error, tuple(cause["kind"] for cause in causes), tuple(notes))


def event_types(moment: Mapping[str, Any]) -> Iterator[str]:
    """Name what happened in one of the core's moments, as the catalogues' `events` do."""
    symbol = moment["symbol"]
    if moment["blocked"]:
        yield "locked-door" if symbol == "D" else "wall" if moment["target"] else "edge"
    elif symbol in _ACTS:
        yield _ACTS[symbol] if moment["acted"] else "locked-chest"
    elif moment["target"] != moment["state"]["cell"]:
        yield "jump"
    if moment["poisoned"]:
        yield "poison-tick"


def _causes(track: _core.Track, given: list[State]) -> tuple[list[dict[str, Any]], bool]:
    """List each cause that fits with its moves, and say whether the search for slips gave up.

    Misread rules come first, and then the slips that fit most often.
    """
    is_readable = all(
        re.fullmatch(r"[A-Z]+[0-9]+", str(value)) if name == "cell" else type(value) is int
        for state in given
        for name, value in state.items()
    )
    found, is_too_long = track.causes(given) if is_readable else ([], False)
    places: dict[str, list[int]] = {}
    for kind, move in found:
        places.setdefault(kind, []).extend([move] if move else [])
    kinds = sorted(places, key=lambda kind: (bool(places[kind]), -len(places[kind])))
    return [{"kind": kind, "moves": places[kind][:_MOST_PLACES]} for kind in kinds], is_too_long


def _first_wrong_line(
    track: _core.Track, item: Item, reply: str, labels: Mapping[str, str]
) -> dict[str, Any] | None:
    @lru_cache(maxsize=1)
    def stretch(number: int) -> list[dict[str, Any]]:
        return track.moments(number * _MOVES_AT_A_TIME, (number + 1) * _MOVES_AT_A_TIME)

    def step(move: int) -> TrueStep:
        number, place = divmod(move - 1, _MOVES_AT_A_TIME)
        moment = stretch(number)[place]
        counts = dict(moment["state"])
        return TrueStep(counts.pop("cell"), moment["blocked"], moment["target"], counts)

    starts = [track.leg(leg)[0] for leg in range(item.options["legs"])]
    line = first_wrong_line(reply, item.metadata["moves"], step, labels, starts)
    return line._asdict() if line else None


def _in_words(error: Words, words: Words, numbers: Words) -> Iterator[str]:
    told = words["notes"]
    yield leg_note(error, words)
    shown = " ".join(error["legMoves"][:_MOST_MOVES_TOLD])
    is_cut = error["lastMove"] - error["firstMove"] >= _MOST_MOVES_TOLD
    yield told["moves"].format(moves=shown + " …" * is_cut)
    events = [event for event in error["events"] if event["type"] != "poison-tick"]
    for event in events[:_MOST_EVENTS_TOLD]:
        what = words["events"][event["type"]].format_map(numbers)
        yield told["event"].format(move=event["move"], cell=event["cell"], what=what)
    if len(events) > _MOST_EVENTS_TOLD:
        yield "  …"
    if error["line"]:
        yield line_note(error["line"], words)
    if len(error["causes"]) > 1:
        yield told["several"].format(count=len(error["causes"]))
    yield from (note for note, _ in cause_notes(error, words))


def leg_note(error: Words, words: Words) -> str:
    fields = words["comma"].join(words["labels"][name] for name in error["fields"])
    span = {"first": error["firstMove"], "last": error["lastMove"]}
    note: str = words["notes"]["leg"].format(leg=error["leg"], fields=fields, **span)
    return note


def line_note(line: Words, words: Words) -> str:
    # As JSON text, a model's words cannot steer a terminal.
    text = json.dumps(line["text"], ensure_ascii=False)
    label = words["labels"].get(line["field"]) or words["notes"]["direction"]
    note: str = words["notes"]["line"].format_map({**line, "text": text, "field": label})
    return note


def cause_notes(error: Words, words: Words) -> Iterator[tuple[str, int | None]]:
    """Give a sentence for each cause, with its first move."""
    for cause in error["causes"]:
        moves, what = cause["moves"], words["causes"][cause["kind"]]
        shown = words["comma"].join(map(str, moves[:5])) + " …" * (len(moves) > 5)
        form = words["notes"]["slips" if len(moves) > 1 else "slip" if moves else "rule"]
        yield form.format(kind=cause["kind"], what=what, moves=shown), min(moves, default=None)
