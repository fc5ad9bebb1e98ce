"""Computes the figures of a run, or of one group of its outcomes."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean
from typing import Any, get_args

from maze_test.errors import MazeTestError
from maze_test.evaluation._horizon import (
    EXTENDING,
    Plan,
    crossing_of,
    rounded,
    search_summary,
    survival_summary,
)
from maze_test.evaluation._reports._outcomes import CheckedRun, Outcome, Variant
from maze_test.evaluation._runner import cost_of
from maze_test.evaluation._statistics import Estimate, clustered_mean, pass_at_k
from maze_test.task import Status
from maze_test.task.audit import guess_floor

Price = Sequence[float]
"""The price of a million prompt tokens, and of a million completion tokens with reasoning."""

_MOST_FLOORS = 8
"""A guess floor takes a second or two, so a wider mix of options is sampled."""
_USUAL_GUESS = 4
"""The search for a guesser's horizon starts at this length, near which it usually lies."""
_FIFTHS = ("0-20%", "20-40%", "40-60%", "60-80%", "80-100%")


def measures(outcomes: Sequence[Outcome], price: Price | None, has_floor: bool) -> dict[str, Any]:
    statuses = Counter(outcome.status for outcome in outcomes)
    scored = [outcome for outcome in outcomes if outcome.is_scored]
    right = [*values_by(scored, "correct", "id").values()]
    samples = max((outcome.sample + 1 for outcome in outcomes), default=1)
    # Every k up to 10, then powers of two, then all the samples.
    ks = [k for k in range(1, samples + 1) if k <= 10 or k.bit_count() == 1 or k == samples]
    finished = [outcome for outcome in scored if outcome.status != "truncated"]
    tokens = _tokens(outcomes)
    return {
        "n": len({outcome.position for outcome in outcomes}),
        "samples": samples,
        "results": len(outcomes),
        "statuses": {status: statuses[status] for status in get_args(Status)},
        "completion": statuses["complete"] / len(scored) if scored else None,
        "correct": estimate(scored, "correct"),
        "reward": estimate(scored, "reward"),
        "guessFloor": _mean_floor([o.variant for o in scored]) if has_floor else None,
        "passAtK": {str(k): pass_at_k(right, k) for k in ks} if samples > 1 else None,
        "fields": _means(outcome.fields for outcome in scored),
        "metrics": _means(outcome.metrics for outcome in scored),
        "likelyCauses": _counts(cause for outcome in scored for cause in outcome.causes),
        "errors": _counts(outcome.error for outcome in outcomes if outcome.error),
        "tokens": tokens,
        "progress": estimate(scored, "progress"),
        "correctIfFinished": estimate(finished, "correct"),
        "failures": _failures([outcome for outcome in scored if not outcome.correct]),
        **_turns([outcome for outcome in scored if outcome.turns]),
        "seconds": round(math.fsum(outcome.seconds for outcome in outcomes), 3),
        "cost": _cost(tokens, price),
        "perExactMatch": _per_exact_match(scored, price),
    }


def values_by(outcomes: Iterable[Outcome], measure: str, unit: str) -> dict[Hashable, list[float]]:
    """Collect the scored outcomes' values of a measure under their `unit`: `id` or `cluster`."""
    values = defaultdict(list)
    for outcome in outcomes:
        if outcome.is_scored:
            values[getattr(outcome, unit)].append(float(getattr(outcome, measure)))
    return values


def estimate(outcomes: Iterable[Outcome], measure: str) -> Estimate:
    return clustered_mean([*values_by(outcomes, measure, "cluster").values()])


def _counts(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())


def _means(rows: Iterable[Iterable[tuple[str, float]]]) -> dict[str, float]:
    """Average each name's value over the rows that have it."""
    values = defaultdict(list)
    for row in rows:
        for name, value in row:
            values[name].append(value)
    return {name: fmean(found) for name, found in values.items()}


