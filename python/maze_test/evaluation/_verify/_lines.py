"""Follows a run file by line, for what reading it forgets: order, repeats and earlier plans."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from maze_test.evaluation._verify._search import SearchReplay


class Difference(NamedTuple):
    """`line` is None for what is missing, and `index` for what concerns no one item."""

    kind: str
    message: str
    line: int | None = None
    index: int | None = None  # type: ignore[assignment]


class Written(NamedTuple):
    """Where a result stands, and which version wrote it."""

    line: int
    version: object
    is_scored: bool


class Lines:
    def __init__(self) -> None:
        self.differences: list[Difference] = []
        self.plans: list[dict[str, Any]] = []
        self.items: dict[int, int] = {}
        self.results: dict[tuple[int, int], Written] = {}
        self.retried = 0
        self.has_begun = False
        self.search: SearchReplay | None = None
        self._version: object = None

    def follow(self, lines: Iterable[str]) -> Iterator[str]:
        """Passes each line to the reader, and looks at it once the reader has accepted it."""
        for number, line in enumerate(lines, 1):
            yield line
            record = None
            with suppress(ValueError, RecursionError):
                record = json.loads(line)
            if record is not None:
                self._add(record, number)

    def _add(self, record: dict[str, Any], line: int) -> None:
        kind, self.has_begun = record["kind"], True
        if kind == "run" and record["settings"]["command"] == "horizon":
            self.search = SearchReplay(record["settings"])
        elif kind == "plan":
            self.plans.append(record["plan"])
            self._version = record.get("mazeTest")
            if self.search:
                self.search.follow(record["plan"])
        elif kind == "item":
            self._add_item(record, line)
        elif kind in ("turn", "result"):
            self._add_reply(record, line)

    def _add_item(self, record: dict[str, Any], line: int) -> None:
        index = record["index"]
        if index in self.items:
            self._differ(
                "duplicate", f"it is stored again, after line {self.items[index]}", line, index
            )
        elif self.search and (problem := self.search.add_item(index, record["item"])):
            self._differ("item", problem, line, index)
        self.items[index] = line

    def _add_reply(self, record: dict[str, Any], line: int) -> None:
        index, error = record["index"], record.get("error")
        earlier = self.results.get(key := (index, record["sample"]))
        # Later counts of tokens can show that a prompt, already scored, had been cut.
        is_withdrawn = error and error["cause"] == "context" and "prompt" in record["usage"]
        if earlier and earlier.is_scored and not is_withdrawn:
            message = f"it was already scored on line {earlier.line}, and only an error is retried"
            self._differ("duplicate", message, line, index)
        if record["kind"] == "turn":
            return
        self.retried += bool(earlier and not error)
        self.results[key] = Written(line, self._version, not error)
        status = "error" if error else record["score"]["status"]
        if record.get("status") != status:
            self._differ(
                "score", f"the line's status is not {status}, as its score is", line, index
            )
        if self.search:
            self.search.add_result(index, record)

    def _differ(self, kind: str, message: str, line: int, index: int) -> None:
        self.differences.append(Difference(kind, message, line, index))
