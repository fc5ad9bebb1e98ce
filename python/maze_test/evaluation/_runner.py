"""Keeps a model busy with episodes, and records each reply as it arrives."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from maze_test._util.terminal import progress_bar
from maze_test.evaluation._models import (
    EndpointError,
    Failure,
    Model,
    Question,
    Response,
    stop_if_out_of_descriptors,
)
from maze_test.evaluation._records import Key, Store
from maze_test.evaluation._replay import Play, replay
from maze_test.evaluation._run_file import Path, recording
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


class Runner:
    """Asks a model and records its replies, with at most `concurrency` requests unrecorded."""

    def __init__(
        self, model: Model, store: Store, budget: int | None, show: Callable[[int], object]
    ) -> None:
        """`show` gets the number of new results, which is 0 when only tokens may have come."""
        self.store, self._model, self._budget, self._show = store, model, budget, show
        self.stopped = False
        """Whether a request was left unasked because the budget of tokens is spent."""
        self._plays: dict[Key, Play] = {}
        """The episodes that are being asked, or that wait to go on."""
        self._ready: deque[Play] = deque()
        self._in_flight: dict[Future[Response], tuple[Play, Question]] = {}
        self._arrived: SimpleQueue[Future[Response]] = SimpleQueue()
        self._causes_told: set[str] = set()
        self._refusals = 0
        model.resumes_replies = store.has_a_reply
        if store.plan["samples"] > 1:  # a cache may give a stored reply again for another sample
            for result in store.results.values():
                for first in result.responses[:1]:
                    model.remember(Question(result.item, sample=result.sample), first)

    def episode(self, index: int, sample: int = 0) -> Episode:
        """Give a stored item's episode as it stands. Only the runner may step it."""
        if play := self._plays.get((index, sample)):
            return play.episode
        return replay(self.store.items[index], self.store.turns(index, sample), self.store.settings)

    def ask(self, requests: Iterable[Request]) -> None:
        """Ask until every request has its result or its turns, or the budget is spent."""
        try:
            self._ask(iter(requests))
        except OSError as error:  # the connections may have left none for a file of ours
            stop_if_out_of_descriptors(error)
            raise
        finally:
            self._abandon()
        self._withdraw_cut_prompts()

    def _ask(self, requests: Iterator[Request]) -> None:
        """Fill each free place at once, and meanwhile make the next items or record replies."""
        places, has_more = self._model.concurrency, True
        failure: Exception | None = None
        while True:
            wants_more = has_more and not self.stopped and len(self._ready) < places
            if self._ready and len(self._in_flight) < places:
                self._start(self._ready.popleft())
            elif wants_more and self._arrived.empty():
                try:
                    self._take(next(requests))
                except StopIteration:
                    has_more = False
                except Exception as error:  # the episodes under way are finished first
                    has_more, failure = False, error
            elif self._in_flight:
                try:
                    self._record_next()
                except EndpointError as error:  # the replies on their way are paid for
                    # Most often the others fail alike at once, and there is nothing to wait for.
                    if not failure and wait(self._in_flight, timeout=2).not_done:
                        _log.warning("Stopping once the requests under way are answered.")
                    places, failure = 0, failure or error
            elif failure:
                raise failure
            else:
                return

    def _take(self, request: Request) -> None:
        """Put a request's episode in the queue, unless it needs no reply now."""
        index, sample, item, until = request
        if self.store.ids.get(index) == item.id and self.store.is_scored(index, sample):
            return
        play = self._plays.get((index, sample))
        if play is None or play.item.id != item.id:
            play = self._plays[index, sample] = Play(self.store, index, sample, item)
            play.resume()
        play.until = until
        earlier = None if self._model.checks_prompts else self.store.results.get((index, sample))
        if earlier and earlier.response.prompt_was_cut:  # its reply is paid for
            play.record(earlier.response.replace(error=None, may_be_cut=True))
        if play.episode.done:
            self._close(play)
        elif play.is_due:
            self._ready.append(play)

    def _close(self, play: Play) -> None:
        del self._plays[play.index, play.sample]
        self._show(1)

    def _start(self, play: Play) -> None:
        if self._budget is not None and self.store.tokens.total() >= self._budget:
            self.stopped = True
            return
        question = play.question()
        future = self._model.ask(question)
        self._in_flight[future] = play, question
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
        elif play.is_due:
            self._ready.appendleft(play)  # an episode under way keeps its place
        if response.error:
            self._notice(response.error)

    def _withdraw_cut_prompts(self) -> None:
        """Turn scored results into errors where later token counts prove that they were cut."""
        prompts = self._model.prompts
        if not (prompts.limits and self._model.checks_prompts):
            return
        for result in self.store.run().results:
            if result.score and not result.turns:
                response = prompts.withdrawn(result.response)
                if response.error:
                    Play(self.store, result.index, result.sample, result.item).record(response)

    def _notice(self, error: Failure) -> None:
        """Tell of each cause once, and stop a run in which every request is refused."""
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
        """After Ctrl-C or a fault, keep the replies that are in and give up the rest."""
        self._ready.clear()
        asked, self._in_flight = self._in_flight, {}
        arrived = [future for future in asked if not future.cancel() and future.done()]
        for future in arrived:
            (stale, question), store = asked[future], self.store
            key, turns = (stale.index, stale.sample), len(question.turns)
            if future.exception() or store.is_scored(*key) or store.turn_count(*key) > turns:
                continue
            # The interruption may have come in mid-step, so the episode is played anew.
            play = Play(self.store, *key, stale.item)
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
    """Open a runner for a new or resumed run of `plan["n"]` items and `plan["samples"]` samples.

    It closes the model. `prices` are those of a million prompt and completion tokens.
    """
    n, samples = plan["n"], plan["samples"]
    with closing(model):
        budget = None if max_total_tokens is None else MAX_TOTAL_TOKENS.check(max_total_tokens)
        prices = None if prices is None else PRICE.check(prices)
        with recording(output, settings | model.settings, plan | model.plan) as store:
            done = sum(store.is_scored(i, s) for i, s in store.results if i < n and s < samples)
            if progress and store.has_a_reply:
                _log.warning("Resuming %s: %d of %d results are in.", output, done, n * samples)
            with progress_bar(n * samples, "results", done=done, show=progress) as advance:

                def show(results: int) -> None:
                    advance(results, _spending(store.tokens, model.streamed_tokens, prices))

                yield (runner := Runner(model, store, budget, show))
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
