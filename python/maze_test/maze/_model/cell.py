"""Cells and their spreadsheet names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from maze_test import _core
from maze_test.errors import OptionError
from maze_test.task.options import Integer, Option, describe

_ROW = Option("row", Integer(1, _core.MAX_SIDE), None, "")
_COL = Option("col", _ROW.kind, None, "")


class Cell(NamedTuple):
    """A row and a column, both counted from 1."""

    row: int
    col: int

    @property
    def name(self) -> str:
        return cell_name(*self)

    def __str__(self) -> str:
        return self.name


CellLike = str | Sequence[int] | Mapping[str, int]


def cell_name(row: int, col: int) -> str:
    """The name of a row and a column counted from 1: `cell_name(7, 2)` is `B7`."""
    return _core.cell_name(_ROW.check(row) - 1, _COL.check(col) - 1)


def parse_cell(cell: CellLike) -> Cell:
    """The cell of a name such as `B7`, a (row, col) pair, or a mapping with `row` and `col`."""
    if isinstance(cell, str):
        row, col = _core.parse_cell_name(core_text(cell.strip()))
        return Cell(row + 1, col + 1)
    pair: Any = (cell.get("row"), cell.get("col")) if isinstance(cell, Mapping) else cell
    try:
        row, col = pair
    except (TypeError, ValueError):
        raise OptionError(
            f"a cell is a name such as 'B7' or a (row, col) pair, not {describe(cell)}"
        ) from None
    return Cell(_ROW.check(row), _COL.check(col))


def core_text(text: str) -> str:
    """A user's text without lone surrogates, which Rust cannot take."""
    return text if text.isascii() else text.encode(errors="replace").decode()
