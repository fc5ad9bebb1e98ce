"""Every target of `maze-track`; what guessing earns on `maze`; how far `wander` needs each move.

python benchmarks/guessing.py [SEEDS]
"""

import random
import sys

from timing import print_table
from track_targets import print_targets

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
    result = audit(load_task("maze", **options), max(n // 10, 1))
    floor, leaks = result["guessFloor"], result["leaks"]

    def best(earnings: dict[str, dict[str, float]]) -> str:
        name = max(earnings, key=lambda name: earnings[name]["reward"])
        return f"{earnings[name]['reward']:.1%} (`{name}`)"

    return [best(result["shortcuts"]), f"{floor['correct']:.1%}", best(leaks) if leaks else "none"]


def main(n: int) -> None:
    print_targets(n)
    profiles = ("quick", "advanced-rules", "long-horizon", "extreme")
    lengths = (10, 20, 50, 200, 5000)
    print_table(
        ["Trials", "Floor: reward", "Floor: exact", "Best leak's reward"],
        [[f"`{profile}`", *floors(n, profile=profile)] for profile in profiles]
        + [[f"`wander`, {moves:,} moves", *floors(n, moves=moves)] for moves in lengths]
        + [["`wander`, 200 moves, `basic`", *floors(n, complexity="basic")]],
    )
    print_table(
        ["Moves", "A changed move changes a field", "… other than `blockedMoves`"],
        [
            [f"{moves:,}", *(f"{share:.1%}" for share in sensitivity(moves, n // 4))]
            for moves in lengths
        ],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
