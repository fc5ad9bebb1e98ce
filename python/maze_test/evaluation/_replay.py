"""Plays a run's responses through their episodes: as they arrive, on resuming, and to check."""

from __future__ import annotations

import heapq
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from maze_test.errors import MazeTestError
from maze_test.evaluation._models import Question, Response, finish_failure
from maze_test.evaluation._records import Result, Run, Store, TurnLine
from maze_test.evaluation._spool import Spool
from maze_test.replies import classify_finish
from maze_test.task import Episode, Item, Reader, Score, Task, reply_text
from maze_test.task.registry import task_class

Doubt = Literal["key", "prompt", "origin"]
"""The stored key or prompt is not that of the item's seed, or the item cannot be made again."""


def replay(item: Item, responses: Iterable[Response], settings: Mapping[str, Any]) -> Episode:
    """Play these responses through the item's episode, under a run's settings.

    Another reader than the run's may end it sooner, and then the later responses do not count.
    """
    history, reader = settings.get("history"), settings["reader"]
    episode = task_class(item.task).episode(item, history=history, reader=reader)
    for response in responses:
        _step(episode, response, settings)
    return episode


def _step(episode: Episode, response: Response, settings: Mapping[str, Any]) -> None:
    if episode.done:
        return
    reply = response.reply
    # The thought is out of the reply where a server gave it apart, or the reply is a call's text.
    is_apart = response.reasoning or (settings.get("tools") and response.tool_calls)
    if reply and settings.get("thinking") and not is_apart:
        reply = reply_text(reply, thinking=True)
    episode.step(reply, truncated=classify_finish(response.finish_reason) == "truncated")


def as_played(response: Response, earlier_turns: int) -> Response:
    """Give what a response counts as, which may differ from what the server called it.

    An episode that the model drew out until the context was full is lost, as one that reached the
    token limit is. Only an opening that does not fit is an error.
    """
    error = response.error
    if error and error.cause == "context" and earlier_turns and not response.prompt_was_cut:
        return response.replace(error=None, finish_reason="model_context_window_exceeded")
    failure = None if error else finish_failure(response.finish_reason)
    return response.replace(error=failure) if failure else response


def stored_score(score: Score, diagnose: bool = True) -> dict[str, Any]:
    """Give a score as a run stores it. Only one with a fault is diagnosed."""
    flawless = score.correct and all(value == 1 for value in score.metrics.values())
    if flawless or not diagnose:  # a diagnosis makes the item again
        return score.to_dict(diagnose=False) | {"firstError": None, "likelyCauses": []}
    return score.to_dict()


def episode_response(turns: Sequence[Response], last: Response) -> Response:
    """Give an episode's `last` reply with the totals of all, or the failure that paused it."""
    if last.error or not turns:
        return last
    usage: Counter[str] = Counter()
    for turn in turns:
        usage.update(turn.usage)
    seconds = round(sum(turn.seconds for turn in turns), 3)
    attempts = sum(turn.attempts for turn in turns)
    return last.replace(usage=dict(usage), seconds=seconds, attempts=attempts, carried=None)


class Play:
    """One sample of an item in a run that is being written. It goes on from its stored turns."""

    def __init__(self, store: Store, index: int, sample: int, item: Item) -> None:
        self.index, self.sample, self.item, self._store = index, sample, item, store
        self.turns = store.turns(index, sample)
        self.episode = replay(item, self.turns, store.settings)
        self.until: int | None = None
        """The number of turns after which it is to pause, if any."""

    @property
    def is_due(self) -> bool:
        return self.until is None or len(self.turns) < self.until

    def question(self) -> Question:
        task = task_of(self.item)
        is_direct = task is not None and task.forbids_reasoning
        return Question.of(self.episode, tuple(self.turns), self.sample, is_direct)

    def record(self, response: Response) -> Response:
        """Store a response and play it, and give what it counts as."""
        response = as_played(response, len(self.turns))
        self._store.add_item(self.index, self.item)
        if not response.error:
            if self.item.multi_turn:
                number = len(self.turns) + 1
                self._store.add(TurnLine(self.index, self.item.id, self.sample, number, response))
                self.turns.append(response)
            _step(self.episode, response, self._store.settings)
        if response.error or self.episode.done:
            self._store_result(response)
        return response

    def resume(self) -> None:
        """Store the item if it is a longer walk, and the result if a stop came just before it."""
        if self.index in self._store.ids:
            self._store.add_item(self.index, self.item)
        if self.episode.done:
            self._store_result(self.turns[-1])

    def _store_result(self, last: Response) -> None:
        score = None if last.error else stored_score(self.episode.score())
        response = episode_response(self.turns, last)
        result = Result(self.index, self.sample, self.item, response, score, tuple(self.turns))
        self._store.add(result.line())


