"""The reward is the share of legs that are right before the first wrong one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import eq

from maze_test.maze.track._reading import Reading, read_states
from maze_test.maze.track._stored import State, stored_states, words_of
from maze_test.task import Diagnosis, FieldScore, Item, Score, Status

# A named tuple's own constructor is written in Python, and takes twice as long.
_field_score = partial(tuple.__new__, FieldScore)


def score_reply(item: Item, reply: str, strict: bool) -> Score:
    key = stored_states(item)
    reading = read_states(reply, item.prompt, tuple(key[0]), len(key), strict)
    return score_reading(item, key, reading, reply)


def score_reading(item: Item, key: list[State], reading: Reading, reply: str) -> Score:
    given = reading.states
    if reading.is_choice or len(given) > len(key):
        note = words_of(item)["notes"]["choice" if reading.is_choice else "too many"]
        return _score(key, [], "complete", (note.format(legs=len(key)),), Diagnosis)
    status: Status = "partial"
    if len(given) == len(key) and min(map(len, given)) == len(key[0]):
        status = "complete"
    elif not any(given):
        status = "abstained" if reading.abstains else "no-answer"
    return _score(key, given, status, (), partial(_diagnose, item, given, reply))


def _score(
    key: list[State],
    given: list[State],
    status: Status,
    notes: tuple[str, ...],
    diagnose: Callable[[], Diagnosis],
) -> Score:
    padded = given + [{}] * (len(key) - len(given))
    right = list(map(eq, key, padded))
    scored = zip(key, [state or None for state in padded], right, strict=True)
    fields = {f"leg {leg}": _field_score(it) for leg, it in enumerate(scored, 1)}
    leading = [*right, False].index(False)
    reward = leading / len(key)
    metrics = {"progress": reward, "legs": sum(right) / len(key)}
    return Score(status, leading == len(key), reward, metrics, fields, notes, diagnose)


def _diagnose(item: Item, given: list[State], reply: str) -> Diagnosis:
    from maze_test.maze.track._diagnosis import diagnose

    return diagnose(item, given, reply)
