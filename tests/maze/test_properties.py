"""What holds for every trial."""

import json
import pickle
from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from maze_test import generate_trial
from maze_test.maze import build_maze, build_trial, shortest_path, simulate
from tests.maze.strategies import LANGUAGES, MAP_FORMATS, MOVE_FORMATS, trials


def floor_of(maze):
    return {
        (row, col)
        for row, line in enumerate(maze.terrain, 1)
        for col, symbol in enumerate(line, 1)
        if symbol == "."
    }


def distance(floor, start, end):
    frontier, seen, steps = {start}, {start}, 0
    while end not in frontier:
        around = {
            (r + a, c + b) for r, c in frontier for a, b in ((1, 0), (-1, 0), (0, 1), (0, -1))
        }
        frontier, steps = (around & floor) - seen, steps + 1
        seen |= frontier
    return steps


@given(trials(), st.data())
def test_a_path_is_shortest(trial, data):
    floor = floor_of(trial.maze)
    start, end = (data.draw(st.sampled_from(sorted(floor))) for _ in range(2))
    path = shortest_path(trial.maze, start, end)
    assert (path[0], path[-1]) == (start, end)
    assert floor.issuperset(path)
    assert all(abs(a.row - b.row) + abs(a.col - b.col) == 1 for a, b in pairwise(path))
    assert len(path) - 1 == distance(floor, start, end)


@given(trials())
def test_keys_are_conserved(trial):
    start, end = trial.initial_state, trial.trace[-1].after
    pieces = {piece.id: piece for piece in (*trial.maze.doors, *trial.maze.objects)}
    held = Counter(ordinary=start.keys, **start.keys_by_material)
    held.update(pieces[name].material for name in end.collected_keys)
    held.subtract(pieces[name].material for name in end.opened_doors)
    held.subtract(pieces[name].lock_material for name in end.opened_chests)
    assert dict(held) == {"ordinary": end.keys, **end.keys_by_material}
    assert trial.answers.keys == held.total()


@given(st.integers(0, 2**32), st.text("UDLR", min_size=1, max_size=30))
def test_nothing_changes_after_death(seed, more):
    trial = generate_trial(seed=seed, scenario="death-and-stop", complexity="advanced")
    moves = [*trial.actions, *more]
    walk = simulate(trial.maze, moves, trial.initial_state)
    before = trial.answers.to_dict()
    counted = {name: before[name] + len(more) for name in ("blockedMoves", "blockedAfterDeath")}
    assert not before["alive"]
    assert walk.answers.to_dict() == before | counted
    for step in walk.trace[len(trial.actions) :]:
        assert (step.moved, step.reason, step.events) == (False, "dead", ())
        assert step.before == step.after


@given(
    trials(),
    st.sampled_from(LANGUAGES),
    st.integers(0, 2**53 - 1),
    st.sampled_from(MAP_FORMATS),
    st.sampled_from(MOVE_FORMATS),
)
def test_wording_never_changes_the_walk(trial, language, style, map_format, move_format):
    text = {"language": language, "style": style, "checkpoints": 0}
    other = generate_trial(
        **trial.options | text | {"map_format": map_format, "move_format": move_format}
    )
    assert (other.maze, other.actions) == (trial.maze, trial.actions)
    assert (other.initial_state, other.answers) == (trial.initial_state, trial.answers)


@given(trials())
def test_the_trace_adds_up_to_the_answers(trial):
    steps, answers = list(trial.trace), trial.answers
    assert [step.direction for step in steps] == list(trial.actions)
    assert all(first.after == second.before for first, second in pairwise(steps))
    assert steps[0].before.position == trial.maze.entry
    assert steps[-1].after.position.name == answers.final_position
    assert sum(not step.moved for step in steps) == answers.blocked_moves
    events = Counter(event["type"] for step in steps for event in step.events)
    assert events["open-door"] == answers.opened_doors
    assert events["open-chest"] == answers.opened_chests
    assert events["trigger-trap"] == answers.triggered_traps
    assert events["drink-potion"] == answers.used_potions
    assert events["reach-goal"] == answers.reached_goal
    assert events["die"] == (not answers.alive)


@given(trials())
def test_a_trial_comes_back_from_its_options_its_json_and_a_pickle(trial):
    stored = json.loads(json.dumps(trial.to_dict()))
    copies = [
        generate_trial(**trial.options),
        generate_trial(stored["options"]),
        pickle.loads(pickle.dumps(trial)),
    ]
    for copy in copies:
        assert (copy, hash(copy), copy.question) == (trial, hash(trial), trial.question)


@given(trials())
def test_a_maze_rebuilt_from_its_json_gives_the_same_answers(trial):
    stored = trial.to_dict()
    plan = stored["maze"]
    maze = build_maze(
        plan["terrain"],
        plan["entry"],
        plan["goal"],
        doors=plan["doors"],
        objects=plan["objects"],
        complexity=plan["mechanisms"]["complexity"],
    )
    assert build_trial(maze, stored["actions"], stored["initialState"]).answers == trial.answers
