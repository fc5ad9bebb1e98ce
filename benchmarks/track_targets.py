"""What `maze-track` promises besides speed, each figure beside its target.

`guessing.py` prints these tables. The solvers read only the prompt, and share no code with the
product. Needs `tokenizers` and `scikit-learn`, and downloads SmolLM2's tokenizer.
"""

import math
import sys
import warnings
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from statistics import mean

from timing import print_table

from maze_test import audit, load_task, score

sys.path.append(str(Path(__file__).parents[1]))
from tests.track import solver

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def track(**options):
    return load_task("maze-track", **options)


@cache
def puzzles(n, **options):
    items = map(track(**options).item, range(n))
    return [(item, solver.read_prompt(item.prompt)) for item in items]


def token_rows():
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_pretrained(TOKENIZER).compile()

    def tokens(**options):
        items = map(track(**options).item, range(50))
        return max(len(tokenizer.encode(item.prompt).ids) for item in items)

    yield "Prompt tokens: 3×3, `walls`, 1 move", tokens(rows=3, cols=3, rules="walls", moves=1), 140
    yield "The defaults", tokens(), 600
    yield "Each further move", f"{(tokens(moves=1200) - tokens()) / 1000:.2f}", 1.1


def shortcut_rows(n):
    for moves, target in ((200, "0.02, and none exact"), (32, "0.15")):
        result = audit(track(moves=moves), n)
        best = max(result["shortcuts"], key=lambda name: result["shortcuts"][name]["reward"])
        floor = result["guessFloor"]
        figure = f"{floor['reward']:.3f} (`{best}`), exact on {floor['correct']:.1%}"
        yield f"Reward of the best shortcut, at {moves} moves", figure, target
    yield "A trained network, at 32 moves", f"{trained_network(n):.3f}", "0.15"


