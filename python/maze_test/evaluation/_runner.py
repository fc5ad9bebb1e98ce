"""Keeps a model busy with episodes, and records each reply as it arrives."""

from __future__ import annotations

import errno
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from maze_test._util.terminal import progress_bar
from maze_test.evaluation._models import (
    NO_DESCRIPTORS,
    EndpointError,
    Failure,
    Model,
    Question,
    Response,
)
from maze_test.evaluation._records import Key, Run
from maze_test.evaluation._replay import Play
from maze_test.evaluation._run_file import Path, Recorder, recording
from maze_test.evaluation._settings import MAX_TOTAL_TOKENS, PRICE
from maze_test.task import Episode, Item

_log = logging.getLogger("maze_test")


class Request(NamedTuple):
    """One sample of an item, to be played to its end, or else `until` it has so many turns."""

    number: int
    """The item's index in the run."""
    sample: int
    item: Item
    until: int | None = None


class _InFlight(NamedTuple):
    play: Play
    question: Question


class Runner:
    """Asks a model and records its replies, with at most `concurrency` requests unrecorded."""

    def __init__(
        self, model: Model, recorder: Recorder, budget: int | None, show: Callable[[int], object]
    ) -> None:
        """`show` gets the number of new results, which is 0 when only tokens may have come."""
        self.store = recorder.store
        self.stopped = False
        """Whether a request was left unasked because the budget of tokens is spent."""
        self._model, self._recorder, self._budget, self._show = model, recorder, budget, show
        self._plays: dict[Key, Play] = {}
        """The episodes that are being asked, or that wait to go on."""
        self._until: dict[Key, int | None] = {}
        self._ready: deque[Play] = deque()
        self._in_flight: dict[Future[Response], _InFlight] = {}
        self._arrived: SimpleQueue[Future[Response]] = SimpleQueue()
        self._causes_told: set[str] = set()
        self._refusals = 0
        model.resumes_replies = self.store.has_a_reply
        for result in self.store.results.values() if self.store.plan["samples"] > 1 else ():
            for first in result.responses[:1]:
                model.remember(Question(result.item, sample=result.sample), first)

    @property
    def tokens(self) -> int:
        """All that the run has spent, also before it was resumed."""
        return self.store.tokens.total()

    def run(self) -> Run:
        return self._recorder.run()

    def episode(self, index: int, sample: int = 0) -> Episode:
        """A stored item's episode as it stands. Only the runner may step it."""
        play = self._plays.get((index, sample))
        return (play or Play(self._recorder, index, sample, self.store.items[index])).episode

    def ask(self, requests: Iterable[Request]) -> None:
        """Returns once every request has its result or its turns, or the budget is spent."""
        try:
            self._ask(iter(requests))
        except OSError as error:  # the connections may have left none for a file of ours
            if error.errno in (errno.EMFILE, errno.ENFILE):
                raise EndpointError(NO_DESCRIPTORS) from error
            raise
        finally:
            self._abandon()
        self._withdraw_cut_prompts()

    def _ask(self, requests: Iterator[Request]) -> None:
        """Makes items while it waits, so that a place is filled as soon as it is free."""
        places, has_more = self._model.concurrency, not self.stopped
        failure: Exception | None = None
        while has_more or self._ready or self._in_flight:
            if self._ready and len(self._in_flight) < places:
                self._start(self._ready.popleft())
                has_more &= not self.stopped
            elif has_more and len(self._ready) < places and self._arrived.empty():
                try:
                    self._take(next(requests))
                except Exception as error:  # the episodes under way are finished first
                    has_more, failure = False, None if isinstance(error, StopIteration) else error
            else:
                try:
                    self._record_next()
                except EndpointError as error:  # the replies on their way are paid for
                    # Most often the others fail alike at once, and there is nothing to wait for.
                    if not failure and wait(self._in_flight, timeout=2).not_done:
                        _log.warning("Stopping once the requests under way are answered.")
                    has_more, failure, places = False, failure or error, 0
            if not places:
                self._ready.clear()
        if failure:
            raise failure

    def _take(self, request: Request) -> None:
        index, sample, item, until = request
        if self.store.ids.get(index) == item.id and self.store.is_scored(index, sample):
            return
        play = self._plays.get((index, sample))
        if play is None or play.item.id != item.id:
            play = self._plays[index, sample] = Play(self._recorder, index, sample, item)
        if index in self.store.ids:
            play.record_item()
        self._until[index, sample] = until
        earlier = None if self._model.checks_prompts else self.store.results.get((index, sample))
        if play.episode.done:  # the run was stopped between the last turn and its result
            play.finish()
        elif earlier and earlier.item.id == item.id and earlier.response.prompt_was_cut:
            play.record(earlier.response.replace(error=None, may_be_cut=True))  # it is paid for
        if play.episode.done:
            self._close(play)
        else:
            self._queue(play, self._ready.append)

    def _queue(self, play: Play, append: Callable[[Play], None]) -> None:
        until = self._until[play.index, play.sample]
        if until is None or len(play.turns) < until:
            append(play)

    def _close(self, play: Play) -> None:
        del self._plays[play.index, play.sample], self._until[play.index, play.sample]
        self._show(1)

    def _start(self, play: Play) -> None:
        if self._budget is not None and self.tokens >= self._budget:
            self.stopped = True
            return
        question = play.question()
        future = self._model.ask(question)
        self._in_flight[future] = _InFlight(play, question)
        future.add_done_callback(self._arrived.put)

    def _record_next(self) -> None:
        self._show(0)
        try:
            future = self._arrived.get(timeout=0.2)  # Windows sees no Ctrl-C in an endless wait
        except Empty:
            return
        if failure := future.exception():
            del self._in_flight[future]
            raise failure
        play, question = self._in_flight[future]
        response = play.record(self._model.check(question, future.result()))
        del self._in_flight[future]
        if response.error or play.episode.done:
            self._close(play)
        else:
            self._queue(play, self._ready.appendleft)  # an episode under way keeps its place
        if response.error:
            self._notice(response.error)

    def _withdraw_cut_prompts(self) -> None:
        """Turn scored results into errors where later token counts prove that they were cut."""
        prompts = self._model.prompts
        for result in self.run().results if prompts.limits and self._model.checks_prompts else ():
            if result.score and not result.turns:
                response = prompts.withdrawn(result.response)
                if response.error:
                    Play(self._recorder, result.index, result.sample, result.item).record(response)

    def _notice(self, error: Failure) -> None:
        if error.cause in ("rejected", "bad-response") and not self.store.has_a_reply:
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
        """After Ctrl-C or a fault, keeps the replies that are in and gives up the rest."""
        self._ready.clear()
        asked, self._in_flight = self._in_flight, {}
        arrived = [future for future in asked if not future.cancel() and future.done()]
        for future in arrived:
            (stale, question), store = asked[future], self.store
            key, turns = (stale.index, stale.sample), len(question.turns)
            if future.exception() or store.is_scored(*key) or store.turn_count(*key) > turns:
                continue
            # The interruption may have come in mid-step, so the episode is played anew.
            play = Play(self._recorder, *key, stale.item)
            with suppress(OSError):  # the full disk is being reported already
                play.record(self._model.check(question, future.result()))


