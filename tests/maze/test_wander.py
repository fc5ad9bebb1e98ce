"""`wander` depends on the whole walk, and the classic scenarios do not."""

import random
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import generate_trial
from maze_test.maze import simulate
from tests.maze.strategies import COMPLEXITIES, odd


@given(st.integers(0, 2**53 - 1), st.integers(10, 400), st.sampled_from(COMPLEXITIES), odd(7, 31))
def test_it_has_exactly_the_moves_asked_and_any_death_comes_late(seed, moves, complexity, side):
    trial = generate_trial(seed=seed, moves=moves, complexity=complexity, rows=side)
    assert (len(trial.actions), trial.maze.seed) == (moves, seed)
    assert trial.trace[moves * 4 // 5 - 1].after.alive


@pytest.mark.parametrize("braid", [0, 1])
@pytest.mark.parametrize("moves", [10, 1000])
def test_a_full_maze_still_gives_every_piece(braid, moves):
    counts = {"doors": 2, "chests": 2, "traps": 4, "potions": 4}
    for seed in range(200):
        maze = generate_trial(seed=seed, moves=moves, rows=7, cols=7, braid=braid, **counts).maze
        cells = {piece.position for piece in (*maze.doors, *maze.objects)}
        assert len(cells | {maze.entry, maze.goal}) == 17


def test_given_options_are_obeyed():
    options = {"poison_damage": 7, "poison_duration": 9, "speed_duration": 11, "min_distance": 40}
    for seed in range(100):
        maze = generate_trial(seed=seed, moves=200, traps=3, trap_damages=[5], **options).maze
        potions = [piece for piece in maze.objects if piece.type == "potion"]
        assert [piece.damage for piece in maze.objects if piece.type == "trap"] == [5] * 3
        assert {(p.potency, p.duration) for p in potions if p.kind == "poison"} == {(7, 9)}
        assert {p.duration for p in potions if p.kind in ("haste", "slow")} == {11}
        assert maze.metrics.entry_goal_distance >= 40


def test_seeds_with_the_same_walls_have_their_own_walks():
    first, second = (generate_trial(seed=seed, moves=200) for seed in (7, 7 + 2**32))
    assert first.maze.terrain == second.maze.terrain
    assert first.actions != second.actions


def test_endings_vary():
    trials = [generate_trial(seed=seed, moves=200) for seed in range(500)]
    assert 0.25 < mean(not trial.answers.alive for trial in trials) < 0.42
    assert 0.4 < mean(trial.answers.reached_goal for trial in trials) < 0.6
    for trial in trials[:20]:
        visited = {step.after.position for step in trial.trace}
        assert len(visited) <= 0.65 * trial.maze.metrics.floor_cells


@pytest.mark.parametrize(("moves", "slack"), [(50, 0.05), (200, 0), (5000, 0.05)])
def test_one_changed_move_changes_the_answers(moves, slack):
    chooser, changes = random.Random(0), []
    for seed in range(100 if moves > 200 else 400):
        trial = generate_trial(seed=seed, moves=moves)
        actions, place = list(trial.actions), chooser.randrange(moves * 4 // 5)
        actions[place] = chooser.choice(sorted({"up", "down", "left", "right"} - {actions[place]}))
        after = simulate(trial.maze, actions, trial.initial_state).answers.to_dict()
        changed = {name for name, value in trial.answers.to_dict().items() if value != after[name]}
        changes.append(changed - {"poisonDamage", "blockedAfterDeath"})  # never asked
    assert mean(map(bool, changes)) >= 0.85 - slack
    assert mean(bool(changed - {"blockedMoves"}) for changed in changes) >= 0.5 - slack
