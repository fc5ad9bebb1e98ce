"""What guessing earns on each scenario, and how far `wander` depends on every move.

python benchmarks/guessing.py [SEEDS]
"""

import random
import sys

from timing import print_table

from maze_test import audit, generate_trial, load_task
from maze_test.maze import simulate


def sensitivity(moves: int, seeds: int) -> tuple[float, float]:
    """How often one changed move changes an asked field, and one other than `blockedMoves`."""
    chooser = random.Random(0)
    changed = beyond_blocked = 0
    for seed in range(seeds):
        trial = generate_trial(seed=seed, scenario="wander", moves=moves)
        letters = [action[0].upper() for action in trial.actions]
        place = chooser.randrange(moves * 4 // 5)
        letters[place] = chooser.choice([way for way in "UDLR" if way != letters[place]])
        before = trial.answers.to_dict()
        after = simulate(trial.maze, "".join(letters), trial.initial_state).answers.to_dict()
        differing = {name for name in before if before[name] != after[name]}
        differing -= {"poisonDamage", "blockedAfterDeath"}  # never asked
        changed += bool(differing)
        beyond_blocked += bool(differing - {"blockedMoves"})
    return changed / seeds, beyond_blocked / seeds


def floors(n: int, **options: object) -> list[str]:
    result = audit(load_task("maze", **options), n)
    rewards = [f"{earned['reward']:.1%}" for earned in result["shortcuts"].values()]
    return [*rewards, f"{result['guessFloor']['correct']:.1%}", f"{result['promptBytes']:,}"]


def main(n: int) -> None:
    profiles = ("quick", "advanced-rules", "long-horizon", "extreme")
    lengths = (10, 20, 50, 200, 5000)
    print_table(
        ["Trials", "constant", "skim", "no-map", "tail", "joint", "Wholly right", "Prompt bytes"],
        [[f"`{profile}`", *floors(n, profile=profile)] for profile in profiles]
        + [[f"`wander`, {moves:,} moves", *floors(n, moves=moves)] for moves in lengths]
        + [["`wander`, 200 moves, `basic`", *floors(n, complexity="basic")]],
    )
    print_table(
        ["Moves", "A changed move changes a field", "… other than `blockedMoves`"],
        [[f"{moves:,}", *(f"{share:.1%}" for share in sensitivity(moves, n))] for moves in lengths],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
