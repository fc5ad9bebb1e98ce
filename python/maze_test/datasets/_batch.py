"""Keeps a file of requests within the limits of OpenAI's Batch API."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from maze_test.datasets._recipe import Part
from maze_test.errors import OptionError

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000


class OversizeError(OptionError):
    """Only the first `rows_that_fit` requests fit in one file."""

    def __init__(self, rows_that_fit: int) -> None:
        super().__init__(
            f"OpenAI takes up to {MOST_REQUESTS:,} requests and {MOST_BYTES // 10**6} MB a file, "
            f"so only {rows_that_fit:,} of these fit in one"
            + ": write a folder (-o NAME/), whose files keep within that"
            * (rows_that_fit > 0)
        )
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
