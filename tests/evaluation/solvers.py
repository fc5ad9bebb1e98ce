"""Simulated solvers with a known chance of slipping, for the tests and benchmark of `horizon`."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import cycle

from maze_test.evaluation._horizon._design import lengths_between, next_lengths, rounds
from maze_test.evaluation._horizon._summary import Attempt, Point, points_from


@dataclass
class Solver:
    """Slips on each move with the same chance, and is then wrong."""

    slip: float
    seed: int = 0
    truncated_from: float = math.inf
    past_the_context_from: float = math.inf

    def __post_init__(self):
        self._random = random.Random(self.seed)

    def horizon(self, level):
        return math.log(level) / math.log1p(-self.slip)

    def first_slip(self):
        return math.ceil(self.horizon(1 - self._random.random()))

    def attempt(self, moves):
        """The counts of a `Point` that this attempt adds to."""
        if moves >= self.past_the_context_from:
            return ("too_long",)
        if moves >= self.truncated_from:
            return ("wrong", "truncated")
        return ("right",) if self._random.random() < (1 - self.slip) ** moves else ("wrong",)


def search(solver, budget, shortest=10, longest=100_000):
    """The points of a search, without the cost of making and scoring its items."""
    lengths, counts, points = lengths_between(shortest, longest), {}, []
    for indices in rounds(budget):
        for _, moves in zip(indices, cycle(next_lengths(points, lengths))):
            counts.setdefault(moves, Counter()).update(solver.attempt(moves))
        points = [Point(moves, **counts[moves]) for moves in sorted(counts)]
    return points


def search_on_shared_seeds(solver, budget):
    """The attempts of a search from one move up, where the n-th item of each length has seed n.

    The solver slips at one set move of a seed's walk, so its results there are fully dependent.
    """
    lengths, asked, attempts = lengths_between(1, 100_000), Counter(), []
    first_slips = defaultdict(solver.first_slip)
    for indices in rounds(budget):
        for _, moves in zip(indices, cycle(next_lengths(points_from(attempts), lengths))):
            asked[moves] += 1
            outcome = "right" if moves < first_slips[asked[moves]] else "wrong"
            attempts.append(Attempt(asked[moves], moves, outcome))
    return attempts
