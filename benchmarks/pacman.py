"""Pac-Man items a second beside reasoning-gym's `shortest_path`, and the speed of scoring.

Needs the peers in requirements/benchmarks.txt. Run: python benchmarks/pacman.py
"""

import reasoning_gym
from timing import print_table, rate

from maze_test import Task, load_task

SIDES = (21, 51, 101)
ROUNDS = 5


def generation(side: int) -> list[str]:
    """Both sides make a board, its answer and its prompt. Rounds alternate, to share any noise."""
    ours = load_task("pacman-path", rows=side, cols=side)
    sizes = {f"{end}_{axis}": side for end in ("min", "max") for axis in ("rows", "cols")}
    peer = reasoning_gym.create_dataset("shortest_path", seed=0, size=10**9, **sizes)
    rounds = [(rate(ours.item, rounds=1), rate(peer.__getitem__, rounds=1)) for _ in range(ROUNDS)]
    our_rate, peer_rate = map(max, zip(*rounds, strict=True))
    return [
        f"{side}×{side}",
        f"{our_rate:,.0f}",
        f"{peer_rate:,.0f}",
        f"{our_rate / peer_rate:.1f}",
    ]


def defaults(label: str, task: Task) -> list[str]:
    items = [task.item(seed) for seed in range(256)]
    scored = rate(lambda index: task.score(items[index % 256], items[index % 256].answer))
    return [label, f"{rate(task.item):,.0f}", f"{scored:,.0f}"]


def main() -> None:
    print_table(
        ["Board", "`pacman-path`, items/s", "reasoning-gym, items/s", "Ratio"],
        map(generation, SIDES),
    )
    tasks = {
        "`pacman-path`": load_task("pacman-path"),
        "`pacman-build`": load_task("pacman-build"),
        "`pacman-build`, strict": load_task("pacman-build", strict=True),
    }
    print_table(
        ["Task, at its defaults", "Items/s", "Reference replies scored/s"],
        (defaults(label, task) for label, task in tasks.items()),
    )


if __name__ == "__main__":
    main()
