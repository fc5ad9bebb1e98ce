"""One style's phrases out of a language's catalogue, and the rules in them.

In a catalogue, a list holds phrasings of one thing, and a mapping with the key `n` holds the
forms of a counted phrase: `"1"` for exactly one, and so on, and `"n"` for any other number.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from maze_test import _core
from maze_test.maze._options import CATALOGUES, POTION_KINDS, move_time

Phrases = Mapping[str, Any]

_COMPACT = {
    "run": {"n": "{direction}{n}"},
    "sentence": {"runs": 20, "first": "", "later": [], "separator": " ", "last": " ", "end": ""},
}
_SHORT_RUN = 12


@lru_cache(maxsize=64)
def phrases_of(language: str, style: int) -> Phrases:
    return {key: _choose(key, entry, style) for key, entry in CATALOGUES[language].items()}


def _choose(key: str, entry: Any, style: int) -> Any:
    if isinstance(entry, dict):
        return {name: _choose(key + name, inner, style) for name, inner in entry.items()}
    if isinstance(entry, list):
        # Entries fall out of step each time round their list, so styles mix them differently.
        # The four headings stay in step, as they must match.
        rounds = 0 if key.endswith("heading") else style // len(entry)
        return entry[(style + rounds * sum(key.encode())) % len(entry)]
    return entry


def counted(forms: Mapping[str, str], n: int, **words: str) -> str:
    return forms.get(str(n), forms["n"]).format(n=n, **words)


def listed(phrases: Phrases, parts: Sequence[str]) -> str:
    """A, B and C."""
    marks = phrases["punctuation"]
    return str(marks["and"].join(filter(None, [marks["comma"].join(parts[:-1]), parts[-1]])))


def row_phrases(phrases: Phrases) -> _core.RowPhrases:
    rows = phrases["map"]["rows"]
    return _core.RowPhrases(
        lists_floor=rows["listsFloor"],
        some=around_blanks(rows["some"]),
        none=around_blanks(rows["none"]),
        span_joiner=phrases["map"]["span"],
        separator=phrases["map"]["separator"],
    )


def piece_phrases(phrases: Phrases) -> _core.PiecePhrases:
    marks = phrases["punctuation"]
    kinds = [
        (kind, f"- {words['title']}{marks['colon']}") for kind, words in phrases["pieces"].items()
    ]
    return _core.PiecePhrases(kinds=kinds, separator=marks["comma"], end=marks["stop"])


def field_form(
    blanks: Sequence[tuple[str, str, str]], words: Mapping[str, str] | None = None
) -> _core.FieldForm:
    """Without `words` for them, flags and speeds have their names in JSON."""
    names = ["false", "true", "normal", "fast", "slow"]
    values = names if words is None else [words[name] for name in names]
    return _core.FieldForm(blanks, flags=values[:2], speeds=values[2:])


def move_phrases(phrases: Phrases, compact: bool) -> _core.MovePhrases:
    actions = phrases["actions"]
    frame: Phrases = _COMPACT if compact else actions["prose"]
    directions = [letter if compact else actions["directions"][letter] for letter in "UDLR"]
    run = frame["run"]
    return _core.MovePhrases(
        short_runs=[
            [counted(run, n, direction=direction) for n in range(1, _SHORT_RUN + 1)]
            for direction in directions
        ],
        long_runs=[around_blanks(run["n"].replace("{direction}", way)) for way in directions],
        sentence=frame["sentence"],
        stretch=around_blanks(actions["stretch"]),
        single=around_blanks(actions["single"]),
    )


def around_blanks(template: str) -> list[str]:
    return re.split(r"\{\w+\}", template)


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