def replay_result(result: Result, settings: Mapping[str, Any]) -> tuple[Episode, Score]:
    """Replay a result that is no error, and give its episode and what that earns."""
    item = result.item
    # An episode that an agent never answered has no turn, and so no unreadable one.
    is_agents = settings["command"] == "mcp" and item.multi_turn
    episode = replay(item, result.turns if is_agents else result.responses, settings)
    score = episode.score()
    # A file of replies made elsewhere may answer all the turns at once.
    is_whole = settings["command"] == "score" and not result.turns and item.multi_turn
    if is_whole and score.status != "truncated":
        score = task_class(item.task).score(item, episode.replies[0], reader=settings["reader"])
    return episode, score


def rescore_result(result: Result, settings: Mapping[str, Any], diagnose: bool = True) -> Result:
    """Score a result's responses afresh, against the item that it holds."""
    last, turns = as_played(result.response, len(result.turns)), result.turns
    if last.error:
        return replace(result, response=last, score=None)
    if result.response.error:  # an earlier release left it unscored
        turns = (*turns, last)
        last = episode_response(turns, last)
    result = replace(result, response=last, turns=turns)
    return replace(result, score=stored_score(replay_result(result, settings)[1], diagnose))


def verdict(result: Result) -> dict[str, object]:
    """Give the part of a score that figures are made of."""
    reward = result.score and round(result.score["reward"], 9)
    return {"status": result.status, "correct": result.correct, "reward": reward}


class Recheck(NamedTuple):
    """A stored result beside the one that its replies earn now.

    `fresh` has no diagnosis. It is None where the task is not installed, or refuses the item.
    """

    stored: Result
    fresh: Result | None
    doubt: Doubt | None


def rechecks(run: Run) -> Iterator[Recheck]:
    """Make each result's item again from its seed, and score its replies afresh."""
    for stored, item, doubt in _with_trusted_items(run.results):
        try:
            fresh = rescore_result(replace(stored, item=item), run.settings, diagnose=False)
        except MazeTestError:
            fresh = None
        yield Recheck(stored, fresh, doubt)


def rescore(
    run: Run, reader: Reader | None = None, thinking: bool = False
) -> tuple[Run, Counter[str]]:
    """Score a run afresh, by its own reader unless another is given.

    Also count the results whose score has `changed`, and those whose stored `key` was replaced.
    """
    settings = run.settings | {"reader": reader or run.settings["reader"]}
    settings |= {"thinking": True} if thinking else {}
    # Read otherwise, an episode that was under way may have ended.
    ended, under_way = Spool[Result](), Spool[Result]()
    for begun in run.under_way:
        if replay(begun.item, begun.turns, settings).done:
            ended.append(as_ended(begun))
        else:
            under_way.append(begun)
    results, counts = Spool[Result](), Counter[str]()
    for stored, item, doubt in _with_trusted_items(merged(run.results, ended)):
        results.append(fresh := rescore_result(replace(stored, item=item), settings))
        counts.update(changed=verdict(fresh) != verdict(stored), key=doubt == "key")
    return replace(run, settings=settings, results=results, under_way=under_way), counts


def as_ended(begun: Result) -> Result:
    """End an episode that is under way where it stands, ready to be scored."""
    return replace(begun, response=episode_response(begun.turns, begun.response))


def merged(*ordered: Iterable[Result]) -> Iterator[Result]:
    """Merge sequences of results, each in order of item and sample, into one in that order."""
    return iter(heapq.merge(*ordered, key=attrgetter("index", "sample")))


def _with_trusted_items(results: Iterable[Result]) -> Iterator[tuple[Result, Item, Doubt | None]]:
    index = None
    for result in results:
        if result.index != index:
            index, (item, doubt) = result.index, trusted_item(result.item)
        yield result, item, doubt


def trusted_item(stored: Item) -> tuple[Item, Doubt | None]:
    """Give the item to score against, which keeps its stored key only if it cannot be remade."""
    task = task_of(stored)
    try:
        made = task and task.item(stored.seed)
    except MazeTestError:
        made = None
    if not made or made.id != stored.id:
        return stored, "origin"
    if made.prompt != stored.prompt:
        return stored, "prompt"
    # Comparing as JSON tells true from 1, and a tuple from nothing that a file can hold.
    ours, theirs = (json.dumps([i.answer, i.metadata], sort_keys=True) for i in (made, stored))
    return made, None if ours == theirs else "key"


def task_of(item: Item) -> Task | None:
    """Make an item's task, or give None where its package or a file that it needs is missing."""
    try:
        return _task(task_class(item.task), item.revision, json.dumps(item.options))
    except MazeTestError:
        return None


@lru_cache(maxsize=256)
def _task(kind: type[Task], revision: int, options: str) -> Task:
    return kind(json.loads(options), revision)
