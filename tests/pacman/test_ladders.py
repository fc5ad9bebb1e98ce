"""Solvers that slip at a steady rate do worse on each rung, and never by a cliff."""

import random
from itertools import pairwise

import pytest

from maze_test import load_task
from tests.pacman import solver


def misread_route(task, item, draw):
    """It searches without a fault, but on a board of which it has misread a cell in 60."""
    cells = solver.cells_of(solver.board_in(item.prompt), without="")
    seen = {
        cell: symbol
        for cell, symbol in cells.items()
        if symbol in "PC" or (symbol in "#G") == (draw.random() < 1 / 60)
    }
    return solver.routes_from_pacman(seen).get(solver.find(seen, "C"), "null")


def miscopied_board(task, item, draw):
    """It plans without a fault, but writes one inner cell in 100 as the other kind."""
    rows = [list(row) for row in item.answer.split("\n")[1:-1]]
    for row in rows[1:-1]:
        for col in range(1, len(row) - 1):
            if draw.random() < 1 / 100:
                row[col] = "." if row[col] == "#" else "#"
    return "\n".join(map("".join, rows))


def success_by_rung(name, attempt, n):
    draw, shares = random.Random(0), []
    for rung in range(len(load_task(name).ladder)):
        task = load_task(name, difficulty=rung)
        replies = ((item, attempt(task, item, draw)) for item in map(task.item, range(n)))
        shares.append(sum(task.score(it, f"<answer>{r}</answer>").correct for it, r in replies) / n)
    return shares


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "attempt"), [("pacman-path", misread_route), ("pacman-build", miscopied_board)]
)
def test_success_falls_with_each_step(name, attempt):
    shares = success_by_rung(name, attempt, 600)
    assert all(0 < easier - harder < 0.25 for easier, harder in pairwise(shares)), shares


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rung"), [("pacman-path", 0), ("pacman-path", 3), ("pacman-build", 0)]
)
def test_the_smallest_boards_of_each_kind_have_500_test_items(name, rung):
    assert len({item.prompt for item in load_task(name, difficulty=rung).items(500)}) == 500
