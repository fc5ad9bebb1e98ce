"""Simulated models with a known horizon, for the tests and the benchmark of `horizon`.

They are run at the level of the statistics: no item is made and no reply is read.
"""

import math
from collections import Counter, defaultdict
from itertools import cycle

import numpy as np

from maze_test import load_task
from maze_test.evaluation._horizon._estimate import (
    Attempt,
    legs_of,
    points_from,
    search_summary,
    survival_summary,
)
from maze_test.evaluation._horizon._steering import RULES, next_lengths, rounds

LN2 = math.log(2)
MODELS = {
    "steady": lambda random, n: random.exponential(1 / LN2, n),
    "tiring": lambda random, n: random.weibull(3, n) / LN2 ** (1 / 3),
    "cliff": lambda random, n: np.full(n, 1 + 1e-9),
    "uneven": lambda random, n: random.lognormal(0, 1.5, n),
}
"""Each draws where `n` walks first go wrong, in horizons. A walk that ends sooner is right."""
LEG_ENDS = np.array(load_task("maze-track", schedule="growing", moves=100_000).turn_ends())


def holds(horizon, truth):
    return (horizon["low"] or 0) <= truth <= (horizon["high"] or math.inf)


def solver(model, horizon, seed):
    """A function from a length to how an attempt at it ends."""
    random = np.random.default_rng(seed)
    return lambda moves, _: "right" if moves < horizon * model(random, 1)[0] else "wrong"


def solver_by_map(model, horizon, seed):
    """It slips at one set move of each seed's walk, so its results there are fully dependent."""
    random = np.random.default_rng(seed)
    slips = defaultdict(lambda: horizon * model(random, 1)[0])
    return lambda moves, walk: "right" if moves < slips[walk] else "wrong"


def search(attempt, budget=200, shortest=1, longest=100_000, rule=2):
    """The summary of a search and the lengths asked. The n-th item of each length has seed n."""
    asked, attempts = Counter(), []
    for indices in rounds(budget):
        lengths = next_lengths(points_from(attempts), shortest, longest, RULES[rule])
        for _, moves in zip(indices, cycle(lengths)):
            asked[moves] += 1
            attempts.append(Attempt(asked[moves], moves, attempt(moves, asked[moves])))
    return search_summary(attempts), [attempt.moves for attempt in attempts]


def survival(model, horizon, seed, n=100, longest=100_000, ending=lambda walk: "wrong"):
    """The summary of a run in turns, and the length at which each walk ended."""
    ends = LEG_ENDS[longest >= LEG_ENDS].tolist()
    legs = np.searchsorted(ends, horizon * model(np.random.default_rng(seed), n))
    walks = [
        Attempt(walk, ends[leg], ending(walk))
        if leg < len(ends)
        else Attempt(walk, ends[-1], "right")
        for walk, leg in enumerate(legs)
    ]
    stop = legs_of(walks, ends)[-1].counts.moves
    walks = [w if w.moves <= stop else Attempt(w.seed, stop, "right") for w in walks]
    return survival_summary(walks, ends), [walk.moves for walk in walks]
