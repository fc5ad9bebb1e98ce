"""Where the work runs, how much is sent at a time, and how a user's own task gets there."""

from __future__ import annotations

import io
import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from maze_test._util.processes import Processes, available_cores
from maze_test.errors import MazeTestError, OptionError
from maze_test.task.options import describe

T = TypeVar("T")

# A call costs a Dask client some milliseconds, but long calls leave workers idle at the end.
_SHORT_CALL_SECONDS, _LONG_CALL_SECONDS = 0.25, 4.0
_CALL_BYTES = 8 * 2**20
_CALLS_PER_WORKER = 2
_SECONDS_TO_TRUST = 0.05
_ROWS_WORTH_A_START = 1000

_log = logging.getLogger("maze_test")


@dataclass(frozen=True)
class Pool:
    """`width` is how many calls can run at once. It is asked often, and may raise to give up."""

    submit: Callable[..., Future[Any]]
    width: Callable[[], int]

    def result(self, future: Future[T]) -> T:
        while not future.done():
            self.width()
            wait([future], timeout=0.5)
        return future.result()


def _call_here(function: Callable[..., T], *args: Any) -> Future[T]:
    future: Future[T] = Future()
    future.set_result(function(*args))
    return future


_THIS_PROCESS = Pool(_call_here, lambda: 0)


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
    def pool(self, parcel: Parcel[Any], rows: int) -> Iterator[Pool]:
        try:
            if self.scheduler is not None:
                from maze_test.datasets._cluster import dask_client  # asyncio is slow to import

                with dask_client(self.scheduler) as (submit, threads):
                    yield Pool(submit, threads)
            elif self.executor is not None:
                its_own = getattr(self.executor, "_max_workers", None)
                width = self.count or its_own or available_cores()
                yield Pool(self.executor.submit, lambda: width)
            elif (width := min(self.count or available_cores(), rows)) > 1:
                with closing(Processes(width)) as processes:
                    pool = Pool(processes.submit, lambda: width)
                    at_once = min(width, 1 + rows // _ROWS_WORTH_A_START)
                    yield pool if _arrives(parcel, pool, at_once) else _THIS_PROCESS
            else:
                yield _THIS_PROCESS
        except (BrokenExecutor, CancelledError) as error:
            raise MazeTestError(f"the work was cut short: {str(error) or 'cancelled'}") from None


class Stopwatch:
    """Gives CPU time, which a busy machine does not stretch, unless the work mostly waits."""

    def __init__(self) -> None:
        self._cpu, self._clock = time.thread_time(), time.perf_counter()

    def seconds(self) -> float:
        return max(time.thread_time() - self._cpu, (time.perf_counter() - self._clock) / 10)


class Pace:
    """Sizes calls by what the earlier ones cost. Their length never shows in the output."""

    def __init__(self, share_of_memory: float = 1.0) -> None:
        self._most_bytes = _CALL_BYTES * share_of_memory
        self._units, self._seconds, self._bytes = 0, 0.0, 0
        # A median passes over the call in which a worker loaded its libraries.
        self._recent_costs: deque[float] = deque(maxlen=5)

    def record(self, units: int, seconds: float, size: int) -> None:
        self._units += units
        self._seconds += seconds
        self._bytes += size
        self._recent_costs.append(max(seconds / max(1, units), 1e-7))

    def affordable(self, remaining: int, pool: Pool, *, is_sent: bool = True) -> int:
        """The units that one call could take, out of those `remaining`.

        The size of the result matters only if it `is_sent`, and not written by the worker.
        """
        if not self._units:
            return 1
        cost = sorted(self._recent_costs)[(len(self._recent_costs) - 1) // 2]
        its_share = remaining / (_CALLS_PER_WORKER * width) if (width := pool.width()) else 0
        by_time = min(max(its_share, _SHORT_CALL_SECONDS / cost), _LONG_CALL_SECONDS / cost)
        by_size = self._most_bytes * self._units / max(1, self._bytes)
        return max(1, int(min(by_time, by_size) if is_sent else by_time))

    def length(self, remaining: int, pool: Pool, *, is_sent: bool = True) -> int:
        """As many as are affordable, but not far more than have been measured."""
        return min(self.affordable(remaining, pool, is_sent=is_sent), 1 + 8 * self._units)

    def calls_ahead(self, pool: Pool) -> int:
        """One at a time until the cost is known, since a short call is mostly overhead."""
        is_known = self._seconds >= _SECONDS_TO_TRUST or self._bytes >= self._most_bytes
        return max(1, _CALLS_PER_WORKER * pool.width()) if is_known else 1


class Parcel(Generic[T]):
    """A value that is pickled once for all calls, and unpickled once in each worker.

    A class that a worker could not import, as from a script or a notebook, travels whole.
    """

    def __init__(self, value: T) -> None:
        self._value = value

    def open(self) -> T:
        return self._value

    @cached_property
    def _pickled(self) -> bytes:
        with _in_transit():
            return _dumps(self._value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Arrived, (self._pickled,)


def _dumps(value: object) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, part: object) -> Any:
            if isinstance(part, cached_property):  # it holds a lock before Python 3.12
                return cached_property, (part.func,), {"attrname": part.attrname}
            return super().reducer_override(part)

    Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


@dataclass(frozen=True)
class _Arrived:
    """A parcel in a worker. Opening it within the call turns a failure into the call's error."""

    pickled: bytes

    def open(self) -> Any:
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


def _arrives(parcel: Parcel[Any], pool: Pool, workers: int) -> bool:
    """Also starts so many workers side by side. Others start when they are needed."""
    try:
        calls = [pool.submit(_try_opening, parcel) for _ in range(workers)]
        pool.result(calls[0])
    except MazeTestError as error:
        _log.warning("Working in one process, since %s.", error)
        return False
    return True


def _try_opening(parcel: Parcel[Any]) -> None:
    parcel.open()
