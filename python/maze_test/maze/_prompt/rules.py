"""States each rule that can act in a maze, and no other."""

from __future__ import annotations

from collections.abc import Iterator

from maze_test.maze._options import POTION_KINDS, move_time
from maze_test.maze._prompt.phrases import Phrases

_SPEEDS = {"normal": None, "fast": "haste", "slow": "slow"}
"""Each speed, with the potion that brings it."""


def rules_text(
    phrases: Phrases, kinds: frozenset[str], complexity: str, has_materials: bool
) -> str:
    rules = enumerate(_rules_that_can_act(phrases, kinds, complexity, has_materials), 1)
    return "\n".join(phrases["rules"]["marker"].format(n=number) + rule for number, rule in rules)


def _rules_that_can_act(
    phrases: Phrases, kinds: frozenset[str], complexity: str, has_materials: bool
) -> Iterator[str]:
    rules = phrases["rules"]
    timed = complexity == "advanced"
    has_locks, mortal = kinds & {"door", "chest"}, kinds & {"trap", "poison"}
    yield rules["move"]
    if timed:
        yield _time_rule(phrases, kinds, complexity)
    conditions = {
        "wall": True,
        "materials" if has_materials else "anyKey": has_locks,
        "door": "door" in kinds,
        "object": kinds - {"door"},
        **{kind: kind in kinds for kind in ("key", "chest", "trap", "medicine")},
        "potion": kinds.intersection(POTION_KINDS),
        "healing": "healing" in kinds,
        "poison": "poison" in kinds,
        "poisonTick": "poison" in kinds,
        "antidote" if "poison" in kinds else "idleAntidote": "antidote" in kinds,
        "haste": "haste" in kinds,
        "slow": "slow" in kinds,
        "speedTick": kinds & {"haste", "slow"},
        "goal": True,
        "death": mortal,
        "deadTime": mortal and timed,
    }
    yield from (rules[name] for name, holds in conditions.items() if holds)


def _time_rule(phrases: Phrases, kinds: frozenset[str], complexity: str) -> str:
    rules, times = phrases["rules"], move_time(complexity)
    costs = [
        rules["timeAt"].format(time=time, speed=phrases["values"][speed])
        for (speed, potion), time in zip(_SPEEDS.items(), times, strict=True)
        if potion is None or potion in kinds
    ]
    rule: str = rules["time" if len(costs) > 1 else "steadyTime"]
    return rule.format(times=phrases["punctuation"]["details"].join(costs), time=times[0])
