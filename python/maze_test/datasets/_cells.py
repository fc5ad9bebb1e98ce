"""Reads back a list or a mapping that a table saved as text.

Besides JSON, that is Python's `repr` (pandas), NumPy's, which has no commas (pandas after
Parquet), an SDK object's, and DuckDB's, which quotes only where it must.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import Any

_OPENING = re.compile(r"\s*([\[{]|[\w.]+\((?=\w+=|\[))")
_SPACE = re.compile(r"\s*")
_QUOTED = re.compile(r"""'([^'\\]*(?:\\.[^'\\]*)*)'|"([^"\\]*(?:\\.[^"\\]*)*)\"""", re.DOTALL)
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U00[01][0-9a-f]{5}|.)", re.DOTALL)
_CONSTANT = re.compile(r"(None|NULL|nan|[Tt]rue|[Ff]alse)(?=\s*([,\]})'\"{]|None\b|nan\b))")
_ENUM = re.compile(r"<\w+\.(\w+): [^>]*>")
_CALL = re.compile(r"[\w.]+\(")
_BARE = re.compile(r"""[^,:=\[\]{}()'"]+""")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,15})(\.\d+)?([eE][-+]\d\d)?")
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
# DuckDB leaves these without quotes, also when they look like numbers.
_TEXT_KEYS = ("content", "text", "id", "prompt", "answer")


def nested_value(cell: object) -> object:
    """Read the list or mapping that a text prints. Anything else comes back as it is."""
    if not isinstance(cell, str) or not _OPENING.match(cell):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell, strict=False)
    with suppress(ValueError, TypeError, RecursionError):
        return _ReprParser(cell.strip()).whole()
    return cell


class _ReprParser:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    def whole(self) -> object:
        value = self._value()
        if self._at < len(self._text):
            raise ValueError
        return value

    def _value(self, is_text: bool = False) -> Any:
        if found := self._take(_QUOTED):
            return _ESCAPE.sub(_unescaped, found[1] or found[2] or "")
        if found := self._take(_CONSTANT):
            return {"true": True, "false": False}.get(found[1].lower())
        if found := self._take(_ENUM):
            return found[1]
        if self._take(_CALL):  # `array([...], dtype=object)`, or an object with its fields
            listed, named = self._entries(")")
            return listed[0] if listed else named
        if opening := self._mark("[{("):
            listed, named = self._entries(_CLOSERS[opening])
            if listed if opening == "{" else named:
                raise ValueError
            return named if opening == "{" else listed
        if not (found := self._take(_BARE)) or (word := found[0].strip()) == "...":
            raise ValueError  # NumPy leaves the middle of a long array out
        return json.loads(word) if not is_text and _NUMBER.fullmatch(word) else word

    def _entries(self, closer: str) -> tuple[list[Any], dict[Any, Any]]:
        listed, named = [], {}
        while not self._mark(closer):
            value = self._value()
            if self._mark(":="):
                named[value] = self._value(value in _TEXT_KEYS)
            else:
                listed.append(value)
            self._mark(",")
        return listed, named

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._start()):
            self._at = found.end()
        return found

    def _mark(self, marks: str) -> str:
        mark = self._text[(start := self._start()) : start + 1]
        if not mark or mark not in marks:
            return ""
        self._at = start + 1
        return mark

    def _start(self) -> int:
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._at


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)
