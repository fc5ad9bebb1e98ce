"""What the runner needs of a model, and a Python function as one."""

from __future__ import annotations

import asyncio
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, Protocol, TypeVar

from maze_test.errors import MazeTestError, OptionError
from maze_test.evaluation._models._response import Failure, Response

T = TypeVar("T")
ReplyFunction = Callable[[str], str | None] | Callable[[str], Awaitable[str | None]]


class EndpointError(MazeTestError):
    """The model cannot be asked at all, so the run stops. What it finished is kept."""


class Model(Protocol):
    settings: dict[str, Any]
    """What makes two runs the same model's."""
    plan: dict[str, Any]
    """What is recorded about it, but may change on resume."""
    concurrency: int

    def ask(self, prompt: str) -> Future[Response]:
        """Start one request. The future raises only what must stop the whole run."""

    def close(self) -> None: ...


def in_background(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Runs on a loop of our own, since a notebook's is busy running the caller."""
    return asyncio.run_coroutine_threadsafe(coroutine, _loop(os.getpid()))


@cache
def _loop(_process: int) -> asyncio.AbstractEventLoop:
    """One for each process and never closed: a user's async client stays bound to its loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="maze-test requests", daemon=True).start()
    return loop


class FunctionModel:
    """A plain or async function from prompt to reply. An exception in it is an `error`."""

    def __init__(self, function: ReplyFunction, name: str | None, concurrency: int | None) -> None:
        self._function = function
        self._is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        name = name or getattr(function, "__name__", type(function).__name__)
        self.settings: dict[str, Any] = {"model": name}
        self.plan: dict[str, Any] = {}
        # A plain function may not be safe in threads, so it gets them only on request.
        self.concurrency = concurrency or (8 if self._is_async else 1)

    def ask(self, prompt: str) -> Future[Response]:
        if self._is_async:
            return in_background(self._await(lambda: self._function(prompt)))
        future: Future[Response] = Future()
        if self.concurrency == 1:
            future.set_result(self._call(prompt))
        else:  # not a pool, whose threads would hold up the exit after Ctrl-C
            threading.Thread(target=self._settle, args=(future, prompt), daemon=True).start()
        return future

    def close(self) -> None:
        pass

    def _settle(self, future: Future[Response], prompt: str) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(self._call(prompt))
            except BaseException as error:
                future.set_exception(error)

    def _call(self, prompt: str) -> Response:
        start = time.monotonic()
        try:
            reply = self._function(prompt)
        except Exception as error:
            return _response(error, start)
        if inspect.isawaitable(reply):  # such as `lambda prompt: client.ask(prompt)`
            return in_background(self._await(lambda: reply)).result()
        return _response(reply, start)

    @staticmethod
    async def _await(begin: Callable[[], Any]) -> Response:
        start = time.monotonic()
        try:
            reply = await begin()
        except Exception as error:
            reply = error
        except (SystemExit, KeyboardInterrupt) as error:  # these would end the shared loop
            raise EndpointError(f"the model's function raised {error!r}") from None
        return _response(reply, start)


def _response(outcome: object, start: float) -> Response:
    seconds = round(time.monotonic() - start, 3)
    if isinstance(outcome, Exception):
        failure = Failure("exception", f"{type(outcome).__name__}: {outcome}")
        return Response(seconds=seconds, error=failure)
    if outcome is not None and not isinstance(outcome, str):
        raise OptionError(f"the model's function must return text, not {type(outcome).__name__}")
    return Response(outcome, seconds=seconds)
