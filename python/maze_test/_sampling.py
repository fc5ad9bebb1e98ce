"""Chooses the seeds of a set, so that its items are distinct and splits never overlap."""

from collections.abc import Callable, Iterator
from hashlib import blake2b
from itertools import count

from maze_test._options import SEED, Choice, Integer, Option
from maze_test.errors import GenerationError

COUNT = Option("n", Integer(0, 10**10), None, "the number of items", flags=("-n",))
SPLIT = Option(
    "split", Choice("train", "validation", "test", "all"), "test", "the split to draw from"
)
_SPLIT_BY_TENTH = ("train",) * 8 + ("validation", "test")
_MOST_MISSES_IN_A_ROW = 20_000


def distinct_seeds(
    content_of: Callable[[int], bytes | None], n: int, seed: int, split: str
) -> Iterator[int]:
    """The seeds of the first `n` candidates whose content is new and belongs to `split`."""
    return _search(content_of, COUNT.check(n), SEED.check(seed), SPLIT.check(split))


def _search(
    content_of: Callable[[int], bytes | None], n: int, seed: int, split: str
) -> Iterator[int]:
    seen: set[int] = set()
    found = misses = 0
    for index in count():
        if found == n:
            return
        if misses == _MOST_MISSES_IN_A_ROW:
            raise GenerationError(f"these options give only {found} distinct items, not {n}")
        candidate = _digest(f"{seed}/{index}".encode()) >> 11
        content = content_of(candidate)
        if content is not None:
            fingerprint = _digest(content)
            if fingerprint in seen or split not in ("all", _SPLIT_BY_TENTH[fingerprint % 10]):
                misses += 1
                continue
            seen.add(fingerprint)
        found, misses = found + 1, 0
        yield candidate


def _digest(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), "big")
