"""Picks one style's phrases out of a language's catalogue, and cuts them up for the core.

In a catalogue, a list holds phrasings of one thing, and a mapping with the key `n` holds the
forms of a counted phrase: `"1"` for exactly one, and so on, and `"n"` for any other number.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from maze_test import _core
from maze_test.maze._options import CATALOGUES, SPEEDS

Phrases = Mapping[str, Any]

_COMPACT = {
    "run": {"n": "{direction}{n}"},
    "sentence": {"runs": 20, "first": "", "later": [], "separator": " ", "last": " ", "end": ""},
}
"""The format `R4 D2`, in the shape in which a catalogue describes moves in prose."""
_SHORT_RUN = 12
"""The core gets a whole phrase for each run of up to this many moves."""


@lru_cache(maxsize=64)
def phrases_of(language: str, style: int) -> Phrases:
    """Give the catalogue with each list replaced by the phrasing that this style uses."""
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


def around_blanks(template: str) -> list[str]:
    """Cut a sentence at its blanks, for the core to fill them in."""
    return re.split(r"\{\w+\}", template)


def question_form(phrases: Phrases, compact: bool, interval: int) -> _core.QuestionForm:
    """Give the core the phrases of a question's long parts: its rows, pieces and moves."""
    marks, words, actions = phrases["punctuation"], phrases["map"], phrases["actions"]
    rows = {
        "lists_floor": words["rows"]["listsFloor"],
        "some": around_blanks(words["rows"]["some"]),
        "none": around_blanks(words["rows"]["none"]),
        "span_joiner": words["span"],
        "separator": words["separator"],
    }
    titles = [(kind, f"- {it['title']}{marks['colon']}") for kind, it in phrases["pieces"].items()]
    pieces = {"kinds": titles, "separator": marks["comma"], "end": marks["stop"]}
    frame: Phrases = _COMPACT if compact else actions["prose"]
    run, lengths = frame["run"], range(1, _SHORT_RUN + 1)
    ways = [letter if compact else actions["directions"][letter] for letter in "UDLR"]
    moves = {
        **frame["sentence"],
        "short_runs": [[counted(run, n, direction=way) for n in lengths] for way in ways],
        "long_runs": [around_blanks(run["n"].replace("{direction}", way)) for way in ways],
        "stretch": around_blanks(actions["stretch"]),
        "single": around_blanks(actions["single"]),
    }
    return _core.QuestionForm(rows=rows, pieces=pieces, moves=moves, interval=interval)


def field_form(
    blanks: Sequence[tuple[str, str, str]], words: Mapping[str, str] | None = None
) -> _core.FieldForm:
    """Make a text for the core to fill with a state. Each blank is a field between two texts.

    Without `words` for them, flags and speeds have their names in JSON.
    """
    values = [name if words is None else words[name] for name in ("false", "true", *SPEEDS)]
    return _core.FieldForm(blanks, flags=values[:2], speeds=values[2:])
