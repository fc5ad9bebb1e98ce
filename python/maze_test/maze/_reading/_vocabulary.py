"""The labels and value words of maze fields.

Those that questions and keys use come from `maze/locales`. This package's own add only synonyms.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from maze_test import _core
from maze_test._util.catalogue import Catalogues
from maze_test.maze._reading._fields import CELL, CHECKPOINTS, FLAGS, SPEED, SPEEDS, Value
from maze_test.replies import ValueType, any_of, choice_type, integer_type, lead_pattern, words

_CELL_FORMS = (
    r"(?<![a-z\d])(?P<column>[a-z]{1,4})(?P<row>\d{1,7})(?![a-z\d])",
    r"^(?P<column>[a-z]{1,2})[ -]{1,2}(?P<row>\d{1,7})(?![a-z\d])",
    r"^\((?P<column>[a-z]{1,4})(?:, ?)?(?P<row>\d{1,7})\)",
    r"^\[['\"](?P<column>[a-z]{1,4})['\"], ?(?P<row>\d{1,7})\]",
)


def _all_languages(module_file: str) -> list[dict[str, Any]]:
    catalogues = Catalogues(module_file)
    return [catalogues[language] for language in catalogues.languages]


def _synonyms() -> list[dict[str, Any]]:
    return _all_languages(__file__)


def _question_wording() -> list[dict[str, Any]]:
    return _all_languages(os.path.dirname(__file__))


def _labelled() -> Iterator[tuple[str, str]]:
    """Each label with its name. Where two clash, the earlier one holds."""
    yield from ((name, name) for it in _synonyms() for name in it["labels"])
    for catalogue in _question_wording():
        for name, wording in catalogue["fields"].items():
            yield from ((label, name) for label in (wording["label"], *wording["questions"]))
    for catalogue in _synonyms():
        for name, synonyms in catalogue["labels"].items():
            yield from ((label, name) for label in synonyms)


@cache
def names() -> tuple[str, ...]:
    """What a label can mean: a field, a group of fields, or the checkpoints."""
    return tuple(dict.fromkeys(name for _, name in _labelled()))


@cache
def labels() -> _core.Labels:
    meanings = [(label, names().index(name)) for label, name in _labelled()]
    return _core.Labels(meanings, words("fillers"), words("qualifiers"), words("copulas"))


def name_of(label: str) -> str | None:
    meaning = labels().meaning(label)
    return None if meaning is None else names()[meaning]


@cache
def _wrappers() -> _core.Labels:
    meanings = [(word, 0) for it in _synonyms() for word in it["wrappers"]]
    return _core.Labels(meanings, words("fillers"), words("qualifiers"), [])


def is_wrapper(key: str) -> bool:
    """Whether a JSON key holds the whole answer, as `finalState` would."""
    return _wrappers().meaning(key) is not None


@cache
def checkpoint_words() -> list[str]:
    return [word for it in _synonyms() for word in it["labels"][CHECKPOINTS]]


@cache
def type_of(field: str) -> ValueType:
    leads = _leads(field)
    if field == CELL:
        return _cell(leads)
    if field == SPEED:
        return choice_type(_value_words(field, {speed: speed for speed in SPEEDS}), leads)
    if field in FLAGS:
        return choice_type(_value_words(field, {"true": True, "false": False}), leads)
    return integer_type(leads)


def _leads(field: str) -> re.Pattern[str]:
    """The words of a sentence that states the field: "the explorer has opened 2"."""
    phrases = [word for it in _synonyms() for word in it["subjects"] + it["verbs"].get(field, [])]
    if field not in FLAGS:  # whose labels are values too
        phrases += [word for it in _synonyms() for word in it["labels"].get(field, ())]
        phrases += [it["fields"][field]["label"].lower() for it in _question_wording()]
        phrases.append(field.lower())
    return lead_pattern(phrases)


def maximum_health(prompt: str) -> str | None:
    before = any_of(word for it in _synonyms() for word in it["maximum"])
    found = re.search(rf"{before}[^\d.。\n]{{0,12}}(\d+)", prompt)
    return found[1] if found else None


def _value_words(field: str, values: dict[str, Value]) -> dict[str, Value]:
    tables = [it["states"].get(field, {}) for it in _synonyms()]
    tables += [it["values"] for it in _synonyms()]
    tables += [
        {key: [key, word] for key, word in it["values"].items()} for it in _question_wording()
    ]
    return {
        word.lower(): value
        for table in tables
        for key, value in values.items()
        for word in table.get(key, ())
    }


def _cell(leads: re.Pattern[str]) -> ValueType:
    sources = [form for it in _synonyms() for form in it["cells"]] + list(_CELL_FORMS)
    forms = [re.compile(source) for source in sources]

    def name(text: str) -> str | None:
        found = next(filter(None, (form.fullmatch(text) for form in forms)), None)
        return found and f"{found['column'].upper()}{int(found['row'])}"

    return ValueType(re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(sources))), name, leads)
