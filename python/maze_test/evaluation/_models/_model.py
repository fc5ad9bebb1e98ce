"""What the runner needs of a model, and a Python function as one."""

from __future__ import annotations

import asyncio
import errno
import inspect
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Any, Literal, TypeVar

from maze_test.errors import MazeTestError, OptionError
from maze_test.evaluation._models._cut_prompts import PromptCheck
from maze_test.evaluation._models._records import Failure, Question, Response
from maze_test.evaluation._models._secrets import Secrets

T = TypeVar("T")
ReplyFunction = Callable[[Any], str | None] | Callable[[Any], Awaitable[str | None]]
"""Gets a prompt, or the list of messages where there are many turns or an image."""

_SHORTEST_UNIQUE_ID = 16
"""Some servers give every response one short id, or a number under 1,000."""

_loops: dict[int, asyncio.AbstractEventLoop] = {}
"""One for each process and never closed: a user's async client stays bound to its loop."""


class EndpointError(MazeTestError):
    """The model cannot be asked at all, so the run stops. What it finished is kept.

    `cause` is set where only some items are out of the model's reach: it takes no `images`, or
    it gives `reasoning` where the task forbids that.
    """

    def __init__(self, message: str, cause: Literal["images", "reasoning"] | None = None) -> None:
        super().__init__(message)
        self.cause = cause


def stop_if_out_of_descriptors(error: BaseException) -> None:
    """Stop the run if a connection or a file failed because the process may open no more."""
    if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
        raise EndpointError(
            "this process has run out of file descriptors: lower --concurrency, or raise the "
            "limit with ulimit -n; the same command resumes the run"
        ) from error


class Model(ABC):
    """Answers questions, and checks that each response belongs to its question."""

    settings: dict[str, Any]
    """What makes two runs the same model's."""
    plan: dict[str, Any]
    """What is recorded about it, but may change on resume."""
    concurrency: int
    checks_prompts = False
    """Whether a prompt that was provably cut is an error. Otherwise its reply is only marked."""
    streamed_tokens = 0
    """The pieces of text that have arrived in streams, which the progress bar shows."""
    resumes_replies = False
    """The runner sets this where the run already holds replies under the same settings."""

    def __init__(self) -> None:
        self.prompts = PromptCheck()
        self._samples_by_reply: dict[int, int] = {}

    @abstractmethod
    def ask(self, question: Question) -> Future[Response]:
        """Start one request. The future raises only what must stop the whole run."""

    def check(self, question: Question, response: Response) -> Response:
        """Add an error or a mark to a response that came from a cache, or after a cut prompt."""
        if response.error:
            return response
        if not question.turns and self.remember(question, response) != question.sample:
            message = "a cache gave the response of another sample again; turn that cache off"
            return response.replace(error=Failure("cached", message))
        checked = self.prompts.checked(question, response)
        if checked.error and not self.checks_prompts:
            return response.replace(may_be_cut=True)
        return checked

    def remember(self, question: Question, response: Response) -> int:
        """Note an opening's reply, and give the first sample that got this very response."""
        if len(response.response_id or "") < _SHORTEST_UNIQUE_ID:
            return question.sample
        key = hash((question.item.id, response.response_id, response.reply))
        return self._samples_by_reply.setdefault(key, question.sample)

    def close(self) -> None:  # noqa: B027
        """Give up what is in flight."""


def in_background(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Run a coroutine on a loop of our own, since a notebook's is busy running the caller."""
    process = os.getpid()
    if process not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(process, loop) is loop:
            threading.Thread(target=loop.run_forever, name="maze-test", daemon=True).start()
        else:  # another thread was first
            loop.close()
    return asyncio.run_coroutine_threadsafe(coroutine, _loops[process])


class FunctionModel(Model):
    """A plain or async function from question to reply. An exception in it is an `error`."""

    def __init__(self, function: ReplyFunction, name: str | None, concurrency: int | None) -> None:
        super().__init__()
        self._function = function
        self._is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        name = name or getattr(function, "__name__", type(function).__name__)
        self.settings = {"model": name}
        self.plan = {}
        # A plain function may not be safe in threads, so it gets them only on request.
        self.concurrency = concurrency or (8 if self._is_async else 1)

    def ask(self, question: Question) -> Future[Response]:
        item = question.item
        needs_messages = question.has_images or item.multi_turn
        argument = question.messages if needs_messages else item.prompt
        if self._is_async:
            return in_background(self._await(lambda: self._function(argument)))
        future: Future[Response] = Future()
        if self.concurrency == 1:
            future.set_result(self._call(argument))
        else:  # not a pool, whose threads would hold up the exit after Ctrl-C
            threading.Thread(target=self._settle, args=(future, argument), daemon=True).start()
        return future

    def _settle(self, future: Future[Response], argument: object) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(self._call(argument))
            except BaseException as error:
                future.set_exception(error)

    def _call(self, argument: object) -> Response:
        start = time.monotonic()
        try:
            reply = self._function(argument)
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
    """Make a response of what a function returned or raised."""
    seconds = round(time.monotonic() - start, 3)
    if isinstance(outcome, Exception):
        # The function's own client may repeat its key.
        keys = Secrets(value for name, value in os.environ.items() if name.endswith("_API_KEY"))
        message = keys.hidden_in_error(f"{type(outcome).__name__}: {outcome}")
        return Response(seconds=seconds, error=Failure("exception", message))
    if outcome is not None and not isinstance(outcome, str):
        raise OptionError(f"the model's function must return text, not {type(outcome).__name__}")
    return Response(outcome, seconds=seconds)
