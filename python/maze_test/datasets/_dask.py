"""A Dask cluster as an executor. Its workers need maze-test, but no shared disk."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any, TypeVar

from maze_test._core import VERSION
from maze_test._util.extras import require_extra
from maze_test.errors import MazeTestError, OptionError

T = TypeVar("T")

_CONNECT_SECONDS = 10
_MOST_SECONDS_WITHOUT_WORKERS = 300
_SECONDS_BETWEEN_COUNTS = 2

_log = logging.getLogger("maze_test")


@contextmanager
def dask_executor(address: str) -> Iterator[DaskExecutor]:
    require_extra("dask", "a Dask scheduler", "distributed")
    import distributed

    dask: Any = distributed  # it is only partly typed
    client = _connect(dask, address)
    client_log = logging.getLogger("distributed.client")
    client_log.addFilter(_has_no_traceback)
    try:
        _check_versions(client)
        with DaskExecutor(client) as executor:
            yield executor
    except dask.KilledWorker:
        raise MazeTestError("several Dask workers died on the same items: see their logs") from None
    except Exception:
        if client.status == "running":
            raise
        raise MazeTestError(f"lost the Dask scheduler at {address}") from None
    finally:
        client.close(timeout=_CONNECT_SECONDS)
        client_log.removeFilter(_has_no_traceback)


class DaskExecutor(Executor):
    """Runs calls on a cluster. Dask's own executor hangs if a result cannot be fetched."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads = 1
        self._counted = float("-inf")
        self._last_staffed = time.monotonic()

    def submit(self, function: Callable[..., T], /, *args: Any, **keywords: Any) -> Future[T]:
        remote = self._client.submit(function, *args, pure=False, **keywords)

        # It cannot be cancelled: a gather that is leaves a task which later prints a traceback.
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()

        async def fetch() -> None:
            try:
                future.set_result(await self._client.gather(remote, asynchronous=True))
            except BaseException as error:
                future.set_exception(error)

        asyncio.run_coroutine_threadsafe(fetch(), self._client.loop.asyncio_loop)
        return future

    def threads(self) -> int:
        """Count the cluster's threads as it grows and shrinks, and give up if it stays empty."""
        now = time.monotonic()
        if now - self._counted >= _SECONDS_BETWEEN_COUNTS:
            try:
                before, self._threads = self._threads, sum(self._client.nthreads().values())
            except (OSError, AttributeError):  # the client sets a lost scheduler to None
                raise BrokenExecutor("the Dask scheduler is gone") from None
            self._counted = now
            if self._threads:
                self._last_staffed = now
            elif before:
                self._last_staffed = now
                _log.warning("The Dask cluster has no workers: waiting for one.")
            elif now - self._last_staffed > _MOST_SECONDS_WITHOUT_WORKERS:
                raise BrokenExecutor("the Dask cluster still has no workers")
        return max(1, self._threads)


def _connect(dask: Any, address: str) -> Any:
    """Connect in a thread, since a client hangs on an open port that is not a scheduler's."""
    outcome: list[Any] = []

    def attempt() -> None:
        try:
            # A client that is given a malformed address hangs when it is collected.
            dask.comm.get_address_host_port(address)
            outcome.append(dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_CONNECT_SECONDS * 1.5)
    if outcome and not isinstance(outcome[0], Exception):
        return outcome[0]
    cause = outcome[0] if outcome else "no answer; is that its dashboard's port?"
    raise OptionError(f"cannot reach a Dask scheduler at {address}: {cause}")


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Drop the traceback that the client logs for a lost scheduler, which we report in a line."""
    return not record.exc_info


def _check_versions(client: Any) -> None:
    found = client.run(resolve_name, "maze_test:__version__", on_error="return")
    for worker, theirs in found.items():
        if isinstance(theirs, ImportError) or (isinstance(theirs, str) and theirs != VERSION):
            has = f"maze-test {theirs}" if isinstance(theirs, str) else "no maze-test"
            raise MazeTestError(f"the Dask worker {worker} has {has}: install {VERSION} there")
