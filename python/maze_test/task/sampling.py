"""Chooses the items of a set, so that they are distinct and splits never overlap.

A set is drawn from numbered candidates. Any process can examine any candidate; one `Selection`
then keeps, in order, those whose content is new. The hashes here decide what published sets hold,
so they never change.
"""

from __future__ import annotations

import logging
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from itertools import count
from typing import Generic, TypeVar

from maze_test.errors import GenerationError
from maze_test.task.options import SEED, Choice, Integer, Option

T = TypeVar("T")

COUNT = Option("n", Integer(0, 10**10), None, "the number of items", flags=("-n",))
SPLIT = Option(
    "split", Choice("train", "validation", "test", "all"), "test", "the split to draw from"
)
_TENTHS = {"train": range(8), "validation": range(8, 9), "test": range(9, 10), "all": range(10)}

# The search ends once the split has had this many candidates, and this many more for each item.
_FREE_CANDIDATES = 3_000
_CANDIDATES_PER_ITEM = 20
# A seed that fails has often searched for long, so options that never work are given up early.
_MOST_FAILURES_AT_FIRST = 24

FIXED_LIST_NOTICE = (
    "With these options the content is a short fixed list, so splits and distinctness "
    "do not apply: items repeat it, in every split."
)

_log = logging.getLogger("maze_test")


Candidate = tuple[int | None, T | GenerationError | None]
"""A seed's fingerprint, and its item once that is made. Without content, only the error."""


@dataclass(frozen=True)
class Stream(Generic[T]):
    """The candidates of one task. In a mixed set each task has its own `lane`."""

    content_of: Callable[[int], bytes | None]
    make: Callable[[int], T]
    seed: int
    split: str
    lane: int = 0

    @property
    def share(self) -> float:
        """The part of all content that the split holds."""
        return len(_TENTHS[self.split]) / 10

    def seed_at(self, position: int) -> int:
        """48 bits, so that the 15 digits of a spreadsheet or a float's printer hold it."""
        return _digest(f"{self.seed}/{self.split}/{self.lane}/{position}".encode()) >> 16

    def examine(self, position: int) -> Candidate[T] | None:
        """None where the content belongs to another split."""
        seed = self.seed_at(position)
        try:
            content = self.content_of(seed)
        except GenerationError as error:
            return None, error
        if content is None:  # only the seed must be new
            return _digest(b"seed %d" % seed), None
        fingerprint = _digest(content)
        return (fingerprint, None) if fingerprint % 10 in _TENTHS[self.split] else None

    def attempt(self, position: int) -> T | GenerationError:
        try:
            return self.make(self.seed_at(position))
        except GenerationError as error:
            return error

    def is_fixed_list(self) -> bool:
        """Whether the task has no content for splits and distinctness to apply to."""
        try:
            return self.content_of(self.seed_at(0)) is None
        except GenerationError:
            return False


def _digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), "big")


class Fingerprints:
    """A set of 64-bit hashes in about 9 bytes each, where Python's own takes about 70."""

    def __init__(self) -> None:
        self._sorted_by_prefix: defaultdict[int, array[int]] = defaultdict(partial(array, "Q"))

    def __contains__(self, fingerprint: int) -> bool:
        bucket = self._sorted_by_prefix[fingerprint >> 50]
        place = bisect_left(bucket, fingerprint)
        return place < len(bucket) and bucket[place] == fingerprint

    def add(self, fingerprint: int) -> None:
        bucket = self._sorted_by_prefix[fingerprint >> 50]
        bucket.insert(bisect_left(bucket, fingerprint), fingerprint)


class Selection(Generic[T]):
    """Takes one new item from each stream in turn. Its fields are all that it remembers."""

    def __init__(self, streams: Sequence[Stream[T]]) -> None:
        self.streams = streams
        self.found = 0
        self.positions = [0] * len(streams)
        self.seen = Fingerprints()

    def take(
        self, n: int, examined: Sequence[Iterator[Candidate[T] | None]] = ()
    ) -> Iterator[tuple[int, T]]:
        """Fingerprints and items, up to the `n`-th. `examined` is each lane, done ahead."""
        sources = examined or [
            map(stream.examine, count(start))
            for stream, start in zip(self.streams, self.positions, strict=True)
        ]
        if any(stream.is_fixed_list() for stream in self.streams):
            _log.warning(FIXED_LIST_NOTICE)
        while self.found < n:
            lane = self.found % len(self.streams)
            position, fingerprint, made = self._next_new(lane, sources[lane], n)
            self.seen.add(fingerprint)
            self.positions[lane] = position + 1
            self.found += 1
            yield fingerprint, made

    def _next_new(
        self, lane: int, source: Iterator[Candidate[T] | None], n: int
    ) -> tuple[int, int, T]:
        stream, found = self.streams[lane], self.found // len(self.streams)
        end = int((_FREE_CANDIDATES + _CANDIDATES_PER_ITEM * found) / stream.share)
        failure, without_content, without_item = None, 0, 0
        for position in range(self.positions[lane], end):
            candidate = next(source)
            if candidate is None:
                continue
            fingerprint, made = candidate
            if fingerprint is None:
                without_content += 1
            elif fingerprint in self.seen:
                continue
            else:
                made = stream.attempt(position) if made is None else made
                if not isinstance(made, GenerationError):
                    return position, fingerprint, made
                without_item += 1
            failure = made
            in_a_row = without_content if without_content == position + 1 else without_item
            if found == 0 and in_a_row == _MOST_FAILURES_AT_FIRST:
                raise GenerationError(f"none of the first {in_a_row} seeds gave an item: {failure}")
        where = "" if stream.split == "all" else f" in the {stream.split} split"
        advice = "ask for fewer, or choose options that allow more, such as a larger size"
        raise GenerationError(
            f"found only {self.found} distinct items{where}, not {n}, after {end:,} seeds: "
            f"{advice}{f'. Some seeds failed: {failure}' if failure else ''}"
        )


def distinct_items(
    content_of: Callable[[int], bytes | None],
    make: Callable[[int], T],
    n: int,
    seed: int,
    split: str,
) -> Iterator[T]:
    """The first `n` items of one task's set. The arguments are checked at once."""
    stream = Stream(content_of, make, SEED.check(seed), SPLIT.check(split))
    return (item for _, item in Selection([stream]).take(COUNT.check(n)))
