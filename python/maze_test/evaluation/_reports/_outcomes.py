"""Scores a run's results afresh, keeps of each what a report counts, and groups them by options."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

from maze_test.errors import MazeTestError, OptionError
from maze_test.evaluation._agent import with_unplayed
from maze_test.evaluation._horizon import Attempt, attempt_of, walk_of
from maze_test.evaluation._models import PromptCheck, Question
from maze_test.evaluation._records import Result, Run
from maze_test.evaluation._replay import (
    Recheck,
    episode_response,
    rechecks,
    replay,
    rescore_result,
    task_of,
    trusted_item,
    verdict,
)
from maze_test.evaluation._reports._wording import value_order
from maze_test.evaluation._suites import SuiteFolder
from maze_test.replies import classify_finish
from maze_test.task import Item, Status
from maze_test.task.options import describe, suggestion
from maze_test.task.registry import task_class

T = TypeVar("T")
_ABSENT = object()


class Variant:
    """A task with its options, which many of a run's items share."""

    def __init__(self, item: Item) -> None:
        self.name, self.options = item.task, item.options
        self.task = task_of(item)
        """None if it cannot be made here."""
        self.length_option: str | None = None
        with suppress(MazeTestError):
            self.length_option = task_class(item.task).length_option
        length = item.options.get(self.length_option or "")
        self.length = length if type(length) is int and length > 0 else None

    @cached_property
    def turn_ends(self) -> Sequence[int]:
        return self.task.turn_ends() if self.task else ()

    def value(self, spelling: str, default: object = None) -> Any:
        """Look up what the items can be grouped by: `task`, `difficulty` or an option."""
        name, task = self.keyword(spelling), self.task
        if name == "task":
            return self.name
        if name in self.options or task is None:
            return self.options.get(name, default)
        if name == "difficulty" and task.difficulty is not None:
            return task.difficulty
        return task.resolved.get(name, default)  # an option added later is stored only once set

    def keyword(self, spelling: str) -> str:
        """Turn an option's flag or other spelling into its keyword."""
        name = spelling.lstrip("-")
        with suppress(OptionError):
            return task_class(self.name).declared_options[name].name
        return name


class Outcome(NamedTuple):
    """What a report counts of one result."""

    position: int
    """The item's index in the run."""
    sample: int
    id: str
    seed: int
    variant: Variant
    status: Status
    correct: bool
    reward: float
    fields: tuple[tuple[str, bool], ...]
    metrics: tuple[tuple[str, float], ...]
    causes: tuple[str, ...]
    place: float | None
    """How far through the walk the first wrong step lies, up to 1."""
    error: str | None
    usage: Mapping[str, int]
    opening_usage: Mapping[str, int]
    """That of the first request alone, if the result is scored."""
    has_odd_usage: bool
    """Whether a count of tokens suggests by itself that the server cut a prompt."""
    seconds: float
    turns: int
    attempt: Attempt | None

    @property
    def cluster(self) -> tuple[str, int]:
        """Shared by results that are not independent: an item's samples, a paired set's rows."""
        return self.variant.name, self.seed

    @property
    def is_scored(self) -> bool:
        return self.status != "error"

    @property
    def right_turns(self) -> list[bool]:
        """Whether each turn was right, if the score has a numbered field for each."""
        numbered = (name.endswith(f" {n}") for n, (name, _) in enumerate(self.fields, 1))
        return [right for _, right in self.fields] if self.turns and all(numbered) else []

    @property
    def progress(self) -> float:
        return dict(self.metrics).get("progress", self.correct)


