"""Sizes up a run without sending or writing anything."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate
from statistics import median
from typing import Any

from maze_test.evaluation._evaluate import Evaluation
from maze_test.evaluation._models import sent_options, sent_settings
from maze_test.evaluation._records import BYTES_A_TOKEN, Store, size_of
from maze_test.evaluation._replay import is_multi_turn
from maze_test.evaluation._run_file import resumable_store
from maze_test.task import Item
from maze_test.task.registry import task_class


def dry_run(
    evaluation: Evaluation, model: str | None, options: Mapping[str, Any], output: str | None
) -> dict[str, Any]:
    """The requests that are still to be sent. With no `model` there is no run to resume."""
    sent, store = sent_options(options), Store()
    if model is not None:
        settings = evaluation.settings | sent_settings(model, options)
        store = resumable_store(output, settings)
    system = size_of(sent.get("system", ""))
    sizes: list[int] = []
    turns, item, whole = [], None, []
    for index, sample, asked, _ in evaluation.requests(store):
        if asked is not item:
            item, whole = asked, request_sizes(asked, evaluation.settings.get("history"))
        left = whole[min(store.turn_count(index, sample), len(whole) - 1) :]
        sizes += (system + size for size in left)
        turns.append(len(left))
    return evaluation.plan | {
        "requests": len(sizes),
        "done": evaluation.n * evaluation.samples - len(turns),
        "turns": _spread(turns),
        "promptBytes": _spread(sizes),
        "promptTokens": _spread([-(-size // BYTES_A_TOKEN) for size in sizes]),
        "maxReplyTokens": len(sizes) * sent["max_tokens"] if "max_tokens" in sent else None,
    }


def request_sizes(item: Item, history: int | None) -> list[int]:
    """The bytes of each request, where a model plays as the task's worked solution does."""
    grown = [0]
    if is_multi_turn(item):
        task = task_class(item.task)
        episode = task.episode(item)
        replies = [worked.reply() for worked in task.work_out_turns(item)[:-1]]
        grown += accumulate(size_of(reply + episode.step(reply).observation) for reply in replies)
    opening, kept = size_of(item.prompt), history or len(grown)
    return [opening + size - grown[max(0, turn - kept)] for turn, size in enumerate(grown)]


def _spread(values: Sequence[int]) -> dict[str, int]:
    middle = round(median(values or [0]))
    return {"total": sum(values), "median": middle, "max": max(values, default=0)}
