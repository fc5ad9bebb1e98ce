"""Keeps a file of requests within the limits of OpenAI's Batch API."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from maze_test._util.disk import whole_file
from maze_test.datasets._recipe import Part
from maze_test.errors import OptionError

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000

_log = logging.getLogger("maze_test")


def _limits() -> str:
    return f"OpenAI takes up to {MOST_REQUESTS:,} requests and {MOST_BYTES // 10**6} MB a file"


class OversizeError(OptionError):
    """Only the first `rows_that_fit` requests fit in one file."""

    def __init__(self, rows_that_fit: int) -> None:
        super().__init__(f"{_limits()}, so only {rows_that_fit:,} of these fit in one")
        self.rows_that_fit = rows_that_fit

    def __reduce__(self) -> tuple[type[OversizeError], tuple[int]]:
        return type(self), (self.rows_that_fit,)


def within_limits(parts: Iterable[Part]) -> Iterator[Part]:
    """The parts of one file, until it would be too large."""
    rows, room = 0, MOST_BYTES
    for part in parts:
        assert isinstance(part.content, bytes)
        if len(part.content) > room or rows + part.progress.rows > MOST_REQUESTS:
            raise OversizeError(min(MOST_REQUESTS, rows + part.content.count(b"\n", 0, room)))
        rows, room = rows + part.progress.rows, room - len(part.content)
        yield part


def split_beside(path: Path, overwrite: bool) -> None:
    """Copy a file that is past the limits into numbered ones. It stays, since it was asked for."""
    if len(counts := _requests_in_each(path)) < 2:
        return
    total = str(len(counts))
    numbers = (f"{number:0{len(total)}}" for number in range(1, len(counts) + 1))
    pieces = [path.with_stem(f"{path.stem}-{number}-of-{total}") for number in numbers]
    if not overwrite and (taken := next(filter(Path.exists, pieces), None)):
        _log.warning("%s, but %s is not split, since %s exists.", _limits(), path, taken)
        return
    with open(path, "rb") as lines:
        for piece, count in zip(pieces, counts, strict=True):
            with whole_file(piece) as file:
                file.writelines(islice(lines, count))
    _log.warning(
        "%s, so upload %s to %s, which together hold the requests of %s.",
        *(_limits(), pieces[0], pieces[-1].name, path.name),
    )


def _requests_in_each(path: Path) -> list[int]:
    counts: list[int] = []
    room = 0
    with open(path, "rb") as lines:
        for length in map(len, lines):
            if length > room or counts[-1] == MOST_REQUESTS:
                counts.append(0)
                room = MOST_BYTES
            counts[-1] += 1
            room -= length
    return counts
