"""The walks here share no code with the core's, and break their ties in other ways."""

from collections import Counter
from itertools import product
from math import dist

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import OptionError, audit, load_task
from tests.pacman import solver

TURNS = {"left": (-1, 0, 1, 2), "right": (1, 0, -1, 2)}


def erased_length(cells, start, goal, heading, choose):
    """Of a walk, with its loops erased. `choose` takes the open moves, the heading and visits."""
    trail, visits = [start], Counter([start])
    for _ in range(4 * len(cells)):
        ways = dict(solver.neighbours(cells, trail[-1]))
        heading = choose(ways, heading, visits)
        cell = ways[heading]
        visits[cell] += 1
        trail = trail[: trail.index(cell) + 1] if cell in trail else [*trail, cell]
        if cell == goal:
            return len(trail) - 1
    return None


def hand(side):
    def choose(ways, heading, visits):
        turns = ("URDL"[("URDL".index(heading) + turn) % 4] for turn in TURNS[side])
        return next(move for move in turns if move in ways)

    return choose


def greed(goal, order, distance):
    def choose(ways, heading, visits):
        moves = (move for move in order if move in ways)
        return min(moves, key=lambda move: (visits[ways[move]], distance(ways[move], goal)))

    return choose


def contrary_at_first(goal):
    def choose(ways, heading, visits):
        if len(visits) > 1:
            return greed(goal, "UDLR", blocks)(ways, heading, visits)
        return max(ways, key=lambda move: blocks(ways[move], goal))

    return choose


def blocks(one, other):
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def shares_right(task, n):
    right = Counter()
    for item in map(task.item, range(n)):
        cells = solver.cells_of(solver.board_in(item.prompt))
        ends = solver.find(cells, "P"), solver.find(cells, "C")
        walks = {(side, first): (*ends, first, hand(side)) for side in TURNS for first in "UD"}
        for order, distance in product(("UDLR", "RDLU"), (blocks, dist)):
            walks[order, distance] = *ends, "U", greed(ends[1], order, distance)
        walks["contrary"] = *ends, "U", contrary_at_first(ends[1])
        walks["backwards"] = *ends[::-1], "U", greed(ends[0], "UDLR", blocks)
        for name, walk in walks.items():
            right[name] += erased_length(cells, *walk) == item.metadata["length"]
    return [count / n for count in right.values()]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"rows": 9, "cols": 9}, {"braid": 0, "ghosts": 0}, {"braid": 1}], ids=str
)
def test_walks_are_seldom_right(options):
    task = load_task("pacman-path", deceptive=True, **options)
    *usual, contrary, backwards = shares_right(task, 120)
    assert max(usual) <= 0.05
    assert contrary <= 0.15
    assert backwards <= 0.4
    earned = audit(task, 120)["shortcuts"]
    if options.get("ghosts") == 0:
        del earned["ignore ghosts"]
    for name, most in {
        "contrary start": 0.15,
        "random walk": 0.25,
        "greedy from the cherry": 0.4,
    }.items():
        assert earned.pop(name)["correct"] <= earned.pop(f"{name}, loops erased")["correct"] <= most
    assert max(it["correct"] for name, it in earned.items() if "fork" not in name) <= 0.03


def test_the_same_walks_are_mostly_right_on_plain_boards():
    assert min(shares_right(load_task("pacman-path"), 100)) > 0.45


@given(
    seed=st.integers(0, 2**53 - 1),
    rows=st.sampled_from([9, 11, 21]),
    cols=st.sampled_from([9, 13, 41]),
    ghosts=st.integers(0, 4),
    pellets=st.integers(0, 20),
    braid=st.sampled_from([0, 0.6, 1]),
)
def test_a_board_has_its_pieces_and_a_ghost_on_a_shorter_way(seed, **options):
    item = load_task("pacman-path", deceptive=True, **options).item(seed)
    rows = solver.board_in(item.prompt)
    counts = ["".join(rows).count(symbol) for symbol in "PCGO"]
    assert counts == [1, 1, options["ghosts"], options["pellets"]]
    assert len(solver.shortest(rows)) == item.metadata["length"]
    is_blocked = len(solver.shortest(rows, without="#")) < item.metadata["length"]
    assert is_blocked == bool(options["ghosts"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 7}, "rows and cols of at least 9"),
        ({"ghosts": 11}, "room for 10 ghosts, not 11"),
        ({"board": ["P.C"]}, "deceptive shapes a generated board"),
    ],
)
def test_what_cannot_deceive_is_refused(options, message):
    with pytest.raises(OptionError, match=message):
        load_task("pacman-path", deceptive=True, **options)


def test_unset_it_changes_no_item():
    assert load_task("pacman-path", deceptive=False).item(1) == load_task("pacman-path").item(1)
    assert "deceptive" not in load_task("pacman-path", board=["P.C"], deceptive=False).options
