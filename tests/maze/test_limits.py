"""Large requests work within the limits, are refused past them, and can be stopped."""

import signal
import subprocess
import sys
import threading

import pytest

from maze_test import GenerationError, generate_trial
from maze_test.maze import carve, simulate

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and signals")
HOPELESS = {"rows": 501, "cols": 501, "min_distance": 120_000}


def under_1_gb(code):
    cap = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))"
    imports = "import itertools; from maze_test import *; from maze_test.maze import *"
    script = "\n".join([cap, imports, code])
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


@linux_only
@pytest.mark.parametrize(
    "call",
    [
        "generate_trial(rows=10001, cols=10001)",
        "generate_trial(rows=2501, cols=2501, chests=100000)",
        "generate_trial(rows=1501, cols=1501, profile='extreme', potions=800)",
        "generate_trial(trap_damages=range(1, 10**12))",
        "generate_trial(moves=100_000).to_dict(trace=True)",
        "carve(10001, 10001)",
        "build_maze(iter(lambda: '#' * 9999, None), 'B2', 'B4')",
        "build_maze(['...'], 'A1', 'C1', objects=itertools.repeat(Trap('B1')))",
        "simulate(carve(), 'U' * 10_000_001)",
    ],
)
def test_past_a_limit_is_refused_before_memory_is_taken(call):
    assert "OptionError" in under_1_gb(call).stderr.splitlines()[-1]


@linux_only
@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        "rows=2501, cols=2501, profile='extreme'",
        "rows=401, cols=401, traps=10000",
        "moves=1_000_000",
    ],
)
def test_the_largest_trials_fit_in_1_gb(options):
    result = under_1_gb(f"trial = generate_trial({options}); print(len(trial.question))")
    assert int(result.stdout or 0) > 100_000, result.stderr


def test_ten_million_moves():
    assert simulate(carve(), "UD" * 5_000_000).answers.elapsed_time == 10_000_000


@linux_only
def test_ctrl_c_stops_a_search_that_would_take_hours():
    script = (
        "import os, threading, maze_test\n"
        "threading.Timer(0.3, os.kill, (os.getpid(), 2)).start()\n"
        f"maze_test.generate_trial(max_attempts=10**6, **{HOPELESS})"
    )
    result = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        timeout=60,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert result.stderr.splitlines()[-1] == b"KeyboardInterrupt"


def test_other_threads_run_during_a_search():
    def search():
        with pytest.raises(GenerationError):
            generate_trial(max_attempts=60, **HOPELESS)

    # Python never takes the GIL from a thread now, so this one runs only if the core lets go.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=search)
        worker.start()
        assert worker.is_alive()
    finally:
        sys.setswitchinterval(interval)
    worker.join()
