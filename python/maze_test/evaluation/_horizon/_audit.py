"""Replays a horizon search: each length must follow from the results that stood before it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count, islice
from typing import Any

from maze_test.errors import InputError
from maze_test.evaluation._horizon._design import lengths_between, next_lengths, rounds
from maze_test.evaluation._horizon._search import Search
from maze_test.evaluation._horizon._summary import Attempt, outcome_of, points_from
from maze_test.evaluation._records import ItemLine, PlanLine, ResultLine, Store
from maze_test.evaluation._settings import MOST_SEARCHED
from maze_test.task import Item
from maze_test.task.registry import task_class

Problem = tuple[str, str, int | None]
"""The kind of a difference, what it is in words, and the index of its item."""


def audit(store: Store) -> Iterator[Problem]:
    """Check that a horizon's run holds the items that its search chose, and is finished."""
    search = _SearchReplay(store.settings)
    for _, line in store.lines():
        if isinstance(line, PlanLine):
            search.follow(line.plan)
        elif isinstance(line, ItemLine) and (problem := search.add_item(line.index, line.item)):
            yield "item", problem, line.index
        elif isinstance(line, ResultLine):
            search.add_result(line)
    yield from _misplaced_items(store)
    gap = next(index for index in count() if (index, 0) not in store.results)
    if gap <= max(store.ids, default=0) or (not search.is_copy and search.first_missing()):
        yield "unfinished", "it has no result, so the run is unfinished or a line was dropped", gap
    elif not any(store.is_scored(*key) for key in store.results):
        yield "unfinished", "no reply was scored", None


def _misplaced_items(store: Store) -> Iterator[Problem]:
    search = Search(store.settings, store.plan["n"], 1, store.plan.get("maxMoves", 1))
    option = task_class(store.settings["task"]).length_option or ""
    held: defaultdict[Any, list[int]] = defaultdict(list)
    for index, item in sorted(store.items.items()):
        held[item.options[option]].append(index)
    for length, indices in held.items():
        # What a kill lost is asked after the rest, so the order within a length is free.
        planned = {item.id for item in islice(search.items(length), len(indices))}
        for index in indices:
            if (name := store.ids[index]) not in planned:
                yield "item", f"the settings do not give the item {name} here", index
            planned.discard(name)


class _SearchReplay:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._option = task_class(settings.get("task", "")).length_option or ""
        self.is_copy = False
        """Scoring afresh into a new file loses the order and the scores that steered it."""
        self._budget = 0
        self._lengths: list[int] = []
        self._asked: dict[int, int] = {}
        self._attempts: dict[int, Attempt] = {}
        self._chosen: dict[int, list[int]] = {}

    def follow(self, plan: Mapping[str, Any]) -> None:
        least, most = plan.get("minMoves"), plan.get("maxMoves")
        if type(least) is not int or type(most) is not int or not 0 < least < most <= 10**6:
            raise InputError("a plan of the search has no range of lengths")
        self._lengths = lengths_between(least, most)
        self._budget = min(max(self._budget, plan["n"]), MOST_SEARCHED)
        self.is_copy |= plan.get("rescored") is True
        self._chosen.clear()

    def add_item(self, index: int, item: Item) -> str | None:
        """What is wrong with the item's length, if anything."""
        length = item.options.get(self._option)
        if type(length) is not int or length < 1:
            raise InputError(f"item {index + 1} has no {self._option}")
        self._asked[index] = length
        if self.is_copy or length == (expected := self._length_at(index)):
            return None
        if expected is None:
            return "the search had ended before it"
        return f"it has {length:,} {self._option}, where the search chose {expected:,}"

    def add_result(self, line: ResultLine) -> None:
        """By the stored score, which is what steered the search."""
        index, score, error = line.index, line.score or {}, line.response.error
        outcome = outcome_of(score.get("status"), score.get("correct"), error and error.cause)
        self._attempts.pop(index, None)
        if outcome:
            self._attempts[index] = Attempt(0, self._asked[index], outcome)
        self._chosen = {start: chosen for start, chosen in self._chosen.items() if start <= index}

    def first_missing(self) -> int | None:
        """The first item that running the same command again would add."""
        for indices in rounds(self._budget):
            missing = next((index for index in indices if index not in self._asked), None)
            if missing is not None and self._length_at(missing) is not None:
                return missing
        return None

    def _length_at(self, index: int) -> int | None:
        start = next((r.start for r in rounds(self._budget) if index in r), None)
        if start is None:
            return None
        if start not in self._chosen:
            points = points_from(a for at, a in self._attempts.items() if at < start)
            can_steer = points or not start
            self._chosen[start] = next_lengths(points, self._lengths) if can_steer else []
        chosen = self._chosen[start]
        return chosen[(index - start) % len(chosen)] if chosen else None
