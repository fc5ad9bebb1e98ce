"""The words by which a reply names a field or a leg, in every language at once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from maze_test import _core
from maze_test.maze._reading import read_cell
from maze_test.replies import (
    LONGEST_VALUE,
    ValueType,
    any_of,
    integer_type,
    is_blank,
    lead_pattern,
    pattern,
    words,
)
from maze_test.track._options import CATALOGUES

LEG, MOVE = "leg", "move"
"""Columns of a table that hold no field."""
_NULLS = ("null", "None", "undefined")


def _entries(name: str) -> list[Any]:
    return [CATALOGUES[language]["reading"][name] for language in CATALOGUES.languages]


@cache
def labels() -> dict[str, str]:
    """Each lower-case label, with its field."""
    own = [CATALOGUES[language]["labels"] for language in CATALOGUES.languages]
    found = {label: name for table in own for name, label in table.items()}
    for synonyms in _entries("synonyms"):
        found |= {label: name for name, others in synonyms.items() for label in others}
    return found


@cache
def label_pattern() -> re.Pattern[str]:
    return re.compile(any_of(labels()))


@cache
def _label_reader() -> tuple[list[str], _core.Labels]:
    named = labels() | {word: LEG for it in _entries("legs") for word in it}
    named |= dict.fromkeys(
        [*words("steps"), *(word for it in _entries("moves") for word in it)], MOVE
    )
    names = list(dict.fromkeys(named.values()))
    meanings = [(label, names.index(name)) for label, name in named.items()]
    fillers = [*words("fillers"), *(word for it in _entries("fillers") for word in it)]
    return names, _core.Labels(meanings, fillers, words("qualifiers"), [])


def column_of(label: str) -> str | None:
    """The field that a key or a heading names, or `LEG` or `MOVE`."""
    names, reader = _label_reader()
    meaning = reader.meaning(label[:100].encode(errors="replace").decode())
    return None if meaning is None else names[meaning]


def field_of(label: str) -> str:
    return labels()[label]


def statements_in(
    members: Iterable[tuple[str, object]], fields: tuple[str, ...]
) -> list[tuple[str, str]]:
    """The members that give a field. Beside the asked key, a synonym of it is an extra field."""
    texts = [(key, value) for key, value in members if isinstance(value, str)]
    asked = {key for key, _ in texts if key in fields}
    named = [(key if key in asked else column_of(key), key, value) for key, value in texts]
    return [
        (name, value)
        for name, key, value in named
        if name in fields and (key in asked or name not in asked) and value not in _NULLS
    ]


@cache
def _counts() -> ValueType:
    return integer_type(lead_pattern([word for it in _entries("fillers") for word in it]))


def read_value(name: str, text: str) -> int | str | None:
    text = text.strip()
    return _read_short(name == "cell", text) if len(text) <= LONGEST_VALUE else None


@lru_cache(maxsize=4096)
def _read_short(is_cell: bool, text: str) -> int | str | None:
    if is_blank(text):
        return None
    return read_cell(text) if is_cell else _counts().read(text)


def cell_in(text: str, opening: bool) -> str | None:
    """The text of a cell that has no label. After an `opening`, words may lead up to it."""
    if opening and (found := re.search(r"(?<![a-z\d])[a-z]{1,2}\d{1,2}(?![a-z\d])", text)):
        is_doubtful = pattern("hedges").search(text[: found.start()].rpartition(":")[2])
        return text if is_doubtful else text[found.start() :]
    return text if re.fullmatch(r"\W*[a-z]{1,2}\d{1,2}\W*", text) else None


def lead_of(text: str) -> str:
    """What a line says before its first label or cell."""
    first = re.search(rf"{label_pattern().pattern}|(?<![a-z\d])[a-z]{{0,2}}\d", text)
    return text[: first.start()] if first else ""


@cache
def _ordinals() -> dict[str, int]:
    return {word: n for it in _entries("ordinals") for n, word in enumerate(it, 1)}


@cache
def _leg_mark() -> re.Pattern[str]:
    number = rf"(\d{{1,7}}(?!\d)|{any_of(_ordinals())})"
    return re.compile(
        "|".join(it.replace("{n}", number) for forms in _entries("marks") for it in forms)
    )


def _number_of(mark: re.Match[str]) -> int:
    text = next(filter(None, mark.groups()))
    return _ordinals().get(text) or int(text)


def split_at_legs(line: str) -> Iterator[tuple[int | None, str]]:
    """The text before the first mark of a leg, and each leg with the text after its mark."""
    leg, start = None, 0
    for mark in _leg_mark().finditer(line):
        before = line[start : mark.start()]
        # A leg in a remark, or one that a value is compared with, starts nothing.
        if before.count("(") > before.count(")") or _is_reference(before):
            continue
        yield leg, before
        leg, start = _number_of(mark), mark.end()
    yield leg, line[start:]


def _is_reference(before: str) -> bool:
    return before.rstrip().endswith(tuple(word for it in _entries("references") for word in it))


def leg_alone(text: str) -> int | None:
    """The leg that a heading of a column names."""
    mark = _leg_mark().search(text)
    return (
        _number_of(mark)
        if mark and len(text) - len(mark[0]) <= len("end of ") and not label_pattern().search(text)
        else None
    )


def leg_number(text: str) -> int | None:
    """The leg in the first column of a table: `2`, `Leg 2` or `2 (moves 51-100)`."""
    if mark := _leg_mark().search(text):
        return _number_of(mark)
    found = re.match(r"\W*(\d{1,7})(?!\d)", text)
    return int(found[1]) if found else _ordinals().get(text)


def is_start(gap: str) -> bool:
    """Whether the words just before a state say that it is where a leg begins."""
    last = next((line for line in reversed(gap.split("\n")) if re.search(r"\w", line)), "")
    starts = any_of([*words("beginnings"), *(word for it in _entries("starts") for word in it)])
    return re.match(rf"\W*{starts}", last) is not None