def trained_network(n):
    """It sees the cells round the walker and a leg's moves, and predicts what the leg changes."""
    import numpy as np
    from sklearn.neural_network import MLPClassifier

    def features(puzzle, before, leg):
        row, col = solver.place_of(before["cell"])
        steps = range(-3, 4)
        near = [
            puzzle.cells.get((row + down, col + right), "#") for down in steps for right in steps
        ]
        flags = [symbol == kind for symbol in near for kind in "#THKDC"]
        flags += [way == kind for way in leg for kind in "UDLR"]
        return [*flags, *(leg.count(way) / 2 for way in "UDLR"), before["keys"]]

    def numbers(state):
        cell, *counts = state.values()
        return np.array([*solver.place_of(cell), *counts])

    inputs, changes = [], []
    for item in track(moves=32).items(6000, split="train"):
        puzzle, states = solver.read_prompt(item.prompt), item.metadata["states"]
        befores = [solver.Walker(puzzle).state(), *states]
        for before, leg, after in zip(befores, puzzle.legs, states, strict=False):
            inputs.append(features(puzzle, before, leg))
            changes.append(tuple(numbers(after) - numbers(before)))
    common = [change for change, _ in Counter(changes).most_common(300)]
    classes = {change: number for number, change in enumerate(common)}
    kept = [at for at, change in enumerate(changes) if change in classes]
    network = MLPClassifier((128,), max_iter=20, learning_rate_init=0.003, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it is stopped before it converges
        network.fit(np.float32(inputs)[kept], [classes[changes[at]] for at in kept])

    rewards = []
    for item in track(moves=32).items(n):
        puzzle = solver.read_prompt(item.prompt)
        states = [solver.Walker(puzzle).state()]
        for leg in puzzle.legs:
            (guess,) = network.predict(np.float32([features(puzzle, states[-1], leg)]))
            row, col, *counts = (numbers(states[-1]) + common[guess]).tolist()
            cell = solver.name_of((max(row, 1), max(col, 1)))
            states.append(dict(zip(puzzle.fields, [cell, *counts], strict=True)))
        rewards.append(score(item, solver.block(states[1:])).reward)
    return mean(rewards)


def changed_share(n, answer_of, **options):
    """`answer_of` gives other states, or None where it finds nothing to change."""
    answers = [(answer_of(puzzle), item) for item, puzzle in puzzles(n, **options)]
    return mean(states != item.metadata["states"] for states, item in answers if states)


def sensitivity_rows(n):
    random = Random(0)
    rewards = [
        mean(
            score(item, solver.block(solver.with_slips(puzzle, rate, random))).reward
            for item, puzzle in puzzles(n)
        )
        for rate in (0.003, 0.01, 0.02, 0.05)
    ]
    figure, target = ", ".join(f"{it:.2f}" for it in rewards), "falls smoothly, above the floor"
    yield "Reward of a solver that slips on 0.3%, 1%, 2% and 5% of moves", figure, target

    def skipping_ten(puzzle):
        skipped = range(first := random.randint(1, 191), first + 10)
        return solver.follow(puzzle, lambda walker, way, move: move in skipped or walker.move(way))

    def one_wrong_move(puzzle):
        at, differs = random.randint(1, 200), []

        def go(walker, way, move):
            if move != at:
                return walker.move(way)
            right = solver.Walker(puzzle)
            vars(right).update(vars(walker))
            right.move(way)
            solver.slip(walker, way, "move-turned", random)
            return differs.append(walker.state() != right.state())

        states = solver.follow(puzzle, go)
        return states if differs[0] else None

    yield (
        "Skipping ten moves in a row changes the answer",
        f"{changed_share(n, skipping_ten):.1%}",
        "99%",
    )
    figure = f"{changed_share(n, one_wrong_move):.1%}"
    yield "One wrong move that changes the state changes the answer", figure, "85%"

    for rules, symbols, target in (("keys", "THKDC", "80%"), ("potions", "PFS", "50%")):
        for taken_for, how in ((".", "Ignoring"), ("?", "Counting but otherwise ignoring")):
            shares = []
            for symbol in symbols:

                def ignoring(puzzle, symbol=symbol, taken_for=taken_for):
                    cells = {
                        at: taken_for if it == symbol else it for at, it in puzzle.cells.items()
                    }
                    return solver.follow(replace(puzzle, cells=cells))

                shares.append(f"{symbol} {changed_share(n, ignoring, rules=rules):.0%}")
            measure = f"{how} one kind of object changes the answer, under `{rules}`"
            yield measure, ", ".join(shares), target if taken_for == "." else "none set"

    for moves in (200, 5000):
        counts = [
            [state["objects"] for state in item.metadata["states"]]
            for item in map(track(moves=moves, legs=5).item, range(4 * n))
        ]
        ratio = sum(it[4] - it[3] for it in counts) / sum(it[0] for it in counts)
        measure = f"Object events a move, last fifth against first, at {moves:,} moves"
        yield measure, f"{ratio - 1:+.1%}", "within 15%"


def horizon(n, rate, at_objects, lengths):
    """The length at which half the replies are exact, from two lengths that lie round it."""
    random, logs = Random(1), []

    def go(walker, way, _):
        if random.random() >= rate:
            walker.move(way)
        else:
            solver.slip(walker, way, "object-ignored" if at_objects else "move-turned", random)

    for moves in lengths:
        tries = puzzles(n, moves=moves)
        exact = mean(solver.follow(puzzle, go) == item.metadata["states"] for item, puzzle in tries)
        logs.append(math.log(-math.log2(exact)))
    shorter, longer = lengths
    return shorter * (longer / shorter) ** (logs[0] / (logs[0] - logs[1]))


def horizon_rows(n):
    for where, rate in (("on moves", 0.016), ("at objects", 0.06)):
        at_objects = where == "at objects"
        before = horizon(n, rate, at_objects, (40, 80))
        after = horizon(n, rate / 2, at_objects, (80, 160))
        figure = f"{after / before:.2f} ({before:.0f} to {after:.0f} moves)"
        yield f"Halving a solver's slips {where} multiplies its horizon by", figure, "1.8 to 2.2"


def planted_slips(n):
    random, rows = Random(2), []
    for kind in solver.SLIPS:
        causes = []
        for item, puzzle in puzzles(n):
            states = solver.with_one_slip(puzzle, kind, random.randint(1, 200), random)
            if states != item.metadata["states"]:
                causes.append(score(item, solver.block(states)).likely_causes)
        tests = (lambda it, kind=kind: kind in it, lambda it, kind=kind: it == [kind])
        shares = [mean(map(test, causes)) for test in tests]
        shares.append(mean(len(it) == 1 and it != [kind] for it in causes))
        rows.append([f"`{kind}`", len(causes), *(f"{share:.1%}" for share in shares)])
    header = ["Explained (target 90%)", "Named alone", "Wrong cause alone (at most 5%)"]
    print_table(["Planted slip", "Wrong replies", *header], rows)


def ladder(n):
    random, rows = Random(3), []
    for level in range(14):
        task = track(difficulty=level)
        options, floor = task.options, audit(task, n)["guessFloor"]
        exact = mean(
            solver.with_slips(puzzle, 0.02, random) == item.metadata["states"]
            for item, puzzle in puzzles(n, difficulty=level)
        )
        shown = [options["moves"], f"{options['rows']}×{options['cols']}", f"`{options['rules']}`"]
        rows.append([level, *shown, *(f"{it:.2f}" for it in (*floor.values(), exact))])
    floors = ["Floor: reward", "Floor: exact", "Exact when 2% of moves slip"]
    print_table(["`difficulty`", "Moves", "Map", "Rules", *floors], rows)


def print_targets(n):
    rows = [*token_rows(), *shortcut_rows(n // 2), *sensitivity_rows(n), *horizon_rows(2 * n)]
    print_table(["`maze-track`", "Measured", "Target"], rows)
    planted_slips(n)
    ladder(n // 4)


if __name__ == "__main__":
    print_targets(int(sys.argv[1]) if sys.argv[1:] else 2000)
