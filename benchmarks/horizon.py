"""The horizon by survival beside the search, on simulated models with a known horizon.

    python benchmarks/horizon.py [RUNS]

Cost is the moves asked, over the true horizon. For a steady model, no method can have a
cost x ln(high/low)^2 under 22. Tokens are those of real prompts and worked solutions, at three
bytes each. The "first search" steers as core-1 does. The default of 200 runs for each row takes
about three minutes.
"""

import math
import sys
from pathlib import Path

import numpy as np
from timing import print_table

from maze_test import load_task
from maze_test.evaluation._records import BYTES_A_TOKEN

sys.path.append(str(Path(__file__).parents[1]))
from tests.evaluation.solvers import LEG_ENDS, MODELS, holds, search, solver, survival

HORIZONS = (5, 300, 20_000)
METHODS = {
    "survival": survival,
    "search": lambda model, truth, seed: search(solver(model, truth, seed)),
    "first search": lambda model, truth, seed: search(solver(model, truth, seed), rule=1),
}


def sizes_by_length(in_turns: bool) -> tuple[list[int], np.ndarray]:
    """Some lengths, and the input and output tokens of a walk of each."""
    if in_turns:
        task = load_task("maze-track", schedule="growing", moves=int(LEG_ENDS[-1]))
        episode, turns = task.episode(task.item(0)), []
        for worked in task.work_out_turns(episode.item):
            turns.append((sum(len(m["content"]) for m in episode.messages), len(worked.reply())))
            episode.step(worked.reply())
        return LEG_ENDS.tolist(), np.cumsum(turns, axis=0).T / BYTES_A_TOKEN
    lengths = [1, 10, 100, 1000, 100_000]
    tasks = [load_task("maze-track", moves=moves, legs=1) for moves in lengths]
    sizes = [(len(task.item(0).prompt), len(task.solution(task.item(0)))) for task in tasks]
    return lengths, np.transpose(sizes) / BYTES_A_TOKEN


def main() -> None:
    count, rows = int(sys.argv[1]) if sys.argv[1:] else 200, []
    sizes = {in_turns: sizes_by_length(in_turns) for in_turns in (True, False)}
    for name, model in MODELS.items():
        for truth in HORIZONS:
            for method, run in METHODS.items():
                if method == "first search" and truth != 300:
                    continue
                runs = [run(model, truth, [truth, seed]) for seed in range(count)]
                found = [summary["horizon50"] for summary, _ in runs]
                asked = np.concatenate([lengths for _, lengths in runs])
                cost = asked.sum() / count / truth
                width = np.median([each["high"] / each["low"] for each in found if each["moves"]])
                held = np.mean([bool(each["moves"]) and holds(each, truth) for each in found])
                lengths, both = sizes[method == "survival"]
                tokens = (np.interp(asked, lengths, size).sum() / count / 1000 for size in both)
                figures = f"{cost:.0f}", f"{width:.2f}", f"{cost * math.log(width) ** 2:.1f}"
                thousands = (f"{each:,.0f}" for each in tokens)
                rows.append([name, f"{truth:,}", method, *figures, f"{held:.0%}", *thousands])
    header = ["Model", "Horizon", "Method", "Cost", "High/low", "Cost x ln²", "Holds the truth"]
    print_table([*header, "Input, k tokens", "Output, k tokens"], rows)


if __name__ == "__main__":
    main()
