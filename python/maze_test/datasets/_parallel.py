"""Examines candidates ahead in batches, on any executor, and hands them over in order."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from dataclasses import dataclass
from typing import Any, NamedTuple

from maze_test.datasets._formats import Encoded
from maze_test.errors import GenerationError, MazeTestError
from maze_test.task.sampling import Candidate, Selection, Stream

_BATCH_SECONDS = 0.25
_BATCH_BYTES = 2 * 2**20
_BATCHES_PER_WORKER = 3
# Where fewer than one candidate in this many is kept, making each one's item would be a waste.
_MOSTLY_REPEATS = 4


@dataclass(frozen=True)
class Pool:
    """`width` is how many calls can run at once. It is asked often, and may raise to give up."""

    submit: Callable[..., Future[Any]]
    width: Callable[[], int]


class _Batch(NamedTuple):
    positions: range
    found: dict[int, Candidate[Encoded]]
    seconds: float
    size: int


def _examine(stream: Stream[Encoded], positions: range, make_items: bool) -> _Batch:
    """Runs in a worker."""
    start, found, size = time.perf_counter(), {}, 0
    for position in positions:
        if (candidate := stream.examine(position)) is None:
            continue
        fingerprint, made = candidate
        if made is None and make_items:
            made = stream.attempt(position)
            size += 0 if isinstance(made, GenerationError) else made[0]
        found[position] = (fingerprint, made)
    return _Batch(positions, found, time.perf_counter() - start, size)


def examined_ahead(
    selection: Selection[Encoded], lane: int, pool: Pool
) -> Iterator[Candidate[Encoded] | None]:
    """What `Stream.examine` gives for each position that `selection` has yet to reach."""
    stream, lanes = selection.streams[lane], len(selection.streams)
    following = selection.positions[lane]
    pending: deque[Future[_Batch]] = deque()
    measured, seconds, size = 0, 0.0, 0
    while True:
        # Batches grow only as fast as their cost is known. Their length never shows in the output.
        limits_used = max(seconds / _BATCH_SECONDS, size * lanes / _BATCH_BYTES, 1.0)
        length = max(1, int(measured / limits_used))
        reached, kept = selection.positions[lane] * stream.share, selection.found / lanes
        make_items = reached < _MOSTLY_REPEATS * (kept + 10)
        try:
            while len(pending) < _BATCHES_PER_WORKER * pool.width():
                positions = range(following, following + length)
                pending.append(pool.submit(_examine, stream, positions, make_items))
                following += length
            batch = _result(pending.popleft(), pool)
        except (BrokenExecutor, CancelledError) as error:
            raise MazeTestError(f"the work was cut short: {str(error) or 'cancelled'}") from None
        measured += len(batch.positions)
        seconds += batch.seconds
        size += batch.size
        for position in batch.positions:
            yield batch.found.pop(position, None)


def _result(future: Future[_Batch], pool: Pool) -> _Batch:
    while not future.done():
        pool.width()
        wait([future], timeout=0.5)
    return future.result()
