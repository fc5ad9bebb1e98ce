"""Does each request's work in another process, which can be stopped whatever it is doing."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Any

from maze_test._util.processes import Processes

_WORKERS = 2
_MOST_REQUESTS = 32


class Busy(Exception):
    """Too many requests are waiting."""


class Workers:
    """A pool whose workers are separate executors, so that one can be killed and replaced."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._idle: asyncio.LifoQueue[Processes] = asyncio.LifoQueue()
        self._all: set[Processes] = set()
        self._requests = 0
        for _ in range(_WORKERS):
            self._add()

    async def run(self, function: Callable[..., Any], *args: Any) -> Any:
        """Call `function` in a worker, for up to `seconds`. Cancelling this stops the work."""
        if self._requests >= _MOST_REQUESTS:
            raise Busy
        self._requests += 1
        try:
            return await self._run_on(await self._idle.get(), function, args)
        finally:
            self._requests -= 1

    def close(self) -> None:
        for worker in self._all:
            worker.close()

    async def _run_on(self, worker: Processes, function: Callable[..., Any], args: Any) -> Any:
        work = asyncio.wrap_future(worker.submit(function, *args))
        try:
            return await asyncio.wait_for(work, self.seconds)
        except (asyncio.TimeoutError, asyncio.CancelledError, BrokenExecutor):
            self._all.remove(worker)
            worker.close()
            self._add()
            raise
        finally:
            if worker in self._all:
                self._idle.put_nowait(worker)

    def _add(self) -> None:
        worker = Processes(1)
        self._all.add(worker)
        self._idle.put_nowait(worker)
