"""Runs the search for a model's horizon on `wander` walks."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, cycle
from typing import Any

from maze_test._registry import load_task
from maze_test.errors import GenerationError, OptionError
from maze_test.evaluation._horizon._design import lengths_between, next_lengths, rounds
from maze_test.evaluation._horizon._summary import points_of
from maze_test.evaluation._models import Model
from maze_test.evaluation._runs import Recorder, Request, Run, running
from maze_test.task import Item, Task

_SEEDS_APART = 1_000_003
"""More than the longest walk, so that each seed and length draws a set of its own."""
_SETS_APART = 2**40


@dataclass(frozen=True)
class Search:
    """`options` are only those that the user gave: the others grow with the walk."""

    options: Mapping[str, Any]
    revision: int | None
    budget: int
    min_moves: int
    max_moves: int
    seed: int
    split: str
    reader: str

    def __post_init__(self) -> None:
        if "moves" in self.options:
            raise OptionError("horizon chooses the moves; bound them with --min-moves, --max-moves")
        if self.options.get("scenario", "wander") != "wander":
            raise OptionError("horizon needs the wander scenario, the only one with a set length")
        if self.min_moves >= self.max_moves:
            raise OptionError("--min-moves must be less than --max-moves")

    def task(self, moves: int) -> Task:
        options = {**self.options, "scenario": "wander", "moves": moves}
        return load_task("maze", revision=self.revision, **options)

    def items(self, moves: int) -> Iterator[Item]:
        """A small maze has few layouts of walls, so once they run out they get new walks."""
        task = self.task(moves)
        for seed in count(self.seed * _SEEDS_APART + moves, _SETS_APART):
            items = task.items(self.budget, seed=seed % 2**53, split=self.split)
            yield next(items)  # options that allow no item at all are an error
            with suppress(GenerationError):
                yield from items


def measure_horizon(
    model: Model, search: Search, output: str | os.PathLike[str] | None, progress: bool = True
) -> Run:
    settings = {
        "command": "horizon",
        "reader": search.reader,
        "task": "maze",
        "revision": search.task(search.min_moves).revision,
        "options": {**search.options, "scenario": "wander"},
        "seed": search.seed,
        "split": search.split,
    }
    plan = {"n": search.budget, "samples": 1}
    plan |= {"minMoves": search.min_moves, "maxMoves": search.max_moves}
    lengths = lengths_between(search.min_moves, search.max_moves)
    with running(model, output, settings, plan, progress) as runner:
        recorder = runner.recorder
        earlier = sorted(recorder.store.items.items())
        runner.ask(Request(i, 0, item) for i, item in earlier if not recorder.store.is_scored(i, 0))
        fresh = {moves: _fresh_items(search, moves, recorder) for moves in lengths}
        for indices in rounds(search.budget):
            points = points_of(
                r for r in recorder.store.results.values() if r.index < indices.start
            )
            if indices.start and not points:
                break  # nothing but errors, so there is nothing to steer by
            runner.ask(
                Request(index, 0, next(fresh[moves]))
                for index, moves in zip(indices, cycle(next_lengths(points, lengths)))
                if index not in recorder.store.items
            )
        return recorder.run()


def _fresh_items(search: Search, moves: int, recorder: Recorder) -> Iterator[Item]:
    asked = {item.id for item in recorder.store.items.values()}
    yield from (item for item in search.items(moves) if item.id not in asked)
