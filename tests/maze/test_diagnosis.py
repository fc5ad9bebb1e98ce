"""Checkpoints, the first wrong stretch, and the misreadings that explain a reply."""

import json
import pickle

import pytest

from maze_test import generate_trial, load_task, score
from maze_test.maze import Chest, Door, Medicine, Potion, Trap, build_maze, build_trial


def block(values):
    return f"<answer>{json.dumps(values)}</answer>"


@pytest.fixture(scope="module")
def item():
    return load_task("maze", moves=100, checkpoints=20).item(4)


def with_checkpoints(item, cells):
    return score(item, block(item.metadata["answers"] | {"checkpoints": cells}))


def test_checkpoints_are_the_cells_of_the_trace(item):
    trace = generate_trial(seed=item.seed, **item.options).trace
    cells = {str(move): trace[move - 1].after.position.name for move in range(20, 101, 20)}
    assert item.metadata["checkpoints"] == cells
    right = score(item, item.answer)
    assert (right.metrics["checkpoints"], right.first_error, right.likely_causes) == (1, None, [])


def test_the_first_error_lies_between_two_checkpoints(item):
    trial, cells = generate_trial(seed=item.seed, **item.options), item.metadata["checkpoints"]
    result = with_checkpoints(item, cells | {"60": "A1", "100": "A1"})
    assert (result.correct, result.reward, result.metrics["checkpoints"]) == (True, 1, 0.6)
    error = pickle.loads(pickle.dumps(result)).first_error
    assert error["lastRight"] == {"move": 40, "cell": cells["40"]}
    assert error["firstWrong"] == {"move": 60, "expected": cells["60"], "given": "A1"}
    assert error["moves"] == "".join(action[0].upper() for action in trial.actions[40:60])
    blocked = [event["move"] for event in error["events"] if event["type"] == "blocked"]
    assert blocked == [step.step for step in trial.trace[40:60] if not step.moved]
    assert f"after move 60 the explorer is on {cells['60']}, not A1" in result.explain()


def test_an_omitted_checkpoint_is_passed_over(item):
    error = with_checkpoints(item, {"40": "A1"}).first_error
    assert (error["lastRight"]["move"], error["firstWrong"]["move"]) == (0, 40)


@pytest.mark.parametrize(
    ("cause", "pieces", "moves", "start", "mistaken"),
    [
        ("walls-ignored", [], "D", {}, {"finalPosition": "A2", "blockedMoves": 0}),
        ("doors-ignored", [Door("B1")], "R", {}, {"finalPosition": "B1", "blockedMoves": 0}),
        ("keys-not-spent", [Chest("B1")], "R", {"keys": 1}, {"keys": 1}),
        (
            "materials-ignored",
            [Door("B1", "gold")],
            "R",
            {"keys": 1},
            {"finalPosition": "B1", "blockedMoves": 0, "keys": 0, "openedDoors": 1},
        ),
        ("objects-act-again", [Trap("B1", 2)], "RLR", {}, {"health": 6, "triggeredTraps": 2}),
        ("objects-act-again", [Trap("B1", 2)], "RLR", {}, {"health": 6}),
        ("poison-starts-early", [Potion("B1", "poison")], "RR", {}, {"health": 8}),
        (
            "speed-starts-early",
            [Potion("B1", "haste")],
            "R",
            {},
            {"elapsedTime": 1, "speedRemaining": 3},
        ),
        ("blocked-moves-cost-nothing", [Potion("B1", "poison")], "RUU", {}, {"health": 10}),
        (
            "moves-after-death",
            [Trap("B1", 10)],
            "RR",
            {},
            {"finalPosition": "C1", "blockedMoves": 0},
        ),
        ("health-above-maximum", [Medicine("B1", 2)], "R", {}, {"health": 12}),
        ("row-column-swapped", [], "RR", {}, {"finalPosition": "A3"}),
    ],
)
def test_a_misreading_is_named(cause, pieces, moves, start, mistaken):
    trial = build_trial(build_maze([".....", "#####"], "A1", "E1", objects=pieces), moves, start)
    key = {name: field.expected for name, field in trial.score("").fields.items()}
    result = trial.score(block(key | mistaken))
    assert result.likely_causes == [cause]
    assert f"Likely cause ({cause})" in result.explain()
    assert trial.score(block(key | mistaken | {"treasures": 99})).likely_causes == []


@pytest.mark.parametrize("reply", ["", "<answer>null</answer>", '<answer>{"health": []}</answer>'])
def test_a_reply_without_values_has_no_cause(item, reply):
    result = score(item, reply)
    assert (result.first_error, result.likely_causes) == (None, [])
