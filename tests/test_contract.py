"""What every task in the registry promises."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from maze_test import InputError, Item, OptionError, load_task, score
from maze_test.cli._parser import task_flags
from maze_test.task import check_task
from maze_test.task.registry import list_tasks
from tests.command import json_of, output_of


@pytest.fixture(
    params=[(name, language) for name in list_tasks() for language in ("en", "zh")], ids="-".join
)
def task(request):
    name, language = request.param
    return load_task(name, language=language)


def test_the_contract(task):
    check_task(task, n=2)


def test_an_item_comes_back_from_its_seed_its_json_and_a_pickle(task):
    item = task.item(np.int64(7))
    again = load_task(item.task, revision=item.revision, **item.options)
    assert again == task == pickle.loads(pickle.dumps(task))
    assert again.item(item.seed) == item == pickle.loads(pickle.dumps(item))
    assert Item.from_dict(json.loads(json.dumps(item.to_dict()))) == item
    assert task.item(8).id != item.id


@pytest.mark.parametrize("reader", ["lenient", "strict"])
def test_the_reference_answer_is_right(task, reader):
    for item in map(task.item, range(20)):
        result = score(item.to_dict(), item.answer, reader=reader)
        # A shortest Pac-Man route leaves dots behind, so its item states what it earns.
        reward = item.metadata.get("reward", 1)
        assert (result.status, result.correct, result.reward) == ("complete", True, reward)
        assert pickle.loads(pickle.dumps(result)) == result == task.score(item, item.answer)


def test_no_answer_earns_nothing(task):
    item = task.item(3)
    metrics = score(item, item.answer).metrics.keys()
    for reply in (None, "", " \n", "<answer></answer>", item.prompt, f"<think>{item.answer}"):
        result = score(item, reply)
        assert (result.status, result.correct, result.reward) == ("no-answer", False, 0), reply
        assert result.metrics.keys() == metrics


def test_the_command_serves_the_same_item(task):
    item, flags = task.item(5), [*task_flags(task), "--seed=5"]
    assert output_of("question", *flags) == item.prompt + "\n"
    key = output_of("answer", *flags)
    assert json_of("score", *flags, "--reply", "-", stdin=key)["correct"]


def test_misuse_is_named(task):
    row = task.item(1).to_dict()
    with pytest.raises(OptionError, match="pass it to task"):
        load_task(task.name, seed=1)
    with pytest.raises(OptionError, match="a reply is text"):
        score(row, b"8")
    with pytest.raises(InputError, match="newer maze-test"):
        score(row | {"revision": 99}, "")
    with pytest.raises(InputError, match="lacks metadata"):
        score({name: row[name] for name in row if name != "metadata"}, "")


def test_generating_and_scoring_load_no_other_package():
    script = f"""
import sys
before = set(sys.modules)
import maze_test
for name in {list_tasks()}:
    maze_test.score(maze_test.load_task(name).item(1), "no idea").explain()
print(*{{name.partition(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"maze_test"]
