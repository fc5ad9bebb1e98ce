"""The peak memory of resuming a large run, which also reports on it. Needs Linux.

    python benchmarks/run_memory.py

Half of the stored replies are wrong. They are not diagnosed, which would only take time.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import print_table

from maze_test import score
from maze_test.evaluation import Result, plan_evaluation
from maze_test.evaluation._models import Response
from maze_test.evaluation._runs._file import encoded, header_line, item_line, result_line
from maze_test.evaluation._runs._scoring import stored_score

sys.path.append(str(Path(__file__).parents[1]))
from tests.model_server import ModelServer

ITEMS, TARGET_MB = 20_000, 150


def write_run(path: Path) -> None:
    evaluation, previous = plan_evaluation("maze", n=ITEMS), ""
    with path.open("wb") as file:
        file.write(encoded(header_line(evaluation.settings | {"model": "m"})))
        for index, item in enumerate(evaluation.items):
            reply, previous = item.answer if index % 2 else previous, item.answer
            usage = {"prompt": len(item.prompt) // 3, "completion": 300 + index % 999}
            earned = stored_score(score(item, reply), diagnose=False)
            result = Result(index, 0, item, Response(reply, None, "stop", usage, "m"), earned)
            file.write(encoded(item_line(index, item), result_line(result)))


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
