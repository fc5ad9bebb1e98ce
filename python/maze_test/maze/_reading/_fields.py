"""The type of each field that a trial can ask for, and what reading a reply gives."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Value = int | bool | str

CELL, SPEED, CHECKPOINTS = "finalPosition", "finalSpeed", "checkpoints"
SPEEDS = ("normal", "fast", "slow")
FLAGS = ("alive", "reachedGoal")
"""Every field besides these, the cell and the speed is a count."""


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
