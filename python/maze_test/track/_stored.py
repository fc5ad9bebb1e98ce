"""Reads an item's metadata, which may come from anyone's file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from maze_test import _core
from maze_test.errors import InputError, OptionError
from maze_test.track._options import CATALOGUES, OPTIONS, WARPS, even_legs

if TYPE_CHECKING:
    from maze_test.task import Item

State = dict[str, Any]
"""A cell's name and counts, under the keys of the answer."""


class Setting(NamedTuple):
    """The options that decide an item's words."""

    language: str
    map_format: str
    rules: str
    legs: int
    turns: bool
    schedule: str
    direct: bool


_ALWAYS_STORED = itemgetter("language", "map_format", "rules", "legs", "turns")


def setting_of(options: Mapping[str, Any]) -> Setting:
    later = options.get("schedule", "even"), options.get("direct", False)
    return Setting._make(_ALWAYS_STORED(options) + later)


def stored_states(item: Item) -> list[State]:
    """Give the key, which is all that a score needs."""
    states = item.metadata.get("states")
    if type(states) is not list or set(map(type, states)) != {dict} or "cell" not in states[0]:
        raise InputError(f"the metadata of item {item.id} holds no states to score against")
    return states


def stored_track(item: Item) -> _core.Track:
    """Simulate again the walk that the metadata describes."""
    options, metadata = item.options, item.metadata
    try:
        _check_setting(setting_of(options))
        return _core.Track(
            rules=options["rules"],
            legs=even_legs(options),
            grid=metadata["grid"],
            start=metadata["start"],
            moves=metadata["moves"],
            numbers=metadata["numbers"],
            warps=stored_warps(item),
        )
    except KeyError as missing:
        raise InputError(f"item {item.id} does not hold a walk: it lacks {missing}") from None
    except (OptionError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"item {item.id} does not hold a walk: {error}") from None


def stored_warps(item: Item) -> list[str]:
    """Give the name that each cell shows, in reading order, however a file has sorted the cells."""
    if item.options["rules"] != WARPS:
        return []
    return [item.metadata["warps"][name] for name in cell_names(item.metadata["grid"])]


def cell_names(grid: Sequence[str]) -> list[str]:
    return [_core.cell_name(row, col) for row, line in enumerate(grid) for col in range(len(line))]


@lru_cache(maxsize=256)
def _check_setting(setting: Setting) -> None:
    for name, value in setting._asdict().items():
        if OPTIONS[name].check(value) != value:
            raise KeyError(name)


def words_of(item: Item) -> dict[str, Any]:
    return CATALOGUES[item.options.get("language")]
