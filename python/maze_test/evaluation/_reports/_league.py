"""Ranks the models that ran one suite."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from maze_test.evaluation._reports._measures import length_of, mean_floor
from maze_test.evaluation._reports._outcomes import CheckedRun
from maze_test.evaluation._reports._words import Summary, horizon_standing
from maze_test.evaluation._suites import Part, SuiteFolder, departure

_USUAL_PLAY = {"reader": "lenient", "history": None}


def leagues(runs: Sequence[CheckedRun], summaries: Sequence[Summary]) -> list[dict[str, Any]]:
    """One for each suite among the runs' folders."""
    folders = {id(checked.suite): checked.suite for checked in runs if checked.suite}.values()
    found = []
    for name in dict.fromkeys(folder.suite for folder in folders):
        entered = [folder for folder in folders if folder.suite == name]
        rows = sorted((_row(folder, runs, summaries) for folder in entered), key=_standing)
        standings = [*map(_standing, rows)]
        found.append(
            {
                "suite": name,
                "parts": [part.name for part in entered[0].parts],
                "rows": [{"rank": standings.index(_standing(row)) + 1} | row for row in rows],
                "notes": _notes(entered),
            }
        )
    return found


def _row(
    folder: SuiteFolder, runs: Sequence[CheckedRun], summaries: Sequence[Summary]
) -> dict[str, Any]:
    places = {c.run.path: at for at, c in enumerate(runs) if c.suite is folder}
    first = summaries[min(places.values())]
    scores: dict[str, Any] = {}
    notes = ["This is the quick form, a trial that is too small to cite."] if folder.quick else []
    settings = first["settings"]
    if played := [
        f"{k}={settings[k]}" for k, usual in _USUAL_PLAY.items() if settings.get(k) != usual
    ]:
        notes.append(f"It was run with {' and '.join(played)}, which changes what is measured.")
    for part in folder.parts:
        scores[part.name] = None
        if (at := places.get(folder.file(part))) is None:
            notes.append(f"The part {part.name} has not been run.")
        elif problem := departure(folder, part, runs[at].run, runs[min(places.values())].run):
            notes.append(f"The part {part.name} is left out: {problem}.")
        else:
            scores[part.name] = {"run": at} | _score(part, runs[at], summaries[at])
    row = {"model": first["model"], "label": first["label"], "folder": folder.path}
    return row | {"seed": folder.seed, "quick": folder.quick, "scores": scores, "notes": notes}


def _score(part: Part, checked: CheckedRun, summary: Summary) -> dict[str, Any]:
    if part.lengths:
        horizon = summary["horizon"]
        floor = _guessed_length(checked)
        return {"horizon50": horizon["horizon50"], "unit": horizon["unit"], "guessFloor": floor}
    return {
        "correct": summary["correct"],
        "guessFloor": (summary["guessFloor"] or {}).get("correct"),
    }


def _guessed_length(checked: CheckedRun) -> int | None:
    """A guesser's horizon lies under this, the shortest length tried at which it mostly fails."""
    for variant in sorted(checked.variants, key=lambda variant: length_of(variant) or 0):
        if (mean_floor([variant]) or {}).get("correct", 1) < 0.5:
            return length_of(variant)
    return None


def _standing(row: Summary) -> tuple[float, ...]:
    """The best first: by the headline's horizon, and then by the other parts."""
    headline, *others = row["scores"].values()
    is_beyond, length = horizon_standing(headline["horizon50"]) if headline else (False, -1)
    return -is_beyond, -length, -sum(score["correct"]["mean"] or 0 for score in others if score)


def _notes(folders: Sequence[SuiteFolder]) -> list[str]:
    if len({folder.seed for folder in folders}) == 1:
        return []
    return ["The seeds differ, so the models met different items of equal difficulty."]
