"""Makes the rows of a set on any workers, and hands them over in order.

Workers first survey candidates, and send back fingerprints. The coordinator picks the new seeds,
and workers turn those into whole shards on a disk that they share with it, or else send finished
lines or row groups. It never sees a single row, unless items are so slow that a row group is
shared out among workers.

Two things make the coordinator take back what it had planned. A seed can have content and yet give
no item, which moves every later row: from then on a survey tries each item too. Or a worker cannot
write a shard: from then on all of them send their bytes.
"""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from typing import NamedTuple

from maze_test.datasets import _work
from maze_test.datasets._drafts import Draft
from maze_test.datasets._formats import size_of
from maze_test.datasets._layouts import Layout
from maze_test.datasets._pool import Pace, Parcel, Pool, Stopwatch, Workers
from maze_test.datasets._recipe import Part, Progress, Recipe
from maze_test.datasets._work import Built, Order, Work
from maze_test.errors import GenerationError
from maze_test.task import Item, Task
from maze_test.task.sampling import Mix, Selection, Survey

_SECONDS_FOR_EXAMPLES, _ROWS_FOR_EXAMPLES = 0.05, 16


class _Surveys:
    """Keeps workers surveying each lane ahead of the selection."""

    def __init__(self, parcel: Parcel[Work], pool: Pool, try_items: bool) -> None:
        self._parcel, self._pool, self._try_items = parcel, pool, try_items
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
            call = self._pool.submit(_work.survey, self._parcel, lane, positions, self._try_items)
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
    progress: list[Progress]
    call: Future[tuple[Built, float]]


class Coordinator:
    """The `Source` of a set that is drawn from tasks."""

    def __init__(self, recipe: Recipe, mix: Mix, workers: Workers) -> None:
        self._mix, self._workers, self._done = mix, workers, 0
        self._try_items = False
        self._drafts: str | None = None
        self._selection = Selection(mix)
        examples = [
            (item, task)
            for stream, items in zip(mix.streams, self._selection.examples, strict=False)
            for item, task in zip(items, stream.tasks, strict=False)
        ]
        self.encoding = recipe.encoding([(item, type(task)) for item, task in examples])
        self._parcel = Parcel(Work(mix, recipe.layout, self.encoding))
        self._pace = Pace()
        if self.encoding.group_rows > 1:
            self._time_again(examples, recipe.layout)

    def _time_again(self, examples: list[tuple[Item, Task]], layout: Layout) -> None:
        """Tells whether the first call can afford a whole row group."""
        watch, rows = Stopwatch(), 0
        # A few times over, since the first run of any code is slow.
        for item, task in examples * -(-_ROWS_FOR_EXAMPLES // max(1, len(examples))):
            layout.row(task.item(item.seed), type(task))
            rows += 1
            if watch.seconds() > _SECONDS_FOR_EXAMPLES:
                break
        self._pace.record(rows, watch.seconds(), 0)

    def skip(self, progress: Progress) -> None:
        self._done += progress.rows
        picked = self._mix.picks_for(self._done)
        self._selection.restart(picked, progress.positions, adding=progress.fingerprints)

    def parts(self, file_rows: int, drafts: str | None = None) -> Generator[Part, None, None]:
        self._drafts = drafts
        with self._workers.pool(self._parcel, self._mix.n - self._done) as pool:
            while self._done < self._mix.n:
                yield from self._until_setback(file_rows, pool)

    def _until_setback(self, file_rows: int, pool: Pool) -> Generator[Part, None, None]:
        surveys = _Surveys(self._parcel, pool, self._try_items)
        pending: deque[_Planned] = deque()
        planned, end = self._done, self._mix.n
        try:
            while self._done < end:
                while planned < end and len(pending) < self._pace.calls_ahead(pool):
                    files = self._next_files(planned, file_rows, pool)
                    wanted = files or [self._next_rows(planned, file_rows, pool)]
                    pending.append(self._plan(wanted, bool(files), file_rows, pool, surveys))
                    planned += sum(progress.rows for progress in pending[-1].progress)
                    if planned < wanted[-1].stop:  # a failure on the way may still change the count
                        end = planned
                built, seconds = pool.result(pending[0].call)
                if not isinstance(built, list) or not all(map(_has_arrived, built)):
                    self._take_back(pending, built)
                    return
                parts = [*map(Part, built, pending.popleft().progress)]
                rows = sum(part.progress.rows for part in parts)
                self._pace.record(rows, seconds, sum(map(size_of, built)))
                self._done += rows
                yield from (part for part in parts if part.progress.rows)
        finally:
            surveys.cancel()
            for unwanted in pending:
                unwanted.call.cancel()
        if self._done < self._mix.n:
            raise self._selection.shortage()

    def _next_files(self, start: int, file_rows: int, pool: Pool) -> list[range]:
        """As many whole files as a call can afford, if workers write them."""
        if self._drafts is None or start % file_rows:
            return []
        end = self._mix.n
        length = self._pace.length(end - start, pool, is_sent=False)
        stop = min(end, start + round(length / file_rows) * file_rows)
        return [
            range(first, min(first + file_rows, end)) for first in range(start, stop, file_rows)
        ]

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

    def _plan(
        self, wanted: list[range], as_drafts: bool, file_rows: int, pool: Pool, surveys: _Surveys
    ) -> _Planned:
        before, orders, progress = self._selection.positions, [], []
        for rows in wanted:
            order, fingerprints = self._pick(rows, surveys)
            orders.append(order)
            progress.append(Progress(len(order.numbers), fingerprints, self._selection.positions))
            if len(order.numbers) < len(rows):
                break
        if as_drafts:
            call = pool.submit(_work.write_drafts, self._parcel, orders, self._drafts)
        else:
            whole_groups = all(
                edge == self._mix.n or edge % file_rows % self.encoding.group_rows == 0
                for edge in (order.numbers.start, order.numbers.stop)
            )
            call = pool.submit(_work.encode, self._parcel, order, whole_groups)
        return _Planned(before, progress, call)

    def _pick(self, rows: range, surveys: _Surveys) -> tuple[Order, bytes]:
        """Also gives the fingerprints. The order is short if the search gives up."""
        mix, selection, seeds = self._mix, self._selection, array("Q")
        if rows.start % mix.width:  # the rest of the pair that was picked last
            position = selection.positions[0]
            seeds.extend(mix.streams[0].seeds(range(position - 1, position)))
        new, fingerprints = selection.pick(mix.picks_for(rows.stop) - selection.picked, surveys)
        seeds.frombytes(new)
        numbers = range(rows.start, min(rows.stop, selection.picked * mix.width))
        return Order(numbers, seeds), fingerprints

    def _take_back(self, pending: deque[_Planned], setback: Built) -> None:
        if not isinstance(setback, GenerationError):
            self._drafts = None
        elif self._try_items:  # it worked a moment ago
            raise setback
        else:
            self._try_items = True
        fingerprints = b"".join(it.fingerprints for planned in pending for it in planned.progress)
        picked = self._mix.picks_for(self._done)
        self._selection.restart(picked, pending[0].positions_before, dropping=fingerprints)


def _has_arrived(content: object) -> bool:
    return not isinstance(content, Draft) or content.has_arrived()
