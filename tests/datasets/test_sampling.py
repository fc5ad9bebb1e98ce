import tracemalloc
from collections import Counter
from itertools import chain, combinations, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_test import GenerationError, OptionError
from maze_test.task.sampling import Fingerprints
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


@given(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 20)))
def test_fingerprints_are_a_set(numbers):
    ours, theirs = Fingerprints(), set()
    for number in numbers:
        assert (number in ours) == (number in theirs)
        ours.add(number)
        theirs.add(number)


def test_a_fingerprint_takes_about_nine_bytes():
    fingerprints = Fingerprints()
    tracemalloc.start()
    for number in range(20_000):
        fingerprints.add(number << 40)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size < 20_000 * 10
