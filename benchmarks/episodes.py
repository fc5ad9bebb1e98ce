"""The speed and memory of episodes, beside TextArena's FrozenLake and Minigrid.

Needs the peers in requirements/benchmarks.txt. Run: python benchmarks/episodes.py
"""

import random
import resource
import sys
from collections.abc import Callable
from dataclasses import replace

from timing import print_table, rate

from maze_test import load_task

TASK = load_task("maze-explore")
Work = Callable[[int], object]


def our_steps(form: str) -> Work:
    """The careful explorer's turns, in `form`. Starting the next episode is part of the cost."""
    items = [TASK.item(seed) for seed in range(64)]
    scripts = [[form.format(*turn) for turn in TASK.work_out_turns(item)] for item in items]

    def turns():
        while True:
            for item, script in zip(items, scripts, strict=True):
                yield from map(TASK.episode(item).step, script)

    played = turns()
    return lambda _: next(played)


def frozen_lake() -> Work:
    """Without the wrappers that join its messages into one text, which would slow it."""
    import textarena

    game = textarena.make("FrozenLake-v0-raw")
    actions = random.Random(0).choices(["[up]", "[down]", "[left]", "[right]"], k=1024)

    def step(index: int) -> None:
        done, _ = game.step(actions[index % 1024])
        game.get_observation()
        if done:
            game.reset(num_players=1, seed=index)

    game.reset(num_players=1, seed=0)
    return step


def minigrid() -> tuple[Work, Work]:
    """It gives an array, and is not charged for turning that into text."""
    import gymnasium

    game = gymnasium.make("minigrid:MiniGrid-DoorKey-16x16-v0")
    actions = random.Random(0).choices(range(3), k=1024)

    def step(index: int) -> None:
        if any(game.step(actions[index % 1024])[2:4]):
            game.reset(seed=index)

    game.reset(seed=0)
    return step, lambda seed: game.reset(seed=seed)


def late_over_early() -> float:
    """The cost of a step from turn 1,000 on, over that of an episode's first ten."""
    item = TASK.item(0)
    item = replace(item, metadata=item.metadata | {"budget": 10**9})
    reply, old = "<answer>U D</answer>", TASK.episode(item)
    for _ in range(1000):
        old.step(reply)
    young = [TASK.episode(item) for _ in range(5000)]
    early = rate(lambda index: young[index % 5000].step(reply), seconds=0.1)
    return early / rate(lambda _: old.step(reply), seconds=0.1)


def peak_megabytes() -> float:
    """Of this whole process, with 10,000 episodes that are each 20 turns along."""
    live = [TASK.episode(TASK.item(seed)) for seed in range(10_000)]
    for episode in live:
        for turn in TASK.work_out_turns(episode.item)[:-1][:20]:
            episode.step(turn.reply())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    megabytes = peak_megabytes()  # before the peers are loaded
    steps, reasoned = rate(our_steps("{1}")), rate(our_steps("{0}\n\n{1}"))
    resets = rate(lambda seed: TASK.episode(TASK.item(seed)))
    lake_steps, grid_steps, grid_resets = map(rate, (frozen_lake(), *minigrid()))
    print_table(
        ["Measure", "Result", "Target"],
        [
            ["Steps/s, with observations", f"{steps:,.0f}", "100,000 or more"],
            ["The same, with reasoning before each answer", f"{reasoned:,.0f}", ""],
            [f"Over FrozenLake's {lake_steps:,.0f}", f"{steps / lake_steps:.1f}", "5 or more"],
            [f"Over Minigrid's {grid_steps:,.0f}", f"{steps / grid_steps:.1f}", "20 or more"],
            ["Resets/s, with par", f"{resets:,.0f}", ""],
            [f"Over Minigrid's {grid_resets:,.0f}", f"{resets / grid_resets:.2f}", "1 or more"],
            ["A late step's cost over an early one's", f"{late_over_early():.2f}", "about 1"],
            ["10,000 live episodes, MB", f"{megabytes:.0f}", "500 or less"],
        ],
    )


if __name__ == "__main__":
    main()
