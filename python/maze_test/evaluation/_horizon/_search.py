"""Runs the search for a model's horizon, on any task that has a length."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, cycle
from typing import Any

from maze_test.errors import GenerationError, OptionError
from maze_test.evaluation._horizon._design import lengths_between, next_lengths, rounds
from maze_test.evaluation._horizon._summary import points_of
from maze_test.evaluation._models import Model
from maze_test.evaluation._records import Run, Store
from maze_test.evaluation._run_file import Path, stored_revision
from maze_test.evaluation._runner import Request, running
from maze_test.evaluation._settings import (
    BUDGET,
    MAX_MOVES,
    MIN_MOVES,
    MOST_SEARCHED,
    draw_settings,
    play_settings,
)
from maze_test.task import Item, Task
from maze_test.task.registry import CLASSIC_TASK, list_tasks, task_class

_LONGEST_BY_DEFAULT = 100_000
_SEEDS_APART = 1_000_003
"""More than the longest walk, so that each seed and length draws a set of its own."""
_SETS_APART = 2**40


@dataclass(frozen=True)
class Search:
    """`settings` are the run's. Their `options` stay fixed, and the others follow the length."""

    settings: dict[str, Any]
    budget: int
    min_moves: int
    max_moves: int

    def task(self, length: int | None) -> Task:
        kind = task_class(self.settings["task"])
        options = self.settings["options"] | {kind.length_option: length}
        return kind(options, self.settings["revision"])

    def items(self, length: int) -> Iterator[Item]:
        """The n-th item of every length has the same seed, so lengths compare on the same maps."""
        task, seed = self.task(length), self.settings["seed"]
        if task.name == CLASSIC_TASK:  # its map follows its length, and released runs hold these
            yield from self._endless(task, seed * _SEEDS_APART + length)
            return
        for position, item in enumerate(self._endless(self._source_of_seeds, seed)):
            try:
                yield task.item(item.seed)
            except GenerationError:
                if position >= 100 * self.budget:
                    raise

    @cached_property
    def _source_of_seeds(self) -> Task:
        """The task at a length that is apart from the range, which a resumed run may change."""
        with suppress(OptionError):
            return self.task(None)
        return self.task(_shortest(self))

    def _endless(self, task: Task, first_seed: int) -> Iterator[Item]:
        """A small map has few layouts, so once they run out they come again from a new set."""
        for seed in count(first_seed, _SETS_APART):
            items = task.items(MOST_SEARCHED, seed=seed % 2**53, split=self.settings["split"])
            yield next(items)  # options that allow no item at all are an error
            with suppress(GenerationError):
                yield from items


def plan_search(
    task: str,
    options: Mapping[str, Any],
    *,
    revision: int | None = None,
    n: int | None = None,
    min_moves: int | None = None,
    max_moves: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    reader: str = "lenient",
    history: int | None = None,
    thinking: bool = False,
    output: Path | None = None,
) -> Search:
    """`options` are only those that the user gave. A run in `output` keeps its revision."""
    kind = task_class(task)
    if kind.length_option is None:
        able = ", ".join(name for name in list_tasks() if task_class(name).length_option)
        raise OptionError(f"{kind.name} has no length for horizon to vary; these have one: {able}")
    length = kind.declared_options[kind.length_option]
    given = kind.declared_options.check(options)
    if length.name in given:
        raise OptionError(
            f"horizon chooses the {length.name}; bound them with --min-moves, --max-moves"
        )
    fixed = kind.check_options(kind.horizon_options(given))
    fixed.pop(length.name, None)  # that of a difficulty
    if revision is None:
        revision = stored_revision(output, kind.name) or kind.latest_revision
    settings = {"command": "horizon"} | play_settings(reader, history, thinking)
    settings |= {"task": kind.name, "revision": revision}
    settings |= {"options": kind.declared_options.stored(fixed)}
    budget = BUDGET.default if n is None else BUDGET.check(n)
    most = min(_LONGEST_BY_DEFAULT, getattr(length.kind, "high", _LONGEST_BY_DEFAULT))
    if max_moves is not None:
        most = length.check(MAX_MOVES.check(max_moves), "--max-moves")
    search = Search(settings | draw_settings(seed, split), budget, 1, most)
    least = _shortest(search)
    if min_moves is not None:
        least = length.check(MIN_MOVES.check(min_moves), "--min-moves")
    if least >= most:
        raise OptionError("--min-moves must be less than --max-moves")
    search.task(least)
    return Search(search.settings, budget, least, most)


def _shortest(search: Search) -> int:
    """The shortest length that the fixed options allow."""

    def is_allowed(length: int) -> bool:
        try:
            search.task(length)
        except OptionError:
            return False
        return True

    # Long items may be refused too, so a search by halves starts from one that is not.
    allowed = next(filter(is_allowed, lengths_between(1, search.max_moves)), None)
    if allowed is None:
        search.task(None)  # the task's own words, if its options fail at any length
        return search.max_moves
    return bisect_left(range(allowed), True, lo=1, key=is_allowed)


def measure_horizon(
    model: Model, search: Search, output: Path | None, progress: bool = True
) -> Run:
    """Closes the model, so each run needs one of its own."""
    plan = {"n": search.budget, "samples": 1}
    plan |= {"minMoves": search.min_moves, "maxMoves": search.max_moves}
    lengths = lengths_between(search.min_moves, search.max_moves)
    with running(model, output, search.settings, plan, progress) as runner:
        store = runner.store
        earlier = sorted(store.items.items())
        runner.ask(Request(i, 0, item) for i, item in earlier if not store.is_scored(i, 0))
        fresh = {length: _fresh_items(search, length, store) for length in lengths}
        for indices in rounds(search.budget):
            points = points_of(r for r in store.results.values() if r.index < indices.start)
            if indices.start and not points:
                break  # nothing but errors, so there is nothing to steer by
            runner.ask(
                Request(index, 0, next(fresh[length]))
                for index, length in zip(indices, cycle(next_lengths(points, lengths)))
                if index not in store.items
            )
        return runner.run()


def _fresh_items(search: Search, length: int, store: Store) -> Iterator[Item]:
    asked = set(store.ids.values())
    yield from (item for item in search.items(length) if item.id not in asked)
