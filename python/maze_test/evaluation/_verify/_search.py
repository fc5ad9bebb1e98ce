"""Replays a horizon search: each length must follow from the results that stood before it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from maze_test._util.extras import require_extra
from maze_test.errors import InputError
from maze_test.evaluation import _horizon
from maze_test.evaluation._settings import MOST_SEARCHED
from maze_test.task import Item
from maze_test.task.registry import task_class


class SearchReplay:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        require_extra("eval", "verifying a horizon", "numpy", "scipy")
        self._option = task_class(settings.get("task", "")).length_option or ""
        self.is_copy = False
        """Scoring afresh into a new file loses the order and the scores that steered it."""
        self._budget = 0
        self._lengths: list[int] = []
        self._asked: dict[int, int] = {}
        self._attempts: dict[int, _horizon.Attempt] = {}
        self._chosen: dict[int, list[int]] = {}

    def follow(self, plan: Mapping[str, Any]) -> None:
        least, most = plan.get("minMoves"), plan.get("maxMoves")
        if type(least) is not int or type(most) is not int or not 0 < least < most <= 10**6:
            raise InputError("a plan of the search has no range of lengths")
        self._lengths = _horizon.lengths_between(least, most)
        self._budget = min(max(self._budget, plan["n"]), MOST_SEARCHED)
        self.is_copy |= plan.get("rescored") is True
        self._chosen.clear()

    def add_item(self, index: int, item: Mapping[str, Any]) -> str | None:
        """What is wrong with the item's length, if anything."""
        length = Item.from_dict(item).options.get(self._option)
        if type(length) is not int or length < 1:
            raise InputError(f"item {index + 1} has no {self._option}")
        self._asked[index] = length
        if self.is_copy or length == (expected := self._length_at(index)):
            return None
        if expected is None:
            return "the search had ended before it"
        return f"it has {length:,} {self._option}, where the search chose {expected:,}"

    def add_result(self, index: int, record: Mapping[str, Any]) -> None:
        """By the stored score, which is what steered the search."""
        score, error = record.get("score") or {}, record.get("error")
        outcome = _horizon.outcome_of(
            score.get("status"), score.get("correct"), error and error["cause"]
        )
        self._attempts.pop(index, None)
        if outcome:
            self._attempts[index] = _horizon.Attempt(0, self._asked[index], outcome)
        self._chosen = {start: chosen for start, chosen in self._chosen.items() if start <= index}

    def first_missing(self) -> int | None:
        """The first item that running the same command again would add."""
        for indices in _horizon.rounds(self._budget):
            missing = next((index for index in indices if index not in self._asked), None)
            if missing is not None and self._length_at(missing) is not None:
                return missing
        return None

    def _length_at(self, index: int) -> int | None:
        start = next((r.start for r in _horizon.rounds(self._budget) if index in r), None)
        if start is None:
            return None
        if start not in self._chosen:
            points = _horizon.points_from(a for at, a in self._attempts.items() if at < start)
            can_steer = points or not start
            self._chosen[start] = _horizon.next_lengths(points, self._lengths) if can_steer else []
        chosen = self._chosen[start]
        return chosen[(index - start) % len(chosen)] if chosen else None