class CheckedRun:
    """A run's outcomes, in the order of its results, and the counts behind its notes."""

    def __init__(self, run: Run, suite: SuiteFolder | None = None) -> None:
        self.run, self.suite = with_unplayed(run) if run.is_agents else run, suite
        self.unplayed = len(self.run.results) - len(run.results)
        self.warnings: Counter[str] = Counter()
        self.unknown_reasons: Counter[str] = Counter()
        self.served_models: set[str] = set()
        self._prompts = PromptCheck()
        self._variants: dict[str, Variant] = {}
        self._interned: dict[tuple[str, Any], Any] = {}
        self.outcomes = [self._outcome(self._checked(check)) for check in rechecks(self.run)]
        if run.is_survival:
            self.outcomes += map(self._survivor, run.under_way)
        self.variants = list(self._variants.values())

    def may_be_cut(self, outcome: Outcome) -> bool:
        """Check whether the server may have cut a prompt, in view of all the run's counts."""
        return outcome.has_odd_usage or self._prompts.doubts(outcome.opening_usage)

    def _checked(self, check: Recheck) -> Result:
        """Count what is amiss with a result, and return the version of it that the figures use."""
        stored, fresh, doubt = check
        if doubt:
            self.warnings[doubt] += 1
        if fresh is None:
            self.warnings["unscored"] += 1
        elif verdict(fresh) != verdict(stored):
            self.warnings["score"] += 1
        result = diagnosed(check, self.run)
        responses = result.responses
        self.warnings["cut-prompt"] += result.response.prompt_was_cut
        self.warnings["unsent-reasoning"] += any(r.reasoning_sent is False for r in responses)
        if result.score and not result.correct and not self.run.settings.get("tools"):
            self.warnings["tool-call"] += any(response.tool_calls for response in responses)
        # A reply that is cut off in mid-thought has only reasoning too, and its own note.
        if result.status != "truncated":
            self.warnings["only-reasoning"] += any(r.is_only_reasoning for r in responses)
        for response in responses:
            if classify_finish(response.finish_reason) == "unknown":
                self.unknown_reasons[response.finish_reason or ""] += 1
            if response.served_model:
                self.served_models.add(response.served_model)
        return result

    def _survivor(self, walk: Result) -> Outcome:
        """Count a walk that was under way when the run stopped as right, as far as it was asked."""
        item, _ = trusted_item(walk.item)
        self.served_models.update(filter(None, (turn.served_model for turn in walk.turns)))
        score = {"status": "complete", "correct": True, "reward": 1.0}
        return self._outcome(replace(walk, item=item, score=score))

    def _outcome(self, result: Result) -> Outcome:
        item, response, score = result.item, result.response, result.score or {}
        variant = self._variant(item)
        # The turns before an error or a stop were paid for too.
        spent = episode_response(result.turns, result.turns[-1]) if result.turns else response
        scored = [*result.responses] if score else []
        if scored:  # the run may have been made without this check
            scored[0] = self._prompts.checked(Question(item), scored[0])
        fields = ((name, field["right"]) for name, field in score.get("fields", {}).items())
        metrics = ((name, float(value)) for name, value in score.get("metrics", {}).items())
        return Outcome(
            position=result.index,
            sample=result.sample,
            id=self._intern("id", item.id),
            seed=item.seed,
            variant=variant,
            status=result.status,
            correct=result.correct,
            reward=score.get("reward", 0.0),
            fields=self._intern("fields", tuple(self._intern("field", each) for each in fields)),
            metrics=self._intern("metrics", tuple(metrics)),
            causes=tuple(score.get("likelyCauses", ())),
            place=_place(score.get("firstError")),
            error=response.error.cause if response.error else None,
            usage=spent.usage,
            opening_usage=scored[0].usage if scored else {},
            has_odd_usage=any(each.may_be_cut or each.error for each in scored),
            seconds=spent.seconds,
            turns=len(result.turns),
            attempt=self._attempt(result, variant),
        )

    def _variant(self, item: Item) -> Variant:
        key = json.dumps([item.task, item.revision, item.options], sort_keys=True)
        if key not in self._variants:
            self._variants[key] = Variant(item)
        return self._variants[key]

    def _intern(self, kind: str, value: T) -> T:
        """Share one copy of equal values, so that a large run takes little memory."""
        shared: T = self._interned.setdefault((kind, value), value)
        return shared

    def _attempt(self, result: Result, variant: Variant) -> Attempt | None:
        if self.run.is_survival and variant.turn_ends:
            return walk_of(replay(result.item, result.turns, self.run.settings), variant.turn_ends)
        if self.run.is_survival or not variant.length:
            return None
        return attempt_of(result.item.seed, variant.length, result.response, result.score)


def diagnosed(check: Recheck, run: Run) -> Result:
    """Return the fresh result with the likely causes of its failure.

    Causes are slow to find, so an unchanged score keeps the stored ones. Earlier releases sought
    them only in walks, so another failure that has none is diagnosed.
    """
    stored, fresh, _ = check
    if fresh is None or fresh.score is None:
        return fresh or stored
    read = ("status", "correct", "reward", "metrics", "fields")
    if stored.score and all(stored.score[key] == fresh.score[key] for key in read):
        has_causes = stored.correct or stored.score.get("likelyCauses")
        if has_causes or task_class(stored.item.task).length_option:
            return stored
    return rescore_result(fresh, run.settings)


def _place(first_error: object) -> float | None:
    if not isinstance(first_error, dict):
        return None
    # Where `moves` has long held the letters of a stretch, the walk's length is `moveCount`.
    move, moves = first_error.get("move"), first_error.get("moveCount", first_error.get("moves"))
    return move / moves if type(move) is type(moves) is int and 0 < move <= moves else None


def check_grouping(variants: Sequence[Variant], names: Sequence[str]) -> None:
    """Refuse to group by an option that no item has."""
    for name in names:
        if not variants or any(v.value(name, _ABSENT) is not _ABSENT for v in variants):
            continue
        if name == "difficulty":
            raise OptionError(
                "no item has the options of a difficulty, so none can be grouped by it"
            )
        known = list(dict.fromkeys(["task", *(key for v in variants for key in v.options)]))
        hint = suggestion(name, known) or f"; they have {', '.join(known)}"
        raise OptionError(f"the items have no option {describe(name)} to group by{hint}")


GroupKey = tuple[str, ...]
"""A group's value of each option, as JSON, since a value may be a list."""


def grouped(outcomes: Iterable[Outcome], names: Sequence[str]) -> dict[GroupKey, list[Outcome]]:
    """Group outcomes by these options, in the order of their values."""

    @cache
    def key_of(variant: Variant) -> GroupKey:
        return tuple(json.dumps(variant.value(name)) for name in names)

    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key_of(outcome.variant)].append(outcome)
    keys = sorted(groups, key=lambda key: [value_order(json.loads(text)) for text in key])
    return {key: groups[key] for key in keys}


def group_value(key: GroupKey) -> Any:
    """Give a group's `value` in the report, which is a list only for several options."""
    values = [json.loads(text) for text in key]
    return values if len(values) > 1 else values[0]
