"""Time and memory of `maze-test dataset`, writing default items to one Parquet file.

    python benchmarks/datasets.py [ITEMS] [--task NAME]

Scaling can only be measured by the clock, so run it on a quiet machine. On a busy one, CPU time
gives its ceiling: two cores are shared by two workers and the coordinator.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from timing import print_table, rate

from maze_test import load_task


class Run(NamedTuple):
    items: int
    split: str
    workers: int
    seconds: float
    cpu_seconds: float
    coordinator_seconds: float
    peak_bytes: int
    file_bytes: int
    digest: str


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(task: str, items: int, split: str, workers: int) -> Run:
    """Memory is the sum over the command and its workers, sampled five times a second."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "items.parquet")
        flags = [f"--task={task}", f"-n{items}", f"--split={split}", f"--workers={workers}"]
        start, cpu_before, peak, own = time.perf_counter(), children_cpu_seconds(), 0, 0.0
        command = subprocess.Popen(
            [sys.executable, "-m", "maze_test", "dataset", *flags, "-o", path],
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        coordinator = psutil.Process(command.pid)
        while command.returncode is None:
            with suppress(psutil.Error):
                family = [coordinator, *coordinator.children()]
                peak = max(peak, sum(process.memory_info().rss for process in family))
                own = sum(coordinator.cpu_times()[:2])
            with suppress(subprocess.TimeoutExpired):
                messages = command.communicate(timeout=0.2)[1]
        seconds, cpu = time.perf_counter() - start, children_cpu_seconds() - cpu_before
        if command.returncode:
            sys.exit(messages)
        digest = hashlib.sha256()
        with open(path, "rb") as file:
            while piece := file.read(2**20):
                digest.update(piece)
        size = path.stat().st_size
    return Run(items, split, workers, seconds, cpu, own, peak, size, digest.hexdigest())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--task", default="maze")
    args = parser.parse_args()
    bare = rate(load_task(args.task).item)
    one, two, tenth, _ = runs = [
        measure(args.task, args.items, "train", 1),
        measure(args.task, args.items, "train", 2),
        measure(args.task, args.items // 10, "train", 2),
        measure(args.task, args.items // 10, "test", 2),
    ]
    print_table(
        ("Items", "Split", "Workers", "Seconds", "CPU seconds", "Peak memory, MB", "File, MB"),
        (
            (
                f"{run.items:,}",
                run.split,
                run.workers,
                f"{run.seconds:.1f}",
                f"{run.cpu_seconds:.1f}",
                f"{run.peak_bytes / 1e6:.0f}",
                f"{run.file_bytes / 1e6:,.0f}",
            )
            for run in runs
        ),
    )
    growth = (two.peak_bytes - tenth.peak_bytes) / (two.items - tenth.items)
    print_table(
        ("Measure", "Value"),
        [
            ("Items a second, two workers", f"{two.items / two.seconds:,.0f}"),
            ("Two workers over one", f"{one.seconds / two.seconds:.2f} times"),
            ("Its ceiling, by CPU time", f"{2 * one.cpu_seconds / two.cpu_seconds:.2f} times"),
            ("One worker over a bare `item` loop", f"{one.items / one.cpu_seconds / bare:.2f}"),
            ("The same file from one worker and two", "yes" if one.digest == two.digest else "NO"),
            ("Memory for each further item", f"{growth:.0f} bytes"),
            (
                "Coordinator's CPU time an item",
                f"{two.coordinator_seconds / two.items * 1e6:.0f} µs",
            ),
        ],
    )


if __name__ == "__main__":
    main()