@contextmanager
def running(
    model: Model,
    output: Path | None,
    settings: dict[str, Any],
    plan: dict[str, Any],
    progress: bool,
    max_total_tokens: int | None = None,
    prices: Sequence[float] | None = None,
) -> Iterator[Runner]:
    """A runner for a new or resumed run of `plan["n"]` items and `plan["samples"]` samples.

    It closes the model. `prices` are those of a million prompt and completion tokens.
    """
    n, samples = plan["n"], plan["samples"]
    with closing(model):
        budget = None if max_total_tokens is None else MAX_TOTAL_TOKENS.check(max_total_tokens)
        prices = None if prices is None else PRICE.check(prices)
        with recording(output, settings | model.settings, plan | model.plan) as recorder:
            store = recorder.store
            done = sum(store.is_scored(i, s) for i, s in store.results if i < n and s < samples)
            if progress and store.has_a_reply:
                _log.warning("Resuming %s: %d of %d results are in.", output, done, n * samples)
            with progress_bar(n * samples, "results", done=done, show=progress) as advance:

                def show(results: int) -> None:
                    advance(results, _spending(store.tokens, model.streamed_tokens, prices))

                yield (runner := Runner(model, recorder, budget, show))
    if runner.stopped:
        _log.warning(
            "Stopped at the budget, with %s. Without --max-total-tokens, the same command "
            "resumes the run.",
            _spending(store.tokens, 0, prices),
        )


def _spending(tokens: dict[str, int], streamed: int, prices: Sequence[float] | None) -> str:
    words = f"{sum(tokens.values()):,} tokens" + (f" ({streamed:,} streamed)" if streamed else "")
    return words if prices is None else f"{words}, cost {cost_of(tokens, prices):,.4f}"


def cost_of(tokens: dict[str, int], prices: Sequence[float]) -> float:
    return (tokens["prompt"] * prices[0] + tokens["completion"] * prices[1]) / 1e6
