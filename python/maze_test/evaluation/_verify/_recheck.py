"""Makes a stored result's item again from its seed, and scores its replies afresh."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple

from maze_test.errors import MazeTestError
from maze_test.evaluation._runs import Result, Run, rescore_result
from maze_test.task import Item, Task
from maze_test.task.registry import task_class

Doubt = Literal["key", "prompt", "origin"]
"""The stored key or prompt is not that of the item's seed, or the item cannot be made again."""


class Recheck(NamedTuple):
    """`fresh` has no diagnosis. It is None where the task is not here, or refuses the item."""

    stored: Result
    fresh: Result | None
    doubt: Doubt | None


def rechecks(run: Run) -> Iterator[Recheck]:
    last = None
    for stored in run.results:
        if stored.item is not last:
            item, doubt = trusted_item(last := stored.item)
        try:
            fresh = rescore_result(replace(stored, item=item), run.settings, diagnose=False)
        except MazeTestError:
            fresh = None
        yield Recheck(stored, fresh, doubt)


def trusted_item(stored: Item) -> tuple[Item, Doubt | None]:
    """The item to score against. Only a prompt that we cannot make keeps its stored key."""
    task = task_of(stored)
    try:
        made = task and task.item(stored.seed)
    except MazeTestError:
        made = None
    if not made or made.id != stored.id:
        return stored, "origin"
    if made.prompt != stored.prompt:
        return stored, "prompt"
    # Comparing as JSON tells true from 1, and a tuple from nothing that a file can hold.
    ours, theirs = (json.dumps([i.answer, i.metadata], sort_keys=True) for i in (made, stored))
    return made, None if ours == theirs else "key"


def task_of(item: Item) -> Task | None:
    """None where it cannot be made here, as when its package or a file of its is missing."""
    try:
        return _task(task_class(item.task), item.revision, json.dumps(item.options))
    except MazeTestError:
        return None


@lru_cache(maxsize=256)
def _task(kind: type[Task], revision: int, options: str) -> Task:
    return kind(json.loads(options), revision)


def verdict(result: Result) -> dict[str, object]:
    """The part of a score that figures are made of."""
    reward = result.score and round(result.score["reward"], 9)
    return {"status": result.status, "correct": result.correct, "reward": reward}


def mend_keys(run: Run) -> tuple[Run, int]:
    """The run with each key that is not its seed's replaced, and the number of such results."""
    results, mended = [], 0
    for result in run.results:
        item, doubt = trusted_item(result.item)
        results.append(replace(result, item=item) if doubt == "key" else result)
        mended += doubt == "key"
    return replace(run, results=tuple(results)), mended
