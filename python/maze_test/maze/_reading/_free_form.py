"""Reads what models write when they ignore the asked form."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial

from maze_test import _core
from maze_test.maze._reading._fields import CELL, CHECKPOINTS, Reading, Value, reading_of
from maze_test.maze._reading._vocabulary import is_wrapper, kind_of, labels, name_of, names
from maze_test.replies import FinalAnswer
from maze_test.replies._dressing import without_latex
from maze_test.replies._lines import Questions, is_blank, labelled_lines
from maze_test.replies._values import LONGEST_VALUE, settle, shown

_GROUPS = {
    "keysByMaterial": ("copperKeys", "silverKeys", "goldKeys"),
    "treasuresByType": ("plainTreasures", "coins", "gems", "relics"),
}
_TOTALS = {"keys": "keysByMaterial", "treasures": "treasuresByType"}
_PARTS = {field for group in _GROUPS.values() for field in group}
_NULLS = ("null", "None", "undefined")
_MOST_WORDINGS = 16
"""Of one field's value. More are taken for a hedge, unread."""
_LONGEST_SHORT_ANSWER = 4000
_CHECKPOINT = re.compile(
    r"(?<![A-Za-z\d])([1-9]\d{0,11})(?:[\W步后]{1,12}(?i:cell|position))?[步后次移动\s\"'*`)]{0,8}"
    r"(?:[:：=→|,]|->|- )[\s\"'*`]{0,8}"
    r"([A-Za-z]{1,4}\d{1,7}(?:(?![,，;；|] ?\D{0,16}(?<![A-Za-z])\d)[^\n}\]]){0,80})"
)

Statements = Iterable[tuple[str, str]]
"""A field's name or a checkpoint's number, with the text of its value."""


def read_free_form(answer: FinalAnswer, reply: str, prompt: str, asked: Sequence[str]) -> Reading:
    if answer.form == "text":
        return _read_lines(answer.text, asked, marked=False)
    reading = _read_marked(answer.text, asked, whole=answer.form in ("block", "boxed"))
    if answer.form in ("boxed", "json") and _is_fragment(reading):
        lines = _read_lines(_core.own_words(reply, prompt), asked, marked=False)
        return lines if lines.given else reading
    return reading


def _is_fragment(reading: Reading) -> bool:
    """Whether braces may hold only one line's value: `Health: \\boxed{8}`, `Keys: {"gold": 1}`."""
    return reading.status != "abstained" and _PARTS.issuperset(reading.given)


def _read_marked(text: str, asked: Sequence[str], whole: bool) -> Reading:
    if re.search(r"\\(?<!\\\\)(?:text|math|begin|boxed|\{)", text):
        text = without_latex(text)
    members = _core.object_members(text, whole)
    reading = _settle(_object_statements(members, asked), asked)
    if not _is_fragment(reading):
        return reading
    if len(members) == 1 and is_wrapper(members[0][0]) and isinstance(members[0][1], str):
        if members[0][1] in _NULLS:
            return Reading("abstained", {}, {})
        text = _unquoted(members[0][1])
        if inner := _core.object_members(text, True):
            return _settle(_object_statements(inner, asked), asked)
    elif members and text.lstrip().startswith("{"):
        return reading
    lines = _read_lines(text, asked, marked=True)
    return lines if lines.given else _settle(_in_order(text, asked), asked, otherwise=reading)


