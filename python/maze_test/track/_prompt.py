"""Words an item. All that items share is put together once, and the core writes the long parts."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from maze_test import _core
from maze_test.track._options import CATALOGUES, RULES, WARPS
from maze_test.track._stored import Setting, State, setting_of


def writer_for(options: Mapping[str, Any]) -> Writer:
    return _writer(setting_of(options))


class Writer:
    """Words the items of one setting."""

    def __init__(self, setting: Setting) -> None:
        language, map_format, rules, legs, turns, schedule, _ = setting
        fields = _core.track_fields(rules)
        catalogue, form = CATALOGUES[language], _form(fields, legs, turns)
        words = catalogue["prompt"]
        if rules == WARPS:
            opening, rule_lines = words[WARPS]["opening"], [words[WARPS]["moving"]]
        else:
            opening, rule_lines = words["opening"], _rule_lines(catalogue, rules, map_format)
        written_map = [] if map_format == "image" else ["{map}"]
        lines = [opening[map_format], *written_map, "", *rule_lines, "", "{legs}", ""]
        lines.append(words["ask"][_request(setting)].replace("{count}", str(legs)))
        lines += [words["fields"][name] for name in fields if name in words["fields"]]
        template = {"prompt": "\n".join([*lines, form]), "shown_legs": 1 if turns else legs}
        self._wording = _core.TrackWording(template | _core_words(catalogue, map_format))

        self.prompt, self.steps = self._wording.prompt, self._wording.steps
        self._reminder = f"{words['reminder']}\n{form}"
        self._after_leg = f"\n{words['go on']}" if schedule == "growing" else ""

    def leg(self, track: _core.Track, leg: int) -> str:
        """Write the message that brings a later leg."""
        return self._wording.leg(track, leg) + self._after_leg

    def reminder(self, track: _core.Track, leg: int) -> str:
        """Answer an unreadable reply. This repeats the leg, which may be out of view."""
        return f"{self._wording.leg(track, leg)}\n\n{self._reminder}"


_writer = lru_cache(maxsize=256)(Writer)


def turn_answer(state: State) -> str:
    return f"<answer>{json.dumps(state)}</answer>"


def _request(setting: Setting) -> str:
    """Pick the sentence that asks for the answer."""
    if setting.turns:
        return "growing" if setting.schedule == "growing" else "turns"
    return "direct" if setting.direct else "one leg" if setting.legs == 1 else "legs"


def _rule_lines(catalogue: Mapping[str, Any], rules: str, map_format: str) -> list[str]:
    words = catalogue["prompt"]
    lines = [words["moving"], words["setting out"].get(rules)]
    for symbol in _core.track_symbols(rules):
        name, look = catalogue["names"][symbol].capitalize(), words["looks"][symbol]
        heading = words["object"][map_format].format(symbol=symbol, name=name, look=look)
        lines.append(heading + words["effects"][symbol])
    return list(filter(None, [*lines, words["closing"].get(rules)]))


def _form(fields: list[str], legs: int, turns: bool) -> str:
    """Show the answer's form in placeholders, since any example would answer some item."""
    counts = "".join(f', "{name}": N' for name in fields[1:])
    state = f'{{"cell": "<cell>"{counts}}}'
    shown = state if turns else f"[{state}]" if legs == 1 else f"[{state}, ...]"
    return f"<answer>{shown}</answer>"


def _core_words(catalogue: Mapping[str, Any], map_format: str) -> dict[str, Any]:
    words = catalogue["prompt"]
    counts = [catalogue["labels"][name] for name in _core.track_fields(RULES[-1])[1:]]
    return {
        "names": catalogue["names"] if map_format == "rows" else None,
        "row": words["row"].split("{n}"),
        "leg": words["leg"].split("{n}"),
        "separator": catalogue["comma"],
        "empty_row": words["empty row"],
        "shows": words[WARPS]["shows"],
        "start": catalogue["solution"]["start"],
        "outside": catalogue["solution"]["outside"],
        "labels": [f" {label} " for label in (*counts, *catalogue["solution"]["timers"])],
    }
