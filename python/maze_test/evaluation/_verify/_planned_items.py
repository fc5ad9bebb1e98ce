"""The items that a run's settings call for, made again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from maze_test.errors import InputError
from maze_test.evaluation._runs import Result, Run, evaluation_items
from maze_test.task import Item
from maze_test.task.registry import task_class


def planned_items(run: Run) -> Iterator[tuple[int, Item]] | None:
    """Each index with the item that it must hold. None if the run was given its items.

    A search chooses its lengths by the results, so those are taken from the run.
    """
    if run.settings.get("source") == "items":
        return None
    kinds = {"task": str, "revision": int, "options": dict, "seed": int, "split": str}
    vary = run.settings.get("vary", [{}])
    if not isinstance(vary, list) or not vary or any(type(each) is not dict for each in vary):
        raise InputError("the run's setting vary is not a list of options")
    if damaged := [key for key, kind in kinds.items() if type(run.settings.get(key)) is not kind]:
        raise InputError(f"the run's setting {damaged[0]} is missing or damaged")
    if run.is_horizon:
        return _searched_items(run)
    # A smaller `n` on resuming drops nothing.
    n = max([run.plan["n"], *(result.index + 1 for result in run.results)])
    return enumerate(evaluation_items(run.settings, n))


def _searched_items(run: Run) -> Iterator[tuple[int, Item]]:
    from maze_test.evaluation._horizon import Search

    search = Search(run.settings, run.plan["n"], 1, run.plan.get("maxMoves", 1))
    length_option = task_class(run.settings["task"]).length_option or ""
    held: defaultdict[Any, list[Result]] = defaultdict(list)
    for result in run.results:
        held[result.item.options.get(length_option)].append(result)
    for length, results in held.items():
        # What a kill lost is asked after the rest, so the order within a length is free.
        planned = {item.id: item for item in islice(search.items(length), len(results))}
        misplaced = []
        for result in results:
            if item := planned.pop(result.item.id, None):
                yield result.index, item
            else:
                misplaced.append(result.index)
        yield from zip(misplaced, planned.values(), strict=False)
