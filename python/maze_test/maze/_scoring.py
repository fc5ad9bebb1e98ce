"""Declares the record that a question asks for, and compares what a reply gives with the key."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache, partial
from operator import eq
from typing import Any, NamedTuple

from maze_test._util.catalogue import Catalogues
from maze_test.maze._options import CATALOGUES
from maze_test.maze._prompt import FIELD_CHOICES, FIELD_TYPES, TREASURE_FIELDS, field_labels
from maze_test.replies import CELL, INTEGER, Cells, Field, Record, one_of, read_answer
from maze_test.task import Diagnosis, FieldScore, Score, Status

_READING = Catalogues(__file__, "reading")
"""Synonyms of the labels and values that the questions and keys use."""
_KEYS = {name: name for name in ("copperKeys", "silverKeys", "goldKeys")}
# Among the types of treasure, `treasure` is the plain one, and not their total.
_TREASURES = {name: name for name in TREASURE_FIELDS.values()} | {"treasures": "plainTreasures"}
_PARTS = {"keys": _KEYS, "keysByMaterial": _KEYS}
_PARTS |= {"treasures": _TREASURES, "treasuresByType": _TREASURES}
# A named tuple's own constructor is written in Python, and takes twice as long.
_field_score = partial(tuple.__new__, FieldScore)


class Reading(NamedTuple):
    """A reply and what it gives. A hedged or unreadable value is text, and never right."""

    reply: str
    fields: dict[str, Any]
    checkpoints: dict[str, Any]


def score_reply(
    reply: str,
    strict: bool,
    prompt: str,
    expected: Mapping[str, Any],
    checkpoints: Mapping[str, str],
    diagnose: Callable[[Reading], Diagnosis],
    language: str,
) -> Score:
    """Score a reply field by field. `diagnose` runs only on demand, and must pickle."""
    answer = read_answer(reply, prompt, _shape(tuple(expected), tuple(checkpoints)), strict)
    given = answer.value or {}
    cells = given.pop("checkpoints", {})
    if type(health := given.get("health")) is str and "/" in health and not strict:
        given["health"] = _over_maximum(health, prompt)
    status: Status = answer.status
    if (given or cells) and len(given) < len(expected):
        status = "partial"

    values = list(map(given.get, expected))
    rights = list(map(eq, expected.values(), values))
    fields = dict(zip(expected, map(_field_score, zip(expected.values(), values, rights))))  # noqa: B905
    reward = sum(rights) / len(rights)
    correct = reward == 1
    metrics = {"fields": reward}
    if checkpoints:
        hits = list(map(eq, checkpoints.values(), map(cells.get, checkpoints)))
        metrics["checkpoints"] = sum(hits) / len(hits)
        # The final state is one more stage, and a right one shows that the walk was finished.
        metrics["progress"] = 1.0 if correct else [*hits, False].index(False) / (len(hits) + 1)
    else:
        metrics["progress"] = float(correct)
    diagnosis = partial(diagnose, Reading(reply, given, cells))
    names = None if language == "en" else field_labels(language)
    return Score(status, correct, reward, metrics, fields, (), diagnosis, language, names)


@lru_cache(maxsize=64)
def _shape(asked: tuple[str, ...], moves: tuple[str, ...]) -> Record:
    known = _fields()
    fields = [known.get(name) or Field(name) for name in asked]
    if moves:
        fields.append(Field("checkpoints", Cells(moves), known["checkpoints"].labels))
    return Record(fields, known.values())


@cache
def _fields() -> dict[str, Field]:
    """Declare all that a reply may name: any question's fields, their groups, and near misses."""
    reading = [_READING[language] for language in _READING.languages]
    asking = [CATALOGUES[language] for language in CATALOGUES.languages]
    fields = {}
    for name in reading[0]["labels"]:
        wordings = [it["fields"][name] for it in asking if name in it["fields"]]
        labels = [label for it in wordings for label in (it["label"], *it["questions"])]
        labels += [label for it in reading for label in it["labels"].get(name, ())]
        leads = [word for it in reading for word in it["subjects"] + it["verbs"].get(name, [])]
        tables = [table for it in reading for table in (it["values"], it["states"].get(name, {}))]
        synonyms = {
            value: [it["values"][value] for it in asking]
            + [word for table in tables for word in table.get(value, ())]
            for value in (str(choice).lower() for choice in FIELD_CHOICES.get(name, ()))
        }
        kind = one_of(synonyms) if synonyms else CELL if name in FIELD_TYPES else INTEGER
        fields[name] = Field(name, kind, labels, leads, _PARTS.get(name, {}))
    return fields


def _over_maximum(health: str, prompt: str) -> int | str:
    """Read `8/10` as 8 where 10 is the maximum. Otherwise it is a hedge or a fraction."""
    words = [word for language in _READING.languages for word in _READING[language]["maximum"]]
    maximum = re.search(rf"(?:{'|'.join(words)})[^\d.。\n]{{0,12}}(\d+)", prompt)
    if health.endswith("…") or not maximum:
        return health
    value = INTEGER.read(re.sub(rf"/ ?{maximum[1]}(?![.,]?\d)", "", health, count=1))
    return health if value is None else int(value)
