"""Worker processes on this machine: loky's, made to end with the process that started them."""

from __future__ import annotations

import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, Pipe
from typing import Any

import cloudpickle
from loky import ProcessPoolExecutor


class Processes(ProcessPoolExecutor):  # type: ignore[misc]
    """An executor of `count` processes. `close` ends them at once, whatever they are doing."""

    def __init__(self, count: int) -> None:
        self._lifeline = Pipe(duplex=False)
        self._results = tempfile.TemporaryDirectory(prefix="maze-test-", ignore_cleanup_errors=True)
        # loky and its helper processes remark on what they clean up, which needs nobody's action.
        warnings.filterwarnings("ignore", module=r"loky\.")
        sys.warnoptions.append("ignore:resource_tracker")
        try:
            arguments = self._lifeline[0], self._results.name
            # NumPy, which pyarrow loads, would start a thread for every core in every worker.
            env = {"OPENBLAS_NUM_THREADS": os.environ.get("OPENBLAS_NUM_THREADS", "1")}
            super().__init__(count, initializer=_prepare_worker, initargs=arguments, env=env)
            if sys.platform != "win32":  # started later, it would undo `_interrupts_blocked`
                resource_tracker.ensure_running()
        finally:
            sys.warnoptions.pop()

    def submit(self, function: Callable[..., Any], /, *args: Any) -> Future[Any]:
        with _interrupts_blocked():  # the first call starts the workers
            future: Future[Any] = super().submit(_call, self._results.name, function, *args)
        # loky's shutdown fails on a call that was cancelled while it waited.
        future.cancel = lambda: False  # type: ignore[method-assign]
        return future

    def close(self) -> None:
        self.shutdown(kill_workers=True)
        self._results.cleanup()


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Block SIGINT. A process started meanwhile inherits that, and leaves Ctrl-C to its parent."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare_worker(lifeline: Connection, results: str) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        shutil.rmtree(results, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError):  # what a user's task prints must not land among the parent's results
        os.dup2(2, 1)


def _call(results: str, function: Callable[..., Any], *args: Any) -> object:
    """Call a function in a worker, and send its result through a file in the folder `results`.

    loky hangs if a worker is killed halfway through sending, which only a long message allows.
    """
    try:
        value = function(*args)
    except Exception as failure:
        try:
            pickle.loads(cloudpickle.dumps(failure))
        except Exception:  # a user's own error may not survive the way back, but its words can
            raise RuntimeError(f"{type(failure).__name__}: {failure}") from None
        raise
    with suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=results, delete=False) as file:
            cloudpickle.dump(value, file)
        return _Saved(file.name)
    return value


class _Saved:
    """Becomes the value in its file where it is unpickled."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_and_remove, (self._path,)


def _load_and_remove(path: str) -> Any:
    with open(path, "rb") as file:
        value = pickle.load(file)
    os.unlink(path)
    return value
