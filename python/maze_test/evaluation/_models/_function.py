"""A Python function as a model."""

from __future__ import annotations

import inspect
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from maze_test.errors import OptionError
from maze_test.evaluation._models._model import EndpointError, Model, Question, in_background
from maze_test.evaluation._models._response import Failure, Response

ReplyFunction = Callable[[Any], str | None] | Callable[[Any], Awaitable[str | None]]
"""Gets a prompt, or in a task of many turns the list of messages."""


class FunctionModel(Model):
    """A plain or async function from question to reply. An exception in it is an `error`."""

    def __init__(self, function: ReplyFunction, name: str | None, concurrency: int | None) -> None:
        self._function = function
        self._is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        name = name or getattr(function, "__name__", type(function).__name__)
        self.settings = {"model": name}
        self.plan = {}
        # A plain function may not be safe in threads, so it gets them only on request.
        self.concurrency = concurrency or (8 if self._is_async else 1)

    def ask(self, question: Question) -> Future[Response]:
        if self._is_async:
            return in_background(self._await(lambda: self._function(question)))
        future: Future[Response] = Future()
        if self.concurrency == 1:
            future.set_result(self._call(question))
        else:  # not a pool, whose threads would hold up the exit after Ctrl-C
            threading.Thread(target=self._settle, args=(future, question), daemon=True).start()
        return future

    def _settle(self, future: Future[Response], question: Question) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(self._call(question))
            except BaseException as error:
                future.set_exception(error)

    def _call(self, question: Question) -> Response:
        start = time.monotonic()
        try:
            reply = self._function(question)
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
