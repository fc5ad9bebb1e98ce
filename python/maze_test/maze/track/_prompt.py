"""Words an item. All that items share is put together once, and the core writes the long parts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any

from maze_test import _core
from maze_test.maze.track._options import CATALOGUES, RULES

_ADDED_FIELDS = (("cell", "blocked"), ("health", "objects"), ("keys", "coins"), ("time",))
_ADDED_SYMBOLS = ("", "TH", "KDC", "PFS")
_SETTING = itemgetter("language", "map_format", "rules", "legs", "turns")


def fields_of(rules: str) -> list[str]:
    return [name for added in _ADDED_FIELDS[: RULES.index(rules) + 1] for name in added]


def writer_for(options: Mapping[str, Any]) -> Writer:
    return _writer(*_SETTING(options))


class Writer:
    def __init__(self, language: str, map_format: str, rules: str, legs: int, turns: bool) -> None:
        catalogue = CATALOGUES[language]
        self._words, self._in_words = catalogue["prompt"], map_format == "rows"
        self._wording = _core.TrackWording(_core_words(catalogue, self._in_words))
        self._shown_legs = 1 if turns else legs
        self._form = _form(fields_of(rules), legs, turns)

        words = self._words
        asked = "turns" if turns else "one leg" if legs == 1 else "legs"
        lines = [words["opening"][map_format], "{map}", ""]
        lines += [*self._rules(rules, catalogue["names"]), "", "{legs}", ""]
        lines.append(words["ask"][asked].replace("{count}", str(legs)))
        lines += [words["fields"][name] for name in fields_of(rules) if name in words["fields"]]
        # `%` with a tuple fills a text in a third of the time that `format` takes.
        template = "\n".join([*lines, self._form]).replace("%", "%%")
        blank = re.compile(r"\{(\w+)\}")
        self._template, self._values = (
            blank.sub("%s", template),
            itemgetter(*blank.findall(template)),
        )

    def _rules(self, rules: str, names: Mapping[str, str]) -> list[str]:
        words, level = self._words, RULES.index(rules)
        lines = [words["moving"], *filter(None, [words["setting out"].get(rules)])]
        heading = words["object"]["rows" if self._in_words else "grid"]
        for symbol in "".join(_ADDED_SYMBOLS[: level + 1]):
            lines.append(
                heading.format(symbol=symbol, name=names[symbol]) + words["effects"][symbol]
            )
        return [*lines, *filter(None, [words["closing"].get(rules)])]

    def prompt(self, track: _core.Track, metadata: Mapping[str, Any]) -> str:
        facts = metadata["numbers"].copy()
        facts["start"] = metadata["start"]
        facts["map"] = self._wording.map(track)
        facts["legs"] = self._wording.legs(track, 0, self._shown_legs)
        if self._in_words:
            grid = metadata["grid"]
            facts["corner"] = _core.cell_name(len(grid) - 1, len(grid[0]) - 1)
        return self._template % self._values(facts)

    def leg(self, track: _core.Track, leg: int) -> str:
        """The message that brings a leg, counted from 0."""
        return self._wording.legs(track, leg, leg + 1)

    def reminder(self, track: _core.Track, leg: int) -> str:
        return f"{self.leg(track, leg)}\n\n{self._words['reminder']}\n{self._form}"

    def steps(self, track: _core.Track) -> list[str]:
        """The lines of a worked solution, leg by leg."""
        return self._wording.steps(track)


_writer = lru_cache(maxsize=256)(Writer)


def _form(fields: list[str], legs: int, turns: bool) -> str:
    """It has placeholders, since any example would be the answer to some item."""
    counts = "".join(f', "{name}": <n>' for name in fields[1:])
    state = f'{{"cell": "<cell>"{counts}}}'
    shown = state if turns else f"[{state}]" if legs == 1 else f"[{state}, ...]"
    return f"<answer>{shown}</answer>"


def _core_words(catalogue: Mapping[str, Any], in_words: bool) -> dict[str, Any]:
    words, labels = catalogue["prompt"], catalogue["labels"]
    return {
        "names": catalogue["names"] if in_words else None,
        "row": words["row"].split("{n}"),
        "leg": words["leg"].split("{n}"),
        "separator": catalogue["comma"],
        "empty_row": words["empty row"],
        "start": catalogue["solution"]["start"],
        "outside": catalogue["solution"]["outside"],
        "counts": [f" {labels[name]} " for name in fields_of(RULES[-1])[1:]],
        "timers": [f" {label} " for label in catalogue["solution"]["timers"]],
    }
