"""Makes the rows of a set on any workers, and hands them over in order.

Workers first survey candidates, and send back fingerprints. The coordinator picks the new seeds,
and workers turn those into finished lines or row groups. It never sees a single row, unless items
are so slow that a row group is shared out among workers.

A seed can have content and yet give no item, which moves every later row. When that first happens
the coordinator takes back what it had planned, and from then on a survey tries each item too.
"""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from maze_test._registry import register_task
from maze_test.datasets._formats import Encoded, Encoding, size_of
from maze_test.datasets._layouts import Layout, Row, compact_json
from maze_test.datasets._pool import Pace, Parcel, Pool, Stopwatch, Workers
from maze_test.datasets._recipe import Part, Progress, Recipe
from maze_test.errors import GenerationError, OptionError
from maze_test.task import Item, Task
from maze_test.task.sampling import Mix, Selection, Survey

_SECONDS_FOR_EXAMPLES = 0.05


@dataclass(frozen=True)
class _Work:
    """What a worker needs, and what it does."""

    mix: Mix
    layout: Layout
    encoding: Encoding

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for task in {type(task) for task in self.mix.tasks}:
            with suppress(OptionError):  # its hooks may look it up by name
                register_task(task)

    def rows(self, numbers: range, seeds: array[int]) -> Iterator[Row]:
        tasks, width, make_row = self.mix.tasks, self.mix.width, self.layout.row
        options = [compact_json(task.options) for task in tasks]
        first_pick = numbers.start // width
        for number in numbers:
            turn = number % len(tasks)
            item = tasks[turn].item(seeds[number // width - first_pick])
            yield make_row(item, type(tasks[turn]), options[turn])
        # A pair stands or falls as one, so the part that begins it tries the rest of it.
        if (begun := numbers.stop % width) and begun <= len(numbers):
            for task in tasks[begun:]:
                task.item(seeds[-1])


def _survey(
    parcel: Parcel[_Work], lane: int, positions: range, try_items: bool
) -> tuple[Survey, float]:
    stream, watch = parcel.open().mix.streams[lane], Stopwatch()
    return stream.survey(positions, try_items=try_items), watch.seconds()


def _build(
    parcel: Parcel[_Work], numbers: range, seeds: array[int], whole_groups: bool
) -> tuple[Encoded | GenerationError, float]:
    work, watch = parcel.open(), Stopwatch()
    try:
        content = work.encoding.encode(work.rows(numbers, seeds), whole_groups=whole_groups)
    except GenerationError as error:
        return error, 0.0
    return content, watch.seconds()


class _Surveys:
    """Keeps workers surveying each lane ahead of the selection."""

    def __init__(self, parcel: Parcel[_Work], pool: Pool, try_items: bool) -> None:
        self._parcel, self._pool, self.try_items = parcel, pool, try_items
        lanes = len(parcel.open().mix.streams)
        self._paces = [Pace(1 / lanes) for _ in range(lanes)]
        self._pending: list[deque[tuple[int, Future[tuple[Survey, float]]]]] = [
            deque() for _ in range(lanes)
        ]

    def __call__(self, lane: int, start: int, needed: int) -> Survey:
        pace, pending = self._paces[lane], self._pending[lane]
        ahead = max(2, pace.calls_ahead(self._pool) // len(self._paces))
        # A little more than is expected saves a last short call.
        following, end = pending[-1][0] if pending else start, start + needed + needed // 50
        while len(pending) < min(ahead, pace.calls_ahead(self._pool)) and following < end:
            positions = range(following, min(following + pace.length(needed, self._pool), end))
            call = self._pool.submit(_survey, self._parcel, lane, positions, self.try_items)
            pending.append((following := positions.stop, call))
        survey, seconds = self._pool.result(pending.popleft()[1])
        pace.record(survey.stop - start, seconds, 8 * len(survey.candidates))
        return survey

    def cancel(self) -> None:
        for pending in self._pending:
            for _, call in pending:
                call.cancel()


class _Planned(NamedTuple):
    positions_before: list[int]
    progress: Progress
    call: Future[tuple[Encoded | GenerationError, float]]


class Coordinator:
    """The `Source` of a set that is drawn from tasks."""

    def __init__(self, recipe: Recipe, mix: Mix, workers: Workers) -> None:
        self._mix, self._workers, self._done = mix, workers, 0
        self._selection = Selection(mix)
        examples = [
            (item, task)
            for stream, items in zip(mix.streams, self._selection.examples, strict=False)
            for item, task in zip(items, stream.tasks, strict=False)
        ]
        self.encoding = recipe.encoding([(item, type(task)) for item, task in examples])
        self._parcel = Parcel(_Work(mix, recipe.layout, self.encoding))
        self._pace = Pace()
        if self.encoding.group_rows > 1:
            self._time_again(examples, recipe.layout)

    def _time_again(self, examples: list[tuple[Item, Task]], layout: Layout) -> None:
        """Tells whether the first call can afford a whole row group."""
        watch, rows = Stopwatch(), 0
        for item, task in examples:
            layout.row(task.item(item.seed), type(task))
            rows += 1
            if watch.seconds() > _SECONDS_FOR_EXAMPLES:
                break
        self._pace.record(rows, watch.seconds(), 0)

    def skip(self, progress: Progress) -> None:
        self._done += progress.rows
        picked = self._mix.picks_for(self._done)
        self._selection.restart(picked, progress.positions, adding=progress.fingerprints)

    def parts(self, file_rows: int) -> Generator[Part, None, None]:
        with self._workers.pool(self._parcel, self._mix.n - self._done) as pool:
            for try_items in (False, True):
                surveys = _Surveys(self._parcel, pool, try_items)
                if (failure := (yield from self._until_failure(file_rows, pool, surveys))) is None:
                    return
                if try_items:  # it worked a moment ago
                    raise failure

    def _until_failure(
        self, file_rows: int, pool: Pool, surveys: _Surveys
    ) -> Generator[Part, None, GenerationError | None]:
        pending: deque[_Planned] = deque()
        planned, end = self._done, self._mix.n
        try:
            while self._done < end:
                while planned < end and len(pending) < self._pace.calls_ahead(pool):
                    wanted = self._next_rows(planned, file_rows, pool)
                    pending.append(self._plan(wanted, file_rows, pool, surveys))
                    planned += pending[-1].progress.rows
                    if planned < wanted.stop:  # a failure on the way may still change the count
                        end = planned
                content, seconds = pool.result(pending[0].call)
                if isinstance(content, GenerationError):
                    self._take_back(pending)
                    return content
                progress = pending.popleft().progress
                self._pace.record(progress.rows, seconds, size_of(content))
                self._done += progress.rows
                if progress.rows:
                    yield Part(content, progress)
        finally:
            surveys.cancel()
            for part in pending:
                part.call.cancel()
        if self._done < self._mix.n:
            raise self._selection.shortage()
        return None

    def _next_rows(self, start: int, file_rows: int, pool: Pool) -> range:
        """Whole row groups if a call can afford one, and otherwise a part of one."""
        remaining, group = self._mix.n - start, self.encoding.group_rows
        left, begun = min(remaining, file_rows - start % file_rows), start % file_rows % group
        length = self._pace.length(remaining, pool)
        if begun or 2 * self._pace.affordable(remaining, pool) < min(group, left):
            length = min(length, group - begun)
        else:
            length = left if left <= 2 * length else max(1, length // group) * group
        return range(start, start + min(length, left))

    def _plan(self, wanted: range, file_rows: int, pool: Pool, surveys: _Surveys) -> _Planned:
        mix, selection, group = self._mix, self._selection, self.encoding.group_rows
        before, seeds = selection.positions, array("Q")
        if wanted.start % mix.width:  # the rest of the pair that was picked last
            seeds.extend(mix.streams[0].seeds(range(before[0] - 1, before[0])))
        new, fingerprints = selection.pick(mix.picks_for(wanted.stop) - selection.picked, surveys)
        seeds.frombytes(new)
        numbers = range(wanted.start, min(wanted.stop, selection.picked * mix.width))
        whole_groups = all(
            edge == mix.n or edge % file_rows % group == 0 for edge in (numbers.start, numbers.stop)
        )
        call = pool.submit(_build, self._parcel, numbers, seeds, whole_groups)
        return _Planned(before, Progress(len(numbers), fingerprints, selection.positions), call)

    def _take_back(self, pending: deque[_Planned]) -> None:
        fingerprints = b"".join(part.progress.fingerprints for part in pending)
        picked = self._mix.picks_for(self._done)
        self._selection.restart(picked, pending[0].positions_before, dropping=fingerprints)
