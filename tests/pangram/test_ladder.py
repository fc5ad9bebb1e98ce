from itertools import pairwise
from statistics import mean

import pytest

from maze_test import load_task
from maze_test.pangram import Puzzle
from tests.pangram.solver import solve

SLIP = 1 / 6000


def chance_without_a_slip(task, item):
    """Of a solver that may slip on each character of the table, the sentence and its own steps."""
    blocks = solve(item.prompt).blocks
    return (1 - SLIP) ** len(blocks["table"] + blocks["sentence"] + task.solution(item))


def success_by_rung(n):
    tasks = (
        load_task("pangram", difficulty=rung) for rung in range(len(load_task("pangram").ladder))
    )
    return [mean(chance_without_a_slip(it, it.item(seed)) for seed in range(n)) for it in tasks]


@pytest.mark.slow
def test_success_falls_with_each_step_and_never_by_a_cliff():
    shares = success_by_rung(40)
    assert all(0 < easier - harder < 0.25 for easier, harder in pairwise(shares)), shares


def test_every_rung_is_in_chinese_too_and_the_lowest_has_500_test_items():
    for rung in range(len(load_task("pangram").ladder)):
        assert load_task("pangram", difficulty=rung, language="zh").difficulty == rung
    assert len({item.prompt for item in load_task("pangram", difficulty=0).items(500)}) == 500


@pytest.mark.parametrize("options", [{}, {"difficulty": 8}, {"difficulty": 8, "level": 0}])
def test_a_puzzle_is_the_tasks_item_at_any_difficulty(options):
    assert Puzzle.new(7, **options).item == load_task("pangram", **options).item(7)
