"""What every benchmark shares: how a rate is taken, and how a table is printed."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from operator import truediv
from statistics import median
from typing import Any

Work = Callable[[int], object]

STATED_LOOP_SECONDS = 0.59
"""What the reference loop took on the machine that timed the TypeScript tools."""
_LOOP_LENGTH = 100_000
"""A hundredth of the stated loop, so that it fits a short round."""
_STATED_LOOP_RATE = 100 / STATED_LOOP_SECONDS
LIMITS = ("Times a copy of its bytes", "Two threads")
"""The headings of what `limits` gives."""


def _rate_once(work: Work, numbers: Iterator[int], seconds: float) -> float:
    calls, batch, start = 0, 1, time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        for number in islice(numbers, batch):
            work(number)
        calls, batch = calls + batch, min(batch * 2, 256)
    return calls / elapsed


def rate(work: Work, seconds: float = 0.5, rounds: int = 3) -> float:
    """Calls of `work(0)`, `work(1)` … a second of CPU time, in the best of several rounds."""
    return max(side_by_side(work, seconds=seconds, rounds=rounds)[0])


def side_by_side(*works: Work, seconds: float = 0.04, rounds: int = 41) -> list[list[float]]:
    """The rates of each work in short rounds that alternate, so that all meet the same noise."""
    counters = [count() for _ in works]
    rates: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, numbers, found in zip(works, counters, rates, strict=True):
            found.append(_rate_once(work, numbers, seconds))
    return rates


def ratio(rates: Iterable[float], others: Iterable[float]) -> float:
    """The median of the rounds' own ratios."""
    return median(map(truediv, rates, others))


def _reference_loop(_: int) -> int:
    s = 0
    for i in range(_LOOP_LENGTH):
        s += i * i % 7
    return s


def machine_factor() -> float:
    """How much longer than stated the reference loop takes at the moment."""
    return _STATED_LOOP_RATE / median(side_by_side(_reference_loop)[0])


def beside_the_loop(work: Work, **settings: Any) -> tuple[float, float]:
    """The rate here, and scaled to the speed of the machine that gave the stated times."""
    rates, loops = side_by_side(work, _reference_loop, **settings)
    return median(rates), ratio(rates, loops) * _STATED_LOOP_RATE


def two_threads(make: Work, calls: int) -> float:
    """Two threads' rate over one's, by the clock."""

    def seconds(threads: int) -> float:
        def share(first: int) -> None:
            for seed in range(first, calls, threads):
                make(seed)

        with ThreadPoolExecutor(threads) as pool:
            start = time.perf_counter()
            list(pool.map(share, range(threads)))
            return time.perf_counter() - start

    return min(seconds(1) for _ in range(2)) / min(seconds(2) for _ in range(2))


def limits(make: Work, speed: float, text: str) -> list[str]:
    """The cost against that of only copying the text, and what a second thread adds."""
    data = text.encode()
    copies = rate(lambda _: data.decode(), seconds=0.1)
    return [f"{copies / speed:,.0f}", f"{two_threads(make, int(speed * 0.3)):.2f}"]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, ready for the manual."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()
