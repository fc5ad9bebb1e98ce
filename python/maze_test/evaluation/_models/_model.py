"""What the runner needs of a model."""

from __future__ import annotations

import asyncio
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from maze_test.errors import MazeTestError
from maze_test.evaluation._models._response import Response

T = TypeVar("T")
Question = str | list[dict[str, str]]
"""The prompt of a task of one turn, or the messages of an episode so far."""

_loops: dict[int, asyncio.AbstractEventLoop] = {}
"""One for each process and never closed: a user's async client stays bound to its loop."""


class EndpointError(MazeTestError):
    """The model cannot be asked at all, so the run stops. What it finished is kept."""


class Model(ABC):
    settings: dict[str, Any]
    """What makes two runs the same model's."""
    plan: dict[str, Any]
    """What is recorded about it, but may change on resume."""
    concurrency: int
    checks_prompts = False
    """Whether its counts of tokens are to be checked for a prompt that was cut."""
    resumes_replies = False
    """The runner sets this where the run already holds replies under the same settings."""

    @property
    def streamed_tokens(self) -> int:
        return 0

    @abstractmethod
    def ask(self, question: Question) -> Future[Response]:
        """Start one request. The future raises only what must stop the whole run."""

    def close(self) -> None:  # noqa: B027
        """Give up what is in flight."""


def in_background(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Runs on a loop of our own, since a notebook's is busy running the caller."""
    process = os.getpid()
    if process not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(process, loop) is loop:
            threading.Thread(target=loop.run_forever, name="maze-test", daemon=True).start()
        else:  # another thread was first
            loop.close()
    return asyncio.run_coroutine_threadsafe(coroutine, _loops[process])
