"""What every benchmark shares: how a rate is taken, and how a table is printed."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

STATED_LOOP_SECONDS = 0.59
"""What the reference loop took on the machine that timed the TypeScript tools."""
LIMITS = ("Times a copy of its bytes", "Two threads")
"""The headings of what `limits` gives."""


def rate(work: Callable[[int], object], seconds: float = 0.5, rounds: int = 3) -> float:
    """Calls of `work(0)`, `work(1)` … a second of CPU time, in the best of several rounds."""
    best, index = 0.0, 0
    for _ in range(rounds):
        first, batch, start = index, 1, time.process_time()
        while (elapsed := time.process_time() - start) < seconds:
            for number in range(index, index + batch):
                work(number)
            index += batch
            batch = min(batch * 2, 256)
        best = max(best, (index - first) / elapsed)
    return best


@cache
def machine_factor() -> float:
    """Multiplies a stated time into the time that it would take on this machine."""

    def loop(_: int) -> int:
        s = 0
        for i in range(10_000_000):
            s += i * i % 7
        return s

    return 1 / rate(loop, seconds=0.01) / STATED_LOOP_SECONDS


def two_threads(make: Callable[[int], object], calls: int) -> float:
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


def limits(make: Callable[[int], object], speed: float, text: str) -> list[str]:
    """The cost against that of only copying the text, and what a second thread adds."""
    data = text.encode()
    copies = rate(lambda _: data.decode(), seconds=0.1)
    return [f"{copies / speed:,.0f}", f"{two_threads(make, int(speed * 0.3)):.2f}"]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, ready for the manual."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()
