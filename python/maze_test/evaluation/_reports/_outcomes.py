"""Reduces each result to what a report counts, scored afresh, and groups these by options."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from maze_test.errors import MazeTestError, OptionError
from maze_test.evaluation._agent import with_unplayed
from maze_test.evaluation._horizon import Attempt, Plan, attempt_of, walk_of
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
from maze_test.task import Item, Status, Task
from maze_test.task.options import describe, suggestion
from maze_test.task.registry import task_class

TOKEN_KINDS = ("prompt", "completion", "reasoning")
_ABSENT = object()


@dataclass(frozen=True, eq=False)
class Variant:
    """A task with its options, shared by a run's items. `task` is None if it cannot be made."""

    name: str
    options: Mapping[str, Any]
    task: Task | None
    length_option: str | None

    @property
    def length(self) -> int | None:
        length = self.options.get(self.length_option or "")
        return length if type(length) is int and length > 0 else None

    @cached_property
    def turn_ends(self) -> Sequence[int]:
        return self.task.turn_ends() if self.task else ()


class Outcome(NamedTuple):
    """`fields` and `metrics` are pairs of a name and a value, shared among equal results."""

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
    seconds: float
    turns: int
    attempt: Attempt | None
    may_be_cut: bool
    """Whether it is scored, though the server may have cut a prompt of it."""

    @property
    def cluster(self) -> tuple[str, int]:
        """Shared by results that are not independent: an item's samples, a paired set's rows."""
        return self.variant.name, self.seed

    @property
    def is_scored(self) -> bool:
        return self.status != "error"

    @property
    def right_turns(self) -> list[bool]:
        """For an episode whose fields are a series, as `Score` describes: one for each turn."""
        numbered = (name.endswith(f" {n}") for n, (name, _) in enumerate(self.fields, 1))
        return [right for _, right in self.fields] if self.turns and all(numbered) else []

    @property
    def progress(self) -> float:
        return dict(self.metrics).get("progress", self.correct)


class CheckedRun:
    """A run's outcomes, in the order of its results, and the counts behind its notes."""

    def __init__(self, run: Run, suite: SuiteFolder | None = None) -> None:
        played, run = len(run.results), with_unplayed(run) if run.is_agents else run
        self.run, self.suite = run, suite
        self.unplayed = len(run.results) - played
        self.warnings: Counter[str] = Counter()
        self.unknown_reasons: Counter[str] = Counter()
        self.served_models: set[str] = set()
        self._prompts = PromptCheck()
        self._openings: list[Mapping[str, int]] = []
        self._variants: dict[str, Variant] = {}
        self._shared: dict[Any, Any] = {}
        self.is_survival = run.is_horizon and Plan(run.settings).is_survival
        outcomes = [self._outcome(self._trusted(check)) for check in rechecks(run)]
        outcomes += map(self._survivor, run.under_way if self.is_survival else ())
        # An opening's count of tokens is judged in view of all the others.
        self.outcomes = [
            outcome._replace(may_be_cut=True) if self._prompts.doubts(usage) else outcome
            for outcome, usage in zip(outcomes, self._openings, strict=True)
        ]

    @property
    def variants(self) -> list[Variant]:
        return list(self._variants.values())

    def _trusted(self, check: Recheck) -> Result:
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

    def _may_be_cut(self, result: Result) -> bool:
        """The opening is checked here too, for runs that were made without the check."""
        responses = result.responses if result.score else ()
        self._openings.append(responses[0].usage if responses else {})
        openings = [self._prompts.checked(Question(result.item), first) for first in responses[:1]]
        return any(response.may_be_cut or response.error for response in (*openings, *responses))

    def _survivor(self, walk: Result) -> Outcome:
        """A walk that was still under way when the run stopped is right as far as it was asked."""
        item, _ = trusted_item(walk.item)
        self.served_models.update(filter(None, (turn.served_model for turn in walk.turns)))
        score = {"status": "complete", "correct": True, "reward": 1.0}
        return self._outcome(replace(walk, item=item, score=score))

    def _attempt(self, result: Result, variant: Variant) -> Attempt | None:
        if self.is_survival and variant.turn_ends:
            return walk_of(replay(result.item, result.turns, self.run.settings), variant.turn_ends)
        if self.is_survival or not variant.length:
            return None
        return attempt_of(result.item.seed, variant.length, result.response, result.score)

    def _outcome(self, result: Result) -> Outcome:
        item, response, score = result.item, result.response, result.score or {}
        variant = self._variant(item)
        # The turns before an error or a stop were paid for too.
        spent = episode_response(result.turns, result.turns[-1]) if result.turns else response
        pairs = ((name, field["right"]) for name, field in score.get("fields", {}).items())
        fields = tuple(self._shared.setdefault(pair, pair) for pair in pairs)
        metrics = tuple((name, float(value)) for name, value in score.get("metrics", {}).items())
        return Outcome(
            position=result.index,
            sample=result.sample,
            id=self._shared.setdefault(item.id, item.id),
            seed=item.seed,
            variant=variant,
            status=result.status,
            correct=result.correct,
            reward=score.get("reward", 0.0),
            fields=self._shared.setdefault(("fields", fields), fields),
            metrics=self._shared.setdefault(("metrics", metrics), metrics),
            causes=tuple(score.get("likelyCauses", ())),
            place=_place(score.get("firstError")),
            error=response.error.cause if response.error else None,
            usage=spent.usage,
            seconds=spent.seconds,
            turns=len(result.turns),
            attempt=self._attempt(result, variant),
            may_be_cut=self._may_be_cut(result),
        )

    def _variant(self, item: Item) -> Variant:
        key = json.dumps([item.task, item.revision, item.options], sort_keys=True)
        if key not in self._variants:
            length = None
            with suppress(MazeTestError):
                length = task_class(item.task).length_option
            self._variants[key] = Variant(item.task, item.options, task_of(item), length)
        return self._variants[key]


