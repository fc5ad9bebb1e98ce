"""Turns what a reply states of each field, once or several times, into one value."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

from maze_test.maze._reading._fields import CELL, Reading, Value, reading_of
from maze_test.maze._reading._vocabulary import kind_of
from maze_test.replies._lines import is_blank
from maze_test.replies._values import LONGEST_VALUE, settle, shown

Statement = tuple[str, str]
"""A field's name or a checkpoint's move, with the text of its value."""

_MOST_WORDINGS = 16
"""Of one field's value. More are taken for a hedge, unread."""
_CHECKPOINT = re.compile(
    r"""
    ([1-9](?<![A-Za-z\d].)\d{0,11})                 # the move
    (?:[^\w\n]{1,12}(?i:cell|position))?            # {"move": 5, "cell": "C4"}
    (?:[^\W\da-zA-Z]|[\ "'*`)]){0,8}                # 第5步后
    (?:[:：=→|,]|->|-\ )[\s"'*`]{0,8}
    ([A-Za-z]{1,4}\d{1,7}                           # the cell, and all up to the next move
     (?:(?![,，;；|]\ ?\D{0,16}(?<![A-Za-z])\d)[^\n}\]]){0,80})
    """,
    re.VERBOSE,
)


def read_statements(statements: Iterable[Statement], asked: Sequence[str]) -> Reading:
    wordings: dict[str, list[str]] = {}
    for name, text in dict.fromkeys(statements):
        wordings.setdefault(name, []).append(text)
    given: dict[str, Value] = {}
    checkpoints: dict[str, Value] = {}
    for name, texts in wordings.items():
        if name in asked:
            values, field = given, name
        elif name.isdigit():
            values, field = checkpoints, CELL
        else:
            continue
        if len(texts) > _MOST_WORDINGS:
            values[name] = shown(" | ".join(texts))
        elif len(texts) == 1 and (value := _read(field, texts[0])) is not None:
            values[name] = value
        elif filled := [text for text in texts if not is_blank(text)]:
            values[name] = settle(filled, partial(_read, field))
    return reading_of(given, checkpoints, asked)


def checkpoints_in(text: str) -> list[Statement]:
    """Reads `20: D6`, `after move 20 → D6` and the like."""
    return [(move, cell.rstrip(",，;；| ")) for move, cell in _CHECKPOINT.findall(text)]


def is_readable(field: str, text: str) -> bool:
    return _read(field, text) is not None


def are_answers(statements: Sequence[Statement]) -> bool:
    """Whether values that only their places tie to the questions mostly fit those questions."""
    return sum(is_readable(*it) for it in statements) * 2 > max(len(statements), 2)


def _read(field: str, text: str) -> Value | None:
    text = text.strip()
    return _read_short(field, text) if len(text) <= LONGEST_VALUE else None


@lru_cache(maxsize=4096)
def _read_short(field: str, text: str) -> Value | None:
    return kind_of(field).read(unquoted(text))


def unquoted(text: str) -> str:
    """A JSON string without its escapes, or any other text as it is."""
    if not text.startswith(('"', '\\"')) or "\\" not in text:
        return text
    try:
        return str(json.loads(text)).encode(errors="replace").decode()
    except ValueError:
        return text.replace('\\"', '"')
