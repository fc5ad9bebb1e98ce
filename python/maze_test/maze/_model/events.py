"""Names what happened in one move, as the trace lists it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from maze_test._core import StepEvents
from maze_test.maze._model.pieces import Piece

_ON_USE = {
    "door": "open-door",
    "key": "collect-key",
    "chest": "open-chest",
    "trap": "trigger-trap",
    "medicine": "use-medicine",
    "potion": "drink-potion",
}


def events_of(step: StepEvents, pieces: Sequence[Piece]) -> Iterator[dict[str, Any]]:
    """Amounts are as the piece states them; the states show what the limits of health left."""
    if step.used is not None:
        piece = pieces[step.used]
        yield _about(_ON_USE[piece.type], piece) | _effect(piece)
    if step.passed_chest is not None:
        yield _about("pass-closed-chest", pieces[step.passed_chest])
    if step.reached_goal:
        yield {"type": "reach-goal"}
    if step.poison_damage:
        yield {"type": "poison-tick", "damage": step.poison_damage}
    if step.speed_expired:
        yield {"type": "speed-expired"}
    if step.died:
        yield {"type": "die"}


def _about(event: str, piece: Piece) -> dict[str, Any]:
    material = piece._traits().material
    named = {} if material in ("", "ordinary") else {"material": material}
    return {"type": event, "id": piece.id} | named


def _effect(piece: Piece) -> dict[str, Any]:
    traits = piece._traits()
    kind, amount = traits.kind, traits.amount
    if kind == "door":
        return {"keyCost": 1, "timeCost": 0}
    if kind == "chest":
        return {
            "keyCost": 1,
            "treasures": amount,
            "contents": [{"type": traits.treasure, "count": amount}],
        }
    effect = {
        "potionKind": piece.type == "potion" and kind,
        "damage" if kind in ("trap", "poison") else "recovery": amount,
        "duration": traits.duration,
    }
    return {name: value for name, value in effect.items() if value}
