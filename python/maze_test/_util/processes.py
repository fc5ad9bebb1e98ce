"""Worker processes on this machine.

`ProcessPoolExecutor` would run the caller's script again in each worker, cannot stop a call that
has begun, and hangs when a worker is killed while it sends a result. Here each worker has its own
pipes, so either side sees the other's end at once.
"""

from __future__ import annotations

import math
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def available_cores() -> int:
    """The cores that this process may use, within a container's quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text(encoding="ascii").split()
        return min(cores, math.ceil(int(quota) / int(period)))
    return cores


class Processes:
    """Runs calls in up to `count` processes, each started when needed and tended by a thread."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._workers: dict[int, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        return self._threads.submit(self._call, pickle.dumps((function, args)))

    def close(self) -> None:
        """End every worker now, whatever it is doing."""
        with self._starting:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            with suppress(OSError), worker:  # closes its pipes, and waits
                pass

    def _call(self, request: bytes) -> Any:
        worker = self._own_worker()
        assert worker.stdin
        assert worker.stdout
        try:
            worker.stdin.write(request)
            worker.stdin.flush()
            failure, result = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise BrokenExecutor("a worker process ended, perhaps for want of memory") from None
        if failure is not None:
            raise failure
        return result

    def _own_worker(self) -> subprocess.Popen[bytes]:
        thread = threading.get_ident()
        with self._starting:
            if self._closed:
                raise BrokenExecutor("the workers were stopped")
            if thread not in self._workers:
                # In a group of its own, so that Ctrl-C reaches only the coordinator.
                self._workers[thread] = subprocess.Popen(
                    [sys.executable, "-c", _START, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            return self._workers[thread]


def serve() -> None:
    """A worker's whole life: it answers calls until the coordinator has gone."""
    # What a user's task prints, also from native code, must not land among the replies.
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    with suppress(OSError):
        os.dup2(2, 1)
    sys.stdout = sys.stderr
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            function, args = pickle.load(requests)
            try:
                reply = pickle.dumps((None, function(*args)), pickle.HIGHEST_PROTOCOL)
            except Exception as failure:
                reply = _pickled_failure(failure)
            replies.write(reply)
            replies.flush()
    os._exit(0)  # a normal exit would try the broken pipe again, and complain


def _pickled_failure(failure: Exception) -> bytes:
    """An error of a user's own class may not survive the way back, but its words can."""
    try:
        reply = pickle.dumps((failure, None))
        pickle.loads(reply)
    except Exception:
        return pickle.dumps((RuntimeError(f"{type(failure).__name__}: {failure}"), None))
    return reply