def diagnosed(check: Recheck, run: Run) -> Result:
    """The fresh result with its causes. An unchanged score's are kept, since they are slow to find.

    Earlier releases sought them only in walks, so another failure that has none is diagnosed.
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
    for name in names:
        if not variants or any(_value(variant, name) is not _ABSENT for variant in variants):
            continue
        if name == "difficulty":
            raise OptionError(
                "no item has the options of a difficulty, so none can be grouped by it"
            )
        known = list(dict.fromkeys(["task", *(key for v in variants for key in v.options)]))
        hint = suggestion(name, known) or f"; they have {', '.join(known)}"
        raise OptionError(f"the items have no option {describe(name)} to group by{hint}")


def grouped(outcomes: Iterable[Outcome], names: Sequence[str]) -> dict[str, list[Outcome]]:
    """Keyed by the options' values as JSON, in order. One option gives its value, not a list."""

    @cache
    def key(variant: Variant) -> str:
        values = [None if (v := _value(variant, name)) is _ABSENT else v for name in names]
        return json.dumps(values)

    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome.variant)].append(outcome)
    ordered = sorted(map(json.loads, groups), key=lambda values: [*map(value_order, values)])
    return {json.dumps(v if len(names) > 1 else v[0]): groups[json.dumps(v)] for v in ordered}


def is_length(variant: Variant, spelling: str) -> bool:
    return _keyword(variant, spelling) == variant.length_option


def _value(variant: Variant, spelling: str) -> Any:
    name, task = _keyword(variant, spelling), variant.task
    if name == "task":
        return variant.name
    if name in variant.options or task is None:
        return variant.options.get(name, _ABSENT)
    if name == "difficulty" and task.difficulty is not None:
        return task.difficulty
    return task.resolved.get(name, _ABSENT)  # an option added later is stored only once it is set


def _keyword(variant: Variant, spelling: str) -> str:
    name = spelling.lstrip("-")
    with suppress(OptionError):
        return task_class(variant.name).declared_options[name].name
    return name
