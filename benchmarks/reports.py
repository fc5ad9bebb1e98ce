"""The peak memory and the time of `report` and `verify` on a large run. Needs Linux.

    python benchmarks/reports.py

Both make every item again and score every reply afresh. The time is also given as a multiple of
that of making and writing the run.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from run_memory import ITEMS, TARGET_MB, write_run
from timing import print_table


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        write_run(path := Path(folder, "run.jsonl"))
        making = time.process_time() - start
        for name in ("report", "verify"):
            command = [sys.executable, "-m", "maze_test", name, str(path)]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0
            seconds = usage.ru_utime + usage.ru_stime
            times = f"{seconds:.1f}", f"{seconds / making:.1f}"
            rows.append([f"`{name}`", usage.ru_maxrss // 1024, TARGET_MB, *times])
    header = [f"On {ITEMS:,} default mazes", "Peak MB", "Target", "CPU seconds", "Times making it"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
