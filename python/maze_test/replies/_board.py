"""The shape of a board: rows of symbols, with walls among them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from maze_test.replies._markup import strip_markup, with_plain_breaks
from maze_test.replies._shape import Mention, Shape
from maze_test.replies._words import pattern

_FENCE = r"(?m)^[ \t]*(?:```|~~~)[`~]*[\w-]*[ \t]*$"
_WORD = r"[a-z]{2}|[\u4e00-\u9fff]{2}"
_LONGEST_REMARK = 30
"""Lines between a board and its illustration."""


class Board(Shape[str]):
    """Two or more rows, mostly of `symbols`, the first of which is the wall.

    The value is the drawing as it was written, faults and all. A whole one has each of `required`.
    """

    def __init__(self, symbols: str, required: str = "", names: Iterable[str] = ()) -> None:
        self._symbols, self._wall, self._required = symbols, symbols[0], required
        self.names = tuple(names)

    def parse(self, text: str, is_cut: bool) -> Mention[str] | None:
        text = _in_lines(text)
        before, after = text.partition(self._wall)[0], text.rpartition(self._wall)[2]
        edges = before + after
        # Markup may touch the first wall or the last. Dots may be cells, and no full stop.
        if len(edges) < 100 and not re.search(r"```|~~~|\.", edges) and not strip_markup(edges):
            text = text[len(before.rstrip(" \t")) : len(text) - len(after)]
        board = self._without_remarks(_unfenced(text))
        return self._mention(board, before, after) if self._is_board(board) else None

    def mentions(self, text: str) -> Iterator[Mention[str]]:
        """Find each run of lines that could be a board, and lies near the one below it."""
        lines = _in_lines(text).split("\n") if self._wall in text else []
        runs: list[tuple[int, int]] = []
        end = None
        for place in reversed(range(-1, len(lines))):
            # Until the top wall, one odd line is a fault in the board, for the task to name.
            is_inside = end and place > 0 and lines[place + 1].strip().strip(self._wall)
            if place >= 0 and (
                self._is_row(lines[place]) or (is_inside and self._is_row(lines[place - 1]))
            ):
                end = end or place + 1
                continue
            if end and self._is_board("\n".join(lines[place + 1 : end])):
                runs.append((place + 1, end))
            end = None
            if runs and (len(runs) > _LONGEST_REMARK or runs[-1][0] - place > _LONGEST_REMARK):
                break
        for place, (start, end) in enumerate(runs):
            above = runs[place + 1][1] if place + 1 < len(runs) else 0
            below = runs[place - 1][0] if place else len(lines)
            before, after = "\n".join([*lines[above:start], ""]), "\n".join(["", *lines[end:below]])
            yield self._mention("\n".join(lines[start:end]), before, after)

    def is_same(self, first: str, second: str) -> bool:
        return _rows(first) == _rows(second)

    def is_remark(self, later: Mention[str], earlier: Mention[str]) -> bool:
        """Check whether the later board is the earlier one with marks on it, or a part of it."""
        walls, board = (
            [re.sub(f"[^{re.escape(self._wall)}]", " ", row) for row in _rows(it.value or "")]
            for it in (later, earlier)
        )
        if walls == board:
            is_marked = pattern("<markings>").search(later.before.lower())
            return bool(is_marked) or self._has_marks(later.value or "")
        return len(walls) < len(board) and set(walls) <= set(board)

    def _mention(self, board: str, before: str, after: str) -> Mention[str]:
        is_whole = all(it in board for it in self._required) and not self._has_marks(board)
        return Mention(board, before, after, is_whole)

    def _has_marks(self, board: str) -> bool:
        return bool(set(board) - set(f"{self._symbols} \t\n"))

    def _is_mostly_symbols(self, text: str) -> bool:
        drawn = len(text) - text.count(" ") - text.count("\n")
        return self._wall in text and 2 * sum(map(text.count, self._symbols)) > drawn

    def _is_board(self, text: str) -> bool:
        return "\n" in text.strip() and self._is_mostly_symbols(text)

    def _is_row(self, line: str) -> bool:
        row = line.strip()
        if not row.strip(self._symbols + " ") or row[0] == row[-1] == self._wall:
            return bool(row)
        return self._is_mostly_symbols(row) and not re.match(r"#{1,6} \w", row)

    def _without_remarks(self, text: str) -> str:
        """Drop the lines of words above the first wall and below the last."""
        start = text.rfind("\n", 0, max(text.find(self._wall), 0)) + 1
        if re.search(_WORD, text[:start]):
            text = text[start:]
        end = text.find("\n", text.rfind(self._wall))
        return text[:end] if end >= 0 and re.search(_WORD, text[end:]) else text


def _in_lines(text: str) -> str:
    return with_plain_breaks(text).lstrip("\ufeff")


def _rows(board: str) -> list[str]:
    return [row.strip() for row in board.strip().split("\n")]


def _unfenced(text: str) -> str:
    parts = re.split(_FENCE, text, maxsplit=3)
    if len(parts) == 3:
        return parts[1]
    # A fence may also touch the first or the last row.
    text = re.sub(r"\A\s*`+", "", "".join(parts).rstrip()).rstrip("`")
    first, _, rest = text.partition("\n")
    if not first.strip():
        return text
    # A first row on the tag's line cannot share the indentation of the others.
    indent = rest[: len(rest) - len(rest.lstrip(" \t"))]
    return f"{indent}{first.lstrip()}\n{rest}"
