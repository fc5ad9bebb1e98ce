"""What the members of a JSON-like object state, whatever their keys and nesting."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from maze_test.maze._reading._fields import CELL, CHECKPOINTS, Statement
from maze_test.maze._reading._statements import are_answers, unquoted
from maze_test.maze._reading._vocabulary import is_wrapper, name_of
from maze_test.replies import pattern

if TYPE_CHECKING:
    from maze_test._core import _Members

GROUPS = {
    "keysByMaterial": ("copperKeys", "silverKeys", "goldKeys"),
    "treasuresByType": ("plainTreasures", "coins", "gems", "relics"),
}
NULLS = ("null", "None", "undefined")
_TOTALS = {"keys": "keysByMaterial", "treasures": "treasuresByType"}
_AN_OBJECT = "{…}"
_MOVE = re.compile(r"\D*0*([1-9][0-9]{0,11})\D*")


def object_statements(members: _Members, asked: Sequence[str]) -> Iterator[Statement]:
    names = _names({key for key, _ in members})
    for key, value in members:
        name = names.get(key)
        if value in NULLS:
            continue
        if isinstance(value, str):
            if name:
                yield name, value
        elif name == CHECKPOINTS:
            yield from _checkpoints(value)
        elif name in GROUPS or name in _TOTALS:
            yield from group_statements(name, value)
        elif name:
            yield from ((name, text) for text in _values_in(name, value))
        elif is_wrapper(key):
            yield from object_statements(value, asked)
    if not names and len(members) <= 2 * len(asked):
        yield from _by_number(members, asked)


def _values_in(name: str, members: _Members) -> list[str]:
    """A field's value may be `{"value": 8, "why": "…"}`, and a cell `{"row": 6, "column": "D"}`."""
    texts = [(key, value) for key, value in members if isinstance(value, str)]
    if values := [value for key, value in texts if is_wrapper(key)]:
        return values
    if name == CELL and len(texts) == 2:
        return [", ".join(f"{key} {value}" for key, value in texts).replace('"', "")]
    return [_AN_OBJECT]


def _names(keys: set[str]) -> dict[str, str]:
    """What each known key means. Beside `openedChests`, `chests` means something else."""
    plain = {key: _plain(key) for key in keys}
    names = {key: name for key in keys if (name := name_of(plain[key]))}
    own = {key for key, name in names.items() if _is_spelling(plain[key], name)}
    taken = {names[key] for key in own}
    return {key: name for key, name in names.items() if key in own or name not in taken}


def _plain(key: str) -> str:
    """A key without its escapes, and without the number of its question."""
    return (unquoted(f'"{key}"').strip('"') if "\\u" in key else key).lstrip("0123456789")


def _is_spelling(key: str, name: str) -> bool:
    return key == name or re.sub(r"[\W_]", "", key).lower() == name.lower()


def group_statements(name: str, members: _Members) -> Iterator[Statement]:
    """Among the types of treasure, `treasure` is the plain one, and not their total."""
    parts = GROUPS[_TOTALS.get(name, name)]
    for key, value in members:
        part = name_of(key)
        part = "plainTreasures" if part == "treasures" else part
        if isinstance(value, str) and value not in NULLS:
            if part in parts:
                yield part, value
            elif name in _TOTALS and name_of(f"{key} {name}") == name:
                yield name, value


def breakdown(name: str, text: str) -> Iterator[Statement]:
    """The parts in a remark on a total: `7 (4 copper, gold: 3)`."""
    if name not in _TOTALS or not (remark := re.search(r"[(（]([^()（）]*)[)）]", text[:200])):
        return
    for piece in re.split(r"[,;+，；、]| and ", remark[1]):
        if found := re.fullmatch(r"(\D*)(\d+)(\D*)", piece):
            before, count, after = found.groups()
            label = pattern("units").sub("", before + after)
            yield from group_statements(name, [(label, count)])


def _checkpoints(members: _Members) -> Iterator[Statement]:
    for key, cell in members:
        if (move := _MOVE.fullmatch(key[:40])) and cell not in NULLS:
            yield move[1], cell if isinstance(cell, str) else _AN_OBJECT


def _by_number(members: _Members, asked: Sequence[str]) -> list[Statement]:
    fields = {str(number): name for number, name in enumerate(asked, 1)}
    statements = [
        (fields[number], value)
        for key, value in members
        if (number := key.lstrip("Qq")) in fields and isinstance(value, str)
    ]
    return statements if are_answers(statements) else []
