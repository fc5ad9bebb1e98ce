"""The peak memory of resuming a large run, which also reports on it. Needs Linux.

    python benchmarks/run_memory.py

Half of the stored replies are wrong. They are not diagnosed, which would only take time.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import print_table

from maze_test import score
from maze_test.evaluation import Result, Run, plan_evaluation, save_run
from maze_test.evaluation._models import Response
from maze_test.evaluation._replay import stored_score
from maze_test.evaluation._spool import Spool

sys.path.append(str(Path(__file__).parents[1]))
from tests.model_server import ModelServer

ITEMS, TARGET_MB = 20_000, 150


def write_run(path: Path) -> None:
    evaluation = plan_evaluation("maze", n=ITEMS)

    def results() -> Iterator[Result]:
        previous = ""
        for index, item in enumerate(evaluation.items):
            reply, previous = item.answer if index % 2 else previous, item.answer
            usage = {"prompt": len(item.prompt) // 3, "completion": 300 + index % 999}
            earned = stored_score(score(item, reply), diagnose=False)
            yield Result(index, 0, item, Response(reply, None, "stop", usage, "m"), earned)

    save_run(Run(evaluation.settings | {"model": "m"}, evaluation.plan, Spool(results())), path)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ModelServer(lambda _: "?") as server:
        write_run(path := Path(folder, "run.jsonl"))
        command = [sys.executable, "-m", "maze_test", "eval", "-n", str(ITEMS + 1), "--model", "m"]
        command += ["--base-url", server.base_url, "-o", str(path)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert (status, len(server.requests)) == (0, 1)
    row = [f"Resuming {ITEMS:,} default mazes", usage.ru_maxrss // 1024, TARGET_MB]
    print_table(["", "Peak MB", "Target"], [row])


if __name__ == "__main__":
    main()
