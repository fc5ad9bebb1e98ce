"""Finds the board in a reply."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from maze_test.pacman._boards import FENCE, plain_text
from maze_test.replies import (
    FinalAnswer,
    Form,
    corrects,
    is_aside,
    is_doubted,
    labels_in,
    offers_choice,
    single_answer,
    strip_markup,
)

_LONGEST_GAP = 6
"""Lines between two boards that can be an "or" with blank lines and fences round it."""
_LONGEST_REMARK = 30
"""Lines between a board and its illustration."""
_MOST_DRAWINGS = 8
_NAMES = ("board", "maze", "grid", "rows", "棋盘", "地图")
_SYMBOLS = "#PCG.O"
_HEADING = re.compile(r"#{1,6} \w")
_OPENING_TICKS = re.compile(r"\A\s*`+")
_WORD = re.compile(r"[a-z]{2}|[\u4e00-\u9fff]{2}")
_MARKED = re.compile(r"\b(?:marked|highlighted|traced|drawn on)\b|标出|标注|标记", re.IGNORECASE)


class _Drawing(NamedTuple):
    text: str
    above: str
    """The words that lead up to it."""


def read_board(reply: str, prompt: str, strict: bool) -> tuple[Form, str]:
    """The board of a reply's final answer, or nothing, and the form in which it was given."""
    found = single_answer(reply, prompt, strict, _NAMES, _whole_board)
    return found.form, _board_of(found)


def _board_of(found: FinalAnswer) -> str:
    text = plain_text(found.text).lstrip("\ufeff")
    if found.form == "text":
        board = _last_board(text)
    elif found.form == "stated":
        first = deque(_drawings(_without_edge_markup(text)), maxlen=1)
        board = first[0].text if first and not _WORD.search(FENCE.sub("", first[0].above)) else ""
    elif is_doubted(text.partition("#")[0], text.rpartition("#")[2]):
        board = ""
    else:
        board = _without_remarks(_unfenced(_without_edge_markup(text)))
    return board if _is_board(board) else ""


def _whole_board(found: FinalAnswer) -> list[str] | None:
    """The rows of a board that has its start and its goal, and no marks drawn on it."""
    board = _board_of(found)
    is_whole = "P" in board and "C" in board and not _has_marks(board)
    return [row.strip() for row in board.strip().split("\n")] if is_whole else None


def _without_edge_markup(text: str) -> str:
    """Without markup that touches the first wall or the last. A fence is left for `_unfenced`."""
    before, after = text.partition("#")[0], text.rpartition("#")[2]
    if not (edges := before + after).strip(" \t\n`"):
        return text
    # Dots are cells, though `strip_markup` takes them for a full stop.
    if "```" in edges or "." in edges or len(edges) > 100 or strip_markup(edges):
        return text
    return text[len(before.rstrip(" \t")) : len(text) - len(after)]


def _has_marks(board: str) -> bool:
    return bool(set(board) - set(f"{_SYMBOLS} \t\n"))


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


def _last_board(text: str) -> str:
    """The last drawing that is no illustration of one above it, unless the two are a hedge."""
    found = list(islice(_drawings(text, _LONGEST_REMARK), _MOST_DRAWINGS))
    for later, earlier in pairwise(found):
        if offers_choice(later.above):
            return ""
        if not _illustrates(later, earlier):
            return later.text
    return found[-1].text if found else ""


def _illustrates(later: _Drawing, earlier: _Drawing) -> bool:
    """Whether it is the earlier board with marks on it, a part of that board, or an aside."""
    if corrects(later.above) or any(it.is_final for it in labels_in(later.above, _NAMES)):
        return False
    walls, board = (
        [re.sub("[^#]", " ", row.strip()) for row in it.text.split("\n")] for it in (later, earlier)
    )
    is_redrawn = walls == board and (_has_marks(later.text) or _MARKED.search(later.above))
    is_part = len(walls) < len(board) and set(walls) <= set(board)
    return bool(is_redrawn) or is_part or is_aside(later.above.rstrip())


def _drawings(text: str, reach: int | None = None) -> Iterator[_Drawing]:
    """From the last, each two or more lines in a row that could belong to a board.

    Each after the first must lie within `reach` lines of the one below it.
    """
    lines = text.split("\n")[::-1]
    rows: list[str] = []
    farthest = len(lines)
    for place, (line, above) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        # Until the top wall, one odd line is a fault in the board, which the checks should name.
        inside = bool(rows and rows[-1].strip().strip("#")) and _is_row(above)
        if _is_row(line) or inside:
            rows.append(line)
            continue
        if len(rows) > 1:
            gap = takewhile(lambda it: not _is_row(it), lines[place : place + _LONGEST_GAP])
            yield _Drawing("\n".join(reversed(rows)), "\n".join(reversed(list(gap))))
            farthest = place + reach if reach else farthest
        elif place > farthest:
            return
        rows.clear()
    if len(rows) > 1:
        yield _Drawing("\n".join(reversed(rows)), "")
