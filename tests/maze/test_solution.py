"""Worked solutions, the ladder, and progress."""

import json
import random
import re
from itertools import pairwise
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import OptionError, generate_trial, load_task
from maze_test.maze import MazeTask, build_maze, build_trial, simulate
from tests.maze.prompt_solver.reading import read_question
from tests.maze.prompt_solver.text import cell_name
from tests.maze.prompt_solver.walk import Walk
from tests.maze.strategies import trials

CELL = r"[A-Z]+\d+"
WAYS = {(0, -1): "up|上", (0, 1): "down|下", (-1, 0): "left|左", (1, 0): "right|右"}


def stated(line):
    values = {"finalPosition": re.findall(CELL, line)[-1]}
    for name, text in re.findall(r"([A-Za-z]+)=([a-z\d]+)", line):
        values[name] = text if name == "finalSpeed" else json.loads(text)
    return values


def replay(item):
    """Follows the solution beside a solver that has only the prompt."""
    solution = MazeTask.solution(item)
    assert MazeTask.score(item, solution, reader="strict").metrics["progress"] == 1
    steps, answer = solution.split("\n\n")
    assert answer == item.answer
    assert steps.isascii() == (item.options["language"] == "en")
    _, start, *lines = steps.split("\n")
    question, state, lines = read_question(item.prompt), stated(start), iter(lines)
    walk = Walk(question)

    def check():
        assert state == {name: walk.report()[name] for name in item.metadata["answers"]}

    check()
    for number, (across, down) in enumerate(question.moves, 1):
        line, (col, row) = next(lines), walk.cell
        assert re.match(rf"\D+{number}\D{{1,3}}({WAYS[across, down]})", line)
        assert re.findall(CELL, line)[:-1] in ([], [cell_name((col + across, row + down))])
        cell = walk.move((across, down))
        state |= stated(line)
        check()
        if number in question.checkpoints:
            assert re.fullmatch(rf"\D+{number}\W+{cell}", next(lines))
    assert next(lines, None) is None


@settings(max_examples=60)
@given(trials())
def test_each_line_has_the_state_that_the_prompt_leads_to(trial):
    replay(trial.to_item())


def test_a_move_off_the_map_names_no_cell():
    item = build_trial(build_maze(["..."], "A1", "C1"), "URRR", checkpoints=2).to_item()
    assert MazeTask.solution(item).split("\n")[2:5] == [
        "Move 1: up. Blocked by a wall. Now on A1, health=10, blockedMoves=1",
        "Move 2: right to B1. Now on B1, health=10, blockedMoves=1",
        "Checkpoint 2: B1",
    ]


def test_a_solution_past_its_limit_is_refused():
    item = build_trial(build_maze(["..."], "A1", "C1"), "R" * 2_000_001).to_item()
    with pytest.raises(OptionError, match="2,000,001 moves are past its limit"):
        MazeTask.solution(item)


def test_the_ladder_never_changes():
    rungs = [load_task("maze", difficulty=rung) for rung in range(len(MazeTask.ladder))]
    assert [task.difficulty for task in rungs] == list(range(20))
    moves = [task.options["moves"] for task in rungs]
    assert moves[:10] == [10, 13, 17, 23, 32, 45, 65, 100, 140, 200]
    assert moves[10:] == [300, 450, 700, 1000, 1500, 2000, 3000, 4500, 7000, 10_000]
    assert [task.options["rows"] for task in rungs[:6]] == [11, 11, 13, 15, 17, 21]
    assert [len(task.item(0).metadata["answers"]) for task in rungs[:5]] == [10, 11, 11, 14, 21]
    assert rungs[9] == load_task("maze")
    assert len(list(rungs[0].items(500))) == 500


def test_a_solver_that_slips_falls_with_each_rung_and_meets_no_cliff():
    chooser = random.Random(0)

    def success(difficulty):
        """The chance of an exact answer with a wrong turn in 1% of the moves."""
        harmless = []
        for seed in range(60):
            trial = generate_trial(seed=seed, difficulty=difficulty)
            moves = list(trial.actions)
            place = chooser.randrange(len(moves))
            moves[place] = chooser.choice(sorted({"up", "down", "left", "right"} - {moves[place]}))
            harmless.append(
                simulate(trial.maze, moves, trial.initial_state).answers == trial.answers
            )
        return (1 - 0.01 * (1 - mean(harmless))) ** len(moves)

    rates = [success(difficulty) for difficulty in range(12)]
    assert rates[0] > 0.9
    assert rates[-1] < 0.05
    assert all(0 < easier - harder < 0.2 for easier, harder in pairwise(rates))


def test_explicit_options_override_a_rung():
    assert load_task("maze", difficulty=0, medicines=2).options["potions"] == 2
    assert load_task("maze", difficulty=3, moves=50).options["moves"] == 50
    assert generate_trial(difficulty=0).options["scenario"] == "wander"
    for classic in ({"scenario": "success"}, {"profile": "quick"}):
        with pytest.raises(OptionError, match="difficulty belongs to the scenario wander"):
            generate_trial(difficulty=1, **classic)


@given(st.lists(st.sampled_from(["right", "wrong", "hedged", "left out"]), min_size=4, max_size=4))
def test_progress_is_the_stages_before_the_first_mistake(kinds):
    item = load_task("maze", moves=40, checkpoints=10).item(1)
    true = item.metadata["checkpoints"]
    forms = {"right": "{}", "wrong": "A1", "hedged": "{} or A1"}
    pairs = zip(true.items(), kinds, strict=True)
    cells = {move: forms[kind].format(cell) for (move, cell), kind in pairs if kind in forms}
    reply = item.metadata["answers"] | {"health": 999, "checkpoints": cells}
    leading = next((place for place, kind in enumerate(kinds) if kind != "right"), 4)
    score = MazeTask.score(item, f"<answer>{json.dumps(reply)}</answer>")
    assert score.metrics["progress"] == leading / 5


def test_without_checkpoints_progress_is_correct():
    item = load_task("maze", moves=40).item(1)
    wrong = item.answer.replace('"health": ', '"health": 9')
    assert [MazeTask.score(item, r).metrics["progress"] for r in (item.answer, wrong)] == [1, 0]
