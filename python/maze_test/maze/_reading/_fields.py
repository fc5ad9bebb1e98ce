"""The type of each field that a trial can ask for, and what reading a reply gives."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

Value = int | bool | str
Statement = tuple[str, str]
"""A field's name or a checkpoint's move, with the text of its value."""

CELL, HEALTH, SPEED, CHECKPOINTS = "finalPosition", "health", "finalSpeed", "checkpoints"
SPEEDS = ("normal", "fast", "slow")
FLAGS = ("alive", "reachedGoal")
"""Every field besides these, the cell and the speed is a count."""


class Asked(NamedTuple):
    """The fields and the checkpoints' moves, each in the order of the questions."""

    fields: Sequence[str]
    moves: Collection[str]


class Reading(NamedTuple):
    """A value that is hedged or cannot be read is there as text that equals no right value."""

    status: Literal["complete", "partial", "abstained", "no-answer"]
    given: dict[str, Value]
    checkpoints: dict[str, Value]


def reading_of(
    given: dict[str, Value], checkpoints: dict[str, Value], asked: Sequence[str]
) -> Reading:
    if len(given) == len(asked):
        return Reading("complete", given, checkpoints)
    return Reading("partial" if given or checkpoints else "no-answer", given, checkpoints)