def _mean_floor(variants: Sequence[Variant]) -> dict[str, float] | None:
    """Average the variants' guess floors. There is none if a task cannot be made here."""
    if len(kinds := set(variants)) > (most := _MOST_FLOORS):
        order = {kind: (kind.name, kind.length or 0, repr(kind.task)) for kind in kinds}
        ranked = sorted(variants, key=order.__getitem__)
        variants = [ranked[len(ranked) * (2 * i + 1) // (2 * most)] for i in range(most)]
    floors = {}
    for variant in set(variants):
        if variant.task is None:
            return None
        try:
            floors[variant] = guess_floor(variant.task)
        except MazeTestError:
            return None
    # One floor is given as it is, since a mean of its copies may differ in the last digit.
    weighed = variants if len(floors) > 1 else floors
    return _means(floors[variant].items() for variant in weighed) or None


def _failures(wrong: Sequence[Outcome]) -> dict[str, Any]:
    """Count each failure once by kind, and each with an answer or a cause once by place."""
    answered = [o for o in wrong if o.causes or o.status in ("complete", "partial")]
    places = Counter(_FIFTHS[math.ceil(5 * o.place) - 1] for o in answered if o.place)
    return {
        "n": len(wrong),
        "noAnswer": len(wrong) - len(answered),
        "byKind": _counts(outcome.causes[0] for outcome in answered if len(outcome.causes) == 1),
        "several": sum(len(outcome.causes) > 1 for outcome in answered),
        "unexplained": sum(not outcome.causes for outcome in answered),
        "byPlace": {fifth: places[fifth] for fifth in _FIFTHS},
        "unplaced": len(answered) - places.total(),
    }


def _turns(episodes: Sequence[Outcome]) -> dict[str, Any]:
    right: defaultdict[int, dict[Hashable, list[float]]] = defaultdict(dict)
    for outcome in episodes:
        for turn, is_right in enumerate(outcome.right_turns, 1):
            right[turn].setdefault(outcome.cluster, []).append(is_right)
    by_turn = [
        {"turn": turn, "n": len(items), "correct": clustered_mean([*items.values()])}
        for turn, items in right.items()
    ]
    counts = [outcome.turns for outcome in episodes]
    turns = {"mean": fmean(counts), "max": max(counts)} if counts else None
    return {"turns": turns, "byTurn": by_turn or None}


def _tokens(outcomes: Sequence[Outcome]) -> dict[str, int | None]:
    """Add up each kind of token. A count that the model never gave is None, not 0."""
    used: Counter[str] = Counter()
    for outcome in outcomes:
        used.update(outcome.usage)
    return {name: used.get(name) for name in ("prompt", "completion", "reasoning")}


def _cost(tokens: dict[str, Any], price: Price | None) -> float | None:
    if price is None or tokens["prompt"] is None or tokens["completion"] is None:
        return None
    return cost_of(tokens, price)


def _per_exact_match(scored: Sequence[Outcome], price: Price | None) -> dict[str, float | None]:
    """Divide what all the replies took, wrong ones too, by the number that are right."""
    counted = [o for o in scored if "prompt" in o.usage and "completion" in o.usage]
    tokens = _tokens(counted)

    def each(total: float | None, outcomes: Sequence[Outcome]) -> float | None:
        right = sum(outcome.correct for outcome in outcomes)
        return total / right if right and total is not None else None

    return {
        "tokens": each((tokens["prompt"] or 0) + (tokens["completion"] or 0), counted),
        "completionTokens": each(tokens["completion"], counted),
        "seconds": each(math.fsum(outcome.seconds for outcome in scored), scored),
        "cost": each(_cost(tokens, price), counted),
    }


def varied_length(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Select the outcomes of the one task whose length varies, if there is just one."""
    lengths = defaultdict(set)
    for variant in {outcome.variant for outcome in outcomes}:
        if length := variant.length:
            lengths[variant.name].add(length)
    varied = [name for name, found in lengths.items() if len(found) > 1]
    return [o for o in outcomes if [o.variant.name] == varied and o.variant.length]


def horizon_of(checked: CheckedRun, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Estimate the horizon from some of a run's outcomes, as `horizon --json` prints it."""
    run, variants = checked.run, [*dict.fromkeys(outcome.variant for outcome in outcomes)]
    unit = next((variant.length_option for variant in variants), None) or "moves"
    attempts = [outcome.attempt for outcome in outcomes if outcome.attempt]
    if run.is_survival:
        ends = max((variant.turn_ends for variant in variants), key=len, default=())
        summary = survival_summary(attempts, ends, unit)
    else:
        summary = search_summary(attempts, unit)
    if checked.suite:  # its lengths are frozen
        summary["notes"] = [note.removesuffix(EXTENDING) for note in summary["notes"]]
    task, floor = next((variant.task for variant in variants), None), None
    if task and task.length_option:
        fixed = run.settings.get("options") if run.is_horizon else task.options
        if isinstance(fixed, dict):
            floor = _guessed_horizon(
                Plan({"task": task.name, "revision": task.revision, "options": fixed})
            )
    about = {"direct": bool(task and task.forbids_reasoning), "guessFloor": floor}
    return {"model": run.model, "n": len(outcomes)} | summary | about


def _guessed_horizon(plan: Plan) -> float | None:
    """Find the length at which the best guesser is right half of the time.

    If it fails more often from the start, this is 0, or else the shortest length there is.
    """

    def floor(length: int) -> float:
        return guess_floor(plan.task(length))["correct"]

    try:
        if floor(shortest := plan.shortest) <= 0.5:
            return 0 if shortest == 1 else shortest
        doubled: list[int] = [shortest * 2**step for step in range(_MOST_FLOORS)]
        lengths = sorted({*doubled, *(3 * length // 4 for length in doubled[1:])})
        at = bisect_left(lengths, _USUAL_GUESS)
        while floor(lengths[at]) > 0.5:
            if (at := at + 1) == len(lengths):
                return lengths[-1]
        while floor(lengths[at - 1]) <= 0.5:
            at -= 1
        around = lengths[at - 1 : at + 1]
        return rounded(crossing_of(around, [*map(floor, around)], 0.5))
    except (MazeTestError, KeyError):
        return None
