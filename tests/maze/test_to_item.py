"""A trial as an item, also on a maze of the user's own."""

import json
import pickle
from dataclasses import replace

import pytest

from maze_test import InputError, Item, OptionError, evaluate, generate_trial, load_task, score
from maze_test.datasets import read_items, write_dataset
from maze_test.evaluation import report
from maze_test.maze import Chest, Door, Key, MazeTask, Potion, Trap, build_maze, build_trial
from maze_test.pictures import scene_of

MAZE = build_maze(
    ["#######", "#.....#", "#.###.#", "#...#.#", "#######"],
    entry="B2",
    goal="F4",
    doors=[Door("E2", "gold")],
    objects=[Key("B4", "gold"), Trap("C2", 3), Chest("D4", 2, "gem"), Potion("D2", "slow")],
)


def own_trials():
    generated = generate_trial(complexity="advanced", doors=1, chests=0)
    return [
        build_trial(MAZE, "DDUURLRRRRDD", {"health": 9, "treasures": 1}, checkpoints=4),
        build_trial(MAZE, "", language="zh", style=3, map_format="grid"),
        build_trial(generated.maze, "UDLR", generated.initial_state),
    ]


@pytest.mark.parametrize("options", [{}, {"moves": 30, "checkpoints": 7, "show_seed": True}])
def test_a_generated_trial_gives_the_item_of_its_task(options):
    trial = generate_trial(seed=9, **options)
    stored = {name: value for name, value in trial.options.items() if name != "seed"}
    assert trial.to_item() == load_task("maze", **stored).item(9)


@pytest.mark.parametrize("trial", own_trials())
def test_an_own_item_comes_back_whole_from_its_row(trial):
    item = Item.from_dict(json.loads(json.dumps(trial.to_item().to_dict())))
    assert item == trial.to_item()
    assert item.prompt == trial.question == MazeTask._trial_of(item).question
    assert score(item, MazeTask.solution(item), reader="strict").correct
    assert scene_of(item).terrain == list(trial.maze.terrain)
    assert item._repr_svg_() == trial._repr_svg_()


def test_ids_tell_own_trials_apart():
    trials = [*own_trials(), build_trial(MAZE, ""), build_trial(MAZE, "", {"health": 3})]
    assert len({trial.to_item().id for trial in trials}) == len(trials)


def test_a_reply_to_an_own_item_is_diagnosed():
    trial = build_trial(MAZE, "RLR")
    reply = trial.to_item().answer.replace('"health": 7', '"health": 4')
    scored = pickle.loads(pickle.dumps(score(trial.to_item(), reply)))
    assert scored.likely_causes == ["objects-act-again"]
    assert scored.explain() == trial.score(reply).explain()


@pytest.mark.parametrize("name", ["own.jsonl", "own.parquet"])
def test_own_items_are_written_and_evaluated(name, tmp_path):
    for extra in ("pyarrow", "scipy"):  # scripts/test-package installs no extra
        pytest.importorskip(extra)
    items = [trial.to_item() for trial in own_trials()]
    write_dataset(items, tmp_path / name)
    assert list(read_items(tmp_path / name)) == items
    answers = {item.prompt: item.answer for item in items}
    run = evaluate(answers.get, items=items, output=tmp_path / "run.jsonl")
    assert [result.correct for result in run.results] == [True] * 3
    # The floor of generated mazes says nothing of these.
    assert report(run)["runs"][0]["guessFloor"] is None


@pytest.mark.parametrize(
    "change", [{"moves": "RRX"}, {"terrain": None}, {"entry": 7}, {"doors": [1]}, {"moves": "R"}]
)
def test_an_edited_maze_gives_a_plain_error(change):
    item = own_trials()[0].to_item()
    edited = replace(item, metadata=item.metadata | {"trial": item.metadata["trial"] | change})
    with pytest.raises(InputError, match=item.id):
        scene_of(edited)
    assert "no cause is sought" in score(edited, '<answer>{"health": 1}</answer>').explain()


def test_no_task_has_the_options_of_an_own_item():
    with pytest.raises(OptionError, match="build_trial"):
        load_task("maze", **own_trials()[0].to_item().options)
