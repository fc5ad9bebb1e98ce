"""Splits a run's outcomes by the values of options."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from maze_test.errors import OptionError
from maze_test.evaluation._reports._outcomes import Outcome, Variant
from maze_test.task.options import describe, suggestion
from maze_test.task.registry import task_class

_ABSENT = object()


def group_names(by: str | Iterable[str] | None) -> list[str]:
    """One name, several, or several joined by commas."""
    given = (
        [] if by is None else [by] if isinstance(by, str) or not isinstance(by, Iterable) else by
    )
    names = []
    for text in given:
        if not isinstance(text, str):
            raise OptionError(f"by takes the names of options, not {describe(text)}")
        names += [name.strip() for name in text.split(",")]
    return list(dict.fromkeys(names))


def check_grouping(variants: Sequence[Variant], names: Sequence[str]) -> None:
    for name in names:
        if not variants or any(_value(variant, name) is not _ABSENT for variant in variants):
            continue
        if name == "difficulty":
            raise OptionError(
                "no item has the options of a difficulty, so none can be grouped by it"
            )
        known = list(dict.fromkeys(["task", *(key for v in variants for key in v.options)]))
        hint = suggestion(name, known) or f"; they have {', '.join(known)}"
        raise OptionError(f"the items have no option {describe(name)} to group by{hint}")


def grouped(outcomes: Iterable[Outcome], names: Sequence[str]) -> dict[str, list[Outcome]]:
    """Keyed by the options' values as JSON, in order. One option gives its value, not a list."""

    @cache
    def key(variant: Variant) -> str:
        values = [None if (v := _value(variant, name)) is _ABSENT else v for name in names]
        return json.dumps(values)

    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome.variant)].append(outcome)
    ordered = sorted(map(json.loads, groups), key=lambda values: [*map(value_order, values)])
    return {json.dumps(v if len(names) > 1 else v[0]): groups[json.dumps(v)] for v in ordered}


def value_order(value: Any) -> tuple[float, str]:
    """Numbers come first."""
    return value if isinstance(value, (int, float)) else float("inf"), json.dumps(value)


def is_length(variant: Variant, spelling: str) -> bool:
    return _keyword(variant, spelling) == variant.length_option


def _value(variant: Variant, spelling: str) -> Any:
    name, task = _keyword(variant, spelling), variant.task
    if name == "task":
        return variant.name
    if name in variant.options or task is None:
        return variant.options.get(name, _ABSENT)
    if name == "difficulty" and task.difficulty is not None:
        return task.difficulty
    return task.resolved.get(name, _ABSENT)  # an option added later is stored only once it is set


def _keyword(variant: Variant, spelling: str) -> str:
    name = spelling.lstrip("-")
    with suppress(OptionError):
        return task_class(variant.name).declared_options[name].name
    return name
