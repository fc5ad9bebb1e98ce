"""Makes the rows of a set on any workers, and hands them over in order.

Workers first survey candidates, and send back fingerprints. The coordinator picks the new seeds,
and sends them out in batches. A worker turns a batch into rows, or into a whole shard where it
can afford one. It leaves that shard on the disk as a draft, or else sends its bytes.

Two things make the coordinator take back what it had planned. A seed can have content and yet give
no item, which moves every later row: from then on a survey tries each item too. Or a worker's shard
is of no use: from then on the workers finish one step less.
"""

from __future__ import annotations

import io
import logging
import math
import os
from array import array
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from maze_test._util.disk import new_file
from maze_test.datasets._formats import ROW_GROUP_BYTES, Encoded, Encoder, FileFormat
from maze_test.datasets._layouts import Layout, Row, compact_json
from maze_test.datasets._workers import (
    BatchSizer,
    Broadcast,
    Pool,
    Stopwatch,
    Workers,
    least_seconds,
)
from maze_test.errors import GenerationError, OptionError
from maze_test.task import Item, Task
from maze_test.task.registry import register_task
from maze_test.task.sampling import Mix, Selection, Survey

# A shorter seed may be in a prompt by chance, and is soon guessed anyway.
_SMALLEST_SECRET_SEED = 10**6
_MEMORY_FOR_A_SHARD = 8

_log = logging.getLogger("maze_test")


@dataclass(frozen=True)
class Recipe:
    """What a dataset holds. Its `items` are drawn from a mix of tasks, or given as they are."""

    items: Mix | tuple[Item, ...]
    split: str
    layout: Layout
    file_format: FileFormat

    @property
    def n(self) -> int:
        return self.items.n if isinstance(self.items, Mix) else len(self.items)


class Checkpoint(NamedTuple):
    """A number of finished items, with what a later run needs to go on after them."""

    items: int
    fingerprints: bytes = b""
    positions: Sequence[int] = ()


class Draft(NamedTuple):
    """A whole shard on the disk, which waits to be given its name."""

    path: str
    size: int

    def has_arrived(self) -> bool:
        """Check that the file is here and ours. A worker in a container may have its own copy."""
        try:
            file, folder = os.stat(self.path), os.stat(os.path.dirname(self.path))
        except OSError:
            return False
        return file.st_size == self.size and file.st_uid == folder.st_uid


Finished = tuple[Encoded | Draft, Checkpoint]
"""Consecutive rows of one file."""


def source_of(recipe: Recipe, workers: Workers) -> Coordinator | GivenItems:
    if isinstance(recipe.items, Mix):
        return Coordinator(recipe, recipe.items, workers)
    return GivenItems(recipe, recipe.items)


def _encoder(recipe: Recipe, examples: list[tuple[Item, type[Task] | None]]) -> Encoder:
    """Fit an encoder to some items of the set, and warn if their prompts show their seeds."""
    layout = recipe.layout
    if not layout.shows_answers and any(
        item.seed >= _SMALLEST_SECRET_SEED and str(item.seed) in item.prompt for item, _ in examples
    ):
        _log.warning(
            "The prompts show their seeds, from which anyone can make the answers: "
            "leave out the option that shows them."
        )
    rows = [row for item, task in examples for row in layout.rows(item, task)]
    return Encoder.fitted(recipe.file_format, rows, layout.blank_row())


class GivenItems:
    """Writes items that the user already has. They are in memory, so no worker would help."""

    def __init__(self, recipe: Recipe, items: tuple[Item, ...]) -> None:
        self._layout, self._items, self._done = recipe.layout, items, 0
        longest = sorted(items, key=lambda item: len(item.prompt))[-1:]
        self.encoder = _encoder(recipe, [(item, None) for item in longest])

    def skip(self, checkpoint: Checkpoint) -> None:
        self._done += checkpoint.items

    def batches(self, shard_items: int, drafts: str | None) -> Generator[Finished, None, None]:
        while self._done < len(self._items):
            length = min(self.encoder.group_rows, shard_items - self._done % shard_items)
            items = self._items[self._done : self._done + length]
            self._done += len(items)
            rows = (row for item in items for row in self._layout.rows(item, None))
            yield self.encoder.encode(rows), Checkpoint(len(items))


class _Output(IntEnum):
    """How far a worker takes its rows."""

    ROWS = 0
    SHARD = 1
    DRAFT = 2


class _Batch(NamedTuple):
    """Consecutive items of one file, and the seeds that were picked for them."""

    numbers: range
    seeds: array[int]


@dataclass(frozen=True)
class _Built:
    """A call's result: something for each batch, or else nothing, and the error if there is one."""

    contents: list[Encoded | Draft]
    seconds: float = 0.0
    failure: GenerationError | None = None


class _Call(NamedTuple):
    positions_before: list[int]
    checkpoints: list[Checkpoint]
    output: _Output
    future: Future[_Built]


