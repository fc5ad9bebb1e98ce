"""Summaries of runs, as JSON-ready data."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any, get_args

from maze_test._registry import load_task, task_class
from maze_test._util.extras import require_extra
from maze_test.errors import MazeTestError, OptionError
from maze_test.evaluation._runs import Result, Run
from maze_test.task import Item, Status
from maze_test.task.audit import guess_floor
from maze_test.task.options import describe, suggestion

_MEASURES = ("correct", "reward")
_MOST_FLOORS = 8
"""A guess floor takes a second or two, so a wider mix of options is sampled."""


def require_statistics() -> None:
    require_extra("eval", "a report", "numpy", "scipy")


def report(runs: Sequence[Run], by: str | None = None) -> dict[str, Any]:
    """What `maze-test report --json` prints: each run's summary, and each pair's difference."""
    require_statistics()
    _check_grouping(runs, by)
    return {
        "by": by,
        "runs": [_summary(run, by) for run in runs],
        "pairs": [_pair(runs, a, b, by) for a, b in combinations(range(len(runs)), 2)],
    }


def summarise(run: Run, by: str | None = None) -> dict[str, Any]:
    summary: dict[str, Any] = report([run], by)["runs"][0]
    return summary


def _summary(run: Run, by: str | None) -> dict[str, Any]:
    summary: dict[str, Any] = {"file": run.path, "model": run.model, "settings": run.settings}
    summary |= _measures(run.results)
    if run.is_horizon:
        from maze_test.evaluation._horizon import summarise_horizon

        summary["horizon"] = summarise_horizon(run)
    if by is not None:
        summary["groups"] = [
            {"value": json.loads(value)} | _measures(results)
            for value, results in _grouped(run.results, by).items()
        ]
    return summary | {"notes": run_notes(run)}


def _measures(results: Sequence[Result]) -> dict[str, Any]:
    from maze_test.evaluation._statistics import clustered_mean, pass_at_k

    statuses = Counter(result.status for result in results)
    scores = [result.score for result in results if result.score is not None]
    right, rewards = (list(_by_item(results, measure).values()) for measure in _MEASURES)
    samples = max((result.sample + 1 for result in results), default=1)
    # Every k up to 10, then powers of two, then all the samples.
    ks = [k for k in range(1, samples + 1) if k <= 10 or k.bit_count() == 1 or k == samples]
    causes = Counter(cause for score in scores for cause in score["likelyCauses"])
    errors = Counter(error.cause for result in results if (error := result.response.error))
    return {
        "n": len({result.index for result in results}),
        "samples": samples,
        "results": len(results),
        "statuses": {status: statuses[status] for status in get_args(Status)},
        "completion": statuses["complete"] / len(scores) if scores else None,
        "correct": clustered_mean(right),
        "reward": clustered_mean(rewards),
        "guessFloor": _guess_floor([r.item for r in results if r.score is not None]),
        "passAtK": {str(k): pass_at_k(right, k) for k in ks} if samples > 1 else None,
        "fields": _means(
            {name: field["right"] for name, field in score["fields"].items()} for score in scores
        ),
        "metrics": _means(score["metrics"] for score in scores),
        "likelyCauses": dict(causes.most_common()),
        "errors": dict(errors.most_common()),
        "tokens": _tokens(results),
    }


def _by_item(results: Iterable[Result], measure: str) -> dict[str, list[float]]:
    values = defaultdict(list)
    for result in results:
        if result.score is not None:
            values[result.item.id].append(float(result.score[measure]))
    return values


def _means(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Each name's mean over the rows that have it."""
    values = defaultdict(list)
    for row in rows:
        for name, value in row.items():
            values[name].append(value)
    return {name: fmean(found) for name, found in values.items()}


def _tokens(results: Sequence[Result]) -> dict[str, int | None]:
    """None, not 0, for a count that the model never gave."""
    used: Counter[str] = Counter()
    for result in results:
        used.update(result.response.usage)
    return {name: used.get(name) for name in ("prompt", "completion", "reasoning")}


