"""Names each run by its model, and by more only where that would not tell two runs apart."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence

from maze_test.evaluation._reports._notes import differing_settings
from maze_test.evaluation._reports._outcomes import CheckedRun
from maze_test.evaluation._reports._words import value_text

_LONGEST_DIFFERENCE = 40


def labels_of(runs: Sequence[CheckedRun]) -> list[str]:
    """Runs on different tasks may share a label, and those of one suite's folder always do."""
    leaders = {id(c.suite): c for c in reversed(runs) if c.suite}
    namesakes = defaultdict(list)
    for checked in runs:
        if not checked.suite or leaders[id(checked.suite)] is checked:
            tasks = None if checked.suite else frozenset(v.name for v in checked.variants)
            namesakes[checked.run.model, tasks].append(checked)
    labels: dict[CheckedRun, str] = {}
    for (model, _), alike in namesakes.items():
        marks = [f" ({mark})" for mark in _marks(alike)] if len(alike) > 1 else [""]
        labels |= {checked: model + mark for checked, mark in zip(alike, marks, strict=True)}
    return [labels[leaders[id(c.suite)] if c.suite else c] for c in runs]


def _marks(alike: Sequence[CheckedRun]) -> list[str]:
    settings = [
        ", ".join(f"{key}={value_text(value)}" for key, value in own.items() if value is not None)
        or "default"
        for own in differing_settings([checked.run for checked in alike])
    ]
    # The common folder would fill every label, and tell a page's readers where the files were.
    paths = [os.path.normpath(c.suite.path if c.suite else c.run.path or ".") for c in alike]
    shared = os.path.commonprefix(paths)  # noqa: RUF071
    files = [path[max(shared.rfind("/"), shared.rfind(os.sep)) + 1 :] for path in paths]
    for marks in (settings if max(map(len, settings)) <= _LONGEST_DIFFERENCE else [], files):
        if len({*marks} - {"."}) == len(alike):
            return marks
    return [f"run {number}" for number in range(1, len(alike) + 1)]
