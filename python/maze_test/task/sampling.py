"""Chooses the items of a set, so that they are distinct and splits never overlap.

A set is drawn from numbered candidates. Any process can survey any of them; one `Selection` then
picks, in order, those whose content is new.
"""

from __future__ import annotations

import logging
import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from maze_test._core import Picker, candidate_seeds, survey
from maze_test.errors import GenerationError, OptionError
from maze_test.task.options import SEED, Choice, Integer, Option, Switch

if TYPE_CHECKING:
    from maze_test.task import Item, Task

COUNT = Option("n", Integer(0, 10**10), None, "the number of items", flags=("-n",))
SPLIT = Option(
    "split", Choice("train", "validation", "test", "all"), "test", "the split to draw from"
)
PAIRED = Option("paired", Switch(), False, "give every value of --vary the same seeds")
MOST_TASKS = 1000
_TENTHS = {"train": (0, 8), "validation": (8, 9), "test": (9, 10), "all": (0, 10)}

# A seed that fails has often searched for long, so options that never work are given up early.
_MOST_FAILURES_AT_FIRST = 24
_MOST_SEEDS_FOR_A_PAIR = 10_000
_LONGEST_LOCAL_SURVEY = 1024

FIXED_LIST_NOTICE = (
    "With these options the content is a short fixed list, so splits and distinctness "
    "do not apply: items repeat it, in every split."
)

_log = logging.getLogger("maze_test")


class Survey(NamedTuple):
    """The candidates of the split before the position `stop`, and the last error on the way.

    Each is a position, a seed, and a fingerprint for each task.
    """

    candidates: array[int]
    stop: int
    failure: GenerationError | None


Surveyor = Callable[[int, int, int], Survey]
"""Takes a stream's number, a position to start at, and about how many more it needs."""


@dataclass(frozen=True)
class Stream:
    """The candidates of one task, or of paired tasks. Each stream of a set has its own `number`."""

    tasks: tuple[Task, ...]
    seed: int
    split: str
    number: int = 0

    @property
    def _prefix(self) -> str:
        return f"{self.seed}/{self.split}/{self.number}/"

    def seeds(self, positions: range) -> list[int]:
        return candidate_seeds(self._prefix, positions.start, positions.stop)

    def items(self, seed: int) -> list[Item]:
        return [task.item(seed) for task in self.tasks]

    def survey(self, positions: range, *, try_items: bool = False) -> Survey:
        """Find the split's candidates. `try_items` leaves out the seeds that give no item."""
        tenths, hooks = _TENTHS[self.split], [task.content for task in self.tasks]
        packed, failure = survey(self._prefix, positions.start, positions.stop, tenths, hooks)
        candidates = array("Q", packed)
        if not try_items:
            return Survey(candidates, positions.stop, failure)
        working, length = array("Q"), 2 + len(hooks)
        for start in range(0, len(candidates), length):
            try:
                self.items(candidates[start + 1])
                working += candidates[start : start + length]
            except GenerationError as error:
                failure = error
        return Survey(working, positions.stop, failure)

    @cached_property
    def contents(self) -> set[bytes | None]:
        """What the tasks make of the first seed that works."""
        for seed in self.seeds(range(_MOST_FAILURES_AT_FIRST)):
            try:
                return {task.content(seed) for task in self.tasks}
            except GenerationError:
                continue
        return set()

    @property
    def share(self) -> float:
        """The part of all seeds that the split holds. Each content of a pair must lie in it."""
        first, end = _TENTHS[self.split]
        return ((end - first) / 10) ** max(1, len(self.contents - {None}))

    def opening(self, limit: int) -> tuple[int, list[Item]]:
        """Find the first position before `limit` that gives items, and those. Else 0 and none."""
        without_content = without_item = 0
        for position in range(limit):
            candidates, _, failure = self.survey(range(position, position + 1))
            without_content += failure is not None
            if candidates:
                try:
                    return position, self.items(candidates[1])
                except GenerationError as error:
                    failure, without_item = error, without_item + 1
            in_a_row = without_content if without_content == position + 1 else without_item
            if failure and in_a_row == _MOST_FAILURES_AT_FIRST:
                raise GenerationError(f"none of the first {in_a_row} seeds gave an item: {failure}")
        return 0, []


