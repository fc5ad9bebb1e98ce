"""Reads what models write when they ignore the asked form, and picks the states that count."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from maze_test.replies import (
    FinalAnswer,
    agreed_value,
    is_blank,
    is_doubted,
    offers_choice,
    own_words,
    without_programs,
)
from maze_test.track import _vocabulary as vocabulary
from maze_test.track._asked_form import Reading, as_text, json_objects
from maze_test.track._records import Record, Scanner, Statement
from maze_test.track._stored import State

_LONGEST_TEXT, _LONGEST_LEG = 100_000, 600
"""Characters that are read, from the end: of any reply, and besides for each leg."""
_LONGEST_CHOICE_GAP = 100
"""Characters between two answers that can be an "or", with what closes one and opens the next."""


def read_free_form(
    answer: FinalAnswer, reply: str, prompt: str, fields: tuple[str, ...], legs: int
) -> Reading:
    limit = _LONGEST_TEXT + _LONGEST_LEG * legs
    is_marked = answer.form in ("block", "open-block")
    if not is_marked:
        said = own_words(reply, prompt)
        # A tool call's arguments come decoded, and a choice of objects comes joined.
        is_call = answer.form == "json" and answer.text not in said and "\nor\n" not in answer.text
        said = without_programs(answer.text if is_call else said)
        if len(said) > limit:
            said = said[-limit:].partition("\n")[2]
        return _unmarked(_records(said, fields), fields, legs)

    text = re.sub(r"^\s*```\w{0,8}|```$", "", answer.text.rstrip())
    if is_doubted(
        re.split(r"[\[{]", text, maxsplit=1)[0][:200], re.split(r"[\]}]", text[-200:])[-1]
    ):
        return Reading([], is_choice=True)
    if objects := json_objects(text):
        # Each entry keeps its place, whatever it lacks and whatever else it holds.
        texts = [[(key, as_text(value)) for key, value in members] for members in objects]
        states = [_state(vocabulary.statements_in(members, fields)) for members in texts]
        if any(states):
            return Reading(states)
    return _marked(_records(text, fields), legs) if len(text) <= limit else Reading([])


def _records(text: str, fields: tuple[str, ...]) -> list[Record]:
    records = Scanner(fields, text).records
    return [it for it in records if it.leg != 0 and not vocabulary.is_start(it.gap)]


def _state(statements: Iterable[Statement]) -> State:
    wordings: dict[str, list[str]] = {}
    for name, text in statements:
        if not is_blank(text):
            wordings.setdefault(name, []).append(text)
    read = vocabulary.read_value
    return {name: agreed_value(texts, partial(read, name)) for name, texts in wordings.items()}


def _marked(records: list[Record], legs: int) -> Reading:
    """All that an answer block holds counts, so a leg that comes twice is a choice."""
    if not all(record.leg for record in records):
        return _in_order(records)
    states: dict[int, State] = {}
    for record in records:
        state = _state(record.statements)
        if states.setdefault(record.leg or 0, state) != state:
            return Reading([], is_choice=True)
    return _by_number({record.leg or 0: record for record in records}, legs)


def _unmarked(records: list[Record], fields: tuple[str, ...], legs: int) -> Reading:
    """The last list of states, or else the last state under the name of each leg."""
    # A few values in a sentence are scratch work, unless they stand in a list or by a leg's name.
    records = [it for it in records if _is_state(it, fields)]
    runs = _runs(records)
    if not runs:
        return Reading([])
    if len(runs) > 1 and len(runs[-2]) == legs > 1 and _repeats(runs[-1], runs[-2][-1]):
        runs.pop()
    last = runs[-1]
    is_bracketed = last[0].gap.rstrip().endswith("[")
    if is_bracketed or (len(last) == legs > 1 and last[-1].leg is None):
        return _in_order(last)
    if named := {record.heading: record for record in records if record.heading}:
        return _by_number(named, legs)
    return _in_order(records if len(records) == legs and len(last) == 1 else last)


def _repeats(run: list[Record], record: Record) -> bool:
    return len(run) == 1 and _state(run[0].statements) == _state(record.statements)


def _is_state(record: Record, fields: tuple[str, ...]) -> bool:
    names = {name for name, _ in record.statements}
    is_listed = not re.search(r"\w", record.gap.rpartition("\n")[2]) and re.search(
        r"[\[,]\s*$", record.gap
    )
    return bool(is_listed) or ("cell" in names and len(names) * 2 > len(fields))


def _runs(records: list[Record]) -> list[list[Record]]:
    """States with only punctuation between them, and no bracket that starts a new list."""
    runs: list[list[Record]] = []
    for record in records:
        is_new = re.search(r"\w|\][^,]*\[", record.gap) or record.leg is not None
        if runs and not is_new:
            runs[-1].append(record)
        else:
            runs.append([record])
    return runs


def _in_order(records: list[Record]) -> Reading:
    return Reading([_state(it.statements) for it in records], is_choice=_offers_choice(records))


def _by_number(records: dict[int, Record], legs: int) -> Reading:
    last = min(max(records, default=0), legs + 1)
    states = [
        _state(records[leg].statements) if leg in records else {} for leg in range(1, last + 1)
    ]
    return Reading(states, is_choice=_offers_choice(records.values()))


def _offers_choice(records: Iterable[Record]) -> bool:
    gaps = (record.gap for record in records if len(record.gap) <= _LONGEST_CHOICE_GAP)
    return any(offers_choice(piece) for gap in gaps for piece in re.split(r"[][{}\n]", gap))