def _read_lines(text: str, asked: Sequence[str], marked: bool) -> Reading:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\\" in text and "\\begin{" in text:
        text = without_latex(text)
    if len(text) <= _LONGEST_SHORT_ANSWER:
        text = _one_number_a_line(text)
    run = labelled_lines(text, Questions(asked, labels(), names(), _is_readable), marked)
    statements: list[tuple[str, str]] = []
    for name, value in run.values:
        if name in _GROUPS:
            members = _core.object_members(value if "{" in value else f"{{{value}}}", True)
            statements += _group_statements(name, members)
        elif name != CHECKPOINTS:
            statements.append((name, value))
    listed = [value for name, value in run.values if name == CHECKPOINTS]
    statements += _checkpoints_in("\n".join(listed + [it for it in run.prose if len(it) < 1e6]))
    return _settle(statements, asked)


def _one_number_a_line(text: str) -> str:
    """Breaks up a list that is written in one line: `1. D6 2. 0 3. 4`."""
    lines = text.split("\n")
    for place, line in enumerate(lines):
        if re.match(r"\W{0,4}1[.)、）]", line):
            items, number = [line], 2
            while mark := re.search(rf"[\s,;，；]{number}(?:[.)] |[、）])", items[-1]):
                items[-1:] = items[-1][: mark.start()], items[-1][mark.start() + 1 :]
                number += 1
            lines[place] = "\n".join(items) if len(items) > 2 else line
    return "\n".join(lines)


def _in_order(text: str, asked: Sequence[str]) -> Statements:
    """Bare values, exactly one for each question."""
    if len(text) > _LONGEST_SHORT_ANSWER:
        return ()
    values = re.split(r"[,;，；、]\s*|\n", text.strip().strip("[]()").strip())
    statements = list(zip(asked, values, strict=False))
    return statements if len(values) == len(asked) and _mostly_readable(statements) else ()


def _mostly_readable(statements: Sequence[tuple[str, str]]) -> bool:
    return sum(_is_readable(*it) for it in statements) * 2 > max(len(statements), 2)


def _object_statements(members: _core._Members, asked: Sequence[str]) -> Iterator[tuple[str, str]]:
    numbered = []
    for key, value in members:
        key = _unquoted(f'"{key}"') if "\\u" in key else key
        name = name_of(key)
        if isinstance(value, str):
            if name == CHECKPOINTS:
                yield from _checkpoints_in(value)
            elif name and value not in _NULLS:
                yield name, value
            elif not name and (number := re.fullmatch(r"[Qq]?([1-9]\d?)", key)):
                numbered += [(it, value) for it in asked[int(number[1]) - 1 : int(number[1])]]
        elif not name and is_wrapper(key):
            yield from _object_statements(value, asked)
        elif name == CHECKPOINTS:
            for move, cell in value:
                if (
                    number := re.fullmatch(r"\D*0*([1-9]\d{0,11})\D*", move[:40])
                ) and cell not in _NULLS:
                    yield number[1], cell if isinstance(cell, str) else "{…}"
        elif name in _GROUPS or name in _TOTALS:
            yield from _group_statements(name, value)
        elif name:
            yield name, "{…}"
    if len(numbered) <= len(asked) * 2 and _mostly_readable(numbered):
        yield from numbered


def _group_statements(name: str, members: _core._Members) -> Iterator[tuple[str, str]]:
    """Among the types of treasure, `treasure` is the plain one, and not their total."""
    parts = _GROUPS[_TOTALS.get(name, name)]
    for key, value in members:
        part = name_of(key)
        part = "plainTreasures" if part == "treasures" else part
        if isinstance(value, str) and value not in _NULLS:
            if part in parts:
                yield part, value
            elif name in _TOTALS and name_of(f"{key} {name}") == name:
                yield name, value


def _checkpoints_in(text: str) -> Statements:
    return ((move, cell.rstrip(",，;；| ")) for move, cell in _CHECKPOINT.findall(text))


def _settle(
    statements: Statements, asked: Sequence[str], otherwise: Reading | None = None
) -> Reading:
    wordings: dict[str, dict[str, None]] = {}
    for name, text in statements:
        wordings.setdefault(name, {})[text] = None
    given: dict[str, Value] = {}
    checkpoints: dict[str, Value] = {}
    for name, texts in wordings.items():
        values, field = (checkpoints, CELL) if name[0].isdigit() else (given, name)
        if values is given and name not in asked:
            continue
        if len(texts) > _MOST_WORDINGS:
            values[name] = shown(" | ".join(texts))
        elif filled := [it for it in texts if _is_readable(field, it) or not is_blank(it)]:
            values[name] = settle(filled, partial(_read, field))
    return otherwise if otherwise and not given else reading_of(given, checkpoints, asked)


def _is_readable(field: str, text: str) -> bool:
    return _read(field, text) is not None


def _read(field: str, text: str) -> Value | None:
    text = text.strip()
    return _read_short(field, text) if len(text) <= LONGEST_VALUE else None


@lru_cache(maxsize=4096)
def _read_short(field: str, text: str) -> Value | None:
    return kind_of(field).read(_unquoted(text))


def _unquoted(text: str) -> str:
    """A JSON string without its escapes, or any other text as it is."""
    if not text.startswith(('"', '\\"')) or "\\" not in text:
        return text
    try:
        return str(json.loads(text)).encode(errors="replace").decode()
    except ValueError:
        return text.replace('\\"', '"')
