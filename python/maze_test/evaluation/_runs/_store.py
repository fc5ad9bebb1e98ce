"""Holds a run's items, turns and results while it is read or made, in little memory."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from maze_test.evaluation._models import Response
from maze_test.evaluation._runs._records import Result, Run
from maze_test.evaluation._runs._spool import Spool
from maze_test.task import Item

Key = tuple[int, int]
"""An item's index and a sample."""


class Store:
    """Past its first megabytes, a run's long texts go to a spool and equal values are shared."""

    def __init__(self, earlier: Run | None = None) -> None:
        self.items: dict[int, Item] = {}
        self.results: dict[Key, Result] = {}
        self._under_way: dict[Key, list[Response]] = {}
        self._spool = Spool()
        self._values: dict[str, Any] = {}
        if earlier is not None:
            self.items = {r.index: r.item for r in (*earlier.results, *earlier.under_way)}
            self.results = {(r.index, r.sample): r for r in earlier.results}
            self._under_way = {(r.index, r.sample): list(r.turns) for r in earlier.under_way}

    def is_scored(self, index: int, sample: int) -> bool:
        result = self.results.get((index, sample))
        return result is not None and result.response.error is None

    def turns(self, index: int, sample: int) -> list[Response]:
        """The turns so far, also of an episode that an error paused."""
        if result := self.results.get((index, sample)):
            return list(result.turns)
        return self._under_way.get((index, sample), [])

    def add_item(self, index: int, item: Item) -> None:
        if self._spool.in_use:
            item = replace(item, task=self._shared(item.task), options=self._shared(item.options))
        self.items[index] = self._spool.item(item)

    def add_turn(self, index: int, sample: int, response: Response) -> None:
        self._under_way[index, sample] = turns = self.turns(index, sample)
        self.results.pop((index, sample), None)  # the error that paused it
        turns.append(self._compact(response))

    def add_result(
        self, index: int, sample: int, response: Response, score: dict[str, Any] | None
    ) -> None:
        """Replaces an earlier result, so a successful retry replaces its error."""
        turns = tuple(self.turns(index, sample))
        self._under_way.pop((index, sample), None)
        result = Result(index, sample, self.items[index], self._compact(response), score, turns)
        self.results[index, sample] = self._spool.result(result)

    def run(self, settings: dict[str, Any], plan: dict[str, Any], path: str | None) -> Run:
        results = tuple(self.results[key] for key in sorted(self.results))
        under_way = tuple(
            Result(index, sample, self.items[index], turns[-1], None, tuple(turns))
            for (index, sample), turns in sorted(self._under_way.items())
        )
        return Run(settings, plan, results, path, under_way)

    def _compact(self, response: Response) -> Response:
        if self._spool.in_use:
            finish_reason, model = map(
                self._shared, (response.finish_reason, response.served_model)
            )
            response = replace(response, finish_reason=finish_reason, served_model=model)
        return self._spool.response(response)

    def _shared(self, value: Any) -> Any:
        return self._values.setdefault(repr(value), value)
