"""Speed, memory and prompt size of maze trials, beside the peers.

python benchmarks/maze.py    (needs requirements/benchmarks.txt)
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from timing import LIMITS, beside_the_loop, limits, print_table, rate

from maze_test import generate_question, generate_trial, load_task

# ziioai/maze-test 0.4.0: milliseconds a trial and the median question's bytes; then our target.
STATED = {
    "quick": (6.8, 7_020, 400),
    "advanced-rules": (27, 13_875, 1_000),
    "long-horizon": (145, 43_074, 2_000),
    "extreme": (700, 128_169, 2_500),
}
WANDER_TARGET = 20_000
LARGE = """
import sys, time
from maze_test import generate_trial
side, start = int(sys.argv[1]), time.perf_counter()
trial = generate_trial(rows=side, cols=side, complexity="advanced", scenario="mechanism-tour")
trial.question, trial.answer
seconds = time.perf_counter() - start
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
print(seconds, peak / 1024, len(trial.trace))
"""


def with_text(**options: object) -> Callable[[int], tuple[str, str]]:
    def make(seed: int) -> tuple[str, str]:
        trial = generate_trial(seed=seed, **options)
        return trial.question, trial.answer

    return make


def profiles() -> None:
    rows = []
    for profile, (milliseconds, _, target) in STATED.items():
        make = with_text(profile=profile)
        speed, scaled = beside_the_loop(make)
        ratio = milliseconds / 1000 * scaled
        figures = [f"{speed:,.0f}", f"{ratio:,.0f} times the peer", f"{target:,}"]
        rows.append([f"`{profile}`", *figures, *limits(make, speed, "".join(make(0)))])
    task = load_task("maze")
    (speed, scaled), item = beside_the_loop(task.item), task.item(0)
    figures = [f"{speed:,.0f}", f"{scaled:,.0f} a second", f"{WANDER_TARGET:,}"]
    rows.append(["`wander` items", *figures, *limits(task.item, speed, item.prompt + item.answer)])
    header = ["Trials", "A second", "Scaled by the reference loop", "Target", *LIMITS]
    print_table(header, rows)


def sizes() -> None:
    rows = []
    for profile, (_, size, _) in STATED.items():
        medians = [
            median(
                len(generate_question(seed=n, profile=profile, **form).encode()) for n in range(500)
            )
            for form in ({}, {"map_format": "grid", "move_format": "compact"})
        ]
        rows.append([f"`{profile}`", *(f"{ours:,.0f} ({ours / size:.0%})" for ours in medians)])
    print_table(["Profile", "Bytes (share of the peer's)", "`grid`, `compact`"], rows)


def python_peers() -> None:
    import reasoning_gym
    from maze_dataset.generation import LatticeMazeGenerators

    rows = []
    for side in (21, 51, 101):
        sides = dict.fromkeys(("min_rows", "max_rows", "min_cols", "max_cols"), side)
        gym = reasoning_gym.create_dataset("shortest_path", size=10**9, seed=0, **sides)

        def carve_and_solve(_: int, rooms: int = side // 2) -> object:
            return LatticeMazeGenerators.gen_dfs((rooms, rooms)).generate_random_path()

        ours = rate(
            with_text(rows=side, cols=side, complexity="advanced", scenario="mechanism-tour")
        )
        theirs = [rate(gym.__getitem__), rate(carve_and_solve)]
        rows.append(
            [f"{side}×{side}", f"{ours:,.0f}", *(f"{r:,.0f} ({ours / r:,.1f}×)" for r in theirs)]
        )
    print_table(["Size", "Advanced tours a second", "reasoning-gym", "maze-dataset"], rows)


def large_tours() -> None:
    rows = []
    for side in (251, 501, 1001, 2001):
        output = subprocess.check_output([sys.executable, "-c", LARGE, str(side)], text=True)
        seconds, megabytes, moves = map(float, output.split())
        each = f"{seconds * 1e9 / (side**2 + moves):.0f}"
        rows.append([f"{side}×{side}", f"{moves:,.0f}", f"{seconds:.3f}", each, f"{megabytes:.0f}"])
    print_table(["Advanced tour", "Moves", "Seconds", "ns a cell or move", "Peak MB"], rows)


def start_up() -> None:
    def milliseconds(*command: str) -> float:
        times = []
        for _ in range(21):
            start = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            times.append(time.perf_counter() - start)
        return median(times) * 1000

    ours = milliseconds(str(Path(sys.executable).with_name("maze-test")))
    empty = milliseconds(sys.executable, "-c", "")
    print(f"`maze-test` takes {ours:.0f} ms, and an empty Python {empty:.0f} ms.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (profiles, sizes, python_peers, large_tours, start_up)}
    for name in sys.argv[1:] or parts:
        parts[name]()
