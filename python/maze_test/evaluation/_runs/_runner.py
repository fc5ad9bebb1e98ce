"""Keeps a model busy with episodes, and records each reply as it arrives."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from maze_test._util.terminal import progress_bar
from maze_test.evaluation._models import EndpointError, Failure, Model, Response
from maze_test.evaluation._runs._cut_prompts import PromptCheck
from maze_test.evaluation._runs._evaluation import Request
from maze_test.evaluation._runs._file import Path
from maze_test.evaluation._runs._recorder import Recorder, recording
from maze_test.evaluation._runs._records import Result, episode_response
from maze_test.evaluation._runs._scoring import is_multi_turn, play, replay, stored_score
from maze_test.task import Episode

_log = logging.getLogger("maze_test")


class _Play(NamedTuple):
    request: Request
    episode: Episode


class Runner:
    """At most `concurrency` requests are ever asked but not yet recorded."""

    def __init__(self, model: Model, recorder: Recorder, show: Callable[[int], object]) -> None:
        """`show` gets the number of new results, which is 0 when only tokens may have come."""
        self.recorder = recorder
        self._model, self._show, self._store = model, show, recorder.store
        self._ready: deque[_Play] = deque()
        self._in_flight: dict[Future[Response], _Play] = {}
        self._arrived: SimpleQueue[Future[Response]] = SimpleQueue()
        self._causes_told: set[str] = set()
        self._has_a_reply = model.resumes_replies = recorder.run().has_a_reply
        self._refusals = 0
        self._prompts = PromptCheck()
        for result in self._store.results.values() if model.checks_prompts else ():
            for first in result.responses[:1]:
                self._prompts.learn(result.item, len(result.item.prompt), first)

    def ask(self, requests: Iterable[Request]) -> None:
        """Returns once every request has its result."""
        try:
            self._ask(iter(requests))
        finally:
            self._abandon()
        self._withdraw_cut_prompts()

    def _ask(self, requests: Iterator[Request]) -> None:
        """Makes items while it waits, so that a place is filled as soon as it is free."""
        end: Exception | None = None
        places = self._model.concurrency
        while end is None or self._ready or self._in_flight:
            if self._ready and len(self._in_flight) < places:
                self._start(self._ready.popleft())
            elif end is None and len(self._ready) < places and self._arrived.empty():
                try:
                    self._ready.append(self._resumed(next(requests)))
                except Exception as error:  # replies under way are paid for, so they come first
                    end = error
            else:
                self._record_next()
        if not isinstance(end, StopIteration):
            raise end

    def _resumed(self, request: Request) -> _Play:
        turns = self._store.turns(request.number, request.sample)
        return _Play(request, replay(request.item, turns, self.recorder.settings))

    def _start(self, playing: _Play) -> None:
        (index, sample, item), episode = playing
        if episode.done:  # the run was stopped between the last turn and its result
            self._finish(playing, self._store.turns(index, sample)[-1])
            return
        future = self._model.ask(episode.messages if is_multi_turn(item) else item.prompt)
        self._in_flight[future] = playing
        future.add_done_callback(self._arrived.put)

    def _record_next(self) -> None:
        self._show(0)
        with suppress(Empty):
            future = self._arrived.get(timeout=0.2)  # Windows sees no Ctrl-C in an endless wait
            if error := self._record(future).error:
                self._notice(error)
            else:
                self._has_a_reply = True

    def _record(self, future: Future[Response]) -> Response:
        (index, sample, item), episode = playing = self._in_flight[future]
        response = self._checked(playing, future.result())
        try:
            if is_multi_turn(item) and not response.error:
                # After Ctrl-C the rest of this is tried again, and a turn must not be saved twice.
                del self._in_flight[future]
                self.recorder.add_turn(index, sample, item, response)
            if not (response.error or episode.done):
                play(episode, response, self.recorder.settings)
            if response.error or episode.done:
                self._finish(playing, response)
            else:
                self._ready.appendleft(playing)  # an episode under way keeps its place
        except OSError:  # half a line may be written, and it must stay the last
            self._cancel()
            raise
        self._in_flight.pop(future, None)
        return response

    def _finish(self, playing: _Play, last: Response) -> None:
        (index, sample, item), episode = playing
        score = None if last.error else stored_score(episode.score())
        turns = tuple(self._store.turns(index, sample))
        self.recorder.add(Result(index, sample, item, episode_response(turns, last), score, turns))
        self._show(1)

    def _checked(self, playing: _Play, response: Response) -> Response:
        """The response, or an error if the model was not shown its whole prompt."""
        (index, sample, item), episode = playing
        if response.error or not self._model.checks_prompts:
            return response
        # Chat templates drop the reasoning from the model's own messages, so those do not count.
        characters = sum(len(m["content"]) for m in episode.messages if m["role"] == "user")
        earlier = [] if "history" in self.recorder.settings else self._store.turns(index, sample)
        if failure := self._prompts.failure(item, characters, response, earlier):
            return replace(response, error=failure)
        self._prompts.learn(item, characters, response)
        return response

    def _withdraw_cut_prompts(self) -> None:
        """A prompt that lost only a little shows as cut once later ones stop at the same count."""
        for result in list(self._store.results.values()) if self._prompts.cut_counts else ():
            response, item = result.response, result.item
            is_suspect = response.usage.get("prompt") in self._prompts.cut_counts
            if not is_suspect or result.score is None or result.turns:
                continue
            if failure := self._prompts.failure(item, len(item.prompt), response):
                withdrawn = replace(response, error=failure)
                self.recorder.add(replace(result, response=withdrawn, score=None))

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
    output: Path | None,
    settings: dict[str, Any],
    plan: dict[str, Any],
    progress: bool,
) -> Iterator[Runner]:
    """A runner for a new or resumed run of `plan["n"]` items and `plan["samples"]` samples."""
    n, samples = plan["n"], plan["samples"]
    with closing(model), recording(output, settings | model.settings, plan | model.plan) as kept:
        store = kept.store
        done = sum(
            store.is_scored(*key) for key in store.results if key[0] < n and key[1] < samples
        )
        if progress and kept.run().has_a_reply:
            _log.warning("Resuming %s: %d of %d results are in.", output, done, n * samples)
        with _progress(model, n * samples, done, progress) as show:
            yield Runner(model, kept, show)


@contextmanager
def _progress(model: Model, total: int, done: int, show: bool) -> Iterator[Callable[[int], None]]:
    """A bar of results, and under it a count of tokens once a stream brings some."""
    with ExitStack() as bars:
        add_results = bars.enter_context(progress_bar(total, "results", done=done, show=show))
        add_tokens, shown = None, 0

        def advance(results: int) -> None:
            nonlocal add_tokens, shown
            add_results(results)
            if new := model.streamed_tokens - shown:
                add_tokens = add_tokens or bars.enter_context(
                    progress_bar(None, "tokens", show=show)
                )
                add_tokens(new)
                shown += new

        yield advance
