"""Which fields a question asks for, and the reply that gives them."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

from maze_test.maze._options import CATALOGUES, POTION_KINDS

TREASURE_FIELDS = {"treasure": "plainTreasures", "coin": "coins", "gem": "gems", "relic": "relics"}
FIELD_TYPES = {
    "finalPosition": "cell",
    "alive": "boolean",
    "reachedGoal": "boolean",
    "finalSpeed": "speed",
}
"""Every other field is an integer."""

_ALWAYS = (
    "finalPosition",
    "keys",
    "treasures",
    "health",
    "alive",
    "reachedGoal",
    "openedDoors",
    "openedChests",
    "triggeredTraps",
)
_ADVANCED = ("elapsedTime", "finalSpeed", "speedRemaining", "poisonRemaining")


def asked_fields(
    kinds: Collection[str], materials: Sequence[str], treasure_types: Sequence[str], advanced: bool
) -> tuple[str, ...]:
    """The fields in order, for a maze that holds these kinds of object."""
    asked = list(_ALWAYS)
    if "medicine" in kinds:
        asked.append("usedMedicines")
    if any(kind in kinds for kind in POTION_KINDS):
        asked.append("usedPotions")
    asked.append("blockedMoves")
    asked += [f"{material}Keys" for material in materials]
    if set(treasure_types) - {"treasure"}:
        asked += [TREASURE_FIELDS[treasure] for treasure in treasure_types]
    if advanced:
        asked += _ADVANCED
    return tuple(dict.fromkeys(asked))


@cache
def field_labels(language: str) -> dict[str, str]:
    return {name: it["label"] for name, it in CATALOGUES[language]["fields"].items()}


def answer_block(values: Mapping[str, Any]) -> str:
    return f"<answer>{json.dumps(values)}</answer>"
