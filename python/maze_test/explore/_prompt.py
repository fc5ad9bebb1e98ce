"""Writes the opening message, and gives the core the words for the observations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from maze_test._core import ExploreMap, ExploreWording
from maze_test.explore._stored import Setting


class Writer:
    """Words the items of one setting. It is given only what the model may know."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        words = setting.words
        damage = ExploreMap.TRAP_DAMAGE
        self.wording = ExploreWording(
            space=words["space"],
            events=words["events"],
            used={symbol: text.format(damage=damage) for symbol, text in words["used"].items()},
            keys=words["keys"],
            status=self._fitting(words["status"], words["space"]),
        )
        self._opening = self._fitting(words["opening"], "\n")

    def _fitting(self, parts: Sequence[str | Sequence[str]], joiner: str) -> str:
        """Join the parts that apply. A part is a text, or its conditions and then the text."""
        setting = self._setting
        holds = {
            "doors": setting.doors,
            "no-doors": not setting.doors,
            "traps": setting.traps,
            "coordinates": setting.coordinates,
            "no-coordinates": not setting.coordinates,
            "full-map": setting.full_map,
            "turns": not setting.full_map,
            "fade": setting.fades,
            "no-fade": not setting.fades,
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
            strikes=ExploreMap.STRIKES,
            shown=shown,
        )

    def whole_map(self, rows: Sequence[str]) -> str:
        if not self._setting.coordinates:
            return "\n".join(map(" ".join, rows))
        return numbered_map(rows, 1, 1)


def numbered_map(rows: Sequence[str], top: int, left: int) -> str:
    """Write the rows, with numbers beside and above them that count on from `top` and `left`."""
    numbers = range(left, left + len(rows[0]))
    margin = max(len(str(top)), len(str(top + len(rows) - 1)))
    width = max(len(str(left)), len(str(numbers[-1])))
    lines = [" " * margin + "".join(f" {number:>{width}}" for number in numbers)]
    gap = " " * width
    lines += (f"{number:>{margin}}{gap}{gap.join(row)}" for number, row in enumerate(rows, top))
    return "\n".join(lines)


writer_for = lru_cache(maxsize=64)(Writer)
