"""Reads the form that the prompt asks for: valid JSON, with the asked keys and JSON's own types."""

import json
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from maze_test.maze._reading._fields import (
    CELL,
    CHECKPOINTS,
    FLAGS,
    SPEED,
    SPEEDS,
    Reading,
    Value,
    reading_of,
)
from maze_test.replies import excerpt, from_digits

_MOST_BRACKETS = 200
"""More could nest deeply enough to overflow the stack of a thread."""
_TYPES = {CELL: str, SPEED: str} | dict.fromkeys(FLAGS, bool)
_is_cell = re.compile(r"[A-Za-z]{1,4}[1-9][0-9]{0,6}").fullmatch
_is_move = re.compile(r"[1-9][0-9]{0,11}").fullmatch


class _Numbers(dict[str, int | str]):
    """Small numbers are looked up, which saves a call of Python for nearly every field."""

    def __missing__(self, text: str) -> int | str:
        number = from_digits(text)
        return text if number is None else number


_number = _Numbers({str(number): number for number in range(1000)}).__getitem__


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


# Objects become tuples of pairs, which keep a key that is given twice.
_decode = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=_number, parse_float=_number, parse_constant=_refuse
).decode


def read_asked_form(text: str, asked: Sequence[str]) -> tuple[Reading, bool]:
    """The strict reading, and whether the text has nothing that a lenient one could add to it."""
    members = _members(text)
    given: dict[str, Value] = {}
    checkpoints: dict[str, Value] = {}
    is_exact = bool(members)
    for key, value in members:
        if type(value) is int and key in asked and key not in _TYPES and key not in given:
            given[key] = value  # the usual case of `_record`, without the call
        elif key in asked:
            is_exact &= _record(given, key, value, key)
        elif key == CHECKPOINTS and type(value) is tuple:
            for move, cell in value:
                is_exact &= _is_move(move) is not None and _record(checkpoints, move, cell, CELL)
        else:
            is_exact = False
    return reading_of(given, checkpoints, asked), is_exact


def _members(text: str) -> tuple[tuple[str, Any], ...]:
    if not text.lstrip().startswith("{") or text.count("{") + text.count("[") > _MOST_BRACKETS:
        return ()
    try:
        members: tuple[tuple[str, Any], ...] = _decode(text)
    except (ValueError, RecursionError):
        return ()
    return members


def _record(values: dict[str, Value], key: str, value: Any, field: str) -> bool:
    """Stores a value of the field's type, or else its text. Returns whether it had that type."""
    fits = type(value) is _TYPES.get(field, int)
    if fits and field == CELL:
        fits = _is_cell(value) is not None
        value = value.upper() if fits else value
    elif fits and field == SPEED:
        fits = value in SPEEDS
    if not fits:
        if value is None:
            return False
        # Where text is the right type, its quotes keep " D6" from becoming a cell.
        if type(value) is not str or field in (CELL, SPEED):
            value = "{…}" if type(value) is tuple else json.dumps(value, ensure_ascii=False)
        value = excerpt(value)
    if key in values and values[key] != value:
        value = excerpt(f"{values[key]} | {value}")
    values[key] = value
    return fits
