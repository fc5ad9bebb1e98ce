"""Names what happened in one move, as the trace lists it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from maze_test.maze._pieces import Piece

if TYPE_CHECKING:
    from maze_test._core import _Happenings as Happenings

_ON_USE = {
    "door": "open-door",
    "key": "collect-key",
    "chest": "open-chest",
    "trap": "trigger-trap",
    "medicine": "use-medicine",
    "potion": "drink-potion",
}


def events_of(happenings: Happenings, pieces: Sequence[Piece]) -> Iterator[dict[str, Any]]:
    """Amounts are as the piece states them; the states show what the limits of health left."""
    _, used, passed_chest, reached_goal, poison_damage, speed_expired, died = happenings
    if used is not None:
        piece = pieces[used]
        yield _about(_ON_USE[piece.type], piece) | _effect(piece)
    if passed_chest is not None:
        yield _about("pass-closed-chest", pieces[passed_chest])
    if reached_goal:
        yield {"type": "reach-goal"}
    if poison_damage:
        yield {"type": "poison-tick", "damage": poison_damage}
    if speed_expired:
        yield {"type": "speed-expired"}
    if died:
        yield {"type": "die"}


def _about(event: str, piece: Piece) -> dict[str, Any]:
    material = piece._traits()[1]
    named = {} if material in ("", "ordinary") else {"material": material}
    return {"type": event, "id": piece.id} | named


def _effect(piece: Piece) -> dict[str, Any]:
    kind, _, treasure, amount, duration = piece._traits()
    if kind == "door":
        return {"keyCost": 1, "timeCost": 0}
    if kind == "chest":
        return {
            "keyCost": 1,
            "treasures": amount,
            "contents": [{"type": treasure, "count": amount}],
        }
    effect = {
        "potionKind": piece.type == "potion" and kind,
        "damage" if kind in ("trap", "poison") else "recovery": amount,
        "duration": duration,
    }
    return {name: value for name, value in effect.items() if value}
