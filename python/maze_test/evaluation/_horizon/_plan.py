"""Decides what a horizon run asks: its method, its fixed options and its range of lengths."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

from maze_test.errors import GenerationError, InputError, OptionError
from maze_test.evaluation._horizon._steering import RULES, Rule, lengths_between
from maze_test.evaluation._run_file import Path, stored_revision, stored_settings
from maze_test.evaluation._settings import (
    HORIZON_COUNT,
    MAX_MOVES,
    MIN_MOVES,
    MOST_SEARCHED,
    draw_settings,
    play_settings,
)
from maze_test.task import Item, Task
from maze_test.task.options import describe
from maze_test.task.registry import CLASSIC_TASK, list_tasks, task_class

SURVIVAL, SEARCH = "survival", "search-2"
"""The values of a run's setting `method`. The first search, which `RULES` keeps, had none."""

_DEFAULTS = {False: (200, 100_000), True: (100, 10_000)}
"""The number of items and the longest length, for a search and by survival."""
_SEEDS_APART = 1_000_003
"""More than the longest walk, so that each seed and length draws a set of its own."""
_SETS_APART = 2**40

Problem = tuple[str, str, int | None]
"""What an audit finds: the kind of a difference, what it is in words, and its item's index."""
UNFINISHED = "so the run is unfinished or a line was dropped"


@dataclass(frozen=True)
class Plan:
    """What a horizon run asks. The `options` in its settings are fixed, and others may vary."""

    settings: dict[str, Any]
    n: int = 1
    min_moves: int = 1
    max_moves: int = MOST_SEARCHED

    @classmethod
    def stored(cls, settings: dict[str, Any], plan: Mapping[str, Any]) -> Plan:
        least, most = plan.get("minMoves"), plan.get("maxMoves")
        if type(least) is not int or type(most) is not int or not 0 < least <= most <= 10**6:
            raise InputError("a plan of the run has no range of lengths")
        return cls(settings, min(plan["n"], MOST_SEARCHED), least, most)

    def to_dict(self) -> dict[str, Any]:
        return {"n": self.n, "samples": 1, "minMoves": self.min_moves, "maxMoves": self.max_moves}

    @property
    def is_survival(self) -> bool:
        return self.settings.get("method") == SURVIVAL

    @property
    def rule(self) -> Rule:
        if (method := self.settings.get("method")) not in (None, SEARCH):
            raise InputError(f"the method {describe(method)} needs a newer maze-test")
        return RULES[2 if method else 1]

    def task(self, length: int | None) -> Task:
        kind = task_class(self.settings["task"])
        options = self.settings["options"] | {kind.length_option: length}
        return kind(options, self.settings["revision"])

    def allows(self, length: int) -> bool:
        try:
            self.task(length)
        except OptionError:
            return False
        return True

    @cached_property
    def shortest(self) -> int:
        """The shortest length that the fixed options allow."""
        # Long items may be refused too, so a search by halves starts from one that is not.
        allowed = next(filter(self.allows, lengths_between(1, self.max_moves)), None)
        if allowed is None:
            self.task(None)  # the task's own words, if its options fail at any length
            return self.max_moves
        return bisect_left(range(allowed), True, lo=1, key=self.allows)

    @cached_property
    def leg_ends(self) -> list[int]:
        """The ends of the whole legs within `max_moves`. A cut leg could not be extended."""
        longer = self.max_moves + self.allows(self.max_moves + 1)
        return [*self.task(longer).turn_ends()[:-1]]

    def items(self, length: int) -> Iterator[Item]:
        """Yield items of this length. The n-th has the same seed, and so map, at every length."""
        task, seed = self.task(length), self.settings["seed"]
        if task.name == CLASSIC_TASK:  # its map follows its length, and released runs hold these
            yield from self._endless(task, seed * _SEEDS_APART + length)
            return
        for position, item in enumerate(self._endless(self._source_of_seeds, seed)):
            try:
                yield task.item(item.seed)
            except GenerationError:
                if position >= 100 * self.n:
                    raise

    @cached_property
    def _source_of_seeds(self) -> Task:
        """The task at a length that is apart from the range, which a resumed run may change."""
        with suppress(OptionError):
            return self.task(None)
        return self.task(self.shortest)

    def _endless(self, task: Task, first_seed: int) -> Iterator[Item]:
        """Yield set after set of items, since a small map's few layouts run out."""
        for seed in count(first_seed, _SETS_APART):
            items = task.items(MOST_SEARCHED, seed=seed % 2**53, split=self.settings["split"])
            yield next(items)  # options that allow no item at all are an error
            with suppress(GenerationError):
                yield from items


def plan_horizon(
    task: str,
    options: Mapping[str, Any],
    *,
    revision: int | None = None,
    n: int | None = None,
    min_moves: int | None = None,
    max_moves: int | None = None,
    seed: int | None = None,
    split: str | None = None,
    reader: str = "lenient",
    history: int | None = None,
    thinking: bool = False,
    output: Path | None = None,
    first_search: bool = False,
) -> Plan:
    """Check a horizon's arguments and choose its method. `options` are only those that were given.

    A run in `output` keeps its revision. `first_search` asks for the method of the first releases,
    which is also kept for a run that was made by it.
    """
    kind = task_class(task)
    if kind.length_option is None:
        able = ", ".join(name for name in list_tasks() if task_class(name).length_option)
        raise OptionError(f"{kind.name} has no length for horizon to vary; these have one: {able}")
    length = kind.declared_options[kind.length_option]
    given = kind.declared_options.check(options)
    if length.name in given:
        raise OptionError(
            f"horizon chooses the {length.name}; bound them with --min-moves, --max-moves"
        )
    stored = stored_settings(output)
    first_search |= stored.get("command") == "horizon" and "method" not in stored
    if kind.is_multi_turn(given) and not first_search:
        given = {**kind.survival_options, **given}
    fixed = kind.check_options(kind.horizon_options(given))
    fixed.pop(length.name, None)  # that of a difficulty
    if revision is None:
        revision = stored_revision(output, kind.name) or kind.latest_revision
    settings = {"command": "horizon"} | play_settings(reader, history, thinking)
    settings |= {"task": kind.name, "revision": revision}
    settings |= {"options": kind.declared_options.stored(fixed)} | draw_settings(seed, split)

    if not first_search:
        may_survive = kind.survival_options and kind.survival_options.items() <= given.items()
        is_survival = may_survive and Plan(settings).task(None).turn_ends()
        settings["method"] = SURVIVAL if is_survival else SEARCH
    usual_n, most = _DEFAULTS[settings.get("method") == SURVIVAL]
    most = min(most, getattr(length.kind, "high", most))
    if max_moves is not None:
        most = length.check(MAX_MOVES.check(max_moves), "--max-moves")
    plan = Plan(settings, usual_n if n is None else HORIZON_COUNT.check(n), 1, most)
    if plan.is_survival:
        if min_moves is not None:
            raise OptionError("in turns every walk starts at its first move: leave out --min-moves")
        return plan
    least = plan.shortest
    if min_moves is not None:
        least = length.check(MIN_MOVES.check(min_moves), "--min-moves")
    if least >= most:
        raise OptionError("--min-moves must be less than --max-moves")
    plan.task(least)
    return replace(plan, min_moves=least)
