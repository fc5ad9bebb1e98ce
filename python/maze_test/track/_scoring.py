"""Scores a reply by the share of legs that are right before the first wrong one."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, lru_cache, partial
from operator import eq

from maze_test.replies import CELL, INTEGER, Field, RecordList, is_bare, read_answer
from maze_test.task import Diagnosis, FieldScore, Item, Score, Status
from maze_test.track._options import CATALOGUES
from maze_test.track._stored import State, stored_states, words_of

_WORKING = "working"
"""The cause of failure where a direct answer was asked, and the reply holds more."""

# A named tuple's own constructor is written in Python, and takes twice as long.
_field_score = partial(tuple.__new__, FieldScore)


def score_reply(item: Item, reply: str, strict: bool) -> Score:
    key = stored_states(item)
    answer = read_answer(reply, item.prompt, shape_of(tuple(key[0]), len(key)), strict)
    given = answer.value or []
    if answer.refusal in ("choice", "doubt"):
        fault = "choice"
    elif len(given) > len(key):
        fault = "too many"
    elif given and item.options.get("direct") and not is_bare(reply, given, _labels()):
        fault = _WORKING
    else:
        return score_states(item, key, given, reply, answer.status)
    return replace(
        score_states(item, key, [], reply, "complete"),
        notes=(words_of(item)["notes"][fault].format(legs=len(key)),),
        _diagnose=partial(Diagnosis, None, (fault,) if fault == _WORKING else ()),
    )


def score_states(
    item: Item, key: list[State], given: list[State], reply: str, status: Status
) -> Score:
    """Compare states with the key. `status` becomes `partial` where only some values are given."""
    legs = right = leading = len(key)
    states: list[State] | list[State | None] = given
    rights = [True] * legs
    if given != key:
        states = [state or None for state in given] + [None] * (legs - len(given))
        rights = list(map(eq, key, states))
        right, leading = sum(rights), rights.index(False)
        status = "partial" if given and sum(map(len, given)) < legs * len(key[0]) else status
    fields = dict(zip(_leg_names(legs), map(_field_score, zip(key, states, rights))))  # noqa: B905
    reward = leading / legs
    metrics = {"progress": reward, "legs": right / legs}
    diagnose = partial(_diagnose, item, given, reply)
    language = CATALOGUES.language_in(item.options)
    return Score(status, leading == legs, reward, metrics, fields, (), diagnose, language)


@lru_cache(maxsize=16)
def _leg_names(legs: int) -> list[str]:
    return [f"leg {leg}" for leg in range(1, legs + 1)]


@lru_cache(maxsize=256)
def shape_of(names: tuple[str, ...], legs: int, only_last: bool = False) -> RecordList:
    """Declare an answer: a state for each of some legs, or in turns for the last alone."""
    labels = {name: [word for word, it in _labels().items() if it == name] for name in names}
    fields = [Field(name, CELL if name == "cell" else INTEGER, labels[name]) for name in names]
    catalogues = [CATALOGUES[language] for language in CATALOGUES.languages]
    units = [word for it in catalogues for word in it["reading"]["legs"]]
    next_leg = [it["prompt"]["leg"].format(n=legs + 1) for it in catalogues] if only_last else []
    return RecordList(fields, legs, units, only_last=only_last, observations=next_leg)


@cache
def _labels() -> dict[str, str]:
    """Map each lower-case label, in any language, to its field."""
    found: dict[str, str] = {}
    for words in map(CATALOGUES.__getitem__, CATALOGUES.languages):
        found |= {label: name for name, label in words["labels"].items()}
        found |= {it: name for name, own in words["reading"]["synonyms"].items() for it in own}
    return found


def _diagnose(item: Item, given: list[State], reply: str) -> Diagnosis:
    from maze_test.track._diagnosis import diagnose

    return diagnose(item, given, reply, _labels())
