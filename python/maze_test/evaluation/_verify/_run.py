"""Verifies one run file."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from maze_test.errors import MazeTestError
from maze_test.evaluation._runs import Result, Run, replay
from maze_test.evaluation._verify._earlier import a_reader_explains, compare_version
from maze_test.evaluation._verify._lines import Difference, Lines
from maze_test.evaluation._verify._planned_items import planned_items
from maze_test.evaluation._verify._recheck import Recheck, rechecks, verdict

_LASTING = ("context", "content-filter", "rejected")
"""The errors that asking again would not mend."""
_DOUBTS = {
    "key": "its stored key is not that of its seed",
    "prompt": "its prompt is not that of its seed",
    "origin": "it cannot be made again here from its id, options and seed",
}


class Verification:
    """`changed` are the scores of an earlier version that a mended reader changes."""

    def __init__(self, run: Run, lines: Lines) -> None:
        self._run, self._lines = run, lines
        self.changed: list[dict[str, Any]] = []
        self.statuses: Counter[str] = Counter()
        self.right = 0
        self.differences = [*lines.differences, *self._choice_of_items(), *self._coverage()]
        for check in rechecks(run):
            self.differences += self._check(check)
            result = check.fresh or check.stored
            self.statuses[result.status] += 1
            self.right += result.correct

    def _at_item(self, kind: str, message: str, index: int) -> Difference:
        return Difference(kind, message, self._lines.items[index], index)

    def _choice_of_items(self) -> Iterator[Difference]:
        ids = {result.index: result.item.id for result in self._run.results}
        try:
            planned = planned_items(self._run)
            for index, item in planned or ():
                if index not in ids:
                    break  # the run is unfinished, and its plan may be of any size
                if ids[index] != item.id:
                    message = f"the settings give the item {item.id} here, not {ids[index]}"
                    yield self._at_item("item", message, index)
        except MazeTestError as error:
            yield Difference("settings", f"its items cannot be made again: {error}", 1)
            return
        first: dict[str, int] = {}
        for index, name in ids.items() if planned is None else ():
            if first.setdefault(name, index) != index:
                yield self._at_item("duplicate", f"it repeats item {first[name] + 1}", index)

    def _coverage(self) -> Iterator[Difference]:
        """Every plan counts, or a later and smaller one could excuse what was dropped."""
        lines = self._lines
        plans = {(plan["n"], plan["samples"]) for plan in lines.plans}
        for (index, sample), written in lines.results.items():
            if not any(0 <= index < n and sample < samples for n, samples in plans):
                yield Difference("plan", "no plan of the run asks for it", written.line, index)
        wanted = [(index, 0) for index in lines.items]
        if lines.search:
            missing = None if lines.search.is_copy else lines.search.first_missing()
            wanted += [] if missing is None else [(missing, 0)]
            wanted += _first_gap(max(lines.items, default=0) + 1, 1, lines) * lines.search.is_copy
        else:
            wanted += (key for n, samples in plans for key in _first_gap(n, samples, lines))
        if gaps := [key for key in wanted if key not in lines.results]:
            index, sample = min(gaps)
            what = f"its sample {sample + 1}" if sample else "it"
            message = f"{what} has no result, so the run is unfinished or a line was dropped"
            yield Difference("unfinished", message, None, index)
        elif not any(written.is_scored for written in lines.results.values()):
            yield Difference("unfinished", "no reply was scored")

    def _check(self, check: Recheck) -> Iterator[Difference]:
        stored, fresh, doubt = check
        index = stored.index
        written = self._lines.results[index, stored.sample]
        if doubt:
            yield self._at_item("key" if doubt == "key" else "item", _DOUBTS[doubt], index)
        if fresh is None:
            yield Difference("score", "its replies cannot be scored here", written.line, index)
        elif error := stored.response.error:
            if error.cause not in _LASTING:
                message = f"its request failed ({error.cause}), so the run is unfinished: resume it"
                yield Difference("unfinished", message, written.line, index)
        elif problem := _episode_problem(fresh, self._run):
            yield Difference("turns", problem, written.line, index)
        elif verdict(stored) != verdict(fresh):
            age = compare_version(written.version)
            was, now = (_in_words(verdict(result)) for result in (stored, fresh))
            message = f"it is stored as {was}, but its reply earns {now}"
            if age < 0 and a_reader_explains(stored, fresh):
                change = {"line": written.line, "index": index, "sample": stored.sample}
                scores = {"stored": verdict(stored), "fresh": verdict(fresh), "message": message}
                self.changed.append(change | scores)
                return
            if age:
                why = (
                    "no earlier reader explains that"
                    if age < 0
                    else "upgrade maze-test to check it"
                )
                message += f"; it names version {written.version}, and {why}"
            yield Difference("score", message, written.line, index)

    def unproven(self) -> Iterator[str]:
        """Beyond what holds for every run."""
        run, errors = self._run, self.statuses["error"]
        if run.settings.get("source") == "items":
            yield "how its items were chosen: they were given with --items"
        if self._lines.search and self._lines.search.is_copy:
            yield "how its lengths were chosen: verify the file that it was scored afresh from"
        if errors:
            worst = f"; counted as wrong, exact match is {self.right / len(run.results):.1%}"
            yield f"that its errors ({errors:,}) were not wrong replies" + worst * (
                not run.is_horizon
            )
        if self._lines.retried:
            yield f"that its retried errors ({self._lines.retried:,}) were not wrong replies"
        if self.changed:
            yield "that an earlier version wrote it, so quote only the fresh scores, as report does"


def _first_gap(n: int, samples: int, lines: Lines) -> list[tuple[int, int]]:
    # No gap can lie further in than there are results, however large a plan claims to be.
    most = len(lines.results) + 1
    keys = product(range(min(n, most)), range(min(samples, most)))
    return next(([key] for key in keys if key not in lines.results), [])


def _episode_problem(result: Result, run: Run) -> str | None:
    if not result.turns or result.score is None:
        return None
    episode = replay(result.item, result.turns, run.settings)
    # Under another reader than it was played with, an episode may well run out of replies.
    if not episode.done and not run.plan.get("rescored"):
        return f"its episode is not over after the {len(result.turns):,} stored turns"
    if result.reply != result.turns[-1].reply:
        return "its reply is not that of its last turn"
    return None


def _in_words(scored: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {json.dumps(value).strip(chr(34))}" for key, value in scored.items())
