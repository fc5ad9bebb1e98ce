"""The horizon in one reply: runs a search over lengths, and checks a stored one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, cycle, islice
from typing import Any

from maze_test.errors import InputError
from maze_test.evaluation._horizon._estimate import Attempt, Attempts, points_from
from maze_test.evaluation._horizon._plan import UNFINISHED, Plan, Problem
from maze_test.evaluation._horizon._steering import next_lengths, rounds
from maze_test.evaluation._models import Response
from maze_test.evaluation._records import ItemLine, PlanLine, ResultLine, Store
from maze_test.evaluation._runner import Request, Runner
from maze_test.task import Item
from maze_test.task.registry import task_class


def attempt_of(
    seed: int, moves: int, response: Response, score: Mapping[str, Any] | None
) -> Attempt | None:
    """Turn a result into an attempt. An error gives none, unless the prompt did not fit."""
    if score is None:
        is_too_long = response.error and response.error.cause == "context"
        return Attempt(seed, moves, "too_long") if is_too_long else None
    if score["status"] == "truncated":
        return Attempt(seed, moves, "truncated")
    if score["correct"]:
        return Attempt(seed, moves, "right")
    is_answered = score["status"] in ("complete", "partial")
    return Attempt(seed, moves, "wrong" if is_answered else "unanswered")


def _length_of(item: Item, index: int) -> int:
    option = task_class(item.task).length_option or "length"
    if type(length := item.options.get(option)) is not int or length < 1:
        raise InputError(f"item {index + 1} has no {option}")
    return length


def _round_lengths(plan: Plan, attempts: Attempts, start: int) -> list[int]:
    """Choose the lengths of the round from the index `start`, or none if the search is over."""
    points = points_from(found for index, found in attempts.items() if found and index < start)
    if start and not points:
        return []  # nothing but errors, so there is nothing to steer by
    return next_lengths(points, plan.min_moves, plan.max_moves, plan.rule)


def search_is_over(attempts: Attempts, plan: Plan) -> bool:
    """Check whether every round is asked, or the next one would tell nothing."""
    unasked = (r for r in rounds(plan.n) if any(index not in attempts for index in r))
    return not (indices := next(unasked, None)) or not _round_lengths(plan, attempts, indices.start)


def search(runner: Runner, plan: Plan) -> None:
    """Ask again what is stored without a score, and then go on round by round."""
    store, attempts = runner.store, dict[int, Attempt | None]()
    runner.ask(
        Request(i, 0, store.items[i]) for i in sorted(store.ids) if not store.is_scored(i, 0)
    )
    stored = set(store.ids.values())
    fresh: dict[int, Iterator[Item]] = {}

    def item_of(length: int) -> Item:
        if length not in fresh:
            fresh[length] = (item for item in plan.items(length) if item.id not in stored)
        return next(fresh[length])

    for indices in rounds(plan.n):
        if runner.stopped:
            break
        chosen = zip(indices, cycle(_round_lengths(plan, attempts, indices.start)))
        runner.ask(Request(i, 0, item_of(length)) for i, length in chosen if i not in store.ids)
        for index in indices:
            if result := store.results.get((index, 0)):
                length = _length_of(result.item, index)
                attempts[index] = attempt_of(0, length, result.response, result.score)


def audit_search(store: Store) -> Iterator[Problem]:
    """Replay the search: each length must follow from the scores that stood before it."""
    plan, is_copy = Plan(store.settings, n=0), False
    asked: dict[int, int] = {}
    attempts: dict[int, Attempt | None] = {}
    chosen: dict[int, list[int]] = {}

    def length_at(index: int) -> int | None:
        start = next((indices.start for indices in rounds(plan.n) if index in indices), None)
        if start is None:
            return None
        if start not in chosen:
            chosen[start] = _round_lengths(plan, attempts, start)
        return chosen[start][(index - start) % len(chosen[start])] if chosen[start] else None

    for _, line in store.lines():
        if isinstance(line, PlanLine):
            later = Plan.stored(store.settings, line.plan)
            plan, chosen = replace(later, n=max(plan.n, later.n)), {}
            # Scoring afresh into a new file loses the order and the scores that steered it.
            is_copy |= line.plan.get("rescored") is True
        elif isinstance(line, ItemLine):
            asked[line.index] = length = _length_of(line.item, line.index)
            if not is_copy and length != (expected := length_at(line.index)):
                wrong = f"its length is {length:,}, where the search chose {expected or 0:,}"
                yield "item", wrong if expected else "the search had ended before it", line.index
        elif isinstance(line, ResultLine):
            attempts[line.index] = attempt_of(0, asked[line.index], line.response, line.score)
            chosen = {start: lengths for start, lengths in chosen.items() if start <= line.index}

    yield from _misplaced_items(store, plan, asked)
    gap = next(index for index in count() if (index, 0) not in store.results)
    if gap <= max(store.ids, default=0) or (not is_copy and length_at(gap)):
        yield "unfinished", f"it has no result, {UNFINISHED}", gap
    elif not any(store.is_scored(*key) for key in store.results):
        yield "unfinished", "no reply was scored", None


def _misplaced_items(store: Store, plan: Plan, lengths: Mapping[int, int]) -> Iterator[Problem]:
    """Find the items that are not among the first that the settings give at their length."""
    held = defaultdict(list)
    for index, length in sorted(lengths.items()):
        held[length].append(index)
    for length, indices in held.items():
        # What a kill lost is asked after the rest, so the order within a length is free.
        planned = {item.id for item in islice(plan.items(length), len(indices))}
        for index in indices:
            if (name := store.ids[index]) not in planned:
                yield "item", f"the settings do not give the item {name} here", index
            planned.discard(name)
