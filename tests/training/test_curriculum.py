import json
import pickle
from collections import Counter
from hashlib import blake2b
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
import pytest

from maze_test import (
    Curriculum,
    InputError,
    OptionError,
    Score,
    list_tasks,
    load_task,
    register_task,
)
from tests.task.counting import Counting

RIGHT, WRONG = Score("complete", True, 1.0), Score("complete", False, 0.9)


def fingerprint(content):
    return int.from_bytes(blake2b(content, digest_size=8).digest(), "big")


@pytest.fixture(autouse=True)
def counting(own_registry):
    register_task(Counting)


def at(rung):
    return load_task("counting", difficulty=rung).item(1)


def rung_of(item):
    return item.options["digits"] - 1


def test_it_steps_up_after_eight_results_at_the_top_and_counts_afresh():
    curriculum = Curriculum("counting", difficulty=2)
    for score in [WRONG] + [RIGHT] * 14:
        curriculum.update(at(2), score)
        curriculum.update(at(1), RIGHT)
        curriculum.update(at(2), Score("error", False, 0.0))
    assert curriculum.difficulty == 2
    curriculum.update(at(2).to_dict(), np.True_)
    assert curriculum.difficulty == 3


def mean_rung(chances, **settings):
    """Where a model with these chances of a right reply on each rung is held."""
    curriculum, random, rungs = Curriculum("counting", **settings), Random(0), []
    items = [at(rung) for rung in range(len(chances))]
    for _ in range(6000):
        top = curriculum.difficulty
        rung = random.randint(max(0, top - curriculum.window + 1), top)
        curriculum.update(items[rung], random.random() < chances[rung])
        rungs.append(top)
    return fmean(rungs[1000:])


@pytest.mark.parametrize(
    ("chances", "settings", "least", "most"),
    [
        ([0.87, 0.79, 0.61, 0.61, 0.57, 0.35, 0.19, 0.14], {}, 0, 1.5),  # a guesser
        ([0.87, 0.79, 0.61, 0.61, 0.57, 0.35, 0.19, 0.14], {"difficulty": 7}, 0, 1.5),
        ([1, 1, 1, 1, 1, 0, 0, 0], {}, 4.95, 5),
        ([1, 1, 1, 1, 1, 0, 0, 0], {"difficulty": 7}, 4.95, 5),
        ([1, 1, 1, 1, 1, 0, 0, 0], {"window": 1}, 4.4, 4.6),
        ([1, 1, 0.99, 0.98, 0.95, 0.6, 0.3, 0.1], {}, 4.5, 5.2),
    ],
)
def test_it_holds_a_model_just_past_what_it_can_do(chances, settings, least, most):
    assert least <= mean_rung(chances, **settings) <= most


def test_a_state_of_version_0_2_goes_on_at_its_revision():
    stored = json.loads(Path(__file__).with_name("curriculum-0.2.0.json").read_text())
    curriculum = Curriculum("pacman-build", seed=3)
    curriculum.load_state_dict(stored["state"])
    assert stored["state"].items() <= curriculum.state_dict().items()
    assert [item.id for item in curriculum.sample(4)] == stored["next"]


def test_the_rules_numbers_are_parameters():
    curriculum = Curriculum("counting", prompts=2, samples=2, threshold=0.75, window=1)
    for number, score in enumerate((1, 0.0, True, RIGHT)):
        assert curriculum.difficulty == 0, number
        curriculum.update(at(0), score)
    assert set(map(rung_of, curriculum.sample(20))) == {1}


@pytest.mark.parametrize(
    ("threshold", "scores", "step"),
    [
        (0.8, [1] * 7 + [0] * 3, 0),
        (0.4, [1] * 3 + [0] * 7, 0),
        (0.8, [1] * 6 + [0] * 4, -1),
        (0.8, [0.8] * 8, 1),
    ],
)
def test_an_accuracy_right_on_a_bound_reaches_it(threshold, scores, step):
    curriculum = Curriculum("counting", difficulty=2, prompts=len(scores), threshold=threshold)
    for score in scores:
        curriculum.update(at(2), score)
    assert curriculum.difficulty == 2 + step


def test_it_stops_at_the_top():
    curriculum = Curriculum("counting", difficulty=7, prompts=1)
    curriculum.update(at(7), RIGHT)
    assert curriculum.difficulty == 7


def test_it_draws_new_train_items_evenly_from_the_top_four_rungs():
    items = Curriculum("counting", seed=5, difficulty=7, language="zh").sample(2000)
    counts = Counter(map(rung_of, items))
    assert sorted(counts) == [4, 5, 6, 7]
    assert all(420 < count < 580 for count in counts.values())
    assert len({(rung_of(item), item.prompt) for item in items}) == 2000
    assert all(fingerprint(item.prompt.split()[0].encode()) % 10 < 8 for item in items)


def test_a_rung_that_runs_out_starts_again_without_touching_the_test_split():
    train = {b"%d" % number for number in range(10) if fingerprint(b"%d" % number) % 10 < 8}
    drawn = [b"%d" % (item.metadata["next"] - 1) for item in Curriculum("counting").sample(60)]
    assert set(drawn) == set(drawn[: len(train)]) == train


def test_a_restored_curriculum_goes_on_alike():
    def train(curriculum, steps):
        drawn = []
        for _ in range(steps):
            drawn += curriculum.sample(3)
            for item in drawn[-3:]:
                curriculum.update(item, item.seed % 30 > 0)
        return drawn

    first = Curriculum("counting", seed=2)
    train(first, 25)
    restored, pickled = Curriculum("counting", seed=2), pickle.loads(pickle.dumps(first))
    restored.load_state_dict(json.loads(json.dumps(first.state_dict())))
    assert first == restored == pickled != Curriculum("counting", seed=2)
    before = first.difficulty
    assert train(first, 40) == train(restored, 40) == train(pickled, 40)
    assert first.difficulty == restored.difficulty > before > 0


def test_misuse_is_named():
    curriculum = Curriculum("counting")
    with pytest.raises(InputError, match="seed is 1, but this curriculum's is 0"):
        curriculum.load_state_dict(Curriculum("counting", seed=1).state_dict())
    for state in ({}, None, curriculum.state_dict() | {"difficulty": 99}):
        with pytest.raises(InputError, match="not a state"):
            curriculum.load_state_dict(state)
    with pytest.raises(OptionError, match="belongs to the task 'pangram'"):
        curriculum.update(load_task("pangram").item(1), RIGHT)
    with pytest.raises(OptionError, match="score must be a number from 0 to 1"):
        curriculum.update(at(0), "right")
    with pytest.raises(OptionError, match="window must be"):
        Curriculum("counting", window=0)


@pytest.mark.parametrize("name", [name for name in list_tasks() if load_task(name).ladder])
def test_a_perfect_solver_climbs_each_ladder(name):
    curriculum = Curriculum(name, prompts=2)
    for _ in range(200):
        if curriculum.difficulty == 3:
            break
        (item,) = curriculum.sample(1)
        curriculum.update(item, load_task(name).score(item, item.answer))
    assert curriculum.difficulty == 3