class Coordinator:
    """Draws a set from its tasks."""

    def __init__(self, recipe: Recipe, mix: Mix, workers: Workers) -> None:
        self._mix, self._workers, self._done = mix, workers, 0
        self._try_items, self._output = False, _Output.ROWS
        self._drafts: str | None = None
        self._selection = Selection(mix)
        examples = [
            (item, task)
            for stream, items in zip(mix.streams, self._selection.examples, strict=False)
            for item, task in zip(items, stream.tasks, strict=False)
        ]
        self.encoder = _encoder(recipe, [(item, type(task)) for item, task in examples])

        def make_again() -> None:
            for item, task in examples:
                recipe.layout.rows(task.item(item.seed), type(task))

        self._seconds_each = least_seconds(make_again) / max(1, len(examples))
        self._job = Broadcast(_Job(mix, recipe.layout, self.encoder))

    def skip(self, checkpoint: Checkpoint) -> None:
        """Move past items that an earlier run wrote."""
        self._done += checkpoint.items
        picked = self._mix.picks_for(self._done)
        self._selection.restart(picked, [*checkpoint.positions], adding=checkpoint.fingerprints)

    def batches(self, shard_items: int, drafts: str | None) -> Generator[Finished, None, None]:
        """Yield the remaining rows in order. With a folder for `drafts`, some are whole shards."""
        self._drafts, self._output = drafts, _Output.DRAFT if drafts else _Output.ROWS
        with self._workers.pool(self._job, self._mix.n - self._done, self._seconds_each) as pool:
            sizer, rows = BatchSizer(pool), self.encoder.group_rows
            # A first guess, in which encoding a row takes as long as making it.
            sizer.record(rows, 2 * rows * self._seconds_each, ROW_GROUP_BYTES)
            while self._done < self._mix.n:
                yield from self._until_setback(shard_items, pool, sizer)

    def _until_setback(self, shard_items: int, pool: Pool, sizer: BatchSizer) -> Iterator[Finished]:
        surveys = _Surveys(self._job, pool, self._try_items)
        pending: deque[_Call] = deque()
        planned, end = self._done, self._mix.n
        try:
            while self._done < end:
                while planned < end and len(pending) < sizer.calls_ahead():
                    wanted, output = self._next_call(planned, shard_items, sizer)
                    pending.append(self._submit(wanted, output, pool, surveys))
                    planned += sum(checkpoint.items for checkpoint in pending[-1].checkpoints)
                    if planned < wanted[-1].stop:  # a failure on the way may still change the count
                        end = planned
                built = pool.result(pending[0].future)
                if not built.contents or not all(map(_has_arrived, built.contents)):
                    self._take_back(pending, built.failure)
                    return
                checkpoints = pending.popleft().checkpoints
                items = sum(checkpoint.items for checkpoint in checkpoints)
                sizer.record(items, built.seconds, sum(map(_size, built.contents)))
                self._done += items
                finished = zip(built.contents, checkpoints, strict=True)
                yield from (batch for batch in finished if batch[1].items)
        finally:
            surveys.cancel()
            for unwanted in pending:
                unwanted.future.cancel()
        if self._done < self._mix.n:
            raise self._selection.shortage()

    def _next_call(self, start: int, full: int, sizer: BatchSizer) -> tuple[list[range], _Output]:
        """Plan a call: as many whole shards as it can afford, or else a part of one."""
        end = self._mix.n
        if self._output != _Output.ROWS and start % full == 0:
            length = sizer.length(end - start, math.inf)
            if self._output == _Output.SHARD:  # one that is sent may be larger than other results
                one = min(full, sizer.length(end - start, _MEMORY_FOR_A_SHARD))
                length = max(one, sizer.length(end - start))
            if firsts := range(start, min(end, start + round(length / full) * full), full):
                return [range(first, min(first + full, end)) for first in firsts], self._output
        length = min(sizer.length(end - start), end - start, full - start % full)
        return [range(start, start + length)], _Output.ROWS

    def _submit(self, wanted: list[range], output: _Output, pool: Pool, surveys: _Surveys) -> _Call:
        before, batches, checkpoints = self._selection.positions, [], []
        for numbers in wanted:
            batch, fingerprints = self._pick(numbers, surveys)
            batches.append(batch)
            positions = self._selection.positions
            checkpoints.append(Checkpoint(len(batch.numbers), fingerprints, positions))
            if len(batch.numbers) < len(numbers):
                break
        future = pool.executor.submit(_build, self._job, batches, output, self._drafts)
        return _Call(before, checkpoints, output, future)

    def _pick(self, numbers: range, surveys: _Surveys) -> tuple[_Batch, bytes]:
        """Pick a batch's seeds and fingerprints. The batch is short if the search gives up."""
        mix, selection, seeds = self._mix, self._selection, array("Q")
        if numbers.start % mix.width:  # the rest of the pair that was picked last
            position = selection.positions[0]
            seeds.extend(mix.streams[0].seeds(range(position - 1, position)))
        new, fingerprints = selection.pick(mix.picks_for(numbers.stop) - selection.picked, surveys)
        seeds.frombytes(new)
        found = range(numbers.start, min(numbers.stop, selection.picked * mix.width))
        return _Batch(found, seeds), fingerprints

    def _take_back(self, pending: deque[_Call], failure: GenerationError | None) -> None:
        if failure is None:
            self._output = _Output(pending[0].output - 1)
        elif self._try_items:  # it worked a moment ago
            raise failure
        else:
            self._try_items = True
        fingerprints = b"".join(it.fingerprints for call in pending for it in call.checkpoints)
        picked = self._mix.picks_for(self._done)
        self._selection.restart(picked, pending[0].positions_before, dropping=fingerprints)


