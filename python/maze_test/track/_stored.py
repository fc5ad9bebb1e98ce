"""Reads an item's metadata, which may come from anyone's file."""

from __future__ import annotations

from functools import lru_cache
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from maze_test import _core
from maze_test.errors import InputError, OptionError
from maze_test.track._options import CATALOGUES, OPTIONS

if TYPE_CHECKING:
    from maze_test.task import Item

State = dict[str, Any]
"""A cell's name and counts, under the keys of the answer."""

_SETTING_NAMES = ("language", "map_format", "rules", "legs", "turns")
SETTING = itemgetter(*_SETTING_NAMES)
"""The options that decide an item's words."""


def stored_states(item: Item) -> list[State]:
    """The key, which is all that a score needs."""
    states = item.metadata.get("states")
    if type(states) is not list or set(map(type, states)) != {dict} or "cell" not in states[0]:
        raise InputError(f"the metadata of item {item.id} holds no states to score against")
    return states


def stored_track(item: Item) -> _core.Track:
    """The walk that the metadata describes, simulated again."""
    options, metadata = item.options, item.metadata
    try:
        _check_setting(SETTING(options))
        return _core.Track(
            rules=options["rules"],
            legs=options["legs"],
            grid=metadata["grid"],
            start=metadata["start"],
            moves=metadata["moves"],
            numbers=metadata["numbers"],
        )
    except KeyError as missing:
        raise InputError(f"item {item.id} does not hold a walk: it lacks {missing}") from None
    except (OptionError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"item {item.id} does not hold a walk: {error}") from None


@lru_cache(maxsize=256)
def _check_setting(setting: tuple[object, ...]) -> None:
    for name, value in zip(_SETTING_NAMES, setting, strict=True):
        if OPTIONS[name].check(value) != value:
            raise KeyError(name)


def language_of(item: Item) -> str:
    language = item.options.get("language")
    return str(language) if language in CATALOGUES.languages else "en"


def words_of(item: Item) -> dict[str, Any]:
    return CATALOGUES[language_of(item)]
