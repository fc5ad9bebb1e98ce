"""Scores a file of replies against a file of items, by the rules of a run."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from statistics import fmean
from typing import Any, get_args

from maze_test._util.terminal import progress_bar
from maze_test.datasets import Entry, Reply, read_items, read_replies
from maze_test.errors import InputError
from maze_test.evaluation._models import (
    Failure,
    PromptCheck,
    Question,
    Response,
    refused,
    response_of,
)
from maze_test.evaluation._records import Result, Run
from maze_test.evaluation._replay import (
    as_played,
    episode_response,
    replay_result,
    stored_score,
    task_of,
)
from maze_test.evaluation._run_file import Path
from maze_test.evaluation._settings import MOST_SAMPLES, play_settings
from maze_test.evaluation._spool import Spool
from maze_test.replies import classify_finish
from maze_test.task import Item, Reader, Score, Status

_NOTES = {
    "unknown-finish": "replies with a finish reason that is not known, scored as finished",
    "only-reasoning": "replies that hold only reasoning, which earns nothing",
    "prompt-cut": "errors where the count of tokens shows that the server cut the prompt "
    "(--check-prompt-tokens false scores them)",
    "prompt-doubt": "replies whose count of tokens suggests that the context cut the prompt",
    "after-the-end": "episodes with replies after their end, which do not count "
    "(a flat list is the turns of one episode)",
}
_REASONED = Failure(
    "rejected", "the item asks for an answer with no reasoning: turn the model's reasoning off"
)


@dataclass
class Tally:
    """The totals so far. Each item weighs the same, and errors are not wrong answers."""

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


class Scorer:
    """Gives saved responses the scores that they would get in a run with these settings.

    Where a `model` is named, it also keeps them as that model's run.
    """

    def __init__(
        self,
        reader: Reader = "lenient",
        thinking: bool = False,
        check_prompt_tokens: bool = True,
        max_tokens: int | None = None,
        model: str | None = None,
    ) -> None:
        self.tally = Tally()
        self._settings = {"command": "score"} | play_settings(reader, None, thinking)
        self._settings |= {"source": "items", "model": model}
        self._settings |= {"maxTokens": max_tokens} if max_tokens else {}
        self._checks_prompts, self._max_tokens = check_prompt_tokens, max_tokens
        self._prompts = PromptCheck()
        self._kept, self._samples = Spool[Result](), 1

    def score_files(
        self, items: Path, replies: Path, encoding: str | None = None
    ) -> Iterator[tuple[str, Score]]:
        """Give each reply's id and score, in the items' order. The tally is whole at the end."""
        tally = self.tally
        waiting: dict[str, list[Entry]] = {}
        has_counts = False
        for entry in read_replies(replies, encoding):
            (entries := waiting.setdefault(_plain_id(entry.id), [])).append(entry)
            has_counts = has_counts or any(it.usage for group in entry.groups for it in group)
            if len(entries) == 2:
                tally.repeated.append(entries[0].id)
        if not waiting:
            raise InputError(f"{os.fspath(replies)} holds no replies")
        with progress_bar(len(waiting), "items") as advance:
            answered = self._answered(read_items(items, encoding=encoding), waiting)
            # A later count of tokens can show that an earlier prompt was cut, so all come first.
            for samples in Spool(answered) if has_counts else answered:
                yield from ((samples[0].item.id, score) for score in self._scores(samples))
                advance(1)
        tally.unknown = [entries[0].id for entries in waiting.values()]
        if not tally.items:
            raise InputError(f"{os.fspath(items)} holds no items")
        if not tally.statuses:
            raise InputError(
                f"no reply has the id of an item: the replies begin with {tally.unknown[0][:100]}, "
                f"the items with {tally.missing[0][:100]}"
            )

    def _answered(
        self, items: Iterable[Item], waiting: dict[str, list[Entry]]
    ) -> Iterator[list[Result]]:
        """Give the samples of each item that has replies, which it takes out of `waiting`."""
        tally, met = self.tally, set()
        for item in items:
            if (name := _plain_id(item.id)) in met:
                tally.repeated_items.append(item.id)
                continue
            met.add(name)
            tally.items += 1
            if samples := [*self._samples_in(waiting.pop(name, []), tally.items - 1, item)]:
                yield samples
            else:
                tally.missing.append(item.id)

    def _samples_in(self, entries: list[Entry], index: int, item: Item) -> Iterator[Result]:
        """Give an item's samples, unscored. A lone reply to many turns stands for them all."""
        for entry in entries:
            if not item.multi_turn:
                yield from (self._result(index, item, [one], False) for one in entry.samples())
                continue
            for turns in entry.episodes():
                yield self._result(index, item, turns, entry.is_list or len(turns) > 1)

    def _result(self, index: int, item: Item, replies: list[Reply], has_turns: bool) -> Result:
        responses = [as_played(self._response(reply), at) for at, reply in enumerate(replies)]
        first = self._prompts.checked(Question(item), responses[0])
        if not responses[0].error:
            is_excused = first.error and not self._checks_prompts
            responses[0] = first.replace(error=None, may_be_cut=True) if is_excused else first
        task = task_of(item) if responses[0].has_reasoning and not responses[0].error else None
        if task and task.forbids_reasoning:
            responses[0] = responses[0].replace(error=_REASONED)
        turns = tuple(takewhile(lambda response: not response.error, responses))
        last = responses[min(len(turns), len(responses) - 1)]
        turns = turns if has_turns else ()
        return Result(index, 0, item, episode_response(turns, last), None, turns)

    def _response(self, reply: Reply) -> Response:
        if reply.error is not None:
            return refused(*reply.error)
        text, reasoning, reason = reply.text, reply.reasoning, reply.finish_reason
        return response_of(text, reasoning, reason, reply.usage, self._max_tokens)

    def _scores(self, results: list[Result]) -> list[Score]:
        """Score one item's samples, and add them to the tally."""
        if self._checks_prompts and self._prompts.limits:
            results = [
                replace(it, response=self._prompts.withdrawn(it.response))
                if not (it.turns or it.response.error)
                else it
                for it in results
            ]
        scores = [*map(self._score, results)]
        self.tally.add(scores)
        if self._settings["model"] is not None:
            self._keep(results, scores)
        return scores

    def _score(self, result: Result) -> Score:
        if error := result.response.error:
            if result.response.prompt_was_cut:
                self.tally.doubts["prompt-cut"] += 1
                return Score("error", correct=False, reward=0.0, notes=(error.message,))
            note = f"The request failed: {error.message[:200]}"
            return Score("error", correct=False, reward=0.0, notes=(note,))
        (episode, score), responses = replay_result(result, self._settings), result.responses
        finishes = [classify_finish(response.finish_reason) for response in responses]
        is_cut_off = "truncated" in finishes
        doubts = {
            "after-the-end": len(episode.replies) < len(responses) and score.status != "truncated",
            "only-reasoning": not is_cut_off and any(it.is_only_reasoning for it in responses),
            "prompt-doubt": responses[0].may_be_cut or self._prompts.doubts(responses[0].usage),
            "unknown-finish": "unknown" in finishes,
        }
        self.tally.doubts.update(doubt for doubt, holds in doubts.items() if holds)
        return score

    def _keep(self, results: list[Result], scores: list[Score]) -> None:
        """Keep an item's samples. Errors come last, so that a retry's reply takes their place."""
        pairs = sorted(zip(results, scores, strict=True), key=lambda it: it[1].status == "error")
        if len(pairs) > MOST_SAMPLES:
            raise InputError(f"a run holds at most {MOST_SAMPLES:,} replies to an item")
        self._samples = max(self._samples, sum(one.status != "error" for one in scores))
        for sample, (result, score) in enumerate(pairs):
            stored = None if result.response.error else stored_score(score)
            self._kept.append(replace(result, sample=sample, score=stored))

    def run(self) -> Run:
        """Give the run that was kept. It counts as rescored, as an episode may lack replies."""
        plan = {"n": self.tally.items, "samples": self._samples, "rescored": True}
        results = Spool(result for result in self._kept if result.sample < self._samples)
        return Run(self._settings, plan, results)


def _plain_id(identifier: str) -> str:
    return identifier.strip().lower()
