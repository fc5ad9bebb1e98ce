"""The guarantees on the real tasks, judged by what their items show."""

import re
from itertools import combinations
from pathlib import Path

import pytest

from maze_test import GenerationError, generate_trial, load_task, score
from maze_test.datasets import read_items, write_dataset
from tests.command import error_of, output_of

SPLITS = ("train", "validation", "test")
SMALL_MAZE = {"rows": 9, "cols": 9, "complexity": "basic", "moves": 10}


def walls(item):
    return tuple(generate_trial(seed=item.seed, **item.options).to_dict()["maze"]["terrain"])


@pytest.mark.parametrize(
    ("name", "options", "content"),
    [
        ("maze", SMALL_MAZE, walls),
        ("pacman-path", {"rows": 7, "cols": 7}, lambda item: tuple(item.metadata["board"])),
        ("pangram", {}, lambda item: item.metadata["sentence"]),
    ],
)
def test_no_content_is_shared_within_a_set_or_between_splits(name, options, content):
    task = load_task(name, **options)
    sets = [set(map(content, task.items(50, seed=i, split=s))) for i, s in enumerate(SPLITS)]
    assert list(map(len, sets)) == [50] * 3
    assert not any(one & other for one, other in combinations(sets, 2))


def all_walls(split, **options):
    found = set()
    with pytest.raises(GenerationError, match="found only"):
        found.update(map(walls, load_task("maze", **options).items(10**6, split=split)))
    return found


def test_walls_keep_their_split_under_other_options():
    size = {"rows": 7, "cols": 7, "complexity": "basic"}
    train = all_walls("train", moves=10, **size)
    assert train == all_walls("train", moves=30, lang="zh", **size)
    test = all_walls("test", scenario="success", **size)
    assert test
    assert not test & train


def test_too_few_mazes_are_counted(tmp_path):
    flags = (
        "dataset",
        "--task=maze",
        "--rows=7",
        "--cols=7",
        "--complexity=basic",
        "--moves=10",
        "--split=all",
    )
    message = error_of(*flags, "-n", 10**6, "-o", tmp_path / "a.jsonl")
    found = int(re.search(r"found only (\d+) distinct", message)[1])
    assert len(output_of(*flags, "-n", found).splitlines()) == found > 10


def test_varied_moves_bring_their_own_sizes(tmp_path):
    output_of(
        "dataset", "--task=maze", "--vary", "moves=20,2000", "-n", 4, "-o", tmp_path / "a.jsonl"
    )
    wanted = [load_task("maze", moves=moves).options for moves in (20, 2000)]
    assert wanted[0]["rows"] < wanted[1]["rows"]
    assert [item.options for item in read_items(tmp_path / "a.jsonl")] == wanted * 2


@pytest.mark.parametrize("name", ["maze", "pacman-path", "pacman-build", "pangram"])
def test_written_items_regenerate(tmp_path, name):
    write_dataset(load_task(name), tmp_path / "a.jsonl", 20, seed=2**53 - 1)
    items = list(read_items(tmp_path / "a.jsonl"))
    assert items == list(load_task(name).items(20, seed=2**53 - 1))
    for item in items:
        assert load_task(item.task, revision=item.revision, **item.options).item(item.seed) == item


def test_format_version_1_still_opens_and_scores():
    stored = Path(__file__).parent / "version_1"
    items = list(read_items(stored / "items.jsonl"))
    assert list(read_items(stored / "shards")) == items
    assert [item.task for item in items] == ["maze", "pacman-path", "pacman-build", "pangram"]
    for item in items:
        assert score(item, item.answer).correct
        assert not score(item, "").correct
