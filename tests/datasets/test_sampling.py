import json
import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import blake2b
from itertools import chain, combinations, count, cycle, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import GenerationError, OptionError
from maze_test.datasets import _workers, read_items, write_dataset
from maze_test.task.sampling import mixed_items
from tests.datasets.toy import Toy, contents_of, toy

SPLITS = ("train", "validation", "test")


def all_that_exist(task, split, seed=0):
    found = []
    with pytest.raises(GenerationError) as failure:
        found.extend(task.items(10**9, split=split, seed=seed))
    assert f"found only {len(found)} distinct items" in str(failure.value)
    return contents_of(found)


def test_splits_divide_all_content_whatever_the_seed():
    task = toy(contents=500)
    found = {split: all_that_exist(task, split, seed) for seed, split in enumerate(SPLITS)}
    assert sorted(map(int, chain(*found.values()))) == list(range(500))
    assert len(all_that_exist(task, "all")) == 500
    assert 370 < len(found["train"]) < 430
    assert 30 < len(found["test"]) < 70


def test_the_default_split_is_test():
    assert list(toy().items(5)) == list(toy().items(5, seed=0, split="test"))


def test_a_smaller_set_is_the_start_of_a_larger_one():
    task = toy(contents=400)
    assert list(task.items(20, seed=3)) == list(islice(task.items(10**9, seed=3), 20))


def test_neighbouring_seeds_are_unrelated():
    sets = [set(contents_of(toy().items(300, seed=seed, split="all"))) for seed in (0, 1, 2, 2**32)]
    assert not any(one & other for one, other in combinations(sets, 2))


def test_the_choice_of_seeds_never_changes():
    assert [item.seed for item in toy().items(3, seed=42)] == [
        146085509973449,
        218198688188459,
        73431379120218,
    ]


def test_seeds_survive_fifteen_digits():
    assert all(int(float(f"{item.seed:.15g}")) == item.seed for item in toy().items(200))


@pytest.mark.parametrize("fault", ["no_content", "no_item"])
def test_seeds_that_fail_are_passed_over(fault):
    task = toy(**{fault: 50})
    items = list(task.items(200))
    assert len(set(contents_of(items))) == 200
    assert items == [task.item(item.seed) for item in items]


@pytest.mark.parametrize(("fault", "cause"), [("no_content", "no walls"), ("no_item", "no doors")])
def test_options_that_never_work_are_given_up_early(fault, cause, monkeypatch):
    calls, content = Counter(), Toy.content
    monkeypatch.setattr(Toy, "content", lambda *args: calls.update("c") or content(*args))
    with pytest.raises(GenerationError, match=cause):
        next(toy(**{fault: 100}).items(10))
    assert calls["c"] < 500


def test_a_fixed_list_is_announced_once(caplog):
    items = list(toy(contents=0).items(50))
    assert len({item.id for item in items}) == 50
    assert caplog.text.count("splits and distinctness do not apply") == 1
    caplog.clear()
    list(toy().items(50))
    assert not caplog.text


@pytest.mark.parametrize(
    "wrong", [{"n": -1}, {"n": 1.5}, {"n": True}, {"seed": -1}, {"split": "dev"}, {"split": None}]
)
def test_bad_arguments_are_refused_before_the_first_item(wrong):
    with pytest.raises(OptionError, match=next(iter(wrong))):
        toy().items(**({"n": 1} | wrong))


def by_the_definition(tasks, n, seed, split, paired):
    """The seeds of a set, one candidate at a time and with the standard library's hash."""

    def digest(data):
        return int.from_bytes(blake2b(data, digest_size=8).digest(), "big")

    tenths = {"train": range(8), "test": [9], "all": range(10)}[split]
    groups = [tasks] if paired else [[task] for task in tasks]
    positions, seen, seeds = [count() for _ in groups], set(), []
    lanes = cycle(range(len(groups)))
    while len(seeds) < n:
        lane = next(lanes)
        for position in positions[lane]:
            candidate = digest(f"{seed}/{split}/{lane}/{position}".encode()) >> 16
            with suppress(GenerationError):
                found = {digest(task.content(candidate)) for task in groups[lane]}
                if not found & seen and all(it % 10 in tenths for it in found):
                    seeds += [task.item(candidate).seed for task in groups[lane]]
                    seen |= found
                    break
    return seeds[:n]


KINDS = st.tuples(*map(st.sampled_from, ([9001, 9002], [0, 20], [0, 1, 20])))


@settings(max_examples=40)
@given(
    st.lists(
        KINDS,
        min_size=1,
        max_size=3,
    ),
    st.integers(0, 150),
    st.integers(0, 2**53 - 1),
    st.sampled_from(["train", "test", "all"]),
    st.booleans(),
    st.integers(1, 60),
)
def test_items_and_files_follow_the_definition(
    tmp_path_factory, kinds, n, seed, split, paired, shard_size
):
    tasks = [
        toy(label=label, contents=contents, no_content=no_content, no_item=no_item)
        for label, (contents, no_content, no_item) in enumerate(kinds)
    ]
    how = {"seed": seed, "split": split, "paired": paired}
    items = list(mixed_items(tasks, n, **how))
    assert [item.seed for item in items] == by_the_definition(tasks, n, **how)
    folder = tmp_path_factory.mktemp("set")
    with ThreadPoolExecutor(2) as threads, pytest.MonkeyPatch.context() as patch:
        patch.setattr(_workers, "_SECONDS_TO_TRUST", 0)
        patch.setattr(os, "fsync", lambda _: None)
        how |= {"shard_size": shard_size, "shard_format": "jsonl", "executor": threads}
        write_dataset(tasks, folder, n, **how)
    assert list(read_items(folder)) == items


def test_pairs_that_would_never_be_found_are_refused():
    tasks = [toy(contents=10**6 + number) for number in range(5)]
    with pytest.raises(OptionError, match=r"5 different contents.*--split all"):
        mixed_items(tasks, 5, paired=True)
    assert len({item.seed for item in mixed_items(tasks, 5, split="all", paired=True)}) == 1
    with pytest.raises(OptionError, match="same options twice"):
        mixed_items([toy(), toy()], 2, paired=True)


@pytest.mark.parametrize("seed", [0, 7, 2**53 - 1])
def test_an_id_is_blake2b_of_the_task_and_the_seed(seed):
    for contents in (10**power for power in range(13)):
        task = toy(contents=contents)
        identity = json.dumps([task.name, task.revision, task.options], sort_keys=True)
        expected = blake2b(f"{identity}{seed}".encode(), digest_size=16).hexdigest()
        assert task.item(seed).id == task.item_id(seed) == expected
