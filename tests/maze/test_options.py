"""Options: their spellings, their defaults and what is refused."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_test import (
    GenerationError,
    MazeTestError,
    OptionError,
    generate_answer,
    generate_question,
    generate_trial,
    load_task,
)


def picked(options, *names):
    return tuple(options[name] for name in names)


def test_defaults():
    names = ("scenario", "complexity", "rows", "moves")
    assert picked(generate_trial().options, "seed", *names) == (1, "success", "basic", 15, None)
    for wander in (load_task("maze"), generate_trial(scenario="wander"), generate_trial(moves=200)):
        assert picked(wander.options, *names) == ("wander", "advanced", 21, 200)
    classic = load_task("maze", scenario="death-and-stop")
    assert picked(classic.options, *names) == ("death-and-stop", "basic", 15, None)


def test_other_options_override_a_profile():
    options = generate_trial(profile="long-horizon", cols=31).options
    assert picked(options, "rows", "cols", "scenario") == (51, 31, "mechanism-tour")


@pytest.mark.parametrize(
    ("spelt", "plain"),
    [
        ({"doorCount": 2, "trapDamages": [2, 1]}, {"doors": 2, "trap_damages": "2,1"}),
        ({"medicineCount": 4}, {"potions": 4}),
        ({"medicines": 4, "potions": 3}, {"potions": 3}),
        (
            {"lang": "ZH", "scenario": "Death-And-Stop"},
            {"language": "zh", "scenario": "death_and_stop"},
        ),
        ({"seed": np.int64(5), "rows": np.uint8(9)}, {"seed": 5, "rows": 9}),
        (
            {"braid": np.float32(0.5), "trap_damages": np.array([1, 2])},
            {"braid": 0.5, "trap_damage": (1, 2)},
        ),
        ({"rows": 9.0, "doors": None}, {"rows": 9}),
    ],
)
def test_spellings_give_one_trial(spelt, plain):
    trial = generate_trial(**plain)
    assert generate_trial(spelt) == generate_trial(**spelt) == trial
    assert (generate_question(spelt), generate_answer(spelt)) == (trial.question, trial.answer)


def test_changing_a_trials_options_leaves_later_trials_alone():
    first = generate_trial(seed=3)
    first.options["trap_damages"].append(9)
    first.maze.mechanisms["trap_damages"].append(9)
    assert generate_trial(seed=3).options["trap_damages"] == [1]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"rows": 20}, "rows must be an odd integer from 7 to 10,001, not 20"),
        ({"cols": 5}, "cols must be an odd"),
        ({"rows": 10**400 + 1}, "not a number that large"),
        ({"rows": 9001, "cols": 9001}, "at most 6255001 cells"),
        ({"braid": float("nan")}, "braid must be a number from 0 to 1, not nan"),
        ({"seed": True}, "seed must be an integer"),
        ({"doors": np.True_}, "doors must be an integer"),
        ({"seed": 1.5}, "not 1.5"),
        ({"seed": 2**53}, "seed must be"),
        ({"seed": "7"}, "seed must be"),
        ({"dors": 1}, "unknown option 'dors'; did you mean doors"),
        ({"sead": 1}, "did you mean seed"),
        ({"scenario": "wonder"}, "did you mean wander"),
        ({"potion_kinds": ["heal"]}, "did you mean healing"),
        ({"potion_kinds": []}, "potion_kinds must be a list of 1 to"),
        ({"trap_damages": [10**12]}, "trap_damages must be"),
        ({"trap_damages": {1, 2}}, "trap_damages must be a list"),
        ({"poison_duration": 2**40}, "poison_duration must be an integer from 1 to 1,000,000"),
        ({"doors": 1, "doorCount": 2}, "given twice"),
        ({"potion_kinds": ["haste"]}, "needs complexity advanced"),
        ({"complexity": "advanced", "key_materials": []}, "key_materials"),
        ({"scenario": "death-and-stop", "traps": 0}, "traps must be at least 1"),
        ({"scenario": "treasure-and-leave", "potion_kinds": "poison"}, "needs healing"),
        ({"profile": "advanced-rules", "potions": 4}, "one for each entry of potion_kinds"),
        ({"scenario": "success", "moves": 50}, "moves belongs to the scenario wander"),
        ({"moves": 9}, "moves must be an integer from 10 to 1,000,000"),
        ({"moves": 20, "checkpoints": 21}, "checkpoints must be at most moves"),
        ({"rows": 2001, "cols": 2001, "traps": 10_000}, "objects times"),
        ({"revision": 2}, "no revision 2"),
    ],
)
def test_a_bad_option_is_named(options, told):
    with pytest.raises(OptionError, match=told):
        generate_trial(**options)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"braid": 1}, "dead end"),
        ({"rows": 7, "cols": 7, "traps": 30}, "do not fit"),
        ({"moves": 20, "rows": 7, "cols": 7, "traps": 30}, "do not fit"),
        ({"min_distance": 1000}, "no route"),
        ({"min_distance": 96, "max_attempts": 3}, "min_distance"),
        ({"doors": 40}, "doors"),
    ],
)
def test_a_request_that_cannot_succeed_says_why(options, told):
    with pytest.raises(GenerationError, match=told):
        generate_trial(**options)


ANYTHING = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-2, 41),
    st.sampled_from([2**31, 2**64, -(2**70), "wander", "advanced", "gold", "zh", "\ud800"]),
    st.floats(),
    st.text(max_size=3),
    st.binary(max_size=2),
    st.lists(st.integers(-1, 3) | st.sampled_from(["poison", "gold", "gem"]), max_size=3),
)


@settings(max_examples=500)
@given(
    st.dictionaries(st.sampled_from([*generate_trial().options, "revision"]), ANYTHING, max_size=3)
)
def test_any_values_give_a_trial_or_our_error(options):
    try:
        trial = generate_trial(options)
    except MazeTestError:
        return
    assert trial.score(trial.answer).correct
