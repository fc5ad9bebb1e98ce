"""Verifies run files, and the folders of suites."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from maze_test._core import VERSION
from maze_test._util.files import open_text
from maze_test.errors import InputError, OptionError
from maze_test.evaluation._runs import Path, Run, parse_run
from maze_test.evaluation._suites import departure, listed_runs, run_files, suite_in
from maze_test.evaluation._verify._lines import Difference, Lines
from maze_test.evaluation._verify._run import Verification

_MOST_LISTED = 100
_UNPROVEN = (
    "who wrote the replies, with which settings and tools, and whether the key was in reach",
    "that this was the only attempt, and that its size and seed were fixed beforehand",
    "the stored tokens and seconds",
)


def verify(runs: Run | Path | Iterable[Run | Path]) -> dict[str, Any]:
    """What `maze-test verify --json` prints for run files or folders of them.

    Every item is made again from its seed and every reply is scored again. `ok` is false where
    anything differs, or a run is unfinished.
    """
    names = [*map(_name_of, listed_runs(runs))]
    if not names:
        raise OptionError("name a run file")
    entries = [entry for name in names for entry in _entries(name)]
    verdict = {"ok": all(entry["ok"] for entry in entries), "mazeTest": VERSION}
    return verdict | {"runs": entries, "unproven": [*_UNPROVEN]}


def _name_of(run: Run | str) -> str:
    if (name := run.path if isinstance(run, Run) else run) is None:
        raise OptionError("verify checks a run's file, so evaluate it with output=FILE")
    return name


def _entries(name: str) -> Iterator[dict[str, Any]]:
    if not os.path.isdir(name):
        yield _entry(name, *_verified(name))
    elif folder := suite_in(name):
        first = None
        for part in folder.parts:
            if not os.path.isfile(file := folder.file(part)):
                yield _entry(file, None, [Difference("unfinished", "this part has not been run")])
                continue
            run, differences, found = _verified(file)
            first = first or run
            if run and first and (problem := departure(folder, part, run, first)):
                differences.insert(0, Difference("settings", problem, 1))
            yield _entry(file, run, differences, found)
    else:
        yield from (_entry(file, *_verified(file)) for file in run_files(name))


def _verified(name: str) -> tuple[Run | None, list[Difference], Verification | None]:
    """A damaged run is a difference, but what is no run at all is a mistake in the call."""
    lines = Lines()
    with open_text(name) as file:
        try:
            run, _ = parse_run(lines.follow(file), name)
        except (InputError, OptionError) as error:
            if not lines.has_begun:
                raise
            message = str(error).removeprefix(f"{name}, ")
            return None, [*lines.differences, Difference("damaged", message)], None
    if run is None:
        raise InputError(f"{name} holds no run yet")
    found = Verification(run, lines)
    return run, found.differences, found


def _entry(
    name: str, run: Run | None, differences: Sequence[Difference], found: Verification | None = None
) -> dict[str, Any]:
    ordered = sorted(dict.fromkeys(differences), key=lambda each: each.line or float("inf"))
    return {
        "file": name,
        "model": run and run.model,
        "ok": not ordered,
        "results": run and len(run.results),
        "exactMatches": found and found.right,
        "differenceCount": len(ordered),
        "differences": [difference._asdict() for difference in ordered[:_MOST_LISTED]],
        "changed": found.changed if found else [],
        "unproven": [*found.unproven()] if found else [],
    }