def _has_arrived(content: Encoded | Draft) -> bool:
    return not isinstance(content, Draft) or content.has_arrived()


def _size(content: Encoded | Draft) -> int:
    if isinstance(content, Draft):
        return content.size
    return len(content) if isinstance(content, bytes) else int(content.get_total_buffer_size())


class _Surveys:
    """Keeps workers surveying each stream ahead of the selection."""

    def __init__(self, job: Broadcast[_Job], pool: Pool, try_items: bool) -> None:
        self._job, self._pool, self._try_items = job, pool, try_items
        streams = job.value.mix.streams
        self._sizers = [BatchSizer(pool, 1 / len(streams)) for _ in streams]
        self._pending: list[deque[tuple[int, Future[tuple[Survey, float]]]]] = [
            deque() for _ in streams
        ]

    def __call__(self, stream: int, start: int, needed: int) -> Survey:
        sizer, pending = self._sizers[stream], self._pending[stream]
        ahead = min(sizer.calls_ahead(), max(2, sizer.calls_ahead() // len(self._sizers)))
        # A little more than is expected saves a last short call.
        following, end = pending[-1][0] if pending else start, start + needed + needed // 50
        while len(pending) < ahead and following < end:
            positions = range(following, min(following + sizer.length(needed), end))
            call = self._pool.executor.submit(
                _survey, self._job, stream, positions, self._try_items
            )
            pending.append((following := positions.stop, call))
        survey, seconds = self._pool.result(pending.popleft()[1])
        sizer.record(survey.stop - start, seconds, 8 * len(survey.candidates))
        return survey

    def cancel(self) -> None:
        for pending in self._pending:
            for _, call in pending:
                call.cancel()


@dataclass(frozen=True)
class _Job:
    """What a worker needs to know of the set. This and all that follows run in a worker."""

    mix: Mix
    layout: Layout
    encoder: Encoder

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for task in {type(task) for task in self.mix.tasks}:
            with suppress(OptionError):  # its hooks may look it up by name
                register_task(task)

    def warm_up(self) -> None:
        """Load the libraries that encode rows."""
        self.encoder.encode([])

    def rows(self, batch: _Batch) -> Iterator[Row]:
        (numbers, seeds), make_rows = batch, self.layout.rows
        tasks, width = self.mix.tasks, self.mix.width
        options = [compact_json(task.options) for task in tasks]
        first_pick = numbers.start // width
        for number in numbers:
            turn = number % len(tasks)
            item = tasks[turn].item(seeds[number // width - first_pick])
            yield from make_rows(item, type(tasks[turn]), options[turn])
        # A pair stands or falls as one, so the batch that begins it tries the rest of it.
        if (begun := numbers.stop % width) and begun <= len(numbers):
            for task in tasks[begun:]:
                task.item(seeds[-1])

    def build(self, batch: _Batch, output: _Output, drafts: str | None) -> Encoded | Draft:
        rows, encoder = self.rows(batch), self.encoder
        if output == _Output.ROWS:
            return encoder.encode(rows)
        if output == _Output.SHARD or drafts is None:
            encoder.write_rows(memory := io.BytesIO(), rows)
            return memory.getvalue()
        # Under a name of its own, since a cluster may run a call twice.
        with new_file(path := os.path.join(drafts, os.urandom(8).hex())) as file:
            encoder.write_rows(file, rows)
            return Draft(path, file.tell())


def _survey(
    job: Broadcast[_Job], stream: int, positions: range, try_items: bool
) -> tuple[Survey, float]:
    candidates, watch = job.value.mix.streams[stream], Stopwatch()
    return candidates.survey(positions, try_items=try_items), watch.seconds()


def _build(
    job: Broadcast[_Job], batches: list[_Batch], output: _Output, drafts: str | None
) -> _Built:
    if output != _Output.ROWS and not job.value.encoder.is_the_same_here:
        return _Built([])
    job.value.warm_up()  # before the clock starts
    watch = Stopwatch()
    try:
        contents = [job.value.build(batch, output, drafts) for batch in batches]
    except GenerationError as error:
        return _Built([], failure=error)
    except OSError:
        if output != _Output.DRAFT:
            raise
        return _Built([])  # if the disk is at fault, the coordinator meets that too, and reports it
    return _Built(contents, watch.seconds())
