"""Reads the JSON that the prompt asks for, and holds what any reading gives."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from maze_test.replies import excerpt, from_digits
from maze_test.track._stored import State

_is_cell = re.compile("[A-Za-z]{1,4}[1-9][0-9]{0,6}").fullmatch
_DEEPEST = 16
"""More brackets inside one another could overflow the stack of a thread."""


class Reading(NamedTuple):
    """A state for each leg that the reply reaches, with the asked fields that it gives.

    A value that is hedged or cannot be read is there as text that equals no right value.
    """

    states: list[State]
    abstains: bool = False
    is_choice: bool = False
    """The reply offers several answers."""


class _Number(str):
    """A JSON number as it was written."""


Members = tuple[tuple[str, Any], ...]
# Objects become tuples of pairs, which keep a key that is given twice.
_decode = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=_Number, parse_float=_Number, parse_constant=int
).decode


def json_objects(text: str) -> list[Members]:
    """The entries of a valid JSON list, if it has an object. Other entries count as empty ones."""
    if not text.lstrip().startswith("[") or _is_too_deep(text):
        return []
    try:
        entries = _decode(text)
    except (ValueError, RecursionError):
        return []
    objects = [entry if type(entry) is tuple else () for entry in entries]
    return objects if any(objects) else []


def _is_too_deep(text: str) -> bool:
    brackets = (
        re.sub(r'"(?:[^"\\]|\\.?)*"?|[^][{}"]+', "", text).replace("{", "[").replace("}", "]")
    )
    for _ in range(_DEEPEST):
        brackets = brackets.replace("[]", "")
    return bool(brackets)


def strict_state(members: Members, fields: tuple[str, ...]) -> State:
    state: State = {}
    for name, written in members:
        if name in fields and written is not None:
            value = _strict_value(name, written)
            is_repeat = state.setdefault(name, value) != value
            state[name] = excerpt(f"{state[name]} | {value}") if is_repeat else value
    return state


def _strict_value(name: str, written: Any) -> int | str:
    if name == "cell" and type(written) is str and _is_cell(written):
        return written.upper()
    number = from_digits(written) if name != "cell" and type(written) is _Number else None
    return excerpt(as_text(written)) if number is None else number


def as_text(written: Any) -> str:
    """A value of `json_objects` as JSON text."""
    if type(written) is _Number:
        return str(written)
    return "{…}" if type(written) is tuple else json.dumps(written, ensure_ascii=False)
