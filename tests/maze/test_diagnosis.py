"""Checkpoints, the first wrong stretch, and the misreadings that explain a reply."""

import json
import pickle
import re

import pytest

from maze_test import generate_trial, load_task, score
from maze_test.maze import Chest, Door, MazeTask, Medicine, Potion, Trap, build_maze, build_trial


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


@pytest.mark.parametrize("filler", [{}, {"60": None, "80": "?"}])
def test_missing_checkpoints_are_named_and_their_moves_are_not_blamed(item, filler):
    cells = item.metadata["checkpoints"]
    result = with_checkpoints(item, {"20": cells["20"], "40": cells["40"], "100": "A1"} | filler)
    assert (result.first_error["missing"], result.first_error["move"]) == ([60, 80], None)
    assert "Missing checkpoints (2): 60, 80." in result.explain()
    assert "Moves 41" not in result.explain()
    unfinished = with_checkpoints(item, {"20": cells["20"]} | filler)
    assert unfinished.first_error is None
    assert "Missing checkpoints (4): 40, 60, 80, 100." in unfinished.explain()


def test_an_explanation_names_things_as_the_prompt_does():
    pieces = [Potion("B1", "haste"), Door("C1", "gold")]
    trial = build_trial(build_maze(["...."], "A1", "D1", objects=pieces), "RR", checkpoints=2)
    assert trial.score(block({"checkpoints": {"2": "C1"}})).explain().splitlines()[-2:] == [
        "  move 1, on B1: Haste potion drunk: duration 4",
        "  move 2, on B1: Blocked by a door: no key fits",
    ]


def test_a_chinese_item_is_explained_in_chinese():
    item = load_task("maze", moves=100, checkpoints=20, language="zh").item(4)
    key = item.metadata["answers"] | {"health": 999, "checkpoints": {"20": "A1"}}
    explanation = score(item, "第1步：位于A1\n" + block(key)).explain()
    assert len(explanation.splitlines()) > 6
    assert not re.findall("[A-Za-z]{2,}", explanation)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_first_wrong_line_of_a_solution_is_found(language):
    task = load_task("maze", moves=60, language=language)
    for seed in range(20):
        item, move = task.item(seed), 3 * seed + 1
        steps, answer = MazeTask.work_out(item)
        lines, wrong = steps.split("\n"), answer.replace('"health": ', '"health": 9')
        assert score(item, f"{steps}\n{wrong}").first_error is None
        field = ["cell", "health", "blockedMoves"][seed % 3]
        slip = (
            (r"[A-Z]\d+(?=\W+(keys|health)=)", "Z99")
            if field == "cell"
            else (f"{field}=", f"{field}=7")
        )
        lines[move + 1] = re.sub(*slip, lines[move + 1])
        result = score(item, "\n".join([*lines, wrong]))
        error = result.first_error
        assert (error["move"], error["moveCount"], error["line"]["field"]) == (move, 60, field)
        assert (error["lastRight"]["move"], error["firstWrong"]["move"]) == (move - 1, move)
        assert score(item, "\n".join([*lines, answer])).first_error is None


def test_the_first_wrong_line_is_found_in_a_models_own_words():
    trial = build_trial(build_maze(["...", "#.."], "A1", "C2"), "DRRD")
    steps = "1. down: A2 is a wall\n2. right -> B1\n3. right -> B2 (HP 10)\n4. down -> B2"
    result = trial.score(f"{steps}\n{block({'finalPosition': 'B2'})}")
    assert result.first_error["firstWrong"] == {"move": 3, "expected": "C1", "given": "B2"}
    assert 'at move 3: "3. right -> B2 (HP 10)" has B2 for the cell, where C1' in result.explain()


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
