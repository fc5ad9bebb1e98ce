"""An item's maze and limits, read back from its metadata."""

from __future__ import annotations

from typing import NamedTuple

from maze_test._core import ExploreMap, ExplorePlay
from maze_test.errors import InputError
from maze_test.explore._options import Setting
from maze_test.explore._text import writer_for
from maze_test.task import Item


class Puzzle(NamedTuple):
    setting: Setting
    map: ExploreMap
    par: float
    budget: int

    @classmethod
    def of(cls, item: Item) -> Puzzle:
        try:
            facts, setting = item.metadata, Setting(**item.options)
            puzzle = cls(setting, ExploreMap(facts["map"]), float(facts["par"]), facts["budget"])
            if type(puzzle.budget) is not int or not 0 < puzzle.par <= puzzle.budget < 2**32:
                raise ValueError("its par and budget do not fit")
            writer_for(setting)
        except (KeyError, TypeError, ValueError, OSError) as error:
            raise InputError(f"item {item.id} cannot be played: {error!r}") from None
        return puzzle

    def start(self, moves_per_turn: int) -> ExplorePlay:
        return ExplorePlay(self.map, self.setting.reach, moves_per_turn, self.budget)
