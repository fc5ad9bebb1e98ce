"""Who wins `maze-explore`: at its defaults, and on each rung of its ladder.

Run: python benchmarks/exploring.py [ITEMS]
"""

import sys
from pathlib import Path
from statistics import mean

from timing import print_table

from maze_test import Item, Task, audit, load_task

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.explore.players import Drifter, Mapper, button_masher, play

FORGETTING = 0.02


def wins(task: Task, items: list[Item], player) -> str:
    return f"{mean(play(task.episode(item), player(item.seed)).correct for item in items):.1%}"


def defaults(n: int):
    task, chinese = load_task("maze-explore"), load_task("maze-explore", language="zh")
    items = [task.item(seed) for seed in range(n)]
    episodes = [task.episode(item) for item in items]
    for episode in episodes:
        for turn in task.work_out_turns(episode.item):
            episode.step(turn.answer)
    turns = sorted(len(episode.replies) for episode in episodes)
    yield "Careful explorer", f"{mean(it.score().correct for it in episodes):.1%}", "98% or more"
    yield "Its turns: median, most", f"{turns[n // 2]}, {turns[-1]}", "about 40 or fewer"
    # No tokenizer makes more tokens of ASCII than it has characters.
    longest = max(len("".join(episode.observations)) for episode in episodes)
    yield "Its observations, most characters", f"{longest:,}", "8,000 tokens or fewer"
    yield "Keeps a map of the text, en", wins(task, items, Mapper), "95% or more"
    translated = [chinese.item(seed) for seed in range(n)]
    yield "Keeps a map of the text, zh", wins(chinese, translated, Mapper), "95% or more"
    plainer = wins(task, items, lambda seed: Mapper(seed, seeks_doors=False))
    yield "The same, but does not seek doors", plainer, ""
    yield "Random letters", wins(task, items, button_masher), "1% or less"
    for habit in ("left-hand", "no-turning-back"):
        lured = wins(task, items[: n // 5], lambda seed, habit=habit: Drifter(habit, True, seed))
        yield f"{habit}, heading for what the text shows ({n // 5} items)", lured, "15% or less"
    for name, earned in audit(task, n)["shortcuts"].items():
        yield (
            f"audit: {name}",
            f"{earned['correct']:.1%}",
            "1% or less" if name == "random" else "15% or less",
        )


def rung(difficulty: int, n: int) -> list[object]:
    task = load_task("maze-explore", difficulty=difficulty)
    floor, items = audit(task, n)["guessFloor"], [task.item(seed) for seed in range(n)]
    few = items[: n // (1 + difficulty // 3)]
    return [
        difficulty,
        *(task.options[name] for name in ("rows", "doors", "traps")),
        round(mean(item.metadata["par"] for item in items)),
        f"{floor['correct']:.0%}",
        f"{floor['reward']:.2f}",
        wins(task, few, lambda seed: Mapper(seed, FORGETTING)),
    ]


def main() -> None:
    n = int(sys.argv[1]) if sys.argv[1:] else 1000
    print_table([f"Player, over {n:,} items", "Result", "Target"], defaults(n))
    print_table(
        ["Difficulty", "Side", "Doors", "Traps", "Par", "Floor: wins", "reward", "Forgetful wins"],
        (rung(difficulty, n // 10) for difficulty in range(len(load_task("maze-explore").ladder))),
    )


if __name__ == "__main__":
    main()
