"""Keeps a model busy, and scores and records each reply as it arrives."""

from __future__ import annotations

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from maze_test._util.progress import progress_bar
from maze_test.evaluation._models import EndpointError, Failure, Model, Response
from maze_test.evaluation._runs._recorder import Recorder, recording
from maze_test.evaluation._runs._records import Result
from maze_test.evaluation._runs._scoring import rescore_result
from maze_test.task import Item

_log = logging.getLogger("maze_test")


class Request(NamedTuple):
    number: int
    """The item's index in the run."""
    sample: int
    item: Item


class Runner:
    """At most `concurrency` requests are ever asked but not yet recorded."""

    def __init__(self, model: Model, recorder: Recorder, advance: Callable[[int], object]) -> None:
        self.recorder = recorder
        self._model, self._advance = model, advance
        self._in_flight: dict[Future[Response], Request] = {}
        self._arrived: SimpleQueue[Future[Response]] = SimpleQueue()
        self._causes_told: set[str] = set()
        self._has_a_reply = any(
            result.score is not None for result in recorder.store.results.values()
        )
        self._refusals = 0

    def ask(self, requests: Iterable[Request]) -> None:
        """Returns once every request has its result."""
        try:
            self._ask(iter(requests))
        finally:
            self._abandon()

    def _ask(self, requests: Iterator[Request]) -> None:
        """Makes items while it waits, so that a place is filled as soon as it is free."""
        ready: deque[Request] = deque()
        end: Exception | None = None
        places = self._model.concurrency
        while end is None or ready or self._in_flight:
            if ready and len(self._in_flight) < places:
                self._start(ready.popleft())
            elif end is None and len(ready) < places and self._arrived.empty():
                try:
                    ready.append(next(requests))
                except Exception as error:  # replies under way are paid for, so they come first
                    end = error
            else:
                self._record_next()
        if not isinstance(end, StopIteration):
            raise end

    def _start(self, request: Request) -> None:
        future = self._model.ask(request.item.prompt)
        self._in_flight[future] = request
        future.add_done_callback(self._arrived.put)

    def _record_next(self) -> None:
        with suppress(Empty):
            future = self._arrived.get(timeout=0.2)  # Windows sees no Ctrl-C in an endless wait
            if error := self._record(future).error:
                self._notice(error)
            else:
                self._has_a_reply = True

    def _record(self, future: Future[Response]) -> Response:
        index, sample, item = self._in_flight[future]
        response = future.result()
        result = rescore_result(Result(index, sample, item, response, None), self.recorder.settings)
        try:
            self.recorder.add(result)
        except OSError:  # half a line may be written, and it must stay the last
            self._cancel()
            raise
        del self._in_flight[future]
        self._advance(1)
        return response

    def _notice(self, error: Failure) -> None:
        if error.cause in ("rejected", "bad-response") and not self._has_a_reply:
            # Refusals come back sooner than replies, so a few prove nothing about the settings.
            self._refusals += 1
            if self._refusals >= max(10, 2 * self._model.concurrency):
                raise EndpointError(
                    f"stopped after {self._refusals} requests failed and none got a reply; "
                    f"check the settings ({error.message})"
                )
        if error.cause not in self._causes_told:
            self._causes_told.add(error.cause)
            _log.warning("A request failed (%s): %r", error.cause, error.message)

    def _abandon(self) -> None:
        """After Ctrl-C or a stop, keeps the replies that are in and gives up the rest."""
        try:
            for future in list(self._in_flight):
                if future.done() and not future.cancelled() and future.exception() is None:
                    self._record(future)
        finally:
            self._cancel()

    def _cancel(self) -> None:
        while self._in_flight:
            self._in_flight.popitem()[0].cancel()


@contextmanager
def running(
    model: Model,
    output: str | os.PathLike[str] | None,
    settings: dict[str, Any],
    plan: dict[str, Any],
    progress: bool,
) -> Iterator[Runner]:
    """A runner for a new or resumed run of `plan["n"]` items and `plan["samples"]` samples."""
    n, samples = plan["n"], plan["samples"]
    with closing(model), recording(output, settings | model.settings, plan | model.plan) as kept:
        done = sum(
            kept.store.is_scored(*key)
            for key in kept.store.results
            if key[0] < n and key[1] < samples
        )
        if done and progress:
            _log.warning("Resuming %s: %d of %d replies are in.", output, done, n * samples)
        with progress_bar(n * samples, "replies", done=done, show=progress) as advance:
            yield Runner(model, kept, advance)
