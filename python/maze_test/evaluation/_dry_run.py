"""Sizes up a run without sending or writing anything."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import median
from typing import Any, NamedTuple

from maze_test.evaluation._evaluate import Evaluation
from maze_test.evaluation._models import sent_options, sent_settings, size_of
from maze_test.evaluation._records import BYTES_A_TOKEN, Store
from maze_test.evaluation._run_file import Path, resumable_store
from maze_test.task import MOST_UNREADABLE_IN_A_ROW, Item
from maze_test.task.registry import task_class

_PIXELS_A_TOKEN = 28 * 28
"""Models cut an image into patches of 28 or 32 pixels. The smaller gives more tokens."""


class _Sizes(NamedTuple):
    """What one episode sends, in bytes."""

    expected: list[int]
    """The size of each request, where a model plays as the worked solution does."""
    most_turns: int
    most_kept: int
    """The most earlier turns that one request shows."""
    longest_reply: int
    longest_observation: int

    def worst(self, first_turn: int, reply: int | None) -> list[int]:
        """Size each request of the longest episode, with replies of this size if it is known."""
        # Mistakes are told of in sentences that the worked solution never meets.
        turn = (reply or self.longest_reply) + self.longest_observation * 3 // 2
        turns = range(min(first_turn, self.most_turns - 1), self.most_turns)
        return [self.expected[0] + turn * min(earlier, self.most_kept) for earlier in turns]


def dry_run(
    evaluation: Evaluation, model: str | None, options: Mapping[str, Any], output: str | None
) -> dict[str, Any]:
    """Size up the requests that are still to be sent."""
    sent = sent_options(options)
    store = store_to_resume(evaluation.settings, model, options, output)
    system, limit = size_of(sent.get("system", "")), sent.get("max_tokens")
    expected: list[int] = []
    turns: list[int] = []
    sized, most_requests, most_bytes = -1, 0, 0
    for index, sample, item, _ in evaluation.requests(store):
        if index != sized:
            sized, sizes = index, _sizes(item, evaluation.settings.get("history"))
        played = store.turn_count(index, sample)
        left = sizes.expected[min(played, len(sizes.expected) - 1) :]
        expected += (system + size for size in left)
        turns.append(len(left))
        worst = sizes.worst(played, limit and limit * BYTES_A_TOKEN)
        most_requests += len(worst)
        most_bytes += sum(worst) + system * len(worst)
    return evaluation.plan | {
        "requests": len(expected),
        "done": evaluation.n * evaluation.samples - len(turns),
        "turns": _spread(turns),
        "promptBytes": _spread(expected),
        "promptTokens": _spread([-(-size // BYTES_A_TOKEN) for size in expected]),
        "maxReplyTokens": limit and len(expected) * limit,
        "worstCase": {
            "requests": most_requests,
            "promptTokens": most_bytes // BYTES_A_TOKEN + most_requests,
            "replyTokens": limit and most_requests * limit,
        },
    }


def store_to_resume(
    settings: dict[str, Any], model: str | None, options: Mapping[str, Any], output: Path | None
) -> Store:
    """Read the run that these arguments would resume. With no `model` there is none."""
    if model is None:
        return Store()
    return resumable_store(output, settings | sent_settings(model, options))


def _sizes(item: Item, history: int | None) -> _Sizes:
    opening = size_of(item.prompt) + sum(map(_image_bytes, item.images))
    if not item.multi_turn:
        return _Sizes([opening], 1, 0, 0, 0)
    task, size = task_class(item.task), lru_cache(maxsize=None)(size_of)
    episode, expected, shortened = task.episode(item, history=history), [], 0
    for worked in task.work_out_turns(item):
        expected.append(opening + sum(size(m["content"]) for m in episode.messages[1:]))
        shortened = max(shortened, sum(at is None for at, _, _ in episode.shown_turns))
        episode.step(worked.reply())
    reminder = task.episode(item).step("").observation
    # A reply with no action costs a turn too, and only so many in a row end the episode.
    most_turns = task.most_actions(item) * MOST_UNREADABLE_IN_A_ROW
    kept = history or (shortened and shortened + MOST_UNREADABLE_IN_A_ROW - 1) or most_turns
    longest = (
        max(map(size, texts)) for texts in (episode.replies, [reminder, *episode.observations])
    )
    return _Sizes(expected, most_turns, kept, *longest)


def _image_bytes(png: bytes) -> int:
    """Give the size of a text that takes as many tokens as this image."""
    width, height = struct.unpack(">II", png[16:24])
    return int(width * height // _PIXELS_A_TOKEN * BYTES_A_TOKEN)


def _spread(values: Sequence[int]) -> dict[str, int]:
    middle = round(median(values or [0]))
    return {"total": sum(values), "median": middle, "max": max(values, default=0)}
