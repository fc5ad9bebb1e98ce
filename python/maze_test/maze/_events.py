"""Tells what happened in a move: as JSON for a trace, and in words for a reader."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from maze_test._core import MazeLayout, PieceTraits, StepEvents
from maze_test.maze._options import CATALOGUES, MATERIALS
from maze_test.maze._phrases import counted
from maze_test.task.scene import Event

if TYPE_CHECKING:
    from maze_test.maze._pieces import Piece

_USE_EVENTS = {
    "door": "open-door",
    "key": "collect-key",
    "chest": "open-chest",
    "trap": "trigger-trap",
    "medicine": "use-medicine",
    "potion": "drink-potion",
}
_TONES: dict[str, Literal["good", "bad", "plain", "minor"]] = {
    **dict.fromkeys(("key", "chest", "medicine", "healing", "antidote", "reach-goal"), "good"),
    **dict.fromkeys(("trap", "poison", "die"), "bad"),
    **dict.fromkeys(("wall-or-outside", "dead", "poison-tick"), "minor"),
}
"""The tone of an event, or of using a kind of piece, where it is not `plain`."""


def _closing_events(step: StepEvents) -> list[str]:
    """Name what happened after any piece had acted."""
    happened = {
        "reach-goal": step.reached_goal,
        "poison-tick": step.poison_damage,
        "speed-expired": step.speed_expired,
        "die": step.died,
    }
    return [event for event, has_happened in happened.items() if has_happened]


def events_json(step: StepEvents, pieces: Sequence[Piece]) -> Iterator[dict[str, Any]]:
    """Give a move's events. An amount is as its piece states it, before the limits of health."""
    if step.used is not None:
        piece = pieces[step.used]
        yield _about(_USE_EVENTS[piece.type], piece) | _effect(piece)
    if step.passed_chest is not None:
        yield _about("pass-closed-chest", pieces[step.passed_chest])
    for event in _closing_events(step):
        yield {"type": event} | ({"damage": step.poison_damage} if event == "poison-tick" else {})


def _about(event: str, piece: Piece) -> dict[str, Any]:
    material = piece._traits().material
    named = {"material": material} if material in MATERIALS else {}
    return {"type": event, "id": piece.id} | named


def _effect(piece: Piece) -> dict[str, Any]:
    traits = piece._traits()
    kind, amount = traits.kind, traits.amount
    if kind == "door":
        return {"keyCost": 1, "timeCost": 0}
    if kind == "chest":
        contents = [{"type": traits.treasure, "count": amount}]
        return {"keyCost": 1, "treasures": amount, "contents": contents}
    effect = {
        "potionKind": piece.type == "potion" and kind,
        "damage" if kind in ("trap", "poison") else "recovery": amount,
        "duration": traits.duration,
    }
    return {name: value for name, value in effect.items() if value}


def event_describer(layout: MazeLayout, language: str) -> Callable[[StepEvents], list[Event]]:
    """Make a function that puts a move's events into words that the prompt's reader knows."""
    pieces, words = [traits for _, traits in layout.pieces()], CATALOGUES[language]["scene"]

    def event(name: str, **facts: object) -> Event:
        return Event(words["events"][name].format(**facts), _TONES.get(name, "plain"))

    @cache
    def describe(step: StepEvents) -> list[Event]:
        events = [event(step.blocked)] if step.blocked else []
        if step.used is not None:
            traits = pieces[step.used]
            label, detail = piece_words(traits, language)
            text = words["pieces"][traits.kind]["used"].format(label=label, detail=detail)
            events.append(Event(text, _TONES.get(traits.kind, "plain")))
        if step.passed_chest is not None:
            label, _ = piece_words(pieces[step.passed_chest], language)
            events.append(event("pass-closed-chest", label=label))
        return events + [event(name, amount=step.poison_damage) for name in _closing_events(step)]

    return describe


def piece_words(traits: PieceTraits, language: str) -> tuple[str, str]:
    """Give a piece's label and its detail, such as `Gold chest` and `2 gems`."""
    catalogue = CATALOGUES[language]
    words = catalogue["scene"]["pieces"][traits.kind]
    label = words["label"]
    if traits.material in MATERIALS:
        label = words["of"].format(material=catalogue["scene"]["materials"][traits.material])
    treasure = traits.treasure and counted(catalogue["counts"][traits.treasure], traits.amount)
    facts = {"amount": traits.amount, "duration": traits.duration, "treasure": treasure}
    return label, words.get("detail", "").format(**facts)
