"""The speed of `maze-track` on one core, each figure beside its target.

python benchmarks/track.py
"""

import json

import reasoning_gym
from timing import print_table, rate

from maze_test import load_task


def main() -> None:
    task, longest = load_task("maze-track"), load_task("maze-track", moves=1_000_000)
    sizes = dict.fromkeys(("min_rows", "max_rows", "min_cols", "max_cols"), 9)
    peer = reasoning_gym.create_dataset("shortest_path", size=10**9, seed=0, **sizes)

    def from_split(split: str) -> float:
        items = task.items(10**9, split=split)
        return rate(lambda _: next(items))

    pairs = []
    for item in map(task.item, range(256)):
        states = [dict(state) for state in item.metadata["states"]]
        states[item.seed % 4]["blocked"] += item.seed % 3
        pairs.append((item, f"I followed each move.\n<answer>{json.dumps(states)}</answer>"))

    items = rate(task.item)
    rates = [
        ("`task.item`", items, 50_000),
        ("`task.items`, `train`", from_split("train"), 50_000),
        ("`task.items`, `test`, which rejects 9 seeds in 10", from_split("test"), 50_000),
        ("An item with its solution", rate(lambda seed: task.solution(task.item(seed))), 20_000),
        ("Well-formed replies scored", rate(lambda n: task.score(*pairs[n % 256])), 50_000),
    ]
    rows = [[name, f"{found:,.0f} a second", f"{target:,}"] for name, found, target in rates]
    ratio = items / rate(peer.__getitem__)
    rows.append(["`task.item` over reasoning-gym's `shortest_path` at 9×9", f"{ratio:.1f}", "2.5"])
    rows.append(["An item of a million moves", f"{1000 / rate(longest.item):.0f} ms", "50"])
    print_table(["`maze-track`", "Measured", "Target"], rows)


if __name__ == "__main__":
    main()
