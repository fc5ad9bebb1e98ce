"""A Dask cluster as a pool. Its workers need maze-test, but no shared disk."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from maze_test._core import VERSION
from maze_test._extras import require_extra
from maze_test.datasets._parallel import Pool
from maze_test.errors import MazeTestError, OptionError

_CONNECT_SECONDS = 10
_MOST_SECONDS_WITHOUT_WORKERS = 300
_SECONDS_BETWEEN_COUNTS = 2

_log = logging.getLogger("maze_test")


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    require_extra("dask", "a Dask scheduler", "distributed")
    import distributed

    dask: Any = distributed  # it is only partly typed
    if not address.strip():
        raise OptionError("the scheduler's address is empty")
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise OptionError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        _check_versions(client)
        yield Pool(client.get_executor(pure=False).submit, _Census(client).threads)
    except dask.KilledWorker:
        raise MazeTestError("several Dask workers died on the same items: see their logs") from None
    except Exception as error:
        if isinstance(error, MazeTestError) or client.status == "running":
            raise
        raise MazeTestError(f"lost the Dask scheduler at {address}") from None
    finally:
        client.close(timeout=_CONNECT_SECONDS)


def _check_versions(client: Any) -> None:
    from importlib.metadata import version

    found = client.run(version, "maze-test", on_error="return")
    for worker, theirs in found.items():
        if isinstance(theirs, ImportError) or (isinstance(theirs, str) and theirs != VERSION):
            has = f"maze-test {theirs}" if isinstance(theirs, str) else "no maze-test"
            raise MazeTestError(f"the Dask worker {worker} has {has}: install {VERSION} there")


class _Census:
    """Follows a cluster that grows and shrinks, and gives up on one that stays empty."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._threads = 1
        self._counted = float("-inf")
        self._last_staffed = time.monotonic()

    def threads(self) -> int:
        now = time.monotonic()
        if now - self._counted >= _SECONDS_BETWEEN_COUNTS:
            try:
                before, self._threads = self._threads, sum(self._client.nthreads().values())
            except (
                OSError,
                AttributeError,
            ):  # a client that has lost its scheduler sets it to None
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
