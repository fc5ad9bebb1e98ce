"""How fast `maze-test dataset` writes Parquet, and how little of the work its coordinator does.

    python benchmarks/datasets.py [ITEMS] [--task NAME]... [--only files|cluster]

The clock needs a quiet machine. A cost "at the margin" is that of a large set less that of a small
one, so it leaves out the start-up, which is shown apart.
"""

import argparse
import hashlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from multiprocessing import get_context
from operator import sub
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from timing import machine_factor, print_table, rate

from maze_test import load_task
from maze_test.datasets import write_dataset

TARGET_SECONDS = {"maze": 40, "maze-track": 20}
TARGET_SHARE = 0.02
SMALL = 20_000
SETTLING_SECONDS, IDLE_SECONDS = 2, 10
BLOCK = 2**20

Row = tuple[str, str, str]


class FileRun(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    file_bytes: int
    copy_seconds: float
    digest: str


class ClusterRun(NamedTuple):
    """The clock, and each party's CPU seconds. The scheduler's include the workers' nannies."""

    seconds: float
    coordinator: float
    workers: float
    scheduler: float
    file_bytes: int
    digest: str


def digest_of(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def yes_or_no(holds: bool) -> str:
    return "yes" if holds else "NO"


def children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def write_file(task: str, items: int, workers: int) -> FileRun:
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
        with open(path, "rb") as source, open(Path(folder, "copy"), "wb") as copy:
            copy.writelines(iter(lambda: source.read(BLOCK), b""))
        copy_seconds = time.process_time() - start
        return FileRun(seconds, cpu, peak, path.stat().st_size, copy_seconds, digest_of([path]))


def file_rows(task: str, items: int) -> Iterator[Row]:
    few = items // 10
    one, two = write_file(task, few, 1), write_file(task, few, 2)
    before, large, after = machine_factor(), write_file(task, items, 2), machine_factor()
    cost = (large.cpu_seconds - two.cpu_seconds) / (items - few)
    million = large.seconds + (large.seconds - two.seconds) / (items - few) * (10**6 - items)
    target = TARGET_SECONDS.get(task)
    scaled = "" if items == 10**6 else f", scaled from {items:,}"
    yield f"A million items on two workers{scaled}", f"{million:.1f} s", f"{target or '-'} s"
    yield (
        "The reference loop before and after, over its stated time",
        f"{before:.2f}, {after:.2f}",
        "",
    )
    yield (
        "CPU time an item, at the margin",
        f"{cost * 1e6:.1f} µs",
        f"{2 * (target or 0) or '-'} µs",
    )
    yield f"Two workers over one, on {few:,} items", f"{one.seconds / two.seconds:.2f} times", ""
    yield "The same file from both", yes_or_no(one.digest == two.digest), "yes"
    yield (
        "CPU time over copying the file",
        f"{large.cpu_seconds / large.copy_seconds:.0f} times",
        "",
    )
    yield "Bytes an item", f"{large.file_bytes / items:.0f}", ""
    yield "Peak memory, all processes", f"{large.peak_bytes / 1e6:.0f} MB", ""
    for split in ("train", "test"):
        yield f"`task.items` of `{split}`, one core", f"{items_rate(task, split):,.0f} a second", ""


def items_rate(task: str, split: str) -> float:
    items = load_task(task).items(10**9, split=split)
    return rate(lambda _: next(items), seconds=0.3)


def coordinate(task: str, path: Path, items: int, scheduler: str) -> float:
    """Runs in a process of its own, and gives the CPU time of all its threads."""
    start = time.process_time()
    write_dataset(load_task(task), path, items, split="train", scheduler=scheduler)
    return time.process_time() - start


def used(workers: Iterable[psutil.Process]) -> tuple[float, float, float]:
    """The clock, and the CPU time so far of these workers and of this process."""
    working = sum(sum(worker.cpu_times()[:2]) for worker in workers)
    return time.perf_counter(), working, time.process_time()


def workers_of(cluster: Any) -> list[psutil.Process]:
    return [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]


def write_on_cluster(
    task: str,
    items: int,
    cluster: Any,
    coordinator: Executor,
    *,
    kill: bool = False,
    name: str = "",
) -> ClusterRun:
    """A folder, or else the one file `name`.

    With `kill`, a worker dies after the first shard, and the workers' time is not told.
    """
    workers = workers_of(cluster)
    timed = [] if kill else workers
    with tempfile.TemporaryDirectory() as folder:
        before = used(timed)
        call = coordinator.submit(
            coordinate, task, Path(folder, name), items, cluster.scheduler_address
        )
        if kill:
            while not any(Path(folder).glob("*.parquet")) and not call.done():
                wait([call], timeout=0.05)
            workers[0].kill()
            if call.done():
                call.result()
                sys.exit("The set was whole before a worker could be killed: ask for more items.")
        own = call.result()
        seconds, working, scheduling = map(sub, used(timed), before)
        shards = sorted(Path(folder).glob("*.parquet"))
        size = sum(shard.stat().st_size for shard in shards)
        return ClusterRun(seconds, own, working, scheduling, size, digest_of(shards))


def relay_seconds(size: int) -> float:
    """The CPU time of merely taking so many bytes from a socket and writing them to a file."""
    block = memoryview(bytearray(BLOCK))
    with (
        ThreadPoolExecutor(1) as thread,
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as sender,
        server.accept()[0] as receiver,
        tempfile.TemporaryFile() as file,
    ):
        thread.submit(sender.sendall, bytes(size))
        start = time.thread_time()
        while size:
            size -= file.write(block[: receiver.recv_into(block)])
        file.flush()
        os.fsync(file.fileno())
        return time.thread_time() - start


def cluster_rows(task: str, items: int) -> Iterator[Row]:
    """A Dask cluster on loopback writes folders, and then one file.

    The coordinator is timed in the run that loses a worker, and the workers in one that does not,
    so that neither a restart nor work done twice flatters the share. Nor does what Dask uses
    while it is idle, which is taken off the workers and the scheduler.
    """
    from distributed import LocalCluster

    items = max(items, 10 * SMALL)
    settings = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as coordinator,
        LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", **settings
        ) as cluster,
    ):
        cold, small, calm = (
            write_on_cluster(task, n, cluster, coordinator) for n in (SMALL, SMALL, items)
        )
        time.sleep(SETTLING_SECONDS)
        before = used(workers_of(cluster))
        time.sleep(IDLE_SECONDS)
        idle_seconds, *idling = map(sub, used(workers_of(cluster)), before)
        small_file, file = (
            write_on_cluster(task, n, cluster, coordinator, name="all.parquet")
            for n in (SMALL, items // 4)
        )
        killed = write_on_cluster(task, items, cluster, coordinator, kill=True)
    own = (killed.coordinator - small.coordinator) / (items - SMALL)
    waits = (calm.seconds - small.seconds) / idle_seconds
    workers = (calm.workers - small.workers - idling[0] * waits) / (items - SMALL)
    scheduler = (calm.scheduler - small.scheduler - idling[1] * waits) / (items - SMALL)

    def share(cost: float) -> str:
        return f"{cost / (own + workers):.1%} ({cost * 1e6:.2f} µs an item)"

    yield (
        f"Dask, {items:,} items: the coordinator, at the margin",
        share(own),
        f"{TARGET_SHARE:.0%}",
    )
    relaying = (file.coordinator - small_file.coordinator) / (items // 4 - SMALL)
    yield "The same for one file, all of which it compresses", share(relaying), ""
    yield (
        "Merely receiving and writing those bytes",
        share(relay_seconds(calm.file_bytes) / items),
        "",
    )
    yield "The workers, at the margin", share(workers), ""
    yield "Dask's scheduler, at the margin", share(scheduler), ""
    yield "Start-up of the coordinator", f"{cold.coordinator - SMALL * own:.2f} s", ""
    yield "Start-up of a worker", f"{(cold.workers - SMALL * workers) / 2:.2f} s", ""
    yield "The same files with a worker killed", yes_or_no(killed.digest == calm.digest), "yes"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--task", action="append", help="default: maze and maze-track")
    parser.add_argument("--only", choices=("files", "cluster"))
    args = parser.parse_args()
    parts = {"files": file_rows, "cluster": cluster_rows}
    chosen = [parts[args.only]] if args.only else parts.values()
    for task in args.task or TARGET_SECONDS:
        rows = [row for part in chosen for row in part(task, args.items)]
        print_table((f"`{task}` to Parquet", "Measured", "Target"), rows)


if __name__ == "__main__":
    main()
