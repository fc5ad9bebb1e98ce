"""Pangram puzzles a second, with their text: `python benchmarks/pangram.py`."""

import subprocess
import sys

from timing import LIMITS, beside_the_loop, limits, print_table, rate

from maze_test import load_task

LEVELS = (0, 1183, 65535)
# node-llm-test 0.18.6, by further words and then by level. A stated baseline: it is not run here.
PEER = {0: (37_800, 16_000, 415), 600: (711, 141, 71), 60_000: (2.4, 0.56, 0.35)}
ONE_LARGE_PUZZLE = """
import resource, sys, time
from maze_test import load_task
task = load_task("pangram", level=sys.argv[1], number=int(sys.argv[2]))
start = time.process_time()
size = len(task.item(1).prompt)
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(time.process_time() - start, size, peak)
"""


def generated(level: int) -> list[str]:
    task = load_task("pangram", level=level)
    test_split = task.items(10**9)
    item = task.item(0)
    rates = (
        rate(task.item),
        rate(lambda _: task.score(item, item.answer), seconds=0.1),
        *beside_the_loop(lambda _: next(test_split), seconds=0.15, rounds=15),
    )
    figures = [*(f"{value:,.0f}" for value in rates), "" if level else "5,000"]
    return [str(level), *figures, *limits(task.item, rates[0], item.prompt + item.answer)]


def classic(number: int, level: int, stated: float) -> list[str]:
    task = load_task("pangram", source="classic", level=level, number=number)
    ours, scaled = beside_the_loop(task.item, rounds=9)
    peer = stated * ours / scaled
    shown_peer = f"{peer:,.0f}" if peer > 10 else f"{peer:.2f}"
    return [f"{number:,}", str(level), f"{ours:,.0f}", shown_peer, f"{ours / peer:.1f}×"]


def large(level: int, number: int) -> list[str]:
    """In a process of its own, for the peak of memory."""
    command = [sys.executable, "-c", ONE_LARGE_PUZZLE, str(level), str(number)]
    seconds, size, peak = map(float, subprocess.check_output(command).split())
    return [str(level), f"{number:,}", f"{seconds:.3f}", f"{size / 1e6:.1f}", f"{peak / 1e6:.0f}"]


def main() -> None:
    # First, while this process is small: a child's peak of memory starts from its parent's.
    if sys.platform != "win32":
        print_table(
            ["Level", "Further words", "Seconds", "Prompt, MB", "Peak memory, MB"],
            (large(level, 10**power) for level in (0, 65535) for power in (4, 5, 6)),
        )
    print_table(
        [
            "Level",
            "Puzzles a second",
            "Replies scored a second",
            "From `test`",
            "Scaled by the reference loop",
            "Its target",
            *LIMITS,
        ],
        map(generated, (*LEVELS, 2**21 - 1)),
    )
    print_table(
        ["Further words", "Level", "`classic`, a second", "`node-llm-test`, scaled", "Ratio"],
        (
            classic(number, level, stated)
            for number, rates in PEER.items()
            for level, stated in zip(LEVELS, rates, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
