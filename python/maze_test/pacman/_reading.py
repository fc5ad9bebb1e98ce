"""Finds the board in a reply."""

from __future__ import annotations

import re
from itertools import islice, takewhile

from maze_test.pacman._boards import FENCE, plain_text
from maze_test.replies import Form, offers_choice, single_answer

_LONGEST_GAP = 6
"""Lines between two boards that can be an "or" with blank lines and fences round it."""
_JSON_KEYS = ("board", "maze", "grid", "rows", "棋盘", "地图")
_SYMBOLS = "#PCG.O"
_HEADING = re.compile(r"#{1,6} \w")
_OPENING_TICKS = re.compile(r"\A\s*`+")
_WORD = re.compile(r"[a-z]{2}|[\u4e00-\u9fff]{2}")


def read_board(reply: str, prompt: str, strict: bool) -> tuple[Form, str]:
    """The board of a reply's final answer, or nothing, and the form in which it was given."""
    form, text = single_answer(reply, prompt, strict, _JSON_KEYS)
    text = plain_text(text).lstrip("\ufeff")
    text = _last_rows(text) if form == "text" else _without_remarks(_unfenced(text))
    return form, text if _is_board(text) else ""


def _mostly_symbols(text: str) -> bool:
    drawn = len(text) - text.count(" ") - text.count("\n")
    return "#" in text and 2 * sum(map(text.count, _SYMBOLS)) > drawn


def _is_board(text: str) -> bool:
    return "\n" in text.strip() and _mostly_symbols(text)


def _is_row(line: str) -> bool:
    row = line.strip()
    if not row.strip(_SYMBOLS + " ") or row[0] == row[-1] == "#":
        return bool(row)
    return _mostly_symbols(row) and not _HEADING.match(row)


def _unfenced(text: str) -> str:
    parts = FENCE.split(text, maxsplit=3)
    if len(parts) == 3:
        return parts[1]
    # A fence may also touch the first or the last row.
    text = _OPENING_TICKS.sub("", "".join(parts).rstrip()).rstrip("`")
    first, _, rest = text.partition("\n")
    if not first.strip():
        return text
    # A first row on the tag's line cannot share the indentation of the others.
    indent = rest[: len(rest) - len(rest.lstrip(" \t"))]
    return f"{indent}{first.lstrip()}\n{rest}"


def _without_remarks(text: str) -> str:
    """Without lines of words above the first wall and below the last."""
    start = text.rfind("\n", 0, max(text.find("#"), 0)) + 1
    if _WORD.search(text, 0, start):
        text = text[start:]
    end = text.find("\n", text.rfind("#"))
    return text[:end] if end >= 0 and _WORD.search(text, end) else text


def _last_rows(text: str) -> str:
    """The last two or more lines in a row that could belong to a board, unless they are a hedge."""
    lines = text.split("\n")[::-1]
    rows: list[str] = []
    for place, (line, above) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        # Until the top wall, one odd line is a fault in the board, which the checks should name.
        inside = bool(rows and rows[-1].strip().strip("#")) and _is_row(above)
        if _is_row(line) or inside:
            rows.append(line)
        elif len(rows) > 1:
            gap = takewhile(lambda it: not _is_row(it), islice(lines, place, place + _LONGEST_GAP))
            return "" if offers_choice("".join(gap)) else "\n".join(reversed(rows))
        else:
            rows.clear()
    return "\n".join(reversed(rows))
