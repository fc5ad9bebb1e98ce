"""Where the work runs, how much of it a call takes, and how a user's own task gets there."""

from __future__ import annotations

import io
import logging
import math
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from maze_test.errors import MazeTestError, OptionError
from maze_test.task.options import describe

T = TypeVar("T")

# A call costs a Dask client some milliseconds, but long calls leave workers idle at the end.
_SHORT_CALL_SECONDS, _LONG_CALL_SECONDS = 0.25, 4.0
_CALL_BYTES = 8 * 2**20
_CALLS_PER_WORKER = 2
_SECONDS_TO_TRUST = 0.05
_SECONDS_WORTH_A_PROCESS = 0.5
_SECONDS_OF_TIMING, _MOST_TIMINGS = 0.005, 20

_log = logging.getLogger("maze_test")


class Pool(NamedTuple):
    """An executor and its `width`: the calls that can run at once. That may raise to give up."""

    executor: Executor
    width: Callable[[], int]

    def result(self, future: Future[T]) -> T:
        while not future.done():
            self.width()
            wait([future], timeout=0.5)
        return future.result()


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., T], /, *args: Any, **keywords: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*args, **keywords))
        return future


_NO_WORKERS = Pool(_ThisProcess(), lambda: 0)


@dataclass(frozen=True)
class Workers:
    """The user's choice: so many processes here, an executor, or a Dask scheduler."""

    count: int | None
    executor: Executor | None
    scheduler: str | None

    def __post_init__(self) -> None:
        if self.scheduler is not None and (self.count or self.executor):
            raise OptionError("give either a scheduler or a number of workers, not both")
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise OptionError(
                f"executor must be a concurrent.futures one, not {describe(self.executor)}"
            )

    @contextmanager
    def pool(self, job: Broadcast[Any], items: int, seconds_each: float) -> Iterator[Pool]:
        """Start the chosen workers, or without a choice, as many processes as the work repays."""
        try:
            with ExitStack() as stack:
                if self.scheduler is not None:
                    from maze_test.datasets._dask import dask_executor  # asyncio is slow to import

                    cluster = stack.enter_context(dask_executor(self.scheduler))
                    yield Pool(cluster, cluster.threads)
                elif self.executor is not None:
                    width = self.count or getattr(self.executor, "_max_workers", None) or _cores()
                    yield Pool(self.executor, lambda: width)
                else:
                    repaid = math.ceil(items * seconds_each / _SECONDS_WORTH_A_PROCESS)
                    count = min(items, self.count or (min(repaid, _cores()) if repaid > 1 else 1))
                    yield _start_processes(count, job, stack) if count > 1 else _NO_WORKERS
        except (BrokenExecutor, CancelledError) as error:
            is_local = self.scheduler is None and self.executor is None
            cause = "a worker process ended, perhaps for want of memory" if is_local else str(error)
            raise MazeTestError(f"the work was cut short: {cause or 'cancelled'}") from None


def _cores() -> int:
    """Count the cores that this process may use, within a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def _start_processes(count: int, job: Broadcast[Any], stack: ExitStack) -> Pool:
    from maze_test._util.processes import Processes

    try:
        _ = job.pickled
        pool = Pool(stack.enter_context(closing(Processes(count))), lambda: count)
        # All at once, or each worker would load its libraries while the others wait for it.
        calls = [pool.executor.submit(_warm_up, job) for _ in range(count)]
        pool.result(calls[0])
    # A daemon may start no processes, and some containers have no semaphores.
    except (MazeTestError, AssertionError, NotImplementedError, OSError) as error:
        _log.warning("Working in one process, since %s.", error)
        stack.close()
        return _NO_WORKERS
    return pool


def _warm_up(job: Broadcast[Any]) -> None:
    job.value.warm_up()


class Stopwatch:
    """Gives CPU time, which a busy machine does not stretch, unless the work mostly waits."""

    def __init__(self) -> None:
        self._cpu, self._clock = time.thread_time(), time.perf_counter()

    def seconds(self) -> float:
        return max(time.thread_time() - self._cpu, (time.perf_counter() - self._clock) / 10)


def least_seconds(work: Callable[[], object]) -> float:
    """Time some work, again and again if it is brief, since any code's first runs are slow."""
    times: list[float] = []
    while sum(times) < _SECONDS_OF_TIMING and len(times) < _MOST_TIMINGS:
        watch = Stopwatch()
        work()
        times.append(watch.seconds())
    return min(times)


class BatchSizer:
    """Sizes calls by what the earlier ones cost. Their length never shows in the output."""

    def __init__(self, pool: Pool, share_of_memory: float = 1.0) -> None:
        self._pool, self._most_bytes = pool, _CALL_BYTES * share_of_memory
        self._units, self._seconds, self._bytes = 0, 0.0, 0
        # A median passes over the call in which a worker loaded its libraries.
        self._recent_costs: deque[float] = deque(maxlen=5)

    def record(self, units: int, seconds: float, size: int) -> None:
        self._units += units
        self._seconds += seconds
        self._bytes += size
        self._recent_costs.append(max(seconds / max(1, units), 1e-7))

    def length(self, remaining: int, memory: float = 1.0) -> int:
        """Choose how many of the `remaining` units the next call takes.

        Its result may take `memory` times the usual bytes.
        """
        if not self._units:
            return 1
        cost = sorted(self._recent_costs)[(len(self._recent_costs) - 1) // 2]
        its_share = remaining / (_CALLS_PER_WORKER * width) if (width := self._pool.width()) else 0
        by_time = min(max(its_share, _SHORT_CALL_SECONDS / cost), _LONG_CALL_SECONDS / cost)
        by_size = memory * self._most_bytes * self._units / max(1, self._bytes)
        return max(1, int(min(by_time, by_size, 1 + 8 * self._units)))

    def calls_ahead(self) -> int:
        """Choose how many calls to queue. It is one until their cost is known."""
        is_known = self._seconds >= _SECONDS_TO_TRUST or self._bytes >= self._most_bytes
        return max(1, _CALLS_PER_WORKER * self._pool.width()) if is_known else 1


class Broadcast(Generic[T]):
    """A value that is pickled once for all calls, and unpickled once in each worker.

    A class that a worker could not import, as from a script or a notebook, travels whole.
    """

    def __init__(self, value: T) -> None:
        self.value = value

    @cached_property
    def pickled(self) -> bytes:
        import cloudpickle

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, part: object) -> Any:
                if isinstance(part, cached_property):  # it holds a lock before Python 3.12
                    return cached_property, (part.func,), {"attrname": part.attrname}
                return super().reducer_override(part)

        with _in_transit():
            Pickler(file := io.BytesIO()).dump(self.value)
        return file.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Received, (self.pickled,)


@dataclass(frozen=True)
class _Received:
    """A broadcast in a worker. It is unpickled within a call, so a failure is that call's error."""

    pickled: bytes

    @property
    def value(self) -> Any:
        return _unpickled(self.pickled)


@lru_cache(maxsize=4)
def _unpickled(pickled: bytes) -> Any:
    with _in_transit():
        return pickle.loads(pickled)


@contextmanager
def _in_transit() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise MazeTestError(
            f"the task cannot be sent to a worker ({type(error).__name__}: {error})"
        ) from None
