"""Scores a run's responses, as they arrive or afresh."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from maze_test.evaluation._models import Response, finish_failure
from maze_test.evaluation._runs._records import Result, Run
from maze_test.evaluation._runs._spool import Spool
from maze_test.replies import classify_finish, with_open_thought
from maze_test.task import Episode, Item, Reader, Score
from maze_test.task.registry import task_class


def is_multi_turn(item: Item) -> bool:
    return task_class(item.task).is_multi_turn(item.options)


def replay(item: Item, responses: Iterable[Response], settings: Mapping[str, Any]) -> Episode:
    """The item's episode after these responses, under a run's settings.

    Another reader than the run's may end it sooner, and then the later responses do not count.
    """
    history, reader = settings.get("history"), settings["reader"]
    episode = task_class(item.task).episode(item, history=history, reader=reader)
    for response in responses:
        if not episode.done:
            play(episode, response, settings)
    return episode


def play(episode: Episode, response: Response, settings: Mapping[str, Any]) -> None:
    reply = response.reply
    # A server that gives the reasoning apart has already taken the thought out of the reply.
    if reply and settings.get("thinking") and not response.reasoning:
        reply = with_open_thought(reply)
    episode.step(reply, truncated=classify_finish(response.finish_reason) == "truncated")


def stored_score(score: Score, diagnose: bool = True) -> dict[str, Any]:
    flawless = score.correct and all(value == 1 for value in score.metrics.values())
    if flawless or not diagnose:  # a diagnosis makes the item again
        return score.to_dict(diagnose=False) | {"firstError": None, "likelyCauses": []}
    return score.to_dict()


def rescore_result(result: Result, settings: Mapping[str, Any], diagnose: bool = True) -> Result:
    """The result with its stored responses scored afresh, against the item that it holds."""
    if result.response.error is not None:
        return result
    # An earlier release stored some broken-off and filtered replies as wrong answers.
    if failure := finish_failure(result.response.finish_reason):
        return replace(result, response=replace(result.response, error=failure), score=None)
    score = replay(result.item, result.responses, settings).score()
    return replace(result, score=stored_score(score, diagnose))


def rescore(run: Run, reader: Reader | None = None, thinking: bool = False) -> Run:
    """The run with every result scored afresh, by its own reader unless another is given."""
    settings = run.settings | {"reader": reader or run.settings["reader"]}
    settings |= {"thinking": True} if thinking else {}
    spool = Spool()
    results = (spool.result(rescore_result(stored, settings)) for stored in run.results)
    return replace(run, settings=settings, results=tuple(results))
