"""Decides what a run asks: the items of a task, of several of its settings, or given ones."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, cast

from maze_test.errors import InputError, OptionError
from maze_test.evaluation._runs._file import Path, stored_revision
from maze_test.evaluation._runs._spool import Spool
from maze_test.evaluation._runs._store import Store
from maze_test.evaluation._settings import COUNT, SAMPLES, draw_settings, play_settings
from maze_test.task import Item, Task
from maze_test.task.options import describe
from maze_test.task.registry import TASK, as_task, task_class
from maze_test.task.sampling import PAIRED, mixed_items

Items = Path | Iterable[Item | Mapping[str, Any]]


class Request(NamedTuple):
    """One sample of an item, to be played to its end."""

    number: int
    """The item's index in the run."""
    sample: int
    item: Item


@dataclass(frozen=True)
class Evaluation:
    """What a run asks. `items` can be read once."""

    settings: dict[str, Any]
    n: int
    samples: int
    items: Iterator[Item]

    @property
    def plan(self) -> dict[str, Any]:
        return {"n": self.n, "samples": self.samples}

    def requests(self, store: Store) -> Iterator[Request]:
        """Those without a score yet. Refuses at once if the run holds other items."""
        head, spool = [], Spool()
        for index, item in enumerate(islice(self.items, max(store.items, default=-1) + 1)):
            stored = store.items.get(index) or spool.item(item)
            if stored != item and stored.to_dict() != item.to_dict():
                change = "has changed" if stored.id == item.id else f"was {stored.id}"
                raise InputError(
                    f"the run cannot be resumed with other items: item {index + 1} ({item.id}) "
                    f"{change}. Give the same items in the same order, or name a new file"
                )
            head.append(stored)
        return (
            Request(index, sample, item)
            for index, item in enumerate(item for part in (head, self.items) for item in part)
            for sample in range(self.samples)
            if not store.is_scored(index, sample)
        )


def plan_evaluation(
    task: Task | str | Sequence[Task] | None,
    items: Items | None = None,
    *,
    n: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    paired: bool = False,
    samples: int = 1,
    reader: str = "lenient",
    history: int | None = None,
    thinking: bool = False,
    output: Path | None = None,
) -> Evaluation:
    """A run in `output` keeps its revision, unless the task was given one."""
    samples, paired = SAMPLES.check(samples), PAIRED.check(paired)
    count = None if n is None else COUNT.check(n)
    settings = {"command": "eval"} | play_settings(reader, history, thinking)
    if items is not None:
        if (task, seed, split, paired) != (None, None, None, False):
            raise OptionError("items are asked as they are, so give no task, seed or split")
        given = _given_items(items, count)
        return Evaluation(settings | {"source": "items"}, len(given), samples, iter(given))
    tasks, count, draw = _tasks(task, output), count or COUNT.default, draw_settings(seed, split)
    settings |= {"source": "task"} | _task_settings(tasks, paired) | draw
    return Evaluation(settings, count, samples, _drawn(tasks, count, settings))


def evaluation_items(settings: Mapping[str, Any], n: int) -> Iterator[Item]:
    """The first `n` items of a run whose `source` is a task."""
    kind, options, revision = (
        task_class(settings["task"]),
        settings["options"],
        settings["revision"],
    )
    tasks = [kind(options | varied, revision) for varied in settings.get("vary", [{}])]
    return _drawn(tasks, n, settings)


def _drawn(tasks: Sequence[Task], n: int, settings: Mapping[str, Any]) -> Iterator[Item]:
    draw = {"seed": settings["seed"], "split": settings["split"]}
    if len(tasks) == 1:
        return tasks[0].items(n, **draw)
    return mixed_items(tasks, n, paired=settings.get("paired", False), **draw)


def _tasks(given: Task | str | Sequence[Task] | None, output: Path | None) -> list[Task]:
    given = TASK.default if given is None else given
    is_list = isinstance(given, (list, tuple))
    tasks = list(map(as_task, cast("Sequence[Task]", given if is_list else [given])))
    if len({task.name for task in tasks}) != 1:
        raise OptionError("a list holds settings of one task; to mix tasks, give their items")
    if revision := stored_revision(output, tasks[0].name):
        tasks = [task.at_revision(revision) if task.follows_latest else task for task in tasks]
    if len({task.revision for task in tasks}) != 1:
        raise OptionError("the tasks of one run must have the same revision")
    return tasks


def _task_settings(tasks: Sequence[Task], paired: bool) -> dict[str, Any]:
    """`options` are those that all the tasks share, and `vary` has the rest of each."""
    first, *others = every = [task.options for task in tasks]
    shared = {k: v for k, v in first.items() if all(k in o and o[k] == v for o in others)}
    settings = {"task": tasks[0].name, "revision": tasks[0].revision, "options": shared}
    if not others:
        if paired:
            raise OptionError("paired needs a list of tasks, such as one for each language")
        return settings
    vary = [{k: v for k, v in options.items() if k not in shared} for options in every]
    return settings | {"vary": vary} | ({"paired": True} if paired else {})


def _given_items(source: Items, n: int | None) -> list[Item]:
    """Read and tried in full, so that a bad item is found before any request is paid for."""
    if isinstance(source, (str, os.PathLike)):
        from maze_test.datasets import read_items

        source = read_items(source)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise OptionError(f"items are a file or a list of items, not {describe(source)}")
    store, ids = Store(), set[str]()
    for row in islice(source, n):
        item = row if isinstance(row, Item) else Item.from_dict(row)
        if item.id in ids:
            raise InputError(f"the item {item.id} is given twice; for repeats, ask for samples")
        task_class(item.task).episode(item).score()
        store.add_item(len(ids), item)
        ids.add(item.id)
    if not ids:
        raise InputError("there are no items to ask")
    if n is not None and len(ids) < n:
        raise InputError(f"n is {n}, but there are only {len(ids)} items")
    return list(store.items.values())