def _guess_floor(items: Sequence[Item]) -> dict[str, float] | None:
    """None where the task cannot be made here, as when its options name a missing file."""
    kinds = sorted(json.dumps([i.task, i.revision, i.options], sort_keys=True) for i in items)
    if len(set(kinds)) > _MOST_FLOORS:
        kinds = [kinds[len(kinds) * (2 * i + 1) // (2 * _MOST_FLOORS)] for i in range(_MOST_FLOORS)]
    floors = {}
    for kind in set(kinds):
        name, revision, options = json.loads(kind)
        try:
            floors[kind] = guess_floor(load_task(name, revision=revision, **options))
        except MazeTestError:
            return None
    return _means(floors[kind] for kind in kinds) or None


def run_notes(run: Run) -> list[str]:
    """What a reader must know before quoting the run's figures."""
    notes, planned = [], run.plan["n"] * run.plan["samples"]
    if len(run.results) < planned and not run.is_horizon:
        notes.append(
            f"Unfinished: {len(run.results):,} of {planned:,} results. Quick replies arrive "
            "first, so the figures may be biased; the same command resumes the run."
        )
    errors = Counter(error.cause for result in run.results if (error := result.response.error))
    if errors:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in errors.most_common())
        notes.append(
            f"Errors are left out of the accuracy ({causes}); the same command retries them."
        )
    served = {name for result in run.results if (name := result.response.served_model)}
    if len(served) > 1:
        notes.append(f"Replies came from more than one model: {', '.join(sorted(served)[:5])}.")
    return notes


def _pair(runs: Sequence[Run], a: int, b: int, by: str | None) -> dict[str, Any]:
    first, second = runs[a], runs[b]
    pair = {"a": a, "b": b, "models": [first.model, second.model]}
    pair |= _difference(first.results, second.results)
    if by is not None:
        pair["groups"] = [
            {"value": json.loads(value)} | _difference(results, second.results)
            for value, results in _grouped(first.results, by).items()
        ]
    notes = []
    if not pair["n"]:
        notes.append("No item was scored in both: use the same task, options, seed and split.")
    if first.settings["reader"] != second.settings["reader"]:
        notes.append("They were scored with different readers.")
    return pair | {"notes": notes}


def _difference(first: Sequence[Result], second: Sequence[Result]) -> dict[str, Any]:
    from maze_test.evaluation._statistics import paired_difference

    difference: dict[str, Any] = {}
    for measure in _MEASURES:
        ours, theirs = _by_item(first, measure), _by_item(second, measure)
        gaps = [fmean(ours[key]) - fmean(theirs[key]) for key in ours if key in theirs]
        difference |= {"n": len(gaps), measure: paired_difference(gaps)}
    return difference


def _grouped(results: Sequence[Result], by: str) -> dict[str, list[Result]]:
    """Keyed by the option's value as JSON, numbers first and in order."""
    groups = defaultdict(list)
    for result in results:
        groups[json.dumps(_option_of(result.item, by)[1])].append(result)

    def order(key: str) -> tuple[float, str]:
        value = json.loads(key)
        return value if isinstance(value, (int, float)) else float("inf"), key

    return {key: groups[key] for key in sorted(groups, key=order)}


def _option_of(item: Item, spelling: str) -> tuple[bool, Any]:
    """Whether the item has the option, under any of its spellings, and its value."""
    name = spelling.lstrip("-")
    if name == "task":
        return True, item.task
    if name not in item.options:
        try:
            name = task_class(item.task).declared_options[name].name
        except OptionError:
            return False, None
    return name in item.options, item.options.get(name)


def _check_grouping(runs: Sequence[Run], by: str | None) -> None:
    items = [result.item for run in runs for result in run.results]
    if by is None or not items or any(_option_of(item, by)[0] for item in items):
        return
    known = list(dict.fromkeys(["task", *(name for item in items for name in item.options)]))
    hint = suggestion(by, known) or f"; they have {', '.join(known)}"
    raise OptionError(f"the items have no option {describe(by)} to group by{hint}")
