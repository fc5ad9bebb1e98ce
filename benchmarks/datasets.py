"""How fast `maze-test dataset` writes Parquet, and how little of the work its coordinator does.

    python benchmarks/datasets.py [ITEMS] [--task NAME]... [--only files|cluster]

Seconds are scaled to a million items, start-up included. The clock needs a quiet machine; on a
busy one, half the CPU time is the best that two cores could do.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from timing import print_table

TARGET_SECONDS = {"maze": 40, "maze-track": 20}
TARGET_SHARE = 0.02

# Dask is loaded before the clock starts, since that cost does not grow with the set.
COORDINATOR = """
import sys, time, distributed
from maze_test import load_task
from maze_test.datasets import write_dataset
task, start = load_task(sys.argv[1]), time.process_time()
write_dataset(task, sys.argv[2], int(sys.argv[3]), split="train", scheduler=sys.argv[4])
print(time.process_time() - start)
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    file_bytes: int
    copy_seconds: float
    digest: str


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def write_file(task: str, items: int, workers: int) -> Run:
    """Memory is the sum over the command and its workers, sampled five times a second."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "items.parquet")
        flags = [f"--task={task}", f"-n{items}", "--split=train", f"--workers={workers}"]
        start, cpu_before, peak = time.perf_counter(), children_cpu_seconds(), 0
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
            with suppress(subprocess.TimeoutExpired):
                messages = command.communicate(timeout=0.2)[1]
        seconds, cpu = time.perf_counter() - start, children_cpu_seconds() - cpu_before
        if command.returncode:
            sys.exit(messages)
        start = time.process_time()
        Path(folder, "copy").write_bytes(data := path.read_bytes())
        copy_seconds = time.process_time() - start
    return Run(seconds, cpu, peak, len(data), copy_seconds, hashlib.sha256(data).hexdigest())


def file_rows(task: str, items: int) -> Iterator[tuple[str, str, str, str]]:
    one, two, scale = write_file(task, items, 1), write_file(task, items, 2), 1e6 / items
    target = f"{TARGET_SECONDS[task]} s" if task in TARGET_SECONDS else ""
    yield task, "A million items on two workers", f"{two.seconds * scale:.1f} s", target
    yield task, "Half the CPU time of that", f"{two.cpu_seconds * scale / 2:.1f} s", target
    yield task, "Two workers over one", f"{one.seconds / two.seconds:.2f} times", ""
    yield (
        task,
        "CPU time over copying the file",
        f"{one.cpu_seconds / one.copy_seconds:.0f} times",
        "",
    )
    yield task, "The same file from both", "yes" if one.digest == two.digest else "NO", "yes"
    yield task, "Bytes an item", f"{two.file_bytes / items:.0f}", ""
    yield task, "Peak memory, all processes", f"{two.peak_bytes / 1e6:.0f} MB", ""


def cluster_rows(task: str, items: int) -> Iterator[tuple[str, str, str, str]]:
    """A Dask cluster on loopback writes a folder. One worker is killed after the first shard."""
    from distributed import LocalCluster

    settings = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", **settings
        ) as cluster,
    ):
        idle = {it.pid: cpu_seconds(psutil.Process(it.pid)) for it in cluster.workers.values()}
        arguments = [task, folder, str(items), cluster.scheduler_address]
        command = subprocess.Popen(
            [sys.executable, "-c", COORDINATOR, *arguments], stdout=subprocess.PIPE
        )
        while command.poll() is None and not any(Path(folder).glob("*.parquet")):
            time.sleep(0.2)
        victim = psutil.Process(next(iter(idle)))
        workers = cpu_seconds(victim) - idle[victim.pid]
        was_in_time = not Path(folder, "README.md").exists()
        victim.kill()
        own = float(command.communicate()[0])
        # The restarted worker is charged the start-up of the one that it replaces.
        for nanny in cluster.workers.values():
            with suppress(psutil.Error):
                if nanny.pid not in (None, victim.pid):
                    started = idle.get(nanny.pid, idle[victim.pid])
                    workers += max(0, cpu_seconds(psutil.Process(nanny.pid)) - started)
    share = f"{own / (own + workers):.1%} ({own / items * 1e6:.1f} µs an item)"
    yield task, "Coordinator's share of the CPU time, on Dask", share, f"{TARGET_SHARE:.0%}"
    yield task, "A worker was killed on the way", "yes" if was_in_time else "NO", "yes"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=int, nargs="?", default=100_000)
    parser.add_argument("--task", action="append", help="default: maze and maze-track")
    parser.add_argument("--only", choices=("files", "cluster"))
    args = parser.parse_args()
    parts = {"files": file_rows, "cluster": cluster_rows}
    rows = [
        row
        for task in args.task or TARGET_SECONDS
        for name in ([args.only] if args.only else parts)
        for row in parts[name](task, args.items)
    ]
    print_table(("Task", f"Measured on {args.items:,} items of `train`", "Value", "Target"), rows)


if __name__ == "__main__":
    main()
