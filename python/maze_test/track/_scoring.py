"""The reward is the share of legs that are right before the first wrong one."""

from __future__ import annotations

from functools import partial
from itertools import zip_longest

from maze_test.task import Diagnosis, FieldScore, Item, Score, Status
from maze_test.track._asked_form import Reading
from maze_test.track._reading import read_states
from maze_test.track._stored import State, language_of, stored_states, words_of

# A named tuple's own constructor is written in Python, and takes twice as long.
_field_score = partial(tuple.__new__, FieldScore)


def score_reply(item: Item, reply: str, strict: bool) -> Score:
    key = stored_states(item)
    reading = read_states(reply, item.prompt, tuple(key[0]), len(key), strict)
    return score_reading(item, key, reading, reply)


def score_reading(item: Item, key: list[State], reading: Reading, reply: str) -> Score:
    given, legs = reading.states, len(key)
    notes: tuple[str, ...] = ()
    status: Status = "partial"
    if reading.is_choice or len(given) > legs:
        note = words_of(item)["notes"]["choice" if reading.is_choice else "too many"]
        given, notes, status = [], (note.format(legs=legs),), "complete"
    elif len(given) == legs and min(map(len, given)) == len(key[0]):
        status = "complete"
    elif not any(given):
        status = "abstained" if reading.abstains else "no-answer"

    fields, leading, right = {}, 0, 0
    for leg, (expected, state) in enumerate(zip_longest(key, given), 1):
        right += (is_right := state == expected)
        leading += right == leg
        fields[f"leg {leg}"] = _field_score((expected, state or None, is_right))
    reward = leading / legs
    metrics = {"progress": reward, "legs": right / legs}
    diagnose = partial(_diagnose, item, given, reply)
    return Score(
        status, leading == legs, reward, metrics, fields, notes, diagnose, language_of(item)
    )


def _diagnose(item: Item, given: list[State], reply: str) -> Diagnosis:
    from maze_test.track._diagnosis import diagnose

    return diagnose(item, given, reply)
