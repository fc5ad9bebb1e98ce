"""Scores a file of replies against a file of items, by the rules of a run."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, get_args

from maze_test._util.terminal import progress_bar
from maze_test.datasets import Entry, Reply, read_items, read_replies
from maze_test.errors import InputError
from maze_test.evaluation._models import PromptCheck, Question, Response, refused, response_of
from maze_test.evaluation._replay import replay
from maze_test.replies import classify_finish
from maze_test.task import Item, Reader, Score, Status
from maze_test.task.registry import task_class

_NOTES = {
    "unknown-finish": "replies with a finish reason that is not known, scored as finished",
    "only-reasoning": "replies that hold only reasoning, which earns nothing",
    "prompt-cut": "errors where the count of tokens shows that the server cut the prompt "
    "(--check-prompt-tokens false scores them)",
    "prompt-doubt": "replies whose count of tokens suggests that the context cut the prompt",
    "after-the-end": "episodes with replies after their end, which do not count "
    "(a flat list is the turns of one episode)",
}


@dataclass
class Tally:
    """Each item weighs the same, however many replies it has. Errors are not wrong answers."""

    items: int = 0
    scored: int = 0
    correct: float = 0.0
    reward: float = 0.0
    statuses: Counter[str] = field(default_factory=Counter)
    missing: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    repeated_items: list[str] = field(default_factory=list)
    doubts: Counter[str] = field(default_factory=Counter)

    @property
    def notes(self) -> list[str]:
        return [f"{_NOTES[doubt]}: {count:,}" for doubt, count in self.doubts.items()]

    def add(self, scores: list[Score]) -> None:
        self.statuses.update(one.status for one in scores)
        if counted := [one for one in scores if one.status != "error"]:
            self.scored += 1
            self.correct += fmean([one.correct for one in counted])
            self.reward += fmean([one.reward for one in counted])

    def to_dict(self) -> dict[str, Any]:
        return {
            "items": self.items,
            "scored": self.scored,
            "correct": self.correct / self.scored if self.scored else None,
            "reward": self.reward / self.scored if self.scored else None,
            "statuses": {status: self.statuses[status] for status in get_args(Status)},
            "missing": self.missing,
            "unknown": self.unknown,
            "repeated": self.repeated,
            "repeatedItems": self.repeated_items,
            "notes": self.notes,
        }


@dataclass
class Scorer:
    """Gives a saved response the score that it would get in a run with these settings."""

    reader: Reader = "lenient"
    thinking: bool = False
    check_prompt_tokens: bool = True
    max_tokens: int | None = None
    tally: Tally = field(default_factory=Tally)
    _prompts: PromptCheck = field(default_factory=PromptCheck)

    def scores(self, item: Item, entry: Entry) -> list[Score]:
        if not task_class(item.task).is_multi_turn(item.options):
            return [self._score(item, [reply]) for reply in entry.samples()]
        return [self._score(item, turns, is_whole=not entry.is_list) for turns in entry.episodes()]

    def _score(self, item: Item, replies: list[Reply], is_whole: bool = False) -> Score:
        """`is_whole` takes a lone reply for all the turns, as `task.score` does."""
        responses, doubts = [], set()
        for reply in replies:
            if (response := self._response(reply)).error:
                note = f"The request failed: {response.error.message[:200]}"
                return Score("error", correct=False, reward=0.0, notes=(note,))
            responses.append(response)
            if (
                response.is_only_reasoning
                and classify_finish(response.finish_reason) != "truncated"
            ):
                doubts.add("only-reasoning")
            if classify_finish(response.finish_reason) == "unknown":
                doubts.add("unknown-finish")
        first = self._prompts.checked(Question(item), responses[0])
        if first.error and self.check_prompt_tokens:
            self.tally.doubts["prompt-cut"] += 1
            return Score("error", correct=False, reward=0.0, notes=(first.error.message,))
        if first.may_be_cut or self._prompts.doubts(first.usage):
            doubts.add("prompt-doubt")
        episode = replay(item, responses, {"reader": self.reader, "thinking": self.thinking})
        score = episode.score()
        if len(episode.replies) < len(responses) and score.status != "truncated":
            doubts.add("after-the-end")
        self.tally.doubts.update(sorted(doubts))
        if is_whole and len(responses) == 1 and score.status != "truncated":
            return task_class(item.task).score(item, episode.replies[0], reader=self.reader)
        return score

    def _response(self, reply: Reply) -> Response:
        if reply.error is not None:
            return refused(*reply.error)
        text, reasoning, reason = reply.text, reply.reasoning, reply.finish_reason
        return response_of(text, reasoning, reason, reply.usage, self.max_tokens)


def score_files(
    items: str | os.PathLike[str],
    replies: str | os.PathLike[str],
    scorer: Scorer,
    encoding: str | None = None,
) -> Iterator[tuple[str, Score]]:
    """Each reply's id and score, in the items' order. The scorer's tally is whole at the end."""
    tally = scorer.tally
    waiting: dict[str, list[Entry]] = {}
    for entry in read_replies(replies, encoding):
        (entries := waiting.setdefault(_key(entry.id), [])).append(entry)
        if len(entries) == 2:
            tally.repeated.append(entries[0].id)
    if not waiting:
        raise InputError(f"{os.fspath(replies)} holds no replies")
    met: set[str] = set()
    with progress_bar(len(waiting), "items") as advance:
        for item in read_items(items, encoding=encoding):
            key = _key(item.id)
            if key in met:
                tally.repeated_items.append(item.id)
                continue
            met.add(key)
            tally.items += 1
            if key not in waiting:
                tally.missing.append(item.id)
                continue
            scores = [one for entry in waiting.pop(key) for one in scorer.scores(item, entry)]
            tally.add(scores)
            advance(1)
            yield from ((item.id, one) for one in scores)
    tally.unknown = [entries[0].id for entries in waiting.values()]
    if not tally.items:
        raise InputError(f"{os.fspath(items)} holds no items")
    if not tally.statuses:
        raise InputError(
            f"no reply has the id of an item: the replies begin with {tally.unknown[0][:100]}, "
            f"the items with {tally.missing[0][:100]}"
        )


def _key(identifier: str) -> str:
    return identifier.strip().lower()
