"""Turns what a reply states of each field, once or several times, into one value."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

from maze_test.maze._reading._checkpoints import checkpoints_in
from maze_test.maze._reading._fields import (
    CELL,
    CHECKPOINTS,
    Asked,
    Reading,
    Statement,
    Value,
    reading_of,
)
from maze_test.maze._reading._vocabulary import type_of
from maze_test.replies import LONGEST_VALUE, agreed_value, excerpt, is_blank

_MOST_WORDINGS = 16
"""Of one field's value. More are taken for a hedge, unread."""


def read_statements(statements: Iterable[Statement], asked: Asked) -> Reading:
    wordings: dict[str, list[str]] = {}
    for name, text in dict.fromkeys(statements):
        wordings.setdefault(name, []).append(text)
    if asked.moves and CHECKPOINTS in wordings:
        listed = checkpoints_in("\n".join(wordings[CHECKPOINTS]), asked.moves)
        for move, cell in dict.fromkeys(listed):
            wordings.setdefault(move, []).append(cell)
    given: dict[str, Value] = {}
    checkpoints: dict[str, Value] = {}
    for name, texts in wordings.items():
        if name in asked.fields:
            values, field = given, name
        elif name in asked.moves:
            values, field = checkpoints, CELL
        else:
            continue
        if len(texts) > _MOST_WORDINGS:
            values[name] = excerpt(" | ".join(texts))
        elif len(texts) == 1 and (value := read_value(field, texts[0])) is not None:
            values[name] = value
        elif filled := [text for text in texts if not is_blank(text)]:
            values[name] = agreed_value(filled, partial(read_value, field))
    return reading_of(given, checkpoints, asked.fields)


def is_readable(field: str, text: str) -> bool:
    return read_value(field, text) is not None


def are_answers(statements: Sequence[Statement]) -> bool:
    """Whether values that only their places tie to the questions mostly fit those questions."""
    return sum(is_readable(*it) for it in statements) * 2 > max(len(statements), 2)


def read_value(field: str, text: str) -> Value | None:
    text = text.strip()
    return _read_short(field, text) if len(text) <= LONGEST_VALUE else None


@lru_cache(maxsize=4096)
def _read_short(field: str, text: str) -> Value | None:
    return type_of(field).read(unquoted(text))


def unquoted(text: str) -> str:
    """A JSON string without its escapes, or any other text as it is."""
    if not text.startswith(('"', '\\"')) or "\\" not in text:
        return text
    try:
        return str(json.loads(text)).encode(errors="replace").decode()
    except ValueError:
        return text.replace('\\"', '"')
