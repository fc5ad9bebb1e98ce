"""Who wins `maze-explore`: at its defaults, and on each rung of its ladder.

Run: python benchmarks/exploring.py [ITEMS]
"""

import sys
from functools import partial
from pathlib import Path
from statistics import mean

from timing import print_table

from maze_test import Task, audit, load_task

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.explore.players import Mapper, play


def mapper(task: Task, n: int, forgetting: float = 0) -> list[str]:
    scores = [play(task.episode(task.item(seed)), Mapper(seed, forgetting)) for seed in range(n)]
    return [
        f"{mean(score.correct for score in scores):.1%}",
        f"{mean(score.reward for score in scores):.2f}",
    ]


def defaults(n: int):
    task = load_task("maze-explore")
    yield "Keeps a map of the text, en", *mapper(task, n), "wins 99% or more"
    yield "The same, zh", *mapper(load_task("maze-explore", language="zh"), n), "wins 99% or more"
    yield "Forgets 0.5% of its map a turn", *mapper(task, n // 5, 0.005), ""
    for label, options in (("", {}), (", revision 1", {"revision": 1})):
        result = audit(load_task("maze-explore", **options), n)
        for name, earned in result["shortcuts"].items():
            target = "" if options else "5% and 0.15 at most"
            yield f"`{name}`{label}", f"{earned['correct']:.1%}", f"{earned['reward']:.2f}", target
        yield f"The best `progress`{label}", "", f"{result['progressFloor']:.2f}", ""
    floor = audit(load_task("maze-explore", full_map=True), n)["guessFloor"]
    yield "The floor with `full_map`", f"{floor['correct']:.1%}", f"{floor['reward']:.2f}", ""


def rung(n: int, difficulty: int) -> list[object]:
    task, lasting = (load_task("maze-explore", difficulty=difficulty, revision=it) for it in (2, 1))
    floor = audit(task, n)["guessFloor"]
    return [
        difficulty,
        *(task.options[name] for name in ("rows", "doors", "traps")),
        round(mean(task.item(seed).metadata["par"] for seed in range(n))),
        f"{floor['correct']:.0%}, {floor['reward']:.2f}",
        "{correct:.0%}, {reward:.2f}".format(**audit(lasting, n)["guessFloor"]),
    ]


def main() -> None:
    n = int(sys.argv[1]) if sys.argv[1:] else 1000
    print_table([f"Player, over {n:,} items", "Wins", "Reward", "Target"], defaults(n))
    print_table(
        ["`difficulty`", "Side", "Doors", "Traps", "Par", "Floor", "Floor at revision 1"],
        map(partial(rung, n // 5), range(len(load_task("maze-explore").ladder))),
    )


if __name__ == "__main__":
    main()
