"""Pac-Man items a second beside reasoning-gym's `shortest_path`, and the speed of scoring.

Needs the peers in requirements/benchmarks.txt. Run: python benchmarks/pacman.py
"""

from statistics import median

import reasoning_gym
from timing import LIMITS, limits, print_table, rate, ratio, side_by_side

from maze_test import Task, load_task

SIDES = (21, 51, 101)


def generation(side: int) -> list[str]:
    """Both sides make a board, its answer and its prompt. The board alone is nearly all Rust."""
    ours = load_task("pacman-path", rows=side, cols=side)
    sizes = {f"{end}_{axis}": side for end in ("min", "max") for axis in ("rows", "cols")}
    peer = reasoning_gym.create_dataset("shortest_path", seed=0, size=10**9, **sizes)
    items, theirs, boards = side_by_side(ours.item, peer.__getitem__, ours.content)
    item, our_rate = ours.item(0), median(items)
    return [
        f"{side}×{side}",
        f"{our_rate:,.0f}",
        f"{median(theirs):,.0f}",
        f"{ratio(items, theirs):.1f}",
        "20",
        f"{ratio(boards, theirs):.1f}",
        *limits(ours.item, our_rate, item.prompt + item.answer),
    ]


def deceptive(rows: int, cols: int) -> list[str]:
    tasks = [load_task("pacman-path", rows=rows, cols=cols, deceptive=it) for it in (False, True)]
    plain, ours = side_by_side(*(task.item for task in tasks), rounds=15)
    return [f"{rows}×{cols}", f"{median(ours):,.0f}", f"{ratio(ours, plain):.2f}", "0.20"]


def defaults(label: str, task: Task) -> list[str]:
    items = [task.item(seed) for seed in range(256)]
    scored = rate(lambda index: task.score(items[index % 256], items[index % 256].answer), 0.2)
    solved = rate(lambda index: task.solution(items[index % 256]), seconds=0.2)
    return [label, *(f"{value:,.0f}" for value in (rate(task.item, 0.3), scored, solved))]


def main() -> None:
    print_table(
        [
            "Board",
            "`pacman-path`, items/s",
            "reasoning-gym, items/s",
            "Ratio",
            "Target",
            "Ratio of the board alone",
            *LIMITS,
        ],
        map(generation, SIDES),
    )
    print_table(
        ["Board", "`deceptive`, items/s", "Share of the plain speed", "Target"],
        (deceptive(*size) for size in ((9, 9), (9, 11), (11, 13), (21, 21), (101, 101))),
    )
    tasks = {
        "`pacman-path`": load_task("pacman-path"),
        "`pacman-build`": load_task("pacman-build"),
        "`pacman-build`, strict": load_task("pacman-build", strict=True),
        "`pacman-build`, plain": load_task("pacman-build", exact=False),
    }
    print_table(
        ["Task, at its defaults", "Items/s", "Reference replies scored/s", "Solutions/s"],
        (defaults(label, task) for label, task in tasks.items()),
    )


if __name__ == "__main__":
    main()
