"""Writes all that the model is shown: the opening message and the observations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from maze_test._core import ExploreMap
from maze_test.maze.explore._options import Setting

if TYPE_CHECKING:
    from maze_test._core import _Outcome


class Writer:
    """The wording of one setting. It is given only what the model may know."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        words = setting.words
        self._space, self._events = words["space"], words["events"]
        self._used = {
            symbol: self._space + text.format(damage=ExploreMap.TRAP_DAMAGE)
            for symbol, text in words["used"].items()
        }
        self._keys = words["keys"]
        self._status = self._fitting(words["status"], self._space)
        self._opening = self._fitting(words["opening"], "\n")

    def _fitting(self, parts: Sequence[str | Sequence[str]], joiner: str) -> str:
        """In a catalogue, a part is a text, or its conditions and then the text."""
        setting = self._setting
        holds = {
            "doors": setting.doors,
            "traps": setting.traps,
            "coordinates": setting.coordinates,
            "no-coordinates": not setting.coordinates,
            "full-map": setting.full_map,
            "turns": not setting.full_map,
        }
        whole = ([part] if isinstance(part, str) else part for part in parts)
        return joiner.join(text for *needs, text in whole if all(holds[need] for need in needs))

    def opening(self, budget: int, shown: str) -> str:
        return self._opening.format(
            **self._setting._asdict(),
            side=2 * self._setting.view + 1,
            budget=budget,
            health=ExploreMap.HEALTH,
            damage=ExploreMap.TRAP_DAMAGE,
            healing=ExploreMap.HEALING,
            shown=shown,
        )

    def whole_map(self, rows: Sequence[str]) -> str:
        if not self._setting.coordinates:
            return "\n".join(map(" ".join, rows))
        margin, width = len(str(len(rows))), len(str(len(rows[0])))
        lines = [("", range(1, len(rows[0]) + 1)), *enumerate(rows, 1)]
        return "\n".join(
            f"{label:>{margin}} " + " ".join(f"{cell:>{width}}" for cell in cells)
            for label, cells in lines
        )

    def situation(self, now: _Outcome, view: str) -> str:
        """The view, what is carried, and the moves left."""
        keys = self._keys[now["keys"][:1]]
        # Filling the blanks by name would take twice as long.
        status = self._status.format(now["row"], now["col"], keys, now["health"], now["left"])
        return f"{view}\n{status}"

    def happenings(self, moves: str, outcome: _Outcome, dropped: bool) -> str:
        """What became of a turn's `moves`."""
        events, made = self._events, outcome["made"]
        text: str = events["moved"].format(" ".join(moves[:made])) if made else events["stayed"]
        for symbol in outcome["used"]:
            text += self._used[symbol]
        if stop := outcome["stop"]:
            text += self._space + events[stop].format(made + 1, moves[made])
            if made + 1 < len(moves) or dropped:
                text += self._space + events["rest"]
        if ending := outcome["ending"]:
            text += self._space + events[ending]
        elif dropped and not stop:
            text += self._space + events["dropped"].format(made)
        return text


writer_for = lru_cache(maxsize=64)(Writer)