@dataclass(frozen=True)
class Mix:
    """A set whose item `i` is of `tasks[i % len(tasks)]`. If `paired`, a round shares a seed."""

    tasks: tuple[Task, ...]
    n: int
    seed: int
    split: str
    paired: bool = False

    def __post_init__(self) -> None:
        for option in (COUNT, SEED, SPLIT, PAIRED):
            object.__setattr__(self, option.name, option.check(getattr(self, option.name)))
        if not self.paired:
            return
        if len(set(self.tasks)) < len(self.tasks):
            raise OptionError("a paired set cannot hold the same options twice")
        (stream,) = self.streams
        if round(stream.share * _MOST_SEEDS_FOR_A_PAIR, 6) < 1:
            raise OptionError(
                f"a seed gives these options {len(stream.contents)} different contents, which "
                f"too seldom all lie in the {self.split} split to be paired: fix the options that "
                "decide the content (such as the size), vary fewer, or use --split all"
            )

    @cached_property
    def streams(self) -> list[Stream]:
        groups = [self.tasks] if self.paired else [(task,) for task in self.tasks]
        return [Stream(group, self.seed, self.split, at) for at, group in enumerate(groups)]

    @property
    def width(self) -> int:
        """The items that a seed gives."""
        return len(self.tasks) if self.paired else 1

    def picks_for(self, items: int) -> int:
        return -(-items // self.width)

    @property
    def has_fixed_list(self) -> bool:
        """Whether a task has no content for splits and distinctness to apply to."""
        return any(None in stream.contents for stream in self.streams)

    def items(self) -> Iterator[Item]:
        """Make the whole set lazily, in this process."""
        yield from islice(Selection(self).items(), self.n)


class Selection:
    """Picks a new seed from each stream in turn."""

    def __init__(self, mix: Mix) -> None:
        self.mix, self.picked = mix, 0
        self._picker = Picker([stream.share for stream in mix.streams], mix.width)
        self._surveyed = [0] * len(mix.streams)
        self._failure: GenerationError | None = None
        if mix.has_fixed_list:
            _log.warning(FIXED_LIST_NOTICE)
        if mix.paired and len(mix.streams[0].contents) > 1:
            _log.warning("The paired items share their seeds, but not all their content.")
        used = mix.streams[: mix.picks_for(mix.n)]
        openings = [stream.opening(self._picker.limit(stream.number)) for stream in used]
        self.examples = [items for _, items in openings]
        """The first items of each stream, whether or not they are picked."""
        self._surveyed[: len(used)] = [position for position, _ in openings]
        self._picker.restart(self._surveyed)

    @property
    def positions(self) -> list[int]:
        """Where each stream goes on. With the fingerprints, it is all that is remembered."""
        return self._picker.positions()

    def restart(
        self, picked: int, positions: list[int], *, adding: bytes = b"", dropping: bytes = b""
    ) -> None:
        """Move past picks that were made elsewhere, or take some back, by their fingerprints."""
        self.picked, self._surveyed = picked, list(positions)
        self._picker.restart(positions)
        self._picker.remember(adding)
        self._picker.forget(dropping)

    def pick(self, count: int, surveyor: Surveyor) -> tuple[bytes, bytes]:
        """Pick seeds and their fingerprints, eight bytes each: fewer if the search gives up."""
        goal = self.picked + count
        seeds, fingerprints = self._picker.pick(self.picked, count)
        self.picked += len(seeds) // 8
        while self.picked < goal and self._survey_further(surveyor):
            more = self._picker.pick(self.picked, goal - self.picked)
            self.picked += len(more[0]) // 8
            seeds, fingerprints = seeds + more[0], fingerprints + more[1]
        return seeds, fingerprints

    def _survey_further(self, surveyor: Surveyor) -> bool:
        mix, streams = self.mix, len(self.mix.streams)
        taken, stream = divmod(self.picked, streams)
        start = self._surveyed[stream]
        if start >= self._picker.limit(self.picked):
            return False
        positions_a_pick = (start + 1 / mix.streams[stream].share) / (taken + 1)
        needed = positions_a_pick * max(1, (mix.picks_for(mix.n) - self.picked) / streams)
        candidates, self._surveyed[stream], failure = surveyor(stream, start, max(1, int(needed)))
        self._picker.offer(self.picked, candidates.tobytes())
        self._failure = failure or self._failure
        return True

    def shortage(self) -> GenerationError:
        """Make the error for a search that gave up."""
        mix, seeds = self.mix, self._picker.limit(self.picked)
        where = "" if mix.split == "all" else f" in the {mix.split} split"
        failed = f". Some seeds failed: {self._failure}" if self._failure else ""
        return GenerationError(
            f"found only {self.picked * mix.width} distinct items{where}, not {mix.n}, after "
            f"{seeds:,} seeds: ask for fewer, or choose options that allow more, "
            f"such as a larger size{failed}"
        )

    def items(self) -> Iterator[Item]:
        """Yield the items of one pick after another."""
        streams, pick = self.mix.streams, self._picker.pick
        while True:
            packed, fingerprints = pick(self.picked, 1)
            if not packed:
                if not self._survey_further(self._survey_here):
                    raise self.shortage()
                continue
            stream, seed = self.picked % len(streams), int.from_bytes(packed, sys.byteorder)
            items = self.examples[stream]
            try:
                if not items or items[0].seed != seed:
                    items = streams[stream].items(seed)
            except GenerationError as error:
                self._picker.forget(fingerprints)
                self._failure = error
                continue
            self.picked += 1
            yield from items

    def _survey_here(self, stream: int, start: int, needed: int) -> Survey:
        # Short at first and towards the end, so that little is made that nobody waits for.
        length = 1 + min(start // 4, needed // 2, _LONGEST_LOCAL_SURVEY)
        return self.mix.streams[stream].survey(range(start, start + length))


def mixed_items(
    tasks: Sequence[Task], n: int, *, seed: int = 0, split: str = "test", paired: bool = False
) -> Iterator[Item]:
    """Make what `write_dataset` writes, lazily. The arguments are checked at once."""
    return Mix(tuple(tasks), n, seed, split, paired).items()
