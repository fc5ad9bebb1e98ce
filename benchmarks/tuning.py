"""Tunes the players of `maze-explore` that keep no map, by the cross-entropy method.

Run: python benchmarks/tuning.py [--fade] [--trail] [--radius N] [--rounds N] [--save NAME]

It tunes on default mazes that `audit` does not use, and prints what the player earns on seeds 0
to 999. `--save` stores the weights under that name, where `audit` reads them.
"""

import argparse
import json
from pathlib import Path

import numpy as np

import maze_test.explore
from maze_test import load_task
from maze_test.explore._stored import Puzzle

WEIGHTS = Path(maze_test.explore.__file__).with_name("weights.json")
SHAPE = 5, 26
PLAYERS, ELITE, MAZES_A_ROUND = 40, 8, 80
TUNING_SEEDS = range(10**6, 10**6 + 3000)


def play(puzzle: Puzzle, weights: list, args: argparse.Namespace, seed: int) -> tuple[bool, float]:
    game = puzzle.start(1)
    game.without_a_map(radius=args.radius, trail=args.trail, weights=weights, seed=seed)
    return game.ending == "goal", game.tally()["progress"]


def tune(puzzles: list[Puzzle], mean: np.ndarray, args: argparse.Namespace) -> np.ndarray:
    draw, spread = np.random.default_rng(0), np.full(SHAPE, args.spread)
    for _ in range(args.rounds):
        mazes = draw.choice(len(puzzles), MAZES_A_ROUND, replace=False).tolist()
        players = mean + spread * draw.standard_normal((PLAYERS, *SHAPE))
        earned = [
            sum(sum(play(puzzles[at], weights, args, at)) for at in mazes)
            for weights in players.tolist()
        ]
        elite = players[np.argsort(earned)[-ELITE:]]
        spread = 0.8 * spread + 0.2 * np.sqrt(((elite - mean) ** 2).mean(0) + 0.002)
        mean = 0.5 * mean + 0.5 * elite.mean(0)
    return mean


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--fade", action="store_true")
    parser.add_argument("--trail", action="store_true")
    parser.add_argument("--radius", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--spread", type=float, default=0.3, help="how far to look, at first")
    parser.add_argument("--start", default="fading", help="the stored weights to start from")
    parser.add_argument("--save", metavar="NAME")
    args = parser.parse_args()

    task = load_task("maze-explore", fade=args.fade)
    start = np.array(json.loads(WEIGHTS.read_text())[args.start])
    puzzles = [Puzzle.of(task.item(seed)) for seed in TUNING_SEEDS]
    weights = tune(puzzles, start, args).round(2).tolist()
    results = [play(Puzzle.of(task.item(seed)), weights, args, seed) for seed in range(1000)]
    print("wins {:.1%}, progress {:.3f}".format(*np.mean(results, axis=0)))
    if args.save:
        stored = json.loads(WEIGHTS.read_text()) | {args.save: weights}
        tables = (
            f'  "{name}": [\n    ' + ",\n    ".join(map(json.dumps, rows)) + "\n  ]"
            for name, rows in stored.items()
        )
        WEIGHTS.write_text("{\n" + ",\n".join(tables) + "\n}\n")


if __name__ == "__main__":
    main()
