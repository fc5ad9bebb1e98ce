"""Reads an item's options and metadata, which may come from anyone's file."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from maze_test._core import ExploreMap, ExplorePlay
from maze_test.errors import InputError
from maze_test.explore._options import CATALOGUES, OPTIONS
from maze_test.task import Item


class Setting(NamedTuple):
    """An item's resolved options."""

    rows: int
    cols: int
    doors: int
    traps: int
    view: int
    full_map: bool
    moves_per_turn: int
    coordinates: bool
    language: str
    fade: bool = False

    @property
    def fades(self) -> bool:
        """Whether cells fade. A whole map never leaves the view."""
        return self.fade and not self.full_map

    @property
    def reach(self) -> int:
        """The cells seen each way."""
        return max(self.rows, self.cols) if self.full_map else self.view

    @property
    def words(self) -> dict[str, Any]:
        return CATALOGUES[self.language]


@lru_cache(maxsize=64, typed=True)
def _checked_setting(**options: object) -> Setting:
    return Setting(**{name: OPTIONS[name].check(value) for name, value in options.items()})


class Puzzle(NamedTuple):
    """An item's maze and limits, read back from its metadata."""

    setting: Setting
    map: ExploreMap
    par: float
    budget: int

    @classmethod
    def of(cls, item: Item) -> Puzzle:
        try:
            facts, setting = item.metadata, _checked_setting(**item.options)
            puzzle = cls(setting, ExploreMap(facts["map"]), float(facts["par"]), facts["budget"])
            if type(puzzle.budget) is not int or not 0 < puzzle.par <= puzzle.budget < 2**32:
                raise ValueError("its par and budget do not fit")
        except (KeyError, TypeError, ValueError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"item {item.id} cannot be played: {cause}") from None
        return puzzle

    def start(self, moves_per_turn: int) -> ExplorePlay:
        """Start a game in which a turn makes at most this many moves."""
        setting = self.setting
        return ExplorePlay(self.map, setting.reach, moves_per_turn, setting.fades, self.budget)
