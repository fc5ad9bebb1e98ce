"""Finds the cells that a reply gives for its checkpoints, outside a JSON object of them."""

import re
from collections.abc import Collection
from functools import cache

from maze_test.maze._reading._fields import CELL, Statement
from maze_test.maze._reading._vocabulary import type_of

_LONGEST_LIST, _LONGEST_ENTRY = 65_536, 100
"""Characters that are read: of any list, and besides for each checkpoint."""
_CELL = r"[A-Za-z]{1,4}\d{1,7}"
_CELL_FIRST = (
    rf"(?<![A-Za-z])({_CELL})[*`\"']{{0,2}} ?[(（][^\d()（）]{{0,16}}([1-9]\d{{0,11}})\D?[)）]"
)


@cache
def _move_first() -> re.Pattern[str]:
    link = rf"(?:[:：=→|,]|->|-[ ]|(?-x:{type_of(CELL).leads.pattern}))"
    return re.compile(
        rf"""
        ([1-9](?<![A-Za-z\d].)\d{{0,11}})             # the move
        (?:[^\w\n]{{1,12}}(?i:cell|position))?        # {{"move": 5, "cell": "C4"}}
        (?:[^\W\da-zA-Z]|[\ "'*`)]){{0,8}}            # 第5步后
        (?:{link}[\s"'*`]{{0,8}}){{1,5}}
        ({_CELL}                                      # the cell, and all up to the next move
         (?:(?![,，;；|]\ ?\D{{0,16}}(?<![A-Za-z])\d|\ \d+[:=])[^\n}}\]]){{0,80}})
        """,
        re.VERBOSE,
    )


def checkpoints_in(text: str, moves: Collection[str]) -> list[Statement]:
    """Reads `20: D6`, `after move 20 → D6`, `D6 (move 20)`, or one bare cell for each move."""
    text = text[: _LONGEST_LIST + _LONGEST_ENTRY * len(moves)]
    if re.match(rf"\W{{0,16}}{_CELL_FIRST}", text):
        return [(move, cell) for cell, move in re.findall(_CELL_FIRST, text)]
    if found := _move_first().findall(text):
        return [(move, cell.rstrip(",，;；| ")) for move, cell in found]
    bare = re.match(rf"(?:\W{{0,32}}{_CELL}\b)+(?= ?[^\w ]|\s*$)", text)
    cells = re.findall(_CELL, bare[0]) if bare else []
    return list(zip(moves, cells, strict=True)) if len(cells) == len(moves) else []
